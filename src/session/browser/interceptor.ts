import type { CDPSession } from 'playwright';
import { RetryableError, connectionError } from '../../model/errors.js';
import type { Gate, Ticket } from '../../gate/gate.js';
import type { Route } from '../../gate/routes.js';
import { inMemory, type Body } from '../../gate/spool.js';
import { header, type HeaderMap, type Reply, type Request } from '../../model/http.js';
import { MOST_DOWNLOAD_BYTES, MOST_PAGE_BYTES, redirectOf, tooLarge } from '../../gate/transport.js';
import type { Template } from '../../template/template.js';
import { conditionalHeaders, isPage } from '../replies.js';
import type { Exchange } from '../../model/page.js';
import { takenBody, type TabBodies } from './bodies.js';
import { isJsonp } from './jsonp.js';
import type { Operation } from './operation.js';
import { POLL_MARK } from './injected/taps.js';
import { fromEntries, headerBytes, requestOf, toEntries, type Paused } from './protocol.js';
import type { RequestRules } from './request-rules.js';

/** Whose request it is. */
export interface Owner {
  route: Route;
  operation: Operation | undefined;
  /** Aborts when the frame's document is gone, so that its waiting requests take no slot. */
  signal: AbortSignal;
  isTopFrame: boolean;
  /** It is the top frame of a window that a page has just opened. */
  isNewWindow: boolean;
  /** Set for the frames of a tab that is being watched. */
  bodies?: TabBodies;
}

interface OpenRequest {
  ticket: Ticket;
  exchange: Exchange;
  /** None for polling, which belongs to no action. */
  operation: Operation | undefined;
  isDiverted: boolean;
  /** Set if the document's body is to be kept, and can be had from its tab without holding it up. */
  keptBy?: TabBodies;
  /** Set for a request that a document makes as it loads, if the action's filter wants its body. */
  filterKeptBy?: TabBodies;
}

/** `Other` covers what a page fetches ahead of need, and its downloads. */
const PACED = ['Document', 'XHR', 'Fetch', 'Other'] as const;
const REPORTS = ['Ping', 'CSPViolationReport'] as const;
const UNSEEN = ['Image', 'Media', 'Font'] as const;
/** Another host's pause may hold a page up for this long at most. */
const FOREIGN_WAIT_MS = 10_000;

/**
 * Holds every document and data request of a browser until the gate lets it out. It works on the whole browser because
 * Playwright's routes turn the cache off and miss redirects.
 */
export class Interceptor {
  readonly #cdp: CDPSession;
  readonly #gate: Gate;
  readonly #rules: RequestRules;
  readonly #ownerOf: (frameId: string) => Promise<Owner | undefined>;
  readonly #openRequests = new Map<string, OpenRequest>();
  #dropped: readonly string[] = [];

  constructor(
    cdp: CDPSession,
    gate: Gate,
    rules: RequestRules,
    ownerOf: (frameId: string) => Promise<Owner | undefined>,
  ) {
    this.#cdp = cdp;
    this.#gate = gate;
    this.#rules = rules;
    this.#ownerOf = ownerOf;
  }

