import { hash } from 'node:crypto';
import { addressOf } from '../dom/address.js';
import { isBlank } from '../read/fields.js';
import type { Row } from '../read/rows.js';
import { NonRetryableError, RetryableError } from '../model/errors.js';
import { recordKey } from '../model/record.js';
import type { Setting } from '../model/task.js';
import { asksForPassword } from '../session/browser/entry.js';
import { clickRequest } from '../session/short-cut/form-request.js';
import {
  StaleSessionError,
  type Digest,
  type Finder,
  type Patience,
  type Reader,
  type View,
} from '../session/session.js';
import { detailLink } from './links.js';
import { notePage, type Job } from './job.js';
import { elementOf, readResults, type ResultPage } from './outcome.js';
import { dropsQuery, findTurn, leavesSearch } from './pager.js';
import { Retries } from './retry.js';

/** The results of one search in a session: the page that is showing, and the way to the next. */
export class ResultList implements Reader {
  readonly step = 'results';
  page!: ResultPage;
  /** From 1. For a list that grows, how many times it has been read. */
  number = 0;
  /** Whether the last turn added to the rows that were there. */
  hasGrown = false;
  readonly #job: Job;
  readonly #start: string;
  readonly #settings: Setting[];
  readonly #read = new WeakMap<View, ResultPage>();
  #face: string | undefined;
  /** The address of the link that led to this page. */
  #link: string | undefined;

  constructor(job: Job, start: string, settings: Setting[]) {
    this.#job = job;
    this.#start = start;
    this.#settings = settings;
  }

