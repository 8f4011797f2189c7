import { request } from 'node:http';
import { Agent } from 'node:https';
import { rootCertificates } from 'node:tls';
import type { Server } from 'proxy-chain';
import { Halt } from '../model/halt.js';
import type { ProxyTally } from '../model/summary.js';

const CHECKS_AT_ONCE = 16;
const PROBE_MS = 10_000;
const COOL_DOWN_MS = 30_000;
const LONGEST_COOL_DOWN_MS = 600_000;

/** proxy-chain's statuses for a fault on the way. */
const [TARGET_REFUSED, PASSWORD_REFUSED] = [590, 597];

/** A way out: direct, or through one proxy. */
export interface Route {
  /** A loopback listener that leads to the proxy. It needs no password, which would turn the browser's cache off. */
  server?: string;
  tally?: ProxyTally;
}

interface Proxy extends Route {
  upstream: string;
  tally: ProxyTally;
  listener?: Promise<Server>;
  /** Its last health check: what was wrong, or nothing. */
  trouble?: Promise<string | undefined>;
  strikes: number;
  restsUntil: number;
}

const DIRECT: Route = {};

/** Opens a tunnel towards `target` and closes it again, so the site is asked for nothing. */
function probe(server: string, target: URL): Promise<string | undefined> {
  const isSecure = target.protocol === 'https:';
  const path = `${target.hostname}:${target.port || (isSecure ? 443 : 80)}`;
  return new Promise((resolve) => {
    request(server, { method: 'CONNECT', path, agent: false, signal: AbortSignal.timeout(PROBE_MS) })
      .on('error', () => resolve('no answer'))
      .on('connect', ({ statusCode, statusMessage }, socket) => {
        socket.destroy();
        // Many proxies forward plain http and yet refuse a tunnel to its port.
        if (statusCode === 200 || (statusCode === TARGET_REFUSED && !isSecure)) resolve(undefined);
        else resolve(statusCode === PASSWORD_REFUSED ? 'password refused' : statusMessage);
      })
      .end();
  });
}

/** The proxies of a template, taken in turn. One that fails rests, and returns once it passes a check. */
export class Routes {
  readonly #proxies: Proxy[];
  readonly #site: URL;
  readonly #extraCa: string | undefined;
  #turn = 0;

  constructor(proxies: URL[], site: URL, extraCa?: string) {
    this.#extraCa = extraCa;
    this.#site = site;
    this.#proxies = proxies.map((url) => ({
      // socks5h has the proxy look names up, so that no DNS query goes out from here.
      upstream: url.href.replace(/^socks5:/, 'socks5h:'),
      tally: { proxy: `${url.protocol}//${url.host}`, requests: 0, failures: 0 },
      strikes: 0,
      restsUntil: 0,
    }));
  }

  get areProxied(): boolean {
    return this.#proxies.length > 0;
  }

  async next(): Promise<Route> {
    if (!this.areProxied) return DIRECT;
    for (let tried = 0; tried < this.#proxies.length; tried++) {
      const proxy = this.#proxies[this.#turn++ % this.#proxies.length]!;
      if (proxy.restsUntil > performance.now()) continue;
      if (proxy.restsUntil > 0 || !proxy.trouble) this.#check(proxy, this.#site);
      if (!(await proxy.trouble)) return proxy;
      // Where one is dead others often are, and each may take the whole time of a check.
      for (const other of this.#proxies.filter(({ trouble }) => !trouble).slice(0, CHECKS_AT_ONCE))
        this.#check(other, this.#site);
    }
    for (const proxy of this.#proxies) this.#check(proxy, this.#site);
    const troubles = await Promise.all(this.#proxies.map(async ({ trouble }) => trouble));
    const alive = this.#proxies[troubles.indexOf(undefined)];
    if (alive) return alive;
    const list = this.#proxies.slice(0, 10).map(({ tally }, at) => `${tally.proxy} (${troubles[at]})`);
    throw new Halt('failed', `no proxy is alive, and nothing goes direct: ${list.join(', ')}`);
  }

  /** After a connection failed: whether the proxy is to blame, in which case it rests. */
  async isAtFault(route: Route): Promise<boolean> {
    const proxy = this.#proxies.find((each) => each === route);
    if (!proxy) return false;
    this.#check(proxy, this.#site);
    return (await proxy.trouble) !== undefined;
  }

  /** The counts since the last call. */
  takeTallies(): ProxyTally[] {
    const tallies = this.#proxies.map(({ tally }) => ({ ...tally }));
    for (const { tally } of this.#proxies) Object.assign(tally, { requests: 0, failures: 0 });
    return tallies;
  }

  async close(): Promise<void> {
    await Promise.all(this.#proxies.map(async ({ listener }) => (await listener)?.close(true)));
  }

  #check(proxy: Proxy, target: URL): void {
    proxy.restsUntil = 0;
    proxy.listener ??= listen(proxy.upstream, this.#extraCa);
    proxy.trouble = proxy.listener.then(async ({ port }) => {
      proxy.server = `http://127.0.0.1:${port}`;
      const trouble = await probe(proxy.server, target);
      proxy.strikes = trouble ? proxy.strikes + 1 : 0;
      if (!trouble) return undefined;
      proxy.tally.failures++;
      proxy.restsUntil = performance.now() + Math.min(COOL_DOWN_MS * 2 ** (proxy.strikes - 1), LONGEST_COOL_DOWN_MS);
      return trouble;
    });
  }
}

async function listen(upstreamProxyUrl: string, extraCa: string | undefined): Promise<Server> {
  const httpsAgent = extraCa ? new Agent({ ca: [...rootCertificates, extraCa] }) : undefined;
  const { Server } = await import('proxy-chain');
  const server = new Server({
    host: '127.0.0.1',
    port: 0,
    prepareRequestFunction: () => ({ upstreamProxyUrl, httpsAgent }),
  });
  await server.listen();
  return server;
}
