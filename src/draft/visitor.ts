import type { Element } from 'domhandler';
import { FormFiller, formFor } from '../forms/filler.js';
import { MemoryHostLimits } from '../gate/host-limits.js';
import { ResultList } from '../harvest/result-list.js';
import { Retries } from '../harvest/retry.js';
import { openSite, type OpenSite } from '../harvest/site.js';
import {
  DisallowedError,
  NonRetryableError,
  RetryableError,
  StaleSessionError,
  TemplateMismatchError,
} from '../model/errors.js';
import { Halt, messageOf } from '../model/halt.js';
import type { Page } from '../model/page.js';
import type { Snapshot } from '../model/snapshot.js';
import type { Setting } from '../model/task.js';
import { PageReader } from '../read/reader.js';
import { notFoundReason } from '../read/signs.js';
import { loadTemplate } from '../template/load.js';
import type { Field, Template } from '../template/template.js';
import type { SearchForm } from './search-form.js';

const MOST_WAITS = 5;
const ENDLESS_AFTER_MS = 10_000;
const ROW_TEXT: Field = { source: { kind: 'row' }, many: false, download: false, optional: false };

/** The page that an action left, and why the action could not be done if it could not. */
export interface Attempted {
  page: Page;
  problem?: string;
}

/** The harvester's session, retries and paging, as `init` uses them: a failure is an answer too, and only a refusal ends the visit. */
export class Visitor {
  /** Whoever asks this site after the visit keeps to the same pace by sharing these. */
  readonly hostLimits: MemoryHostLimits;
  start: string;
  readonly #site: OpenSite;
  #requests = 0;
  #isAtStart = false;
  #last!: Page;

  private constructor(site: OpenSite, start: string, hostLimits: MemoryHostLimits) {
    this.#site = site;
    this.start = start;
    this.hostLimits = hostLimits;
  }

  static async at(start: string, rate: string | undefined, signal?: AbortSignal): Promise<Visitor> {
    const bare = new URL(start).hostname.replace(/^www\./, '');
    const hosts = /[a-z]\./.test(bare) ? [bare, `www.${bare}`] : [];
    const template = await loadTemplate({
      start,
      hosts,
      crawl: { maxPages: '1' },
      pace: { rate: rate ?? '1/s', retries: '2' },
    });
    const hostLimits = new MemoryHostLimits();
    return new Visitor(await openSite(template, { signal, hostLimits, capture: true }), start, hostLimits);
  }

