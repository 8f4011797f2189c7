import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import type { Readable } from 'node:stream';
import { NonRetryableError, RetryableError, connectionError, isBug } from '../model/errors.js';
import { Halt } from '../model/halt.js';
import { header, type Reply, type Request } from '../model/http.js';
import { decoded } from './codings.js';
import { Http2, type Incoming } from './http2.js';
import type { Route } from './routes.js';
import { Spool, type Body } from './spool.js';
import { tlsOptionsFor } from './tls.js';
import { loadPackage } from '../model/load-package.js';

export const MEGABYTE = 2 ** 20;
export const MOST_PAGE_BYTES = 50 * MEGABYTE;
export const MOST_DOWNLOAD_BYTES = 200 * MEGABYTE;
/** A download may outlast the time-out for as long as it averages 10 kB a second. */
const SLOWEST_BYTES_A_MS = 10;

/** How a server that speaks only HTTP/2 turns HTTP/1.1 away: in the handshake, with binary frames, or by hanging up. */
const NOT_HTTP_1 = /NO_APPLICATION_PROTOCOL|^EPROTO$|^HPE_|^ECONNRESET$/;
const OTHER_VERSION_WANTED = [426, 505];

export interface Limits {
  signal: AbortSignal;
  mostBytes?: number;
  /** It is a file, which has a higher limit, more time while it keeps coming, and goes to the disk if it is large. */
  isDownload?: boolean;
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

function decompressed(response: Incoming): Readable {
  const isEmpty = [204, 304].includes(response.status) || header(response, 'content-length') === '0';
  return isEmpty ? response.body : decoded(response.body, response.headers);
}

/** A browser sends header values as UTF-8. Node sends one byte for each character, so it is given those bytes. */
function withHeaderBytes({ cookieBytes, ...request }: Request): Request {
  const values = Object.entries(request.headers).map(([name, value]) => [name, Buffer.from(value).toString('latin1')]);
  const cookie = cookieBytes?.length ? { cookie: cookieBytes.toString('latin1') } : {};
  return { ...request, headers: { ...Object.fromEntries(values), ...cookie } };
}

async function joined(chunks: AsyncIterable<Buffer>): Promise<Buffer> {
  const all: Buffer[] = [];
  for await (const chunk of chunks) all.push(chunk);
  return Buffer.concat(all);
}

function newAgent(isSecure: boolean, proxy: string | undefined): http.Agent {
  if (!isSecure) return new http.Agent({ keepAlive: true });
  if (!proxy) return new https.Agent({ keepAlive: true });
  const { HttpsProxyAgent } = loadPackage('https-proxy-agent') as typeof import('https-proxy-agent');
  return new HttpsProxyAgent(proxy, { keepAlive: true });
}

/** Sends single requests over a route. Only the gate uses it. */
export class Transport {
  readonly spool = new Spool();
  readonly #agents = new Map<string, http.Agent>();
  /** The version of HTTP in which each https origin has answered. */
  readonly #versions = new Map<string, 1 | 2>();
  readonly #http2: Http2;
  readonly #ca: string[] | undefined;
  readonly #timeoutMs: number;

  constructor(timeoutMs: number, ca?: string[]) {
    this.#timeoutMs = timeoutMs;
    this.#ca = ca;
    this.#http2 = new Http2(ca);
  }

