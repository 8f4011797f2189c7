import type { Element } from 'domhandler';
import { parseJson } from '../read/json.js';
import { decodeHtml } from '../dom/parse.js';
import { backOff } from '../gate/back-off.js';
import { NonRetryableError, DisallowedError, RetryableError } from '../model/errors.js';
import { header } from '../model/http.js';
import { openSite, type OpenSite } from '../harvest/site.js';
import { Halt, messageOf } from '../model/halt.js';
import type { Value } from '../model/record.js';
import type { Snapshot } from '../model/snapshot.js';
import type { Setting } from '../model/task.js';
import { FormDriver } from '../session/browser/form.js';
import { TemplateMismatchError } from '../forms/naming.js';
import { checkFound } from '../session/refusal.js';
import type { Exchange, View as SessionView } from '../session/session.js';
import { loadTemplate } from '../template/load.js';
import type { SearchForm } from './search-form.js';

const RETRIES = 2;
const MOST_WAITS = 5;
const MOST_SCROLLS = 40;

/** What the site shows after an action, with the JSON that the action brought. */
export interface View {
  page: Snapshot;
  responses: { url: string; json: Value }[];
  /** Why the action could not be done. */
  problem?: string;
}

function jsonOf({ kind, request, headers = {}, body }: Exchange): View['responses'] {
  try {
    return kind === 'data' && body
      ? [{ url: request.url, json: parseJson(decodeHtml(body, header({ headers }, 'content-type'))) }]
      : [];
  } catch {
    // A response that only claims to be JSON holds no records.
    return [];
  }
}

/** The browser session, as `init` uses it: an action that fails is an answer too, and only a refusal ends the visit. */
export class Visitor {
  #requests = 0;
  #isAtStart = false;
  #last!: SessionView;

  private constructor(
    private readonly site: OpenSite,
    public start: string,
  ) {}

  static async at(start: string, rate: string | undefined, signal?: AbortSignal): Promise<Visitor> {
    const bare = new URL(start).hostname.replace(/^www\./, '');
    const hosts = /[a-z]\./.test(bare) ? [bare, `www.${bare}`] : [];
    const site = await openSite(
      await loadTemplate({ start, hosts, crawl: { maxPages: '1' }, pace: { rate: rate ?? '1/s' } }),
      { signal, capture: true },
    );
    return new Visitor(site, start);
  }

  get requests(): number {
    return (this.#requests += this.site.environment.gate.takeTraffic().requests);
  }

  /** The start page. If it has only moved to https or to `www.`, that is the start from now on. */
  async arrive(): Promise<Snapshot> {
    const { page } = await this.#retrying(() => this.#openStart()).catch((error: unknown) => {
      throw error instanceof RetryableError || error instanceof NonRetryableError
        ? new Halt('failed', error.message)
        : error;
    });
    const place = (url: string): string => url.replace(/^https?:\/\/(www\.)?/, '');
    if (place(page.url) === place(this.start)) this.start = page.url;
    this.#isAtStart = true;
    return page;
  }

  /** Opens the start page anew, fills in the form and submits it. `form` is the page just before the submit. */
  async search(search: SearchForm | undefined, settings: Setting[]): Promise<View & { form: Snapshot }> {
    const { hands } = this.site.session;
    let form = this.#last.page;
    const view = await this.#attempt(async () => {
      const opened = this.#isAtStart ? this.#last : await this.#openStart();
      this.#isAtStart = false;
      form = opened.page;
      if (!search) return opened;
      const fields = settings.map(([name, input]) => ({
        name,
        domain: { kind: 'list' as const, inputs: [input] },
        widget: { kind: 'control' as const },
      }));
      const driver = new FormDriver(hands, { within: search.locator, fields, after: [], split: [] });
      hands.tab.forget();
      await driver.fill(settings);
      form = hands.view.page;
      const answer = await driver.submit();
      if (answer.disallowed && answer.page.url === form.url) throw answer.disallowed;
      return answer;
    });
    return { ...view, form };
  }

  /** The page once it has changed again, for results that come late; nothing if it stays as it is. */
  async wait(): Promise<View | undefined> {
    const later = await this.site.session.linger(this.#last, 'long');
    return later && this.#attempt(async () => later);
  }

  click(element: Element): Promise<View> {
    return this.#attempt(() => this.site.session.turn(() => element), 0);
  }

  fill(settings: Setting[]): Promise<View> {
    const { hands } = this.site.session;
    return this.#attempt(async () => (await hands.fill(settings), hands.view), 0);
  }

  /** Scrolls on past the `last` row until `isNew` holds or the page ends. */
  scroll(last: (page: Snapshot) => Element | undefined, isNew: (page: Snapshot) => boolean): Promise<View> {
    return this.#attempt(async () => {
      let view: SessionView = { ...this.#last, exchanges: [] };
      for (let step = 0; step < MOST_SCROLLS && this.#last.mayScroll && !isNew(view.page); step++) {
        const moved = await this.site.session.scroll(({ page }) => last(page));
        if (!moved) break;
        view = moved;
      }
      return view;
    }, 0);
  }

  /** Opens a page beside the results. */
  async visit(url: string): Promise<View> {
    const last = this.#last;
    const visiting = async (): Promise<SessionView> => {
      const view = await this.site.session.visit({ url, referer: last.page.url }).catch((error: unknown) => {
        const isSealed = error instanceof DisallowedError || (error instanceof RetryableError && error.status === 403);
        throw isSealed ? new NonRetryableError(messageOf(error)) : error;
      });
      checkFound(view);
      return view;
    };
    return this.#attempt(visiting).finally(() => (this.#last = last));
  }

  close(): Promise<void> {
    return this.site.close();
  }

  async #openStart(): Promise<SessionView> {
    const view = await this.site.session.open(this.start, { patienceMs: 10_000 });
    if (view.status !== 401) checkFound(view);
    return (this.#last = await this.#settled(view));
  }

  async #settled(first: SessionView): Promise<SessionView> {
    let view = first;
    for (let waits = 0; waits < MOST_WAITS; waits++) {
      const later = await this.site.session.linger(view, 'brief');
      if (!later) break;
      view = later;
    }
    return view;
  }

  /** A server's error may be its answer to a bad query, so only what says nothing of the query is tried again. */
  async #retrying(action: () => Promise<SessionView>, retries = RETRIES): Promise<SessionView> {
    for (let failures = 1; ; failures++) {
      try {
        return await action();
      } catch (error) {
        if (error instanceof DisallowedError)
          throw new Halt('blocked', `${error.url} may not be requested: ${error.message}`);
        if (!(error instanceof RetryableError)) throw error;
        const isLast = failures > retries || error.status === 500;
        if (error.status === 403 || (isLast && error.status === 429)) throw new Halt('blocked', error.message);
        if (isLast) throw error;
        await backOff(failures, this.site.session.context.signal);
      }
    }
  }

  async #attempt(action: () => Promise<SessionView>, retries?: number): Promise<View> {
    try {
      const { page, exchanges, file } = (this.#last = await this.#retrying(
        async () => this.#settled(await action()),
        retries,
      ));
      return { page, responses: exchanges.flatMap(jsonOf), problem: file && 'the site answered with a file' };
    } catch (error) {
      if (![RetryableError, NonRetryableError, TemplateMismatchError].some((kind) => error instanceof kind))
        throw error;
      return {
        page: this.site.session.hands.tab.view?.page ?? this.#last.page,
        responses: [],
        problem: messageOf(error),
      };
    }
  }
}
