import { once } from 'node:events';
import { connect, type ClientHttp2Session, type IncomingHttpHeaders } from 'node:http2';
import type { Readable } from 'node:stream';
import type { HeaderMap, Request } from '../model/http.js';
import type { Route } from './routes.js';
import { connectTls, tlsOptionsFor } from './tls.js';

/** A reply whose body is still to be read, as the site packed it. */
export interface Incoming {
  status: number;
  headers: HeaderMap;
  body: Readable;
}

const OF_HTTP_1 = /^(host|connection|keep-alive|proxy-connection|transfer-encoding|upgrade|te)$/i;

/** Requests over HTTP/2, for the sites that speak nothing else. Each origin has one connection on each route. */
export class Http2 {
  readonly #sessions = new Map<string, ClientHttp2Session>();
  readonly #ca: string[] | undefined;

  constructor(ca: string[] | undefined) {
    this.#ca = ca;
  }

  /** Gives nothing, and sends nothing, if the site does not speak HTTP/2. */
  async send(request: Request, route: Route, signal: AbortSignal): Promise<Incoming | undefined> {
    const url = new URL(request.url);
    const session = await this.#sessionFor(url, route, signal);
    if (!session) return undefined;
    const kept = Object.entries(request.headers).filter(([name]) => !OF_HTTP_1.test(name));
    const stream = session.request(
      {
        ...Object.fromEntries(kept),
        ...(request.body && { 'content-length': request.body.length }),
        ':method': request.method,
        ':path': url.pathname + url.search,
      },
      { signal, endStream: !request.body },
    );
    if (request.body) stream.end(request.body);
    const received = await new Promise<IncomingHttpHeaders>((resolve, reject) => {
      stream.on('response', resolve).on('error', reject);
      stream.on('close', () => reject(new Error('the stream was closed')));
    });
    const { ':status': status, ...headers } = received;
    return { status: Number(status), headers: Object.fromEntries(Object.entries(headers)), body: stream };
  }

  close(): void {
    for (const session of this.#sessions.values()) session.destroy();
  }

  async #sessionFor(url: URL, route: Route, signal: AbortSignal): Promise<ClientHttp2Session | undefined> {
    const name = `${url.origin} ${route.server}`;
    const known = this.#sessions.get(name);
    if (known && !known.closed && !known.destroyed) return known;
    const options = { ...tlsOptionsFor(url, this.#ca), ALPNProtocols: ['h2', 'http/1.1'] };
    const socket = await connectTls(url, route, options, signal);
    if (socket.alpnProtocol !== 'h2') return void socket.destroy();
    const session = connect(url.origin, { createConnection: () => socket, settings: { enablePush: false } });
    // A session's failure also fails its streams, which report it.
    session.on('error', () => undefined);
    await once(session, 'connect', { signal });
    // Another request may have connected meanwhile. Its connection ends once it has had its reply.
    const other = this.#sessions.get(name);
    if (other) setImmediate(() => other.close());
    this.#sessions.set(name, session);
    return session;
  }
}
