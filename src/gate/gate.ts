import { setMaxListeners } from 'node:events';
import { Halt, messageOf } from '../model/halt.js';
import type { Traffic } from '../model/summary.js';
import { VERSION } from '../model/version.js';
import { parseProxies } from '../template/proxy-list.js';
import type { Secrets } from '../template/secrets.js';
import type { Template } from '../template/template.js';
import { backOff, backOffMs } from './back-off.js';
import { NonRetryableError, DisallowedError, ProxyError, RetryableError } from '../model/errors.js';
import { ExtraAuthorities } from './extra-authorities.js';
import { LONGEST_PAUSE_MS, type HostLimits } from './host-limits.js';
import { HostQueue } from './host-queue.js';
import { ROBOTS_BYTES, parseRobots, type Robots } from './robots.js';
import { Routes, type Route } from './routes.js';
import type { Spool } from './spool.js';
import { authoritiesWith } from './tls.js';
import { AutoThrottle } from './auto-throttle.js';
import { header, type HeaderMap, type Reply, type Request } from '../model/http.js';
import { Transport, redirectOf, type Limits } from './transport.js';

/** A longer Retry-After is taken for this, so that its end is still a date. */
const YEAR_MS = 365 * 24 * 3_600_000;
const ROBOTS_LIFE_MS = 24 * 3_600_000;
const ROBOTS_HOPS = 5;
/** From here up, a status is the local proxy listener's word that it got no reply. */
const PROXY_TROUBLE = 590;
/** 403 for this many addresses in a row is the host's refusal, and not that of one sealed record. */
const REFUSED_ADDRESSES = 4;

interface Host {
  queue: HostQueue;
  throttle: AutoThrottle;
  crawlDelayMs: number;
  throttles: number;
  /** The addresses that answered 403, by their folder. */
  refused: Map<string, Set<string>>;
}

/** A request that was let out. Its fate tells the gate how the host is doing. */
export interface Ticket {
  answered(status: number, headers: HeaderMap): Promise<void>;
  failed(): void;
}

/** Retry-After, in seconds or as a date by the site's own clock. */
export function retryAfterMs(reply: { headers: HeaderMap }): number | undefined {
  const value = header(reply, 'retry-after').trim();
  if (/^\d+(\.\d+)?$/.test(value)) return Number(value) * 1000;
  const ms = Date.parse(value) - (Date.parse(header(reply, 'date')) || Date.now());
  return Number.isNaN(ms) ? undefined : Math.max(ms, 0);
}

/** The one way out. Every document and data request passes robots.txt, the pace and the proxy here. */
export class Gate {
  readonly routes: Routes;
  readonly extraAuthorities: ExtraAuthorities;
  readonly userAgent: string;
  readonly #template: Template;
  readonly #secrets: Secrets;
  readonly #hostLimits: HostLimits;
  readonly #transport: Transport;
  readonly #startHosts: Set<string>;
  readonly #hosts = new Map<string, Host>();
  readonly #robots = new Map<string, { rules: Promise<Robots>; until: number }>();
  readonly #answered = new Set<string>();
  readonly #deadOrigins = new Map<string, Promise<boolean>>();
  readonly #closing = new AbortController();
  #requests = 0;

