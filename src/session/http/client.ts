import type { BrowserContext } from 'playwright';
import { NonRetryableError, RetryableError } from '../../model/errors.js';
import type { Gate } from '../../gate/gate.js';
import type { Route } from '../../gate/routes.js';
import type { Reply, Request } from '../../model/http.js';
import { redirectOf, type Limits } from '../../gate/transport.js';
import type { Exchange } from '../../model/page.js';
import type { Cookies } from './cookies.js';

const MOST_REDIRECTS = 20;
/** These are worked out anew for each request. */
const COMPUTED = /^(cookie|content-length|host|connection)$/;
const FOR_ONE_ORIGIN = /^(authorization|x-.*)$/;

/** What the client needs of its session. */
export interface HttpContext {
  cookies: Cookies;
  signal: AbortSignal;
  /** The browser whose cookies it shares, if there is one. */
  browserContext?: Promise<BrowserContext>;
  note(step: string): void;
}

export interface SendOptions {
  kind?: Exchange['kind'];
  /** It follows a link, so its redirects must stay in scope. */
  follows?: boolean;
  isDownload?: boolean;
  wantsBody?: Limits['wantsBody'];
}

/** Plain HTTP for a session, through the gate, with the same cookies and proxy as its browser. */
export class HttpClient {
  /** How many times it has been used. */
  sent = 0;
  readonly #gate: Gate;
  readonly #route: Route;
  readonly #context: HttpContext;

  constructor(gate: Gate, route: Route, context: HttpContext) {
    this.#gate = gate;
    this.#route = route;
    this.#context = context;
  }

  /** Follows redirects as a browser would, each through the gate. */
  async send(
    first: Request,
    { kind = 'page', follows, ...limits }: SendOptions = {},
  ): Promise<{ reply: Reply; exchanges: Exchange[] }> {
    const { cookies, signal } = this.#context;
    const exchanges: Exchange[] = [];
    this.sent++;
    this.#context.note(`requesting ${first.url} without the browser`);
    for (let request = first; exchanges.length <= MOST_REDIRECTS;) {
      const cookieBytes = await cookies.headerFor(request.url, () => this.#browserCookies());
      const kept = Object.entries(request.headers).filter(([name]) => !COMPUTED.test(name));
      const headers = Object.fromEntries(kept);
      const reply = await this.#gate.fetch({ ...request, headers, cookieBytes }, this.#route, { signal, ...limits });
      await cookies.receive(request.url, [reply.headers['set-cookie'] ?? []].flat());
      exchanges.push({ kind, request, status: reply.status, headers: reply.headers, body: reply.body });
      const url = redirectOf(reply);
      if (!url) return { reply, exchanges };
      if (follows || !/^https?:/.test(url)) this.#gate.checkScope(url);
      request = redirected(request, url, reply.status);
    }
    throw new NonRetryableError(`${first.url} redirects in a loop`);
  }

  async #browserCookies(): ReturnType<BrowserContext['cookies']> {
    const browser = await this.#context.browserContext;
    return browser?.cookies().catch(() => Promise.reject(new RetryableError('the browser closed'))) ?? [];
  }
}

function redirected(request: Request, url: string, status: number): Request {
  const keepsBody = status === 307 || status === 308;
  const isElsewhere = new URL(url).origin !== new URL(request.url).origin;
  const isDropped = (name: string): boolean =>
    (!keepsBody && /^(content-type|origin)$/.test(name)) ||
    name.startsWith('if-') ||
    (isElsewhere && (FOR_ONE_ORIGIN.test(name) || name === 'referer'));
  const headers = Object.fromEntries(Object.entries(request.headers).filter(([name]) => !isDropped(name)));
  return keepsBody ? { ...request, url, headers } : { url, method: 'GET', headers };
}