  get requests(): number {
    return (this.#requests += this.#site.gate.takeTraffic().requests);
  }

  /** The start page. If it has only moved to https or to `www.`, that is the start from now on. */
  async arrive(): Promise<Snapshot> {
    const { dom } = await this.#retrying(() => this.#openStart()).catch((cause: unknown) => {
      const isOfSite = cause instanceof RetryableError || cause instanceof NonRetryableError;
      throw isOfSite ? new Halt('failed', cause.message, { cause }) : cause;
    });
    const place = (url: string): string => url.replace(/^https?:\/\/(www\.)?/, '');
    if (place(dom.url) === place(this.start)) this.start = dom.url;
    this.#isAtStart = true;
    return dom;
  }

  /** Opens the start page anew, fills in the form and submits it. `filled` is the page just before the submit. */
  async search(detected: SearchForm | undefined, settings: Setting[]): Promise<Attempted & { filled: Snapshot }> {
    const form = detected && formFor(settings, { within: detected.locator });
    let filled = this.#last.dom;
    const search = async (): Promise<Page> => {
      filled = (this.#isAtStart ? this.#last : await this.#openStart()).dom;
      this.#isAtStart = false;
      const result = await this.#site.session.submitForm({ start: this.start, form, settings, isFresh: true });
      filled = result.filled?.dom ?? filled;
      const { page, steps } = result;
      const { disallowed } = page;
      if (disallowed && form && page.dom.url === filled.url)
        throw new DisallowedError(disallowed.url, disallowed.by, disallowed.message);
      // The replies that filling the form brought, such as a list of towns, hold no records.
      return steps?.submitted ?? page;
    };
    return { ...(await this.#attempt(() => this.#retrying(search))), filled };
  }

  /** The page once it has changed again, for results that come late; nothing if it stays as it is. */
  async wait(): Promise<Attempted | undefined> {
    const later = await this.#site.session.waitForChange(this.#last, 'long');
    return later && this.#attempt(async () => later);
  }

  click(element: Element): Promise<Attempted> {
    return this.#attempt(() => this.#site.session.turn(() => element));
  }

  fill(settings: Setting[]): Promise<Attempted> {
    const { driver } = this.#site.session;
    return this.#attempt(async () => {
      await new FormFiller(driver, formFor(settings, { submit: 'none' })).fill(settings);
      return driver.page;
    });
  }

  /** The pages after the one that is showing, turned as a run would turn them if its template named only these `rows`. */
  async *laterPages(rows: string): AsyncGenerator<Attempted> {
    const template: Template = {
      ...this.#site.template,
      results: { rows, key: [], fields: { text: ROW_TEXT } },
      pages: { kind: 'detect' },
    };
    const scope = { ...this.#site, template, reader: new PageReader(template) };
    const list = new ResultList(scope, { start: this.start, form: undefined, settings: [] });
    list.startAt(this.#last);
    for (let hasEnded = false; ;) {
      const turned = await this.#attempt(async () => {
        const next = await list.next();
        hasEnded = !next;
        return next?.page ?? this.#last;
      });
      if (hasEnded) return;
      yield turned;
    }
  }

  /** Opens a page beside the results. */
  async visit(url: string): Promise<Attempted> {
    const last = this.#last;
    const visit = async (): Promise<Page> => {
      const page = await this.#site.session.visit({ url, referer: last.dom.url }).catch((cause: unknown) => {
        const isSealed = cause instanceof DisallowedError || (cause instanceof RetryableError && cause.status === 403);
        throw isSealed ? new NonRetryableError(messageOf(cause), { cause }) : cause;
      });
      const reason = notFoundReason(page);
      if (reason) throw new NonRetryableError(reason);
      return page;
    };
    return this.#attempt(() => this.#retrying(visit)).finally(() => (this.#last = last));
  }

  close(): Promise<void> {
    return this.#site.close();
  }

  async #openStart(): Promise<Page> {
    const page = await this.#site.session.open(this.start, { endlessAfterMs: ENDLESS_AFTER_MS });
    // A sign-in form often comes with status 401.
    const reason = page.status === 401 ? undefined : notFoundReason(page);
    if (reason) throw new NonRetryableError(reason);
    this.#last = await this.#settled(page);
    return this.#last;
  }

  async #settled(first: Page): Promise<Page> {
    let page = first;
    for (let waits = 0; waits < MOST_WAITS; waits++) {
      const later = await this.#site.session.waitForChange(page, 'brief');
      if (!later) break;
      page = later;
    }
    return page;
  }

  /** Status 500 may be the site's answer to a bad query, and a visitor who is turned away does not insist. */
  #retrying(action: () => Promise<Page>): Promise<Page> {
    const retries = new Retries(this.#site, { isWorthRetry: ({ status }) => status !== 500 && status !== 403 });
    return retries.run(action).catch(throwIfRefusal);
  }

  async #attempt(action: () => Promise<Page>): Promise<Attempted> {
    try {
      this.#last = await this.#settled(await action().catch(throwIfRefusal));
      return { page: this.#last, problem: this.#last.file && 'the site answered with a file' };
    } catch (error) {
      const isOfSite = [RetryableError, NonRetryableError, StaleSessionError, TemplateMismatchError].some(
        (kind) => error instanceof kind,
      );
      if (!isOfSite) throw error;
      return { page: { ...(this.#site.session.mainTab.page ?? this.#last), exchanges: [] }, problem: messageOf(error) };
    }
  }
}

function throwIfRefusal(cause: unknown): never {
  if (cause instanceof DisallowedError)
    throw new Halt('blocked', `${cause.url} may not be requested: ${cause.message}`, { cause });
  const isRefusal = cause instanceof RetryableError && (cause.status === 403 || cause.status === 429);
  throw isRefusal ? new Halt('blocked', cause.message, { cause }) : cause;
}