  async start({ skip, headers }: Template, headed: boolean): Promise<void> {
    const dropped = headed ? REPORTS : [...REPORTS, ...UNSEEN];
    this.#dropped = dropped;
    const seesAll = skip.length > 0 || Object.keys(headers).length > 0;
    this.#cdp.on('Fetch.requestPaused', (paused) => {
      const isReply = paused.responseStatusCode !== undefined || paused.responseErrorReason !== undefined;
      // The page may be gone by now, and then there is nothing left to answer.
      (isReply ? this.#onReply(paused) : this.#onRequest(paused)).catch(() => undefined);
    });
    const types = [...PACED, ...dropped].map((resourceType) => ({ resourceType }));
    const mayBeJsonp = { resourceType: 'Script', urlPattern: '*=*' } as const;
    const secure = this.#gate.extraAuthorities.exist ? [{ urlPattern: 'https://*' }] : [];
    await this.#cdp.send('Fetch.enable', {
      patterns: seesAll ? [{}] : [...types, mayBeJsonp, ...secure],
    });
  }

  async #refuse(requestId: string): Promise<void> {
    // Of all the reasons, only this one leaves the page that is showing in place.
    await this.#cdp.send('Fetch.failRequest', { requestId, errorReason: 'Aborted' });
  }

  async #onRequest(paused: Paused): Promise<void> {
    const { requestId, resourceType } = paused;
    const url = new URL(paused.request.url);
    const owner = await this.#ownerOf(paused.frameId);
    const kind = resourceType !== 'Document' ? 'data' : owner?.isTopFrame ? 'page' : 'frame';
    const exchange: Exchange = { kind, request: requestOf(paused) };
    const { 'sec-purpose': purpose, 'sec-fetch-dest': destination } = exchange.request.headers;
    const isSpeculative = purpose !== undefined || destination === 'speculationrules';
    const isNeedless = this.#dropped.includes(resourceType) || isSpeculative || url.pathname === '/favicon.ico';
    if (!owner || !/^https?:$/.test(url.protocol) || isNeedless || (kind !== 'page' && this.#rules.isSkipped(url)))
      return this.#refuse(requestId);

    const isPaced = (resourceType === 'Script' && isJsonp(url)) || [...PACED, 'EventSource'].includes(resourceType);
    const operation = isPaced && paused.request.urlFragment !== POLL_MARK ? owner.operation : undefined;
    const earlier = operation?.exchanges.filter((each) => each.kind === 'page') ?? [];
    const { answer, validators } = (kind === 'page' && earlier.length === 0 && operation?.options) || {};
    // A window that opens as a page loads may hold the answer, or an advertisement. If it cannot load, it was the latter.
    const isUnasked =
      kind === 'page' &&
      owner.isNewWindow &&
      (operation?.options.opens || earlier.some(({ status }) => status === 200));
    const filter = isPaced && !answer ? owner.operation?.options.filter : undefined;
    const filtered = filter?.answer(exchange, operation?.exchanges ?? []);
    if (filtered === 'refuse') return this.#refuse(requestId);
    operation?.exchanges.push(exchange);
    if (answer) return this.#fulfil(requestId, Object.assign(exchange, answer));
    if (filtered) return this.#leaveOut(requestId, exchange, filtered);

    const isDiverted = kind === 'page' && !owner.isNewWindow && operation?.options.divertsDocument === true;
    const added = { ...conditionalHeaders(validators), ...this.#gate.headersFor(url.href) };
    const request = { ...exchange.request, headers: { ...exchange.request.headers, ...added } };
    if (kind !== 'data') operation?.awaited.add(exchange);
    try {
      if (isUnasked && operation?.options.opens) throw new Error('nothing was clicked');
      if (kind === 'page' && operation) this.#rules.checkNavigation(request.url, operation, earlier);
      if (kind === 'page') this.#gate.checkSecrets(request.url);
      const mayBeFile = kind !== 'data' && operation?.options.wantsFile === true;
      const isRelayed = mayBeFile || (await this.#gate.extraAuthorities.areNeededFor(url, owner.route));
      const isKeptLater = operation?.options.keeps && owner.bodies?.isKeeping && !isDiverted;
      const keptBy = kind === 'page' && isKeptLater ? owner.bodies : undefined;
      const filterKeptBy = kind !== 'page' && earlier.length > 0 && filter?.keep ? owner.bodies : undefined;
      const ticket = isPaced ? await this.#admit(request.url, kind, owner, operation) : undefined;
      const openRequest = ticket && { exchange, operation, isDiverted, keptBy, filterKeptBy, ticket };
      if (isRelayed) return await this.#relay(requestId, request, owner, openRequest);
      if (openRequest) this.#openRequests.set(requestId, openRequest);
    } catch (error) {
      if (isUnasked) operation?.dropWindow(exchange);
      else if (!owner.signal.aborted) this.#rules.report(error, request.url, kind, operation);
      operation?.awaited.delete(exchange);
      return this.#refuse(requestId);
    }
    const headers = Object.keys(added).length > 0 ? toEntries(request.headers) : undefined;
    await this.#cdp.send('Fetch.continueRequest', { requestId, headers, interceptResponse: isPaced }).catch(() => {
      this.#openRequests.delete(requestId);
      operation?.awaited.delete(exchange);
    });
  }

  /** The exchange gets no body, which would pass for a reply of the site's, unless the records are in it. */
  #leaveOut(requestId: string, exchange: Exchange, reply: Reply): Promise<void> {
    const { status, headers, body } = reply;
    Object.assign(exchange, { status, headers, isLeftOut: true });
    if (this.#rules.isWanted(exchange.request.url)) exchange.body = body;
    return this.#fulfil(requestId, reply);
  }

  #admit(
    url: string,
    kind: Exchange['kind'],
    { route, signal }: Owner,
    operation: Operation | undefined,
  ): Promise<Ticket> {
    const isForeign = kind !== 'page' && !this.#rules.isNeeded(url);
    const limited = isForeign ? AbortSignal.any([signal, AbortSignal.timeout(FOREIGN_WAIT_MS)]) : signal;
    const ticket = this.#gate.admit(url, route, limited, !operation);
    return operation ? operation.withoutDeadline(ticket) : ticket;
  }

  /**
   * Node fetches for the browser where that lacks a certificate authority, and where a file may come: the browser can
   * only buffer one without limit, or stream it without telling if it is cut short.
   */
  async #relay(
    requestId: string,
    request: Request,
    { route, signal }: Owner,
    openRequest: OpenRequest | undefined,
  ): Promise<void> {
    const headers = { ...request.headers, 'accept-encoding': 'gzip, br' };
    const operation = openRequest?.operation;
    const isDownload = operation?.options.wantsFile;
    const sent = this.#gate.relay({ ...request, headers }, route, { signal, isDownload });
    // A download has a time limit of its own.
    const received = await (isDownload ? operation.withoutDeadline(sent) : sent);
    const isDocument = openRequest !== undefined && openRequest.exchange.kind !== 'data';
    if (isDocument && isPage(received) && (received.spooled?.size ?? 0) > MOST_PAGE_BYTES)
      throw tooLarge(request.url, MOST_PAGE_BYTES);
    // Only a file can stay on the disk, and not one that is also wanted for a WARC file.
    const staysOnDisk = isDocument && !isPage(received) && operation?.options.keeps !== 'data';
    const reply = staysOnDisk ? received : await inMemory(received);
    const isShown =
      !openRequest || (await this.#handleReply(openRequest, reply.status, reply.headers, async () => reply));
    if (isShown && openRequest?.filterKeptBy)
      operation?.options.filter?.keep?.(openRequest.exchange, Promise.resolve(reply.body));
    await (isShown ? this.#fulfil(requestId, reply) : this.#refuse(requestId)).catch(() => undefined);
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
      binaryResponseHeaders: headerBytes(responseHeaders).toString('base64'),
      body: body.toString('base64'),
    });
  }

  async #onReply({
    requestId,
    networkId,
    responseStatusCode,
    responseHeaders,
    responseErrorReason,
  }: Paused): Promise<void> {
    const openRequest = this.#openRequests.get(requestId);
    this.#openRequests.delete(requestId);
    if (openRequest && responseErrorReason) {
      // The context hears the precise cause, and reports it.
      if (responseErrorReason !== 'Aborted') openRequest.ticket.failed();
      openRequest.operation?.awaited.delete(openRequest.exchange);
    } else if (openRequest) {
      const { exchange, operation, keptBy, filterKeptBy } = openRequest;
      const { url } = exchange.request;
      const status = responseStatusCode!;
      const headers = fromEntries(responseHeaders);
      const read = async (): Promise<Body | undefined> =>
        keptBy && isPage({ status, headers }) ? undefined : { body: await takenBody(this.#cdp, requestId, url) };
      if (!(await this.#handleReply(openRequest, status, headers, read))) return this.#refuse(requestId);
      if (filterKeptBy && networkId && !redirectOf({ url, status, headers })) {
        const body = exchange.body ? Promise.resolve(exchange.body) : filterKeptBy.bodyOf(networkId);
        operation?.options.filter?.keep?.(exchange, body);
      }
      if (exchange.body) return this.#fulfil(requestId, { status, headers, body: exchange.body });
      if (keptBy && networkId && !redirectOf({ url, status, headers }))
        void this.#keepBody(openRequest, keptBy, networkId);
    }
    await this.#cdp.send('Fetch.continueRequest', { requestId });
  }

  /** The action waits until the document has arrived and its body is in the exchange. */
  async #keepBody({ exchange, operation }: OpenRequest, bodies: TabBodies, networkId: string): Promise<void> {
    operation?.awaited.add(exchange);
    exchange.body = await bodies.bodyOf(networkId);
    operation?.awaited.delete(exchange);
  }

  /** Tells the gate and the action about a reply, and gives whether the browser is to have it. */
  async #handleReply(
    { ticket, exchange, operation, isDiverted }: OpenRequest,
    status: number,
    headers: HeaderMap,
    read: () => Promise<Body | undefined>,
  ): Promise<boolean> {
    const { kind, request } = exchange;
    const reply = { url: request.url, status, headers };
    try {
      await ticket.answered(status, headers);
      Object.assign(exchange, { status, headers });
      if (!operation || redirectOf(reply)) return true;
      const { keeps, wantsFile, keepsFile } = operation.options;
      const isFile = kind !== 'data' && !isPage(reply) && (kind === 'page' || wantsFile);
      const isJson =
        kind === 'data' &&
        (this.#rules.isWanted(reply.url) || (keeps === 'data' && /json/.test(header(reply, 'content-type'))));
      const isKept = isFile ? wantsFile || keepsFile?.(reply) : isJson || (kind === 'page' && keeps) || isDiverted;
      const length = Number(header(reply, 'content-length'));
      const mostBytes = isFile ? MOST_DOWNLOAD_BYTES : MOST_PAGE_BYTES;
      if (length > mostBytes && (isKept || !isFile)) throw tooLarge(reply.url, mostBytes);
      const received = isKept ? await read() : undefined;
      const { body, spooled } = received ?? {};
      if (body && (spooled?.size ?? body.length) < length && !headers['content-encoding'] && request.method !== 'HEAD')
        throw connectionError(reply.url, 'the reply was cut short');
      if (!spooled) exchange.body = body;
      if (isFile) operation.file = { ...reply, body: Buffer.alloc(0), ...received };
      if (kind !== 'page' && (status >= 500 || status === 429 || status === 403)) {
        this.#rules.report(
          new RetryableError(`${reply.url} answered ${status}`, { url: reply.url, status }),
          reply.url,
          kind,
          operation,
        );
      }
      if (isDiverted && !isFile) operation.divertedDocument = { ...reply, body: body! };
      return !isFile && !isDiverted;
    } catch (error) {
      this.#rules.report(error, reply.url, kind, operation);
      return false;
    } finally {
      operation?.awaited.delete(exchange);
    }
  }
}
