import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import { pipeline, type Readable } from 'node:stream';
import { checkServerIdentity, rootCertificates, type PeerCertificate } from 'node:tls';
import { createBrotliDecompress, createUnzip } from 'node:zlib';
import { HttpsProxyAgent } from 'https-proxy-agent';
import { NonRetryableError, RetryableError, connectionError, isBug } from '../model/errors.js';
import { header, type Reply, type Request } from '../model/http.js';
import type { Route } from './routes.js';

export const MEGABYTE = 2 ** 20;
export const MOST_PAGE_BYTES = 50 * MEGABYTE;
export const MOST_DOWNLOAD_BYTES = 200 * MEGABYTE;

export interface Limits {
  signal: AbortSignal;
  mostBytes?: number;
  /** Gives the start of a body that is over the limit, where otherwise that is an error. */
  truncates?: boolean;
  /** Leaves the body unread if this gives false. */
  wantsBody?: (reply: Omit<Reply, 'body'>) => boolean;
}

export function tooLarge(url: string, mostBytes: number): NonRetryableError {
  return new NonRetryableError(`${url} is over the limit of ${mostBytes / MEGABYTE} MB`);
}

/** Where a reply redirects to, if it does. */
export function redirectOf(reply: Pick<Reply, 'url' | 'status' | 'headers'>): string | undefined {
  const location = [301, 302, 303, 307, 308].includes(reply.status) && header(reply, 'location');
  const escaped =
    location && location.replace(/[\x80-\xFF]/g, (byte) => `%${byte.charCodeAt(0).toString(16).toUpperCase()}`);
  return escaped ? URL.parse(escaped, reply.url)?.href : undefined;
}

function decompressed(response: IncomingMessage): Readable {
  const coding = header(response, 'content-encoding');
  const isEmpty = response.statusCode === 304 || header(response, 'content-length') === '0';
  if (isEmpty || !/^(gzip|deflate|br)$/.test(coding)) return response;
  return pipeline(response, coding === 'br' ? createBrotliDecompress() : createUnzip(), () => undefined);
}

/** Sends single requests over a route. Only the gate uses it. */
export class Transport {
  readonly #agents = new Map<string, http.Agent>();
  readonly #ca: string[] | undefined;
  readonly #timeoutMs: number;

  constructor(timeoutMs: number, extraCa?: string) {
    this.#timeoutMs = timeoutMs;
    this.#ca = extraCa ? [...rootCertificates, extraCa] : undefined;
  }

  async send(request: Request, route: Route, limits: Limits): Promise<Reply> {
    const { url } = request;
    const { signal, mostBytes = MOST_PAGE_BYTES, truncates } = limits;
    signal.throwIfAborted();
    const outgoing = this.#open(request, route);
    let timedOut = false;
    const abort = (): unknown => outgoing.destroy(new Error('aborted'));
    const timer = setTimeout(() => {
      timedOut = true;
      abort();
    }, this.#timeoutMs);
    signal.addEventListener('abort', abort);
    try {
      const response = await new Promise<IncomingMessage>((resolve, reject) => {
        outgoing.on('response', resolve).on('error', reject).end(request.body);
      });
      const head = { url, status: response.statusCode!, headers: response.headers };
      if (limits.wantsBody?.(head) === false) {
        abort();
        return { ...head, body: Buffer.alloc(0) };
      }
      if (Number(header(head, 'content-length')) > mostBytes && !truncates) throw tooLarge(url, mostBytes);
      const chunks: Buffer[] = [];
      let size = 0;
      for await (const chunk of decompressed(response) as AsyncIterable<Buffer>) {
        chunks.push(chunk);
        size += chunk.length;
        // A large download may take as long as it needs while it keeps coming.
        if (mostBytes > MOST_PAGE_BYTES) timer.refresh();
        if (size > mostBytes && truncates) break;
        if (size > mostBytes) throw tooLarge(url, mostBytes);
      }
      if (timedOut || signal.aborted) throw new Error('aborted');
      return { ...head, body: Buffer.concat(chunks) };
    } catch (error) {
      abort();
      signal.throwIfAborted();
      if (error instanceof NonRetryableError || isBug(error)) throw error;
      if (timedOut) throw new RetryableError(`${url} did not load within ${this.#timeoutMs / 1000} s`, { url });
      const { code, message } = error as NodeJS.ErrnoException;
      throw connectionError(url, code ?? message, error);
    } finally {
      clearTimeout(timer);
      signal.removeEventListener('abort', abort);
    }
  }

  close(): void {
    for (const agent of this.#agents.values()) agent.destroy();
  }

  #open({ url, method, headers }: Request, { server }: Route): http.ClientRequest {
    const { protocol, origin, host, hostname, pathname, search } = new URL(url);
    const isSecure = protocol === 'https:';
    const name = `${protocol}${server}`;
    if (!this.#agents.has(name)) {
      const Agent = isSecure ? https.Agent : http.Agent;
      this.#agents.set(
        name,
        isSecure && server ? new HttpsProxyAgent(server, { keepAlive: true }) : new Agent({ keepAlive: true }),
      );
    }
    // Browsers accept header lines that end in a bare LF, and old CGI servers send them.
    const options = {
      method,
      headers,
      agent: this.#agents.get(name),
      insecureHTTPParser: true,
      maxHeaderSize: MEGABYTE / 4,
    };
    // Inside a tunnel, Node would check the certificate of an IP address against "localhost".
    const identify = (_: string, certificate: PeerCertificate): Error | undefined =>
      checkServerIdentity(hostname.replace(/[[\]]/g, ''), certificate);
    if (isSecure) return https.request(url, { ...options, ca: this.#ca, checkServerIdentity: identify });
    if (!server) return http.request(url, options);
    return http.request(server, { ...options, path: origin + pathname + search, headers: { ...headers, host } });
  }
}
