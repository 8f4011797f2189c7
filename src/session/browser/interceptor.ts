import picomatch from 'picomatch';
import type { CDPSession } from 'playwright';
import { DeadEnd, OffLimits, Setback, connectionFault } from '../../gate/faults.js';
import type { Gate, Ticket } from '../../gate/gate.js';
import type { Route } from '../../gate/routes.js';
import {
  MOST_DOWNLOAD_BYTES,
  MOST_PAGE_BYTES,
  header,
  redirectOf,
  tooLarge,
  type HeaderMap,
  type Reply,
  type Request,
} from '../../gate/transport.js';
import type { Template } from '../../template/template.js';
import { conditionalHeaders, isPage } from '../replies.js';
import type { Exchange } from '../session.js';
import type { Operation } from './operation.js';
import { POLL_MARK } from './page-watch.js';
import { fromEntries, requestOf, toEntries, type Paused } from './protocol.js';

/** Whose request it is. */
export interface Owner {
  route: Route;
  operation: Operation | undefined;
  /** Aborts when the frame's document is gone, so that its waiting requests take no slot. */
  signal: AbortSignal;
  isTopFrame: boolean;
}

interface Flight {
  ticket: Ticket;
  exchange: Exchange;
  /** None for polling, which belongs to no action. */
  operation: Operation | undefined;
}

const PACED = ['Document', 'XHR', 'Fetch', 'EventSource'];
/** Requests that only report or speculate. Images are turned off at launch. */
const NEVER = ['Ping', 'Prefetch', 'CSPViolationReport'];
const UNSEEN = ['Image', 'Media', 'Font'];
/** Another host's pause may hold a page up for this long at most. */
const FOREIGN_WAIT_MS = 10_000;

/**
 * Holds every document and data request of a browser until the gate lets it out. It works on the whole browser because
 * Playwright's routes turn the cache off and miss redirects.
 */
export class Interceptor {
  readonly #cdp: CDPSession;
  readonly #gate: Gate;
  readonly #template: Template;
  readonly #ownerOf: (frameId: string) => Promise<Owner | undefined>;
  readonly #isSkipped: (path: string) => boolean;
  readonly #flights = new Map<string, Flight>();
  #dropped = NEVER;

  constructor(
    cdp: CDPSession,
    gate: Gate,
    template: Template,
    ownerOf: (frameId: string) => Promise<Owner | undefined>,
  ) {
    this.#cdp = cdp;
    this.#gate = gate;
    this.#template = template;
    this.#ownerOf = ownerOf;
    this.#isSkipped = picomatch(template.skip, { dot: true });
  }