  async send(request: Request, route: Route, limits: Limits): Promise<Reply> {
    const { url } = request;
    const { signal, isDownload, mostBytes = isDownload ? MOST_DOWNLOAD_BYTES : MOST_PAGE_BYTES, truncates } = limits;
    signal.throwIfAborted();
    const ending = new AbortController();
    let timedOut = false;
    const abort = (): void => ending.abort();
    const timer = setTimeout(() => {
      timedOut = true;
      abort();
    }, this.#timeoutMs);
    signal.addEventListener('abort', abort);
    try {
      const response = await this.#exchange(withHeaderBytes(request), route, ending.signal);
      const head = { url, status: response.status, headers: response.headers };
      if (limits.wantsBody?.(head) === false) {
        abort();
        return { ...head, body: Buffer.alloc(0) };
      }
      if (Number(header(head, 'content-length')) > mostBytes && !truncates) throw tooLarge(url, mostBytes);
      const bytesForMoreTime = isDownload ? this.#timeoutMs * SLOWEST_BYTES_A_MS : Number.POSITIVE_INFINITY;
      async function* withinLimits(): AsyncGenerator<Buffer> {
        let size = 0;
        let sizeAtRefresh = 0;
        for await (const chunk of decompressed(response) as AsyncIterable<Buffer>) {
          size += chunk.length;
          if (size > mostBytes && !truncates) throw tooLarge(url, mostBytes);
          yield chunk;
          if (size > mostBytes) break;
          if (size - sizeAtRefresh < bytesForMoreTime) continue;
          sizeAtRefresh = size;
          timer.refresh();
        }
        if (timedOut || signal.aborted) throw new Error('aborted');
      }
      const body: Body = isDownload ? await this.spool.take(withinLimits()) : { body: await joined(withinLimits()) };
      return { ...head, ...body };
    } catch (error) {
      abort();
      signal.throwIfAborted();
      if (error instanceof NonRetryableError || error instanceof Halt || isBug(error)) throw error;
      if (timedOut) throw new RetryableError(`${url} did not load within ${this.#timeoutMs / 1000} s`, { url });
      const { code, message } = error as NodeJS.ErrnoException;
      throw connectionError(url, code ?? message, error);
    } finally {
      clearTimeout(timer);
      signal.removeEventListener('abort', abort);
    }
  }

  async close(): Promise<void> {
    for (const agent of this.#agents.values()) agent.destroy();
    this.#http2.close();
    await this.spool.close();
  }

  /** HTTP/1.1, whose parser can be lenient, unless the origin has turned that away from the start. */
  async #exchange(request: Request, route: Route, signal: AbortSignal): Promise<Incoming> {
    const { origin, protocol } = new URL(request.url);
    const version = protocol === 'https:' ? this.#versions.get(origin) : 1;
    const overHttp2 = async (): Promise<Incoming | undefined> => {
      const response = await this.#http2.send(request, route, signal);
      if (response) this.#versions.set(origin, 2);
      return response;
    };
    if (version === 2) return (await overHttp2()) ?? this.#overHttp1(request, route, signal);
    if (version === 1) return this.#overHttp1(request, route, signal);

    let response: Incoming;
    try {
      response = await this.#overHttp1(request, route, signal);
    } catch (error) {
      const second = NOT_HTTP_1.test((error as NodeJS.ErrnoException).code ?? '') && (await overHttp2());
      if (second) return second;
      throw error;
    }
    const second = OTHER_VERSION_WANTED.includes(response.status) && (await overHttp2());
    if (second) response.body.destroy();
    else this.#versions.set(origin, 1);
    return second || response;
  }

  async #overHttp1(request: Request, route: Route, signal: AbortSignal): Promise<Incoming> {
    const outgoing = this.#open(request, route);
    signal.addEventListener('abort', () => outgoing.destroy(new Error('aborted')));
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      // The agent would pass a refused tunnel off as the site's reply, with a body that never ends.
      outgoing.on('proxyConnect', ({ statusCode, statusText }: { statusCode: number; statusText: string }) => {
        if (statusCode !== 200) reject(new Error(`the proxy answered ${statusCode} ${statusText}`));
      });
      outgoing.on('response', resolve).on('error', reject).end(request.body);
    });
    return { status: response.statusCode!, headers: response.headers, body: response };
  }

  #open({ url, method, headers }: Request, { server }: Route): http.ClientRequest {
    const { protocol, origin, host, pathname, search } = new URL(url);
    const isSecure = protocol === 'https:';
    const name = `${protocol}${server}`;
    if (!this.#agents.has(name)) this.#agents.set(name, newAgent(isSecure, server));
    // Browsers accept header lines that end in a bare LF, and old CGI servers send them.
    const options = {
      method,
      headers,
      agent: this.#agents.get(name),
      insecureHTTPParser: true,
      maxHeaderSize: MEGABYTE / 4,
    };
    if (isSecure) return https.request(url, { ...tlsOptionsFor(new URL(url), this.#ca), ...options });
    if (!server) return http.request(url, options);
    return http.request(server, { ...options, path: origin + pathname + search, headers: { ...headers, host } });
  }
}
