import type { Element } from 'domhandler';
import { FormFiller, formFor } from '../forms/filler.js';
import { MemoryHostLimits } from '../gate/host-limits.js';
import { inMemory } from '../gate/spool.js';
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
import type { Reply } from '../model/http.js';
import type { Page, Patience } from '../model/page.js';
import type { Snapshot } from '../model/snapshot.js';
import type { Setting } from '../model/task.js';
import { PageReader } from '../read/reader.js';
import { asksForPassword, notFoundReason } from '../read/signs.js';
import { sweptPage } from '../session/browser/grid-sweep.js';
import type { Directions } from '../session/session.js';
import { loadTemplate } from '../template/load.js';
import type { Field, Template } from '../template/template.js';
import { sameSiteHosts } from '../template/typed-address.js';
import type { SearchForm } from './search-form.js';

const MOST_WAITS = 5;
/** The deadline of a trial action. It is short because a trial that leads nowhere is common, and costs all of it. */
const TRIAL_TIMEOUT = '20s';
const ENDLESS_AFTER_MS = 10_000;
const ROW_TEXT: Field = { source: { kind: 'row' }, many: false, download: false, optional: false };

/** The page that an action left, and why the action could not be done if it could not. */
export interface Attempted {
  page: Page;
  problem?: string;
}

export interface VisitOptions {
  rate?: string;
  timeout?: string;
  robots?: 'obey' | 'ignore';
  /** A sign-in that a person has made, and what shows that it holds. */
  saved?: { file: string; signedIn: string };
  signal?: AbortSignal;
  /** Told why time has passed with nothing to show for it. */
  notice?(message: string): void;
}

/** The harvester's session, retries and paging, as `init` uses them: a failure is an answer too, and only a refusal ends the visit. */
export class Visitor {
  /** Whoever asks this site after the visit keeps to the same pace by sharing these. */
  readonly hostLimits: MemoryHostLimits;
  start: string;
  readonly #site: OpenSite;
  readonly #options: VisitOptions;
  #requests = 0;
  #isAtStart = false;
  /** The page keeps a timer going that brings nothing, so waiting for it to end would cost each query its deadline. */
  #isRestless = false;
  #last!: Page;

  private constructor(site: OpenSite, start: string, hostLimits: MemoryHostLimits, options: VisitOptions) {
    this.#options = options;
    this.#site = site;
    this.start = start;
    this.hostLimits = hostLimits;
  }

  static async at(start: string, options: VisitOptions = {}): Promise<Visitor> {
    const { rate = '1/s', timeout = TRIAL_TIMEOUT, robots = 'obey', saved, signal } = options;
    const template = await loadTemplate({
      start,
      hosts: sameSiteHosts(new URL(start)),
      crawl: { maxPages: '1' },
      pace: { rate, timeout, retries: '2' },
      robots,
      ...(saved && { login: { url: start, signedIn: saved.signedIn } }),
    });
    const hostLimits = new MemoryHostLimits();
    const site = await openSite(template, { signal, hostLimits, capture: true, signInFile: saved?.file });
    return new Visitor(site, start, hostLimits, options);
  }

  /** The status of the page that is showing. */
  get status(): number {
    return this.#last.status;
  }

