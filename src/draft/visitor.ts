import type { Element } from 'domhandler';
import { textOf } from '../dom/text.js';
import { FormFiller, formFor } from '../forms/filler.js';
import { MemoryHostLimits } from '../gate/host-limits.js';
import { inMemory } from '../gate/spool.js';
import { ResultList } from '../harvest/result-list.js';
import type { TaskScope } from '../harvest/scope.js';
import { openSite, type OpenSite } from '../harvest/site.js';
import { DisallowedError, NonRetryableError, RetryableError } from '../model/errors.js';
import { Halt, messageOf } from '../model/halt.js';
import type { Reply } from '../model/http.js';
import type { Page } from '../model/page.js';
import type { Snapshot } from '../model/snapshot.js';
import type { Setting } from '../model/task.js';
import { PageReader } from '../read/reader.js';
import { asksForPassword, notFoundReason } from '../read/signs.js';
import { sweptPage } from '../session/browser/grid-sweep.js';
import type { Directions } from '../session/session.js';
import { loadTemplate } from '../template/load.js';
import type { Field, Template } from '../template/template.js';
import { sameSiteHosts } from '../template/typed-address.js';
import { Attempts, isOfSite, type Attempted } from './attempts.js';
import type { SearchForm } from './search-form.js';

/** The deadline of a trial action. It is short because a trial that leads nowhere is common, and costs all of it. */
const TRIAL_TIMEOUT = '20s';
const ENDLESS_AFTER_MS = 10_000;
const ROW_TEXT: Field = { source: { kind: 'row' }, many: false, download: false, optional: false };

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

/** What `init` can do on a site, through the harvester's own session and paging. */
export class Visitor {
  /** Whoever asks this site after the visit keeps to the same pace by sharing these. */
  readonly hostLimits: MemoryHostLimits;
  start: string;
  readonly #site: OpenSite;
  readonly #options: VisitOptions;
  readonly #attempts: Attempts;
  #requests = 0;
  #ownsGate = true;
  #isAtStart = false;

  private constructor(site: OpenSite, start: string, hostLimits: MemoryHostLimits, options: VisitOptions) {
    this.#options = options;
    this.#site = site;
    this.#attempts = new Attempts(site, (message) => options.notice?.(message));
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

  /** A visit in the browser session of a crawl's task. Its requests are the crawl's to count. */
  static within(scope: TaskScope, start: string): Visitor {
    const site = { ...scope, session: scope.session as OpenSite['session'], close: async () => undefined };
    const visitor = new Visitor(site, start, new MemoryHostLimits(), {});
    visitor.#ownsGate = false;
    return visitor;
  }

  /** The status of the page that is showing. */
  get status(): number {
    return this.#attempts.last.status;
  }

  get requests(): number {
    if (this.#ownsGate) this.#requests += this.#site.gate.takeTraffic().requests;
    return this.#requests;
  }

  /** The start page. If it has only moved to https or to `www.`, that is the start from now on. */
  async arrive(): Promise<Snapshot> {
    const { dom } = await this.#attempts
      .retrying(() => this.#openStart())
      .catch((cause: unknown) => {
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
    let opened = this.#attempts.last;
    let filled = opened.dom;
    const search = async (): Promise<Page> => {
      opened = this.#isAtStart ? this.#attempts.last : await this.#openStart();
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
    const attempted = await this.#attempts.attempt(() => this.#attempts.retrying(search));
    return { ...attempted, filled, opened };
  }

  /** Lets `look` open or type in fields of the start page, without sending its form. A failure only ends the look. */
  async lookAtForm(
    { locator }: SearchForm,
    fields: Setting[],
    look: (filler: FormFiller) => Promise<void>,
  ): Promise<void> {
    const { driver } = this.#site.session;
    let opened = this.#attempts.last;
    await this.#attempts.attempt(async () => {
      if (!this.#isAtStart) opened = await this.#openStart();
      this.#isAtStart = false;
      const filler = new FormFiller(driver, formFor(fields, { within: locator }));
      await look(filler);
      await driver.leaveField();
      // A page that is as it was need not be loaded again for the next query.
      this.#isAtStart = !filler.hasChangedFields && textOf(driver.page.dom.root) === textOf(opened.dom.root);
      return driver.page;
    });
    if (this.#isAtStart) this.#attempts.last = opened;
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
      const page = await this.#attempts.settled(await filler.submit());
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
      const { file } = await this.#site.session.click(() => element, this.#attempts.last, 'file');
      return file && (await inMemory(file));
    } catch (error) {
      if (!(error instanceof DisallowedError) && !isOfSite(error)) throw error;
      this.#options.notice?.(`the export is not used: ${messageOf(error)}`);
      return undefined;
    }
  }

  /** The page once it has changed again, for results that come late; nothing if it stays as it is. */
  async wait(): Promise<Attempted | undefined> {
    const later = await this.#attempts.waitForChange(this.#attempts.last, 'long');
    return later && this.#attempts.attempt(async () => later);
  }

  click(element: Element): Promise<Attempted> {
    return this.#attempts.attempt(() => this.#site.session.turn(() => element));
  }

  fill(settings: Setting[]): Promise<Attempted> {
    const { driver } = this.#site.session;
    return this.#attempts.attempt(async () => {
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
    list.startAt(this.#attempts.last);
    for (let hasEnded = false; ;) {
      const turned = await this.#attempts.attempt(async () => {
        const next = await list.next();
        hasEnded = !next;
        return next?.page ?? this.#attempts.last;
      });
      if (hasEnded) return;
      yield turned;
    }
  }

  /** Opens a page beside the results. */
  async visit(url: string): Promise<Attempted> {
    const last = this.#attempts.last;
    const visit = async (): Promise<Page> => {
      const page = await this.#site.session.visit({ url, referer: last.dom.url }).catch((cause: unknown) => {
        const isSealed = cause instanceof DisallowedError || (cause instanceof RetryableError && cause.status === 403);
        throw isSealed ? new NonRetryableError(messageOf(cause), { cause }) : cause;
      });
      const reason = notFoundReason(page);
      if (reason) throw new NonRetryableError(reason);
      return page;
    };
    return this.#attempts.attempt(() => this.#attempts.retrying(visit)).finally(() => (this.#attempts.last = last));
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
    this.#attempts.last = await this.#attempts.settled(page);
    return this.#attempts.last;
  }
}
