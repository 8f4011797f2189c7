import { Agent } from 'node:https';
import type { Server } from 'proxy-chain';
import { Halt } from '../model/halt.js';
import type { ProxyTally } from '../model/summary.js';
import { environmentProxy, isLoopback, portOf } from './environment-proxy.js';
import { checkProxy, type Trouble } from './proxy-check.js';

const CHECKS_AT_ONCE = 16;
const COOL_DOWN_MS = 30_000;
const LONGEST_COOL_DOWN_MS = 600_000;

/** A way out: direct, or through one proxy. */
export interface Route {
  /** A loopback listener that leads to the proxy. It needs no password, which would turn the browser's cache off. */
  server?: string;
  tally?: ProxyTally;
}

interface Proxy extends Route {
  /** Only the environment's choice differs from one address to the next, and may be none. */
  upstreamFor(url: URL): URL | undefined;
  listener?: Promise<Server>;
  /** Its last health check: what was wrong, or nothing. */
  trouble?: Promise<Trouble | undefined>;
  strikes: number;
  restsUntil: number;
}

const DIRECT: Route = {};

/** The template's proxies, else the environment's. A site on this machine needs none of the latter. */
function choicesOf(named: URL[], site: URL): Proxy['upstreamFor'][] {
  if (named.length > 0) return named.map((proxy) => () => proxy);
  const choose = isLoopback(site) ? undefined : environmentProxy(process.env);
  return choose ? [choose] : [];
}

/** The proxies of a template, taken in turn. One that fails rests, and returns once it passes a check. */
export class Routes {
  readonly #proxies: Proxy[];
  readonly #site: URL;
  readonly #ca: string[] | undefined;
  #turn = 0;

  constructor(named: URL[], site: URL, ca?: string[]) {
    this.#ca = ca;
    this.#site = site;
    this.#proxies = choicesOf(named, site).map((upstreamFor) => {
      const url = upstreamFor(site);
      const tally = url && { proxy: `${url.protocol}//${url.host}`, requests: 0, failures: 0 };
      return { upstreamFor, tally, strikes: 0, restsUntil: 0 };
    });
  }

  get areProxied(): boolean {
    return this.#proxies.length > 0;
  }

  async next(): Promise<Route> {
    if (!this.areProxied) return DIRECT;
    const failed: Proxy[] = [];
    for (let tried = 0; tried < this.#proxies.length; tried++) {
      const proxy = this.#proxies[this.#turn++ % this.#proxies.length]!;
      if (proxy.restsUntil > performance.now()) continue;
      if (!proxy.trouble || (await proxy.trouble)) void this.#check(proxy);
      if (!(await proxy.trouble)) {
        for (const other of failed) this.#rest(other);
        return proxy;
      }
      failed.push(proxy);
      // Where one is dead others often are, and each may take the whole time of a check.
      for (const other of this.#proxies.filter(({ trouble }) => !trouble).slice(0, CHECKS_AT_ONCE))
        void this.#check(other);
    }
    return this.#bestOfAll();
  }

  /** After a connection failed: whether the proxy is to blame, in which case it rests. */
  async isAtFault(route: Route): Promise<boolean> {
    const proxy = this.#proxies.find((each) => each === route);
    const trouble = proxy && (await this.#check(proxy));
    if (!trouble) return false;
    const isAtFault = trouble.isSurelyTheProxy || (await this.#failsAlone(proxy));
    if (isAtFault) this.#rest(proxy);
    return isAtFault;
  }

  /** The counts since the last call. */
  takeTallies(): ProxyTally[] {
    const tallies = this.#proxies.flatMap(({ tally }) => tally ?? []);
    const taken = tallies.map((tally) => ({ ...tally }));
    for (const tally of tallies) Object.assign(tally, { requests: 0, failures: 0 });
    return taken;
  }

  async close(): Promise<void> {
    await Promise.all(this.#proxies.map(async ({ listener }) => (await listener)?.close(true)));
  }

  /** If no proxy reaches the site and some are well in themselves, it is the site that is down, and its retries apply. */
  async #bestOfAll(): Promise<Route> {
    const troubles = await Promise.all(this.#proxies.map((proxy) => this.#check(proxy)));
    const best =
      this.#proxies[troubles.indexOf(undefined)] ?? this.#proxies.find((_, at) => !troubles[at]!.isSurelyTheProxy);
    if (best) return best;
    for (const proxy of this.#proxies) this.#rest(proxy);
    const list = this.#proxies.slice(0, 10).map(({ tally }, at) => `${tally?.proxy} (${troubles[at]!.reason})`);
    throw new Halt('failed', `no proxy is alive, and nothing goes direct: ${list.join(', ')}`);
  }

  /** Whether another proxy reaches the site, and this one still does not: the site may have come back in between. */
  async #failsAlone(proxy: Proxy): Promise<boolean> {
    const others = this.#proxies.filter((other) => other !== proxy && other.restsUntil <= performance.now());
    const troubles = await Promise.all(others.slice(0, CHECKS_AT_ONCE).map((other) => this.#check(other)));
    return troubles.includes(undefined) && (await this.#check(proxy)) !== undefined;
  }

  #rest(proxy: Proxy): void {
    if (proxy.restsUntil > performance.now()) return;
    if (proxy.tally) proxy.tally.failures++;
    proxy.restsUntil = performance.now() + Math.min(COOL_DOWN_MS * 2 ** proxy.strikes++, LONGEST_COOL_DOWN_MS);
  }

  #check(proxy: Proxy): Promise<Trouble | undefined> {
    proxy.listener ??= this.#listen(proxy);
    proxy.trouble = proxy.listener.then(async ({ port }) => {
      proxy.server = `http://127.0.0.1:${port}`;
      const upstream = proxy.upstreamFor(this.#site);
      const trouble = upstream && (await checkProxy(upstream, proxy.server, this.#site));
      if (!trouble) Object.assign(proxy, { strikes: 0, restsUntil: 0 });
      return trouble;
    });
    return proxy.trouble;
  }

  /** A tunnel names no scheme. It is for https, unless it leads to the port of plain http or of a plain site. */
  #targetOf(hostname: string, port: number, isHttp: boolean): URL {
    const site = this.#site;
    const host = hostname.includes(':') && !hostname.startsWith('[') ? `[${hostname}]` : hostname;
    if (!isHttp && host === site.hostname && String(port) === portOf(site)) return site;
    return new URL(`${isHttp || port === 80 ? 'http' : 'https'}://${host}:${port || 80}`);
  }

  async #listen(proxy: Proxy): Promise<Server> {
    const httpsAgent = this.#ca && new Agent({ ca: this.#ca });
    const { Server } = await import('proxy-chain');
    const server = new Server({
      host: '127.0.0.1',
      port: 0,
      prepareRequestFunction: ({ hostname, port, isHttp }) => {
        const upstream = proxy.upstreamFor(this.#targetOf(hostname, port, isHttp));
        // socks5h has the proxy look names up, so that no DNS query goes out from here.
        return { upstreamProxyUrl: upstream?.href.replace(/^socks5:/, 'socks5h:'), httpsAgent };
      },
    });
    await server.listen();
    return server;
  }
}