  get requests(): number {
    return (this.#requests += this.#site.gate.takeTraffic().requests);
  }

  /** The start page. If it has only moved to https or to `www.`, that is the start from now on. */
  async arrive(): Promise<Snapshot> {
    const { dom } = await this.#retrying(() => this.#openStart()).catch((cause: unknown) => {
      throw isOfSite(cause) ? new Halt('failed', cause.message, { cause }) : cause;
    });
    const place = (url: string): string => url.replace(/^https?:\/\/(www\.)?/, '');
    if (place(dom.url) === place(this.start)) this.start = dom.url;
    this.#isAtStart = true;
    return dom;
  }

  /** Opens the start page anew, fills in the form and submits it. `filled` is the page just before the submit. */
  async search(
    detected: SearchForm | undefined,
    settings: Setting[],
  ): Promise<Attempted & { filled: Snapshot; opened: Page }> {
    const form = detected && formFor(settings, { within: detected.locator });
    let opened = this.#last;
    let filled = opened.dom;
    const search = async (): Promise<Page> => {
      opened = this.#isAtStart ? this.#last : await this.#openStart();
      filled = opened.dom;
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
    const attempted = await this.#attempt(() => this.#retrying(search));
    return { ...attempted, filled, opened };
  }

  /** The options of a drop-down on the start page, by opening it. None if it opens no list. */
  async options({ locator }: SearchForm, field: string): Promise<string[]> {
    let options: string[] = [];
    await this.#attempt(async () => {
      if (!this.#isAtStart) await this.#openStart();
      this.#isAtStart = false;
      const { driver } = this.#site.session;
      options = await new FormFiller(driver, formFor([[field, '']], { within: locator })).options(field);
      return driver.page;
    });
    return options;
  }

  /** The page with the rows and columns that its grid draws only as it is scrolled. Nothing if it draws them all. */
  async sweep(page: Page, rows: string, directions: Directions): Promise<Page | undefined> {
    if (!page.mayScroll) return undefined;
    try {
      const swept = await sweptPage(this.#site.session.driver, rows, directions);
      return swept && { ...page, dom: swept.dom };
    } catch (error) {
      if (!isOfSite(error)) throw error;
      return undefined;
    }
  }

  /** Fills in the form that is showing and sends it, with no second try. Gives nothing if the site answers 401 or 403. */
  async submitOnce(settings: Setting[]): Promise<Snapshot | undefined> {
    const filler = new FormFiller(this.#site.session.driver, formFor(settings));
    try {
      await filler.fill(settings);
      const page = await this.#settled(await filler.submit());
      return page.status === 401 ? undefined : page.dom;
    } catch (error) {
      if (error instanceof RetryableError && error.status === 403) return undefined;
      // The message may quote what was typed, so the error itself is not kept as the cause.
      const said = settings.reduce((text, [, typed]) => text.replaceAll(String(typed), '[secret]'), messageOf(error));
      throw new Halt(error instanceof DisallowedError ? 'blocked' : 'failed', `signing in: ${said}`);
    }
  }

  /** The file that a click on this control brings, if it brings one. */
  async download(element: Element): Promise<Reply | undefined> {
    try {
      const { file } = await this.#site.session.click(() => element, this.#last, 'file');
      return file && (await inMemory(file));
    } catch (error) {
      if (!(error instanceof DisallowedError) && !isOfSite(error)) throw error;
      this.#options.notice?.(`the export is not used: ${messageOf(error)}`);
      return undefined;
    }
  }

  /** The page once it has changed again, for results that come late; nothing if it stays as it is. */
  async wait(): Promise<Attempted | undefined> {
    const later = await this.#waitForChange(this.#last, 'long');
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
    const { session, template } = this.#site;
    const endlessAfterMs = Math.min(ENDLESS_AFTER_MS, template.pace.timeoutMs / 2);
    // A sign-in form often comes with status 401 or 403.
    const page = await session.open(this.start, { endlessAfterMs }).catch((error: unknown) => {
      const shown = error instanceof RetryableError && error.status === 403 ? session.mainTab.page : undefined;
      if (!shown || !asksForPassword(shown.dom)) throw error;
      return shown;
    });
    const isSignIn = page.status === 401 || (page.status === 403 && asksForPassword(page.dom));
    const reason = isSignIn ? undefined : notFoundReason(page);
    if (reason) throw new NonRetryableError(reason);
    this.#last = await this.#settled(page);
    return this.#last;
  }

  async #settled(first: Page): Promise<Page> {
    let page = first;
    for (let waits = 0; waits < MOST_WAITS; waits++) {
      const later = await this.#waitForChange(page, 'brief');
      if (!later) break;
      page = later;
    }
    return page;
  }

  async #waitForChange(page: Page, patience: Patience): Promise<Page | undefined> {
    if (this.#isRestless) return undefined;
    const since = performance.now();
    const later = await this.#site.session.waitForChange(page, patience);
    const waitedMs = performance.now() - since;
    this.#isRestless = !later && waitedMs > this.#site.template.pace.timeoutMs / 2;
    if (this.#isRestless)
      this.#options.notice?.(
        `waited ${Math.round(waitedMs / 1000)} s for a timer of the page, which brought nothing; it is not waited for again`,
      );
    return later;
  }

  /** Status 500 may be the site's answer to a bad query, and a visitor who is turned away does not insist. */
  #retrying(action: () => Promise<Page>): Promise<Page> {
    let since = performance.now();
    const isWorthRetry = ({ status, message }: RetryableError): boolean => {
      // An action that has used up its deadline would only do so again.
      const isQuick = performance.now() - since < this.#site.template.pace.timeoutMs;
      const isWorth = status !== 500 && status !== 403 && isQuick;
      if (isWorth) this.#options.notice?.(message);
      return isWorth;
    };
    const timed = (): Promise<Page> => {
      since = performance.now();
      return action();
    };
    return new Retries(this.#site, { isWorthRetry }).run(timed).catch(throwIfRefusal);
  }

  async #attempt(action: () => Promise<Page>): Promise<Attempted> {
    try {
      this.#last = await this.#settled(await action().catch(throwIfRefusal));
      return { page: this.#last, problem: this.#last.file && 'the site answered with a file' };
    } catch (error) {
      if (!isOfSite(error)) throw error;
      return { page: { ...(this.#site.session.mainTab.page ?? this.#last), exchanges: [] }, problem: messageOf(error) };
    }
  }
}

function isOfSite(error: unknown): error is Error {
  return [RetryableError, NonRetryableError, StaleSessionError, TemplateMismatchError].some(
    (kind) => error instanceof kind,
  );
}

function throwIfRefusal(cause: unknown): never {
  if (cause instanceof DisallowedError)
    throw new Halt('blocked', `${cause.url} may not be requested: ${cause.message}`, { cause });
  const isRefusal = cause instanceof RetryableError && (cause.status === 403 || cause.status === 429);
  throw isRefusal ? new Halt('blocked', cause.message, { cause }) : cause;
}
