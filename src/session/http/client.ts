import { NonRetryableError, RetryableError } from '../../model/errors.js';
import type { Gate } from '../../gate/gate.js';
import type { Route } from '../../gate/routes.js';
import type { Reply, Request } from '../../model/http.js';
import { redirectOf, type Limits } from '../../gate/transport.js';
import type { SessionContext } from '../browser/context.js';
import type { Exchange } from '../../model/page.js';

const MOST_REDIRECTS = 20;
/** These are worked out anew for each request. */
const COMPUTED = /^(cookie|content-length|host|connection)$/;
const FOR_ONE_ORIGIN = /^(authorization|x-.*)$/;

interface Options {
  kind?: Exchange['kind'];
  /** It follows a link, so its redirects must stay in scope. */
  follows?: boolean;
  isDownload?: boolean;
  wantsBody?: Limits['wantsBody'];
}

/** Plain HTTP for a session, through the gate, with the same cookies and proxy as its browser. */
export class HttpClient {
  readonly #gate: Gate;
  readonly #route: Route;
  readonly #context: SessionContext;

  constructor(gate: Gate, route: Route, context: SessionContext) {
    this.#gate = gate;
    this.#route = route;
    this.#context = context;
  }

  /** Follows redirects as a browser would, each through the gate. */
  async send(
    first: Request,
    { kind = 'page', follows, ...limits }: Options = {},
  ): Promise<{ reply: Reply; exchanges: Exchange[] }> {
    const { cookies, signal } = this.#context;
    const exchanges: Exchange[] = [];
    this.#context.note(`requesting ${first.url} without the browser`);
    for (let request = first; exchanges.length <= MOST_REDIRECTS;) {
      const cookieBytes = await cookies.headerFor(request.url, async () =>
        (await this.#context.browserContext)
          .cookies()
          .catch(() => Promise.reject(new RetryableError('the browser closed'))),
      );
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