  async start(headed: boolean): Promise<void> {
    const { skip, headers, ca } = this.#template;
    this.#dropped = headed ? NEVER : [...NEVER, ...UNSEEN];
    const seesAll = skip.length > 0 || Object.keys(headers).length > 0 || ca !== undefined;
    const types = ['Document', 'XHR', 'Fetch', ...this.#dropped.filter((type) => type !== 'Prefetch')];
    this.#cdp.on('Fetch.requestPaused', (paused) => {
      const isReply = paused.responseStatusCode !== undefined || paused.responseErrorReason !== undefined;
      // The page may be gone by now, and then there is nothing left to answer.
      (isReply ? this.#onReply(paused) : this.#onRequest(paused)).catch(() => undefined);
    });
    await this.#cdp.send('Fetch.enable', {
      patterns: seesAll ? [{}] : types.map((resourceType) => ({ resourceType: resourceType as 'XHR' })),
    });
  }

  async #refuse(requestId: string): Promise<void> {
    // Of all the reasons, only this one leaves the page that is showing in place.
    await this.#cdp.send('Fetch.failRequest', { requestId, errorReason: 'Aborted' });
  }

  async #onRequest(paused: Paused): Promise<void> {
    const { requestId, resourceType } = paused;
    const { protocol, origin, pathname, search } = new URL(paused.request.url);
    const isSkipped = [pathname, pathname + search, origin + pathname, origin + pathname + search].some((form) =>
      this.#isSkipped(form),
    );
    const owner = await this.#ownerOf(paused.frameId);
    const kind = resourceType !== 'Document' ? 'data' : owner?.isTopFrame ? 'page' : 'frame';
    if (
      !owner ||
      !/^https?:$/.test(protocol) ||
      this.#dropped.includes(resourceType) ||
      (isSkipped && kind !== 'page')
    ) {
      return this.#refuse(requestId);
    }

    const isPaced = PACED.includes(resourceType);
    const operation = isPaced && paused.request.urlFragment !== POLL_MARK ? owner.operation : undefined;
    const exchange: Exchange = { kind, request: requestOf(paused) };
    const intent = (kind === 'page' && operation?.intent) || {};
    const isFirstPage = kind === 'page' && !operation?.exchanges.some((earlier) => earlier.kind === 'page');
    operation?.exchanges.push(exchange);
    if (isFirstPage && intent.answer) return this.#fulfil(requestId, Object.assign(exchange, intent.answer));

    const added = {
      ...(isFirstPage && conditionalHeaders(intent.validators)),
      ...this.#gate.headersFor(origin),
    };
    const request = { ...exchange.request, headers: { ...exchange.request.headers, ...added } };
    if (kind !== 'data') operation?.awaited.add(exchange);
    try {
      if (intent.follows && !isFirstPage && !this.#template.login) this.#gate.checkScope(request.url);
      const ticket = isPaced ? await this.#admit(request.url, kind, owner, operation) : undefined;
      const flight = ticket && { ticket, exchange, operation };
      if (this.#template.ca && protocol === 'https:') return await this.#relay(requestId, request, owner, flight);
      if (flight) this.#flights.set(requestId, flight);
      const headers = Object.keys(added).length > 0 ? toEntries(request.headers) : undefined;
      await this.#cdp.send('Fetch.continueRequest', { requestId, headers, interceptResponse: isPaced });
    } catch (error) {
      this.#flights.delete(requestId);
      if (!owner.signal.aborted) this.#report(error, exchange, operation);
      operation?.awaited.delete(exchange);
      await this.#refuse(requestId);
    }
  }

  #admit(
    url: string,
    kind: Exchange['kind'],
    { route, signal }: Owner,
    operation: Operation | undefined,
  ): Promise<Ticket> {
    const isForeign = kind !== 'page' && !this.#isNeeded(url);
    const limited = isForeign ? AbortSignal.any([signal, AbortSignal.timeout(FOREIGN_WAIT_MS)]) : signal;
    const ticket = this.#gate.admit(url, route, limited, !operation);
    return operation ? operation.offTheClock(ticket) : ticket;
  }

  #isWanted(url: string): boolean {
    const response = this.#template.results?.response;
    return response !== undefined && url.includes(response);
  }

  /** Whether the records may depend on a request, as they do not on a third party's counter. */
  #isNeeded(url: string): boolean {
    const site = (address: string): string => new URL(address).hostname.replace(/^[a-z][^.]*\.(?=.+\.)/, '');
    return (
      this.#gate.inScope(url) || this.#isWanted(url) || this.#template.start.some((start) => site(start) === site(url))
    );
  }

  /** A page's own failure ends the action. That of its parts casts doubt on what it shows. */
  #report(error: unknown, { kind, request }: Exchange, operation: Operation | undefined): void {
    if (!operation) return;
    if (kind === 'page') operation.fail(error);
    else if (!this.#isNeeded(request.url)) return;
    else if (error instanceof OffLimits) operation.offLimits ??= error;
    else if (error instanceof Setback) operation.trouble ??= error;
    else if (error instanceof DeadEnd && !this.#isWanted(request.url))
      operation.trouble ??= new Setback(error.message, request.url);
    else if (!/Invalid InterceptionId/.test(String(error))) operation.fail(error);
  }

  /** Chromium cannot be given a further CA short of changing the system's store, so Node verifies and fetches for it. */
  async #relay(
    requestId: string,
    request: Request,
    { route, signal }: Owner,
    flight: Flight | undefined,
  ): Promise<void> {
    const headers = { ...request.headers, 'accept-encoding': 'gzip, br' };
    const mostBytes = flight?.operation?.intent.wantsFile ? MOST_DOWNLOAD_BYTES : MOST_PAGE_BYTES;
    const reply = await this.#gate.relay({ ...request, headers }, route, { signal, mostBytes });
    const isShown = !flight || (await this.#land(flight, reply.status, reply.headers, async () => reply.body));
    await (isShown ? this.#fulfil(requestId, reply) : this.#refuse(requestId));
  }

  async #fulfil(
    requestId: string,
    { status, headers, body }: Pick<Reply, 'status' | 'headers' | 'body'>,
  ): Promise<void> {
    const responseHeaders = toEntries(headers).filter(
      ({ name }) => !/^(content-(encoding|length)|transfer-encoding)$/.test(name),
    );
    await this.#cdp.send('Fetch.fulfillRequest', {
      requestId,
      responseCode: status,
      responseHeaders,
      body: body.toString('base64'),
    });
  }

  async #onReply({ requestId, responseStatusCode, responseHeaders, responseErrorReason }: Paused): Promise<void> {
    const flight = this.#flights.get(requestId);
    this.#flights.delete(requestId);
    if (flight && responseErrorReason) {
      // The page's own listener hears the precise cause, and reports it.
      if (responseErrorReason !== 'Aborted') flight.ticket.failed();
      flight.operation?.awaited.delete(flight.exchange);
    } else if (flight) {
      const read = async (): Promise<Buffer> => {
        const { body, base64Encoded } = await this.#cdp.send('Fetch.getResponseBody', { requestId }).catch(() => {
          throw connectionFault(flight.exchange.request.url, 'the reply was cut short');
        });
        return Buffer.from(body, base64Encoded ? 'base64' : 'utf8');
      };
      if (!(await this.#land(flight, responseStatusCode!, fromEntries(responseHeaders), read)))
        return this.#refuse(requestId);
    }
    await this.#cdp.send('Fetch.continueRequest', { requestId });
  }

  /** Tells the gate and the action about a reply, and gives whether the browser is to have it. */
  async #land(
    { ticket, exchange, operation }: Flight,
    status: number,
    headers: HeaderMap,
    read: () => Promise<Buffer>,
  ): Promise<boolean> {
    const { kind, request } = exchange;
    const { url } = request;
    try {
      await ticket.answered(status, headers);
      Object.assign(exchange, { status, headers });
      if (!operation || redirectOf({ url, status, headers })) return true;
      const { keeps, wantsFile } = operation.intent;
      const isFile = kind !== 'data' && (status === 304 || !isPage({ headers })) && (kind === 'page' || wantsFile);
      const [length, mostBytes] = [
        Number(header({ headers }, 'content-length')),
        isFile ? MOST_DOWNLOAD_BYTES : MOST_PAGE_BYTES,
      ];
      const isJson =
        kind === 'data' &&
        (this.#isWanted(url) || (keeps === 'data' && /json/.test(header({ headers }, 'content-type'))));
      const isKept = isFile ? wantsFile : isJson || (kind === 'page' && keeps);
      if (length > mostBytes && (isKept || !isFile)) throw tooLarge(url, mostBytes);
      if (isKept) exchange.body = await read();
      const isCut =
        exchange.body && exchange.body.length < length && !headers['content-encoding'] && request.method !== 'HEAD';
      if (isCut) throw connectionFault(url, 'the reply was cut short');
      if (isFile) operation.file = { url, status, headers, body: exchange.body ?? Buffer.alloc(0) };
      const isRefused = status >= 500 || status === 429 || status === 403;
      if (kind !== 'page' && isRefused)
        this.#report(new Setback(`${url} answered ${status}`, url, status), exchange, operation);
      return !isFile;
    } catch (error) {
      this.#report(error, exchange, operation);
      return false;
    } finally {
      operation?.awaited.delete(exchange);
    }
  }

  /** A request that the browser itself saw fail: refused, reset or cut short. */
  failed(url: string, kind: Exchange['kind'], code: string, operation: Operation): void {
    if (/ERR_ABORTED|ERR_BLOCKED|ERR_HTTP_RESPONSE_CODE_FAILURE/.test(code) || !/^https?:/.test(url)) return;
    this.#report(
      connectionFault(url, code.replace('net::', '')),
      { kind, request: { url, method: 'GET', headers: {} } },
      operation,
    );
  }
}