  read(view: View): ResultPage {
    if (!this.#read.has(view)) this.#read.set(view, readResults(this.#job, view, this.#settings));
    return this.#read.get(view)!;
  }

  /** What tells a row from others before its details are known: its key, else all that it shows. */
  identify(row: Row): string {
    const { key } = this.#job.template.results!;
    return recordKey(
      row.fields,
      key.length > 0 && key.every((name) => name in row.fields) && key.some((name) => !isBlank(row.fields[name]))
        ? key
        : [],
    );
  }

  /** Equal for two pages that show the same thing. */
  signature({ outcome, rows, view }: ResultPage): string {
    const hasKeys = this.#job.template.results!.key.every((name) => rows[0] && name in rows[0].fields);
    const shown = [
      outcome.kind,
      ...rows.map((row) => this.identify(row) + (hasKeys ? '' : this.#linkOf(view, row))),
    ].join('\n');
    return hash('md5', shown, 'base64');
  }

  digest(view: View): Digest {
    const page = this.read(view);
    const { outcome, rows, total, isReady } = page;
    const turn = findTurn(this.#job.template.pages, page, this.number + 1);
    const next = turn && (addressOf(view.page, turn.element) ?? turn.face);
    const said = rows.map((row) => [row.fields, row.flaws, row.files.map(({ url }) => url), this.#linkOf(view, row)]);
    const blanks = new Set(rows.flatMap(({ fields }) => Object.keys(fields).filter((name) => isBlank(fields[name]))));
    const lacks = [
      ...(outcome.kind === 'rows' ? [] : [` ${outcome.kind}`]),
      ...(this.#job.template.results!.total && !total ? [' total'] : []),
    ];
    const mayGrow =
      this.#job.template.pages.kind === 'detect' && !turn && total?.count !== rows.length && Boolean(view.mayScroll);
    return {
      text: JSON.stringify([outcome, said, total, isReady, next, mayGrow]),
      hasRecords: rows.length > 0,
      blanks: [...blanks, ...lacks],
    };
  }

  async open(careful: boolean): Promise<ResultPage> {
    [this.number, this.hasGrown, this.#face, this.#link] = [0, false, undefined, undefined];
    const {
      view,
      before = [],
      isReused,
    } = await this.#job.session.search({ start: this.#start, settings: this.#settings, careful }, this);
    this.#job.doubts.hasFitted = true;
    const old = before.map((each) => this.signature(this.read(each)));
    const page = await this.#arrive(view, old);
    // With no request and no change, these may be the last query's rows. A form opened anew has none to leave behind.
    if (isReused && page.view.exchanges.length === 0 && this.signature(page) === old[0])
      throw new StaleSessionError('the submit changed nothing');
    return page;
  }

  /** Goes on to more rows. Gives nothing if the site offers none. */
  async turn(): Promise<ResultPage | undefined> {
    const { pages } = this.#job.template;
    const { view, total } = this.page;
    if (pages.kind === 'none') return undefined;
    const turn = findTurn(pages, this.page, this.number, this.#face);
    const scrolls =
      pages.kind === 'scroll' ||
      (pages.kind === 'detect' && !turn && view.mayScroll && (this.number === 1 || this.hasGrown));
    if (scrolls) return this.#scroll(pages.kind === 'scroll' ? pages.locator : undefined);
    if (!turn && !(view.isReplayed && total)) return this.#afterLateWork();
    [this.#face, this.hasGrown] = [turn?.face, Boolean(turn?.grows) && !this.#job.template.results!.response];
    const [old, { number }] = [this.signature(this.page), this];
    const find: Finder = (now) => findTurn(pages, this.read(now), number, this.#face)?.element;
    const request = turn && addressOf(view.page, turn.element) ? clickRequest(view, turn.element) : undefined;
    if (request && this.#link && leavesSearch(this.#link, request.url)) return undefined;
    // A site that keeps its search in the cookie drops the query too, but never has more rows on page 2 than on page 1.
    const mostRows =
      request && !this.#link && dropsQuery(view.page.url, request.url) ? this.page.rows.length : Infinity;
    this.#link = request?.url;

    const retries = new Retries(this.#job);
    for (
      let go = (): Promise<View> => this.#job.session.turn(find, this);
      ;
      go = () => this.#job.session.reopen(request!.url)
    ) {
      try {
        const page = await this.#arrive(await go(), [old]);
        return page.rows.length > mostRows ? undefined : page;
      } catch (error) {
        // A link may be asked for again if the site turned it away unread, or if a total would show a skipped page.
        const mayRepeat =
          error instanceof RetryableError &&
          error.url === request?.url &&
          (total?.precision === 'exact' || error.status === 429 || error.status === 503);
        if (!request || !mayRepeat) throw error;
        await retries.after(error);
      }
    }
  }

  /** After a click has led away: makes this same page show again, by searching and turning to it if need be. */
  async restore(anew = false): Promise<void> {
    const [{ number }, wanted] = [this, this.signature(this.page)];
    const now = await this.#job.session.backToResults().then(
      (view) => this.read(view),
      () => undefined,
    );
    const isIntact = (page: ResultPage): boolean => this.signature(page) === wanted;
    if (now && isIntact(now) && !anew) {
      this.page = now;
      return;
    }
    await this.open(anew);
    while (this.number < number) if (!(await this.turn())) break;
    if (!isIntact(this.page)) throw new StaleSessionError(`page ${number} of the results has changed`);
  }

  #linkOf(view: View, row: Row): string {
    const [first] = this.#job.template.details;
    const link = first && 'link' in first ? detailLink(view.page, first.link, elementOf(row)) : undefined;
    return (link && addressOf(view.page, link)) ?? '';
  }

  async #scroll(box: string | undefined): Promise<ResultPage | undefined> {
    const { session, template } = this.#job;
    const old = this.signature(this.page);
    const isJson = template.results!.response !== undefined;
    const last: Finder = (view) => this.read(view).rows.map(elementOf).at(-1);
    const isNew = (view: View): boolean => this.read(view).rows.length > 0 && this.signature(this.read(view)) !== old;
    // A page that grows without bringing rows, as one with endless advertising does, has to end somewhere.
    for (let [view, steps] = [this.page.view, 0]; steps < 200; steps++) {
      // What the last scroll set off is waited for first, since another would make it background.
      const late = steps > 0 ? await session.linger(view, 'brief') : undefined;
      const moved = late ?? (await session.scroll(last, box)) ?? (await session.linger(view, 'brief'));
      if (!moved) break;
      view = moved;
      this.#job.doubts.check(view, false);
      if (!isNew(view)) continue;
      this.hasGrown = !isJson;
      return this.#arrive(view);
    }
    return undefined;
  }

  /** Old rows that stay up, or none, are no answer if the request for new ones was turned down. Some sites say "none" by 404. */
  #checkAnswered({ exchanges }: View, showsEmpty: boolean): void {
    const last = exchanges.findLast(({ request }) => this.#job.gate.inScope(request.url));
    const { status = 0, request } = last ?? {};
    if (!request || status < 400 || exchanges.some(({ kind }) => kind === 'page') || (status === 404 && showsEmpty))
      return;
    if (status === 401 && this.#job.template.login) throw new StaleSessionError('the site has signed the session out');
    throw new RetryableError(`${request.url} answered ${status}`, { url: request.url, status });
  }

  /** A pager, or more rows, may be drawn a moment after the first rows. */
  async #afterLateWork(): Promise<ResultPage | undefined> {
    const later = await this.#job.session.linger(this.page.view, 'brief');
    const page = later && this.read(later);
    if (!page || page.rows.length === 0) return undefined;
    if (this.signature(page) === this.signature(this.page)) {
      this.page = page;
      return this.turn();
    }
    this.hasGrown = true;
    return this.#arrive(later);
  }

  /** Waits until a view has an outcome that can be believed. `old` is what showed before the action. */
  async #arrive(first: View, old: string[] = []): Promise<ResultPage> {
    const { session, doubts, pending, template } = this.#job;
    let page = this.read(first);
    const isStale = (): boolean => old.includes(this.signature(page));
    const patience = (): Patience | undefined => {
      const {
        outcome: { kind },
        isReady,
        view,
        rows,
        total,
      } = page;
      const isSilent = template.results!.response !== undefined && kind === 'unknown' && this.number > 0;
      if (kind === 'signed out') return asksForPassword(view.page) ? undefined : 'long';
      if (
        (kind === 'unknown' && !isSilent && !view.trouble && view.status < 400 && !session.showsObstacle(view)) ||
        !isReady
      )
        return 'long';
      const isShort =
        total !== null &&
        total.count > rows.length &&
        template.pages.kind === 'none' &&
        template.results!.cap === undefined;
      return kind !== 'rows' || isStale() || isShort ? 'brief' : undefined;
    };
    for (let wait = patience(); wait; wait = patience()) {
      const later = await session.linger(page.view, wait);
      if (!later) break;
      page = this.read(later);
    }

    const { outcome, view, rows, isReady } = page;
    if (outcome.kind === 'signed out' || (view.status === 401 && template.login))
      throw new StaleSessionError('the site has signed the session out');
    if (outcome.kind === 'unknown' && session.showsObstacle(view))
      throw new StaleSessionError('the target of a `before` step has come back');
    const isUnchanged = old[0] === this.signature(page);
    if (isUnchanged || rows.length === 0) this.#checkAnswered(view, outcome.kind === 'empty' && !isUnchanged);
    const warning = doubts.check(view, rows.length > 0 && !isUnchanged);
    if (warning) pending.warnings.push(warning);
    if (!isReady) throw new RetryableError(`\`ready\` (${template.results!.ready}) never showed`);
    if (outcome.kind === 'rejected')
      throw new NonRetryableError(`the site rejected the query: ${outcome.message.slice(0, 300)}`);
    if (outcome.kind === 'download')
      throw new NonRetryableError(`the site answered with a file (${view.file!.url}), not with results`);
    notePage(this.#job, 0, view);
    await session.highlight(
      view,
      rows.flatMap((row) => elementOf(row) ?? []),
    );
    this.number++;
    return (this.page = page);
  }
}
