import { controlNamed, controlNames, optionNames } from '../../forms/naming.js';
import { clickRequest, searchRequest } from '../../forms/request.js';
import type { Gate } from '../../gate/gate.js';
import type { Route } from '../../gate/routes.js';
import { NonRetryableError, throwIfRetryable } from '../../model/errors.js';
import type { Evidence } from '../../model/finding.js';
import { Halt } from '../../model/halt.js';
import type { Validators } from '../../model/task.js';
import type { Reply, Request } from '../../model/http.js';
import type { Page } from '../../model/page.js';
import { notFoundReason } from '../../read/signs.js';
import type { Template } from '../../template/template.js';
import { conditionalHeaders, documentOf, isPage, markupOf, rawPage, throwIfRefused } from '../replies.js';
import type { Finder, Search, SearchResult, Session, SessionFactory, Visit } from '../session.js';
import { HttpClient, type HttpContext, type SendOptions } from './client.js';
import { Cookies } from './cookies.js';
import { debug } from '../../model/debug.js';
import type { Secrets } from '../../template/secrets.js';

const ADVICE = 'which needs a browser. Leave out --engine http';
const STEPS_KEPT = 20;

const get = (url: string, headers = {}): Request => ({ url: url.replace(/#.*/s, ''), method: 'GET', headers });

/** A session with no browser. Pages are read as they are sent, and links and forms do what their markup says. */
class HttpSession implements Session {
  readonly #template: Template;
  readonly #gate: Gate;
  readonly #context: HttpContext;
  readonly #client: HttpClient;
  #steps: string[] = [];
  #results: Page | undefined;
  #last: Page | undefined;

  constructor(secrets: Secrets, gate: Gate, route: Route) {
    this.#template = secrets.template;
    this.#gate = gate;
    this.#context = {
      cookies: new Cookies(),
      signal: new AbortController().signal,
      note: (step) => {
        debug('http', () => secrets.redact(step));
        if (this.#steps.push(step) > STEPS_KEPT) this.#steps.shift();
      },
    };
    this.#client = new HttpClient(gate, route, this.#context);
  }

  begin(signal: AbortSignal): void {
    this.#context.signal = signal;
    this.#steps = [];
    this.#last = undefined;
  }

  async search({ start, form, settings }: Search): Promise<SearchResult> {
    const opened = await this.#open(start);
    if (!form) return { page: (this.#results = opened) };
    // A field that the page lacks is the template's fault, and this says so as the browser would.
    for (const [name] of settings) controlNamed(opened.dom, name, form.within, controlNames(form));
    const request = searchRequest(opened, form, settings);
    if (!request)
      throw new Halt('unexpected', `the markup of ${start} does not say what its form sends for this query, ${ADVICE}`);
    this.#gate.checkScope(request.url);
    this.#results = await this.#send(request, opened.dom.url);
    return { page: this.#results, opened, submittedBy: 'sending the form without a browser' };
  }

  async options({ start, form }: Search, field: string): Promise<string[]> {
    const { dom } = await this.#open(start);
    const options = optionNames(controlNamed(dom, field, form!.within, controlNames(form!)));
    if (options.length > 0) return options;
    throw new NonRetryableError(`${field} has no options in the markup. A script may add them, ${ADVICE}`);
  }

  async turn(find: Finder): Promise<Page> {
    return (this.#results = await this.click(find, this.#results!, 'page'));
  }

  async reopen(url: string): Promise<Page> {
    return (this.#results = await this.#send(get(url), this.#results?.dom.url));
  }

  async visit({ url, referer, validators, keepsFile }: Visit): Promise<Page> {
    this.#gate.checkScope(url);
    const wantsBody: SendOptions['wantsBody'] = (head) => isPage(head) || Boolean(keepsFile?.(head));
    return this.#send(get(url, conditionalHeaders(validators)), referer, { wantsBody });
  }

  async click(find: Finder, on: Page, expects: 'page' | 'file'): Promise<Page> {
    const element = find(on);
    const request = element && clickRequest(on, element);
    if (!request) throw new NonRetryableError(`${on.dom.url} leads on only by a script, ${ADVICE}`);
    this.#gate.checkScope(request.url);
    return this.#send(request, on.dom.url, expects === 'file' ? { isDownload: true, wantsBody: undefined } : {});
  }

  async backToResults(): Promise<Page> {
    return this.#results!;
  }

  async download(url: string, referer?: string, validators?: Validators): Promise<Reply> {
    this.#gate.checkScope(url);
    const request = get(url, { accept: '*/*', ...(referer && { referer }), ...conditionalHeaders(validators) });
    const { reply } = await this.#client.send(request, { follows: true, isDownload: true });
    throwIfRetryable(reply.url, reply.status);
    return reply;
  }

  async evidence(): Promise<Evidence | undefined> {
    const reply = this.#last && documentOf(this.#last);
    return reply && { url: reply.url, html: markupOf(reply), steps: this.#steps };
  }

  async reset(): Promise<void> {
    this.#results = undefined;
  }

  // A page that no script runs in never changes, and there is no window to show or close.
  async scroll(): Promise<undefined> {}
  async waitForChange(): Promise<undefined> {}
  async highlight(): Promise<void> {}
  async windowClosed(): Promise<void> {}
  async close(): Promise<void> {}

  showsObstacle(): boolean {
    return false;
  }

  /** The template's own address may redirect to any host. */
  async #open(start: string): Promise<Page> {
    const page = await this.#send(get(start), undefined, { follows: false });
    const reason = notFoundReason(page);
    if (reason) throw new NonRetryableError(reason);
    return page;
  }

  async #send(request: Request, referer: string | undefined, options: SendOptions = {}): Promise<Page> {
    const from = referer === undefined ? undefined : new URL(referer);
    const headers = {
      accept: 'text/html,application/xhtml+xml,*/*;q=0.8',
      'accept-language': this.#template.locale,
      ...(from?.origin === URL.parse(request.url)?.origin && { referer: from!.href }),
      ...(request.body && { 'content-type': 'application/x-www-form-urlencoded', origin: from!.origin }),
      ...request.headers,
    };
    const sent = await this.#client.send({ ...request, headers }, { follows: true, wantsBody: isPage, ...options });
    this.#last = rawPage(sent.reply, sent.exchanges);
    await throwIfRefused(this.#last, this.#template, this.#gate);
    return this.#last;
  }
}

/** The sessions of `--engine http`. */
export class HttpSessions implements SessionFactory {
  readonly #secrets: Secrets;
  readonly #gate: Gate;

  constructor(secrets: Secrets, gate: Gate) {
    this.#secrets = secrets;
    this.#gate = gate;
  }

  open(route: Route): Session {
    return new HttpSession(this.#secrets, this.#gate, route);
  }

  shortCuts(): Record<string, string> {
    return { all: 'HTTP: that engine was chosen' };
  }

  async close(): Promise<void> {}
}

/** The part of a template that only a browser can do, if it has one. */
export function partForBrowser({ login, before, form, results, pages, crawl }: Template): string | undefined {
  const parts = {
    '`login`': login,
    '`before`': before.length,
    '`crawl.forms`': crawl?.forms,
    '`form.after`': form?.after.length,
    '`submit: none`': form?.submit === 'none',
    'a field that is set by steps, links or suggestions': form?.fields.some(({ widget }) => widget.kind !== 'control'),
    'a range that is set by steps': form?.split.some((split) => split.kind === 'range' && split.steps),
    '`results.response`': results?.response,
    '`results.export`': results?.export,
    [`\`pages.${pages.kind}\``]: pages.kind === 'scroll' || pages.kind === 'more',
  };
  return Object.entries(parts).find(([, isUsed]) => isUsed)?.[0];
}