  constructor(secrets: Secrets, hostLimits: HostLimits) {
    const { template } = secrets;
    this.#secrets = secrets;
    this.#template = template;
    this.#hostLimits = hostLimits;
    const ca = authoritiesWith(template.ca);
    this.extraAuthorities = new ExtraAuthorities(ca);
    // Given no list, Node trusts the same authorities, and is quicker.
    const listed = template.ca ? ca : undefined;
    this.#transport = new Transport(template.pace.timeoutMs, listed);
    this.#startHosts = new Set(template.start.map((url) => new URL(url).hostname));
    this.routes = new Routes(parseProxies(template.proxies, template.name), new URL(template.start[0]!), listed);
    this.userAgent = template.userAgent ?? `Mozilla/5.0 (compatible; deepcrawl/${VERSION})`;
    setMaxListeners(0, this.#closing.signal);
  }

  get spool(): Spool {
    return this.#transport.spool;
  }

  inScope(url: string): boolean {
    const { protocol = '', hostname = '' } = URL.parse(url) ?? {};
    return /^https?:$/.test(protocol) && (this.#startHosts.has(hostname) || this.#template.hosts.includes(hostname));
  }

  /** Throws unless a link to `url` may be followed. */
  checkScope(url: string): void {
    if (this.inScope(url)) return;
    const host = /^https?:/i.test(url) && URL.parse(url)?.hostname;
    throw new DisallowedError(
      url,
      'scope',
      host ? `${host} is out of scope; add it to \`hosts\` to follow it` : 'only http and https links are followed',
    );
  }

  /** Throws if a page at `url` could be given a secret that is not meant for its host, as after a redirect. */
  checkSecrets(url: string): void {
    const { hostname } = new URL(url);
    const name = this.#secrets.withheldFrom(hostname);
    if (name)
      throw new Halt(
        'failed',
        `the worker has no leave to use ${name} with ${hostname}. To give it, add --secret ${name}@${hostname}`,
      );
  }

  /** The template's headers, which go to the hosts of `start` and no other. */
  headersFor(url: string): Record<string, string> {
    if (!this.#startHosts.has(new URL(url).hostname)) return {};
    return Object.fromEntries(
      Object.entries(this.#template.headers).map(([name, value]) => [name.toLowerCase(), value]),
    );
  }

  /** Waits until a request may go out. */
  async admit(address: string, route: Route, signal: AbortSignal, isPoll = false): Promise<Ticket> {
    const url = new URL(address);
    if (this.#template.robots === 'obey') {
      const rule = (await this.robotsOf(url.origin, route)).ruleAgainst(url);
      if (rule) throw new DisallowedError(address, 'robots', `${url.origin}/robots.txt says "${rule}"`);
    }
    return this.#takeTurn(url, route, signal, isPoll);
  }

  /** One request and its reply, with no redirect followed. */
  async fetch(request: Request, route: Route, limits: Limits): Promise<Reply> {
    return this.#send(request, route, limits, await this.admit(request.url, route, limits.signal));
  }

  /** Sends a request on the browser's behalf that has been admitted already, or is an asset and needs no slot. */
  relay(request: Request, route: Route, limits: Limits): Promise<Reply> {
    return this.#transport.send(request, route, limits);
  }

  /** Stops all requests to a host that has refused, and gives the error to throw. */
  async block(url: string, reason: string): Promise<Halt> {
    await this.#hostLimits.block(new URL(url).hostname, this.#secrets.redact(reason));
    return new Halt('blocked', reason);
  }

  /** Notes a 403 for something that was needed, and stops the host once that has become its answer to everything. */
  async noteForbidden(address: string): Promise<void> {
    const url = new URL(address);
    const { refused } = this.#host(url.hostname);
    const addresses = (refused.get(this.#folderOf(url)) ?? new Set<string>()).add(address);
    refused.set(this.#folderOf(url), addresses);
    if (addresses.size >= REFUSED_ADDRESSES)
      throw await this.block(address, `${url.host} keeps answering 403 Forbidden, last for ${address}`);
  }

  /** Turns an error into a ProxyError if the proxy is to blame. A refusal never is, so it never changes the proxy. */
  async checkProxy(route: Route, error: RetryableError): Promise<void> {
    const { status, message } = error;
    const isAnswer =
      status !== undefined && status !== 407 && status !== 502 && status !== 504 && status < PROXY_TROUBLE;
    if (!isAnswer && (await this.routes.isAtFault(route))) throw new ProxyError(message, { cause: error });
  }

  /**
   * Whether an origin has never answered although its host does, by another scheme or port. That one is asked once
   * more to make sure, since the whole site may have gone down.
   */
  isDeadOrigin(origin: string, route: Route): Promise<boolean> {
    const { hostname } = new URL(origin);
    const living = [...this.#answered].find((other) => new URL(other).hostname === hostname);
    if (!living || this.#answered.has(origin)) return Promise.resolve(false);
    if (!this.#deadOrigins.has(origin)) {
      const check = this.#fetchRobots(living, route).then(
        () => true,
        () => false,
      );
      this.#deadOrigins.set(origin, check);
    }
    return this.#deadOrigins.get(origin)!;
  }

  robotsOf(origin: string, route: Route): Promise<Robots> {
    const known = this.#robots.get(origin);
    if (known && known.until > Date.now()) return known.rules;
    const rules = this.#readRobots(origin, route);
    this.#robots.set(origin, { rules, until: Date.now() + ROBOTS_LIFE_MS });
    rules.catch((error: unknown) => error instanceof ProxyError && this.#robots.delete(origin));
    return rules;
  }

  /** What was sent since the last call. */
  takeTraffic(): Traffic {
    const requests = this.#requests;
    this.#requests = 0;
    return { requests, proxies: this.routes.takeTallies() };
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await this.#transport.close();
    await this.routes.close();
  }

  #host(name: string): Host {
    const known = this.#hosts.get(name);
    if (known) return known;
    const { pace } = this.#template;
    const intervalMs = (): number =>
      Math.max(pace.intervalMs, host.crawlDelayMs) * (pace.shards ?? 1) + host.throttle.easeMs;
    const host: Host = {
      queue: new HostQueue(name, this.#hostLimits, intervalMs),
      throttle: new AutoThrottle(),
      crawlDelayMs: 0,
      throttles: 0,
      refused: new Map(),
    };
    this.#hosts.set(name, host);
    return host;
  }

  async #takeTurn(url: URL, route: Route, signal: AbortSignal, isPoll = false): Promise<Ticket> {
    const host = this.#host(url.hostname);
    await host.queue.turn(signal, isPoll);
    this.#requests++;
    if (route.tally) route.tally.requests++;
    const sentAt = performance.now();
    const failed = (): void => {
      if (!isPoll) host.throttle.failed(url, this.#template.pace.intervalMs);
    };
    return {
      failed,
      answered: async (status, headers) => {
        if (status < PROXY_TROUBLE) this.#answered.add(url.origin);
        if (status === 429 || status === 503) return this.#pause(url, status, retryAfterMs({ headers }));
        if (status >= 500) return failed();
        if (isPoll) return;
        host.throttles = 0;
        host.throttle.answered(url, performance.now() - sentAt);
        if (status !== 403) host.refused.delete(this.#folderOf(url));
      },
    };
  }

  /** Lists that still open say nothing of their detail pages. In a link crawl, a closed folder is only dead links. */
  #folderOf(url: URL): string {
    return this.#template.crawl ? '' : url.pathname.split('/', 2).join('/').replace(/\d+/g, '');
  }

  async #pause(url: URL, status: number, askedMs: number | undefined): Promise<void> {
    const host = this.#host(url.hostname);
    host.throttle.throttled(this.#template.pace.intervalMs);
    if (askedMs === undefined) return this.#hostLimits.pause(url.hostname, backOffMs(++host.throttles + 1));
    await this.#hostLimits.retryAfter(url.hostname, Math.min(askedMs, YEAR_MS));
    if (askedMs <= LONGEST_PAUSE_MS) return;
    const minutes = Math.ceil(askedMs / 60_000);
    await this.block(
      url.href,
      `${url.host} answered ${status} and asks for a pause of ${minutes} minutes. Run again after that to carry on`,
    );
  }

  async #send(request: Request, route: Route, limits: Limits, ticket: Ticket): Promise<Reply> {
    const headers = {
      'user-agent': this.userAgent,
      ...request.headers,
      'accept-encoding': 'gzip, br',
      ...this.headersFor(request.url),
    };
    const reply = await this.#transport.send({ ...request, headers }, route, limits).catch((error: unknown) => {
      if (error instanceof RetryableError) ticket.failed();
      throw error;
    });
    await ticket.answered(reply.status, reply.headers);
    return reply;
  }

  /** RFC 9309: a missing file allows everything, and an unreachable one nothing. */
  async #readRobots(origin: string, route: Route): Promise<Robots> {
    const { signal } = this.#closing;
    const isOurs = this.inScope(origin);
    for (let failures = 1; ; failures++) {
      try {
        const robots = parseRobots(await this.#fetchRobots(origin, route));
        const { hostname } = new URL(origin);
        if (this.#template.robots === 'obey' && robots.crawlDelayMs > 0) {
          this.#host(hostname).crawlDelayMs = robots.crawlDelayMs;
          await this.#hostLimits.pause(hostname, robots.crawlDelayMs);
        }
        return robots;
      } catch (error) {
        if (error instanceof RetryableError) await this.checkProxy(route, error);
        else if (!(error instanceof NonRetryableError)) throw error;
        if (error instanceof RetryableError && isOurs && failures <= this.#template.pace.retries)
          await backOff(failures, signal);
        else {
          const reason = `${messageOf(error)}. While robots.txt cannot be read, nothing on ${origin} is requested`;
          throw this.#template.start.some((url) => new URL(url).origin === origin)
            ? new Halt('blocked', reason, { cause: error })
            : new NonRetryableError(reason, { cause: error });
        }
      }
    }
  }

  async #fetchRobots(origin: string, route: Route): Promise<Buffer> {
    const limits: Limits = {
      signal: this.#closing.signal,
      mostBytes: ROBOTS_BYTES,
      truncates: true,
      // Of any other answer only the status counts, and its body may be broken or endless.
      wantsBody: ({ status }) => status < 300,
    };
    let url: string | undefined = `${origin}/robots.txt`;
    for (let hops = 0; url && /^https?:/.test(url) && hops <= ROBOTS_HOPS; hops++) {
      const ticket = await this.#takeTurn(new URL(url), route, limits.signal);
      const reply = await this.#send({ url, method: 'GET', headers: {} }, route, limits, ticket);
      const { status } = reply;
      if (status >= 500 || status === 429) throw new RetryableError(`${url} answered ${status}`, { url, status });
      if (status < 300) return reply.body;
      url = redirectOf(reply);
    }
    return Buffer.alloc(0);
  }
}
