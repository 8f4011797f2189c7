import { addressOf } from '../dom/address.js';
import { controlNames } from '../forms/naming.js';
import { RetryableError, StaleSessionError, isBug, replyError } from '../model/errors.js';
import { isNewDocument, type Page } from '../model/page.js';
import type { Setting } from '../model/task.js';
import { NOTICE_WORDS } from '../read/checks/notice.js';
import type { Submission } from '../read/checks/seen.js';
import { openingValues } from '../read/form-state.js';
import { isViewOf } from '../read/identity.js';
import { findTurn, type Turn } from '../read/pager.js';
import type { ResultPage } from '../read/results.js';
import type { Finder } from '../session/session.js';
import type { Form, Locator } from '../template/template.js';
import { awaitResults } from './await-results.js';
import { withExport } from './export.js';
import { checkOwnRequests } from './own-requests.js';
import { Retries } from './retry.js';
import { RowPasser } from './row-passer.js';
import type { TaskScope } from './scope.js';

/** A page that grows without bringing rows, as one with endless advertising does, has to end somewhere. */
const MOST_FRUITLESS_SCROLLS = 200;

export interface ListQuery {
  start: string;
  form: Form | undefined;
  settings: Setting[];
  isAudit?: boolean;
}

/** The results of one search in a session: the page that is showing, and the way to the next. It judges nothing. */
export class ResultList {
  current!: ResultPage;
  /** From 1. For a list that grows, how many times it has been read. */
  number = 0;
  /** Whether the last turn added to the rows that were there. */
  hasGrown = false;
  /** The control that led to this page, if one did. */
  lastTurn: Turn | undefined;
  submission: Submission | undefined;
  readonly passer: RowPasser;
  #hasTurned = false;
  /** Whether the last step added to what the page draws. Unlike `hasGrown`, it also holds where the rows come as JSON. */
  #isGrowing = false;
  /** What the grid now draws, if `current` was joined from several such views. */
  #view: Page | undefined;
  readonly #scope: TaskScope;
  readonly #query: ListQuery;
  /** The address of `lastTurn`, if it has one. */
  #link: string | undefined;

  constructor(scope: TaskScope, query: ListQuery) {
    this.#scope = scope;
    this.#query = query;
    this.passer = new RowPasser(scope, this);
  }

  get isSwept(): boolean {
    return this.#view !== undefined;
  }

  get showing(): Page {
    return this.#view ?? this.current.page;
  }

  read(page: Page): ResultPage {
    return this.#scope.reader.results(page, this.#query.settings);
  }

  /** Sends the search. */
  async open(isFresh: boolean): Promise<ResultPage> {
    const { session, habits } = this.#scope;
    const { form } = this.#query;
    const hasRows = (page: Page): boolean => this.read(page).rows.length > 0;
    const result = await session.search({ ...this.#query, isFresh, hasRows });
    const { page, opened, isReused = false, hasChangedFields = false, submittedBy, scripted, requests } = result;
    habits.hasFilledForm = true;
    const fields = form && opened ? controlNames(form) : [];
    const unknown = fields.filter((field) => !habits.openingValues.has(field));
    for (const [field, shown] of form && opened ? openingValues(opened.dom, form, unknown) : [])
      habits.openingValues.set(field, shown);
    if (submittedBy) this.#scope.onSubmit?.(submittedBy, page);

    const before = (result.before ?? []).map((each) => this.read(each));
    const by = submittedBy ?? 'opening the page';
    this.submission = { hasChangedFields, isReused, before: before[0], by, scripted, requests };
    this.#restart(0);
    return this.#arrive(page, before);
  }

  /** Takes the page that the session shows as the list's first, with no search. */
  startAt(page: Page): void {
    this.#restart(1);
    this.current = this.read(page);
  }

  /** The live control that leads on from the page that is showing. */
  findTurn(results = this.current): Turn | undefined {
    return findTurn(this.#scope.template.pages, results, this.number, this.lastTurn?.face);
  }

  /** Goes on to more rows. Gives nothing if the site offers none. */
  async next(): Promise<ResultPage | undefined> {
    const { pages } = this.#scope.template;
    const { page, total } = this.current;
    if (pages.kind === 'none') return undefined;
    if (this.#isGrowing) this.current = { ...this.current, signature: await this.passer.pass(this.current) };
    this.#isGrowing = false;
    if (pages.kind === 'scroll') return this.#scroll(pages.locator);
    const turn = this.findTurn();
    // A page that is only JSON shows no pager, so its total says whether there is more.
    if (turn || (page.isJsonOnly && total)) return this.turnBy((results) => this.findTurn(results));
    const mayScroll = pages.kind === 'detect' && page.mayScroll && (this.number === 1 || this.hasGrown);
    return mayScroll ? this.#scroll(undefined) : this.#afterLateWork();
  }

  /** Clicks the control that `pick` finds on the page. */
  async turnBy(pick: (results: ResultPage) => Turn | undefined): Promise<ResultPage> {
    const { session, template } = this.#scope;
    const from = this.current;
    this.#hasTurned = true;
    const turn = pick(from);
    const link = turn && addressOf(from.page.dom, turn.element)?.replace(/#.*/s, '');
    const find: Finder = (page) => pick(this.read(page))?.element;
    // A link may be asked for again if the site turned it away unread, or if a total would show a skipped page.
    const mayRepeat = ({ url, status }: RetryableError): boolean =>
      link !== undefined && url === link && (from.total?.precision === 'exact' || status === 429 || status === 503);

    const arrive = async (going: Promise<Page>): Promise<ResultPage> => {
      const arrived = await this.#arrive(await going, [from]);
      this.lastTurn = turn;
      this.#link = link;
      this.#isGrowing = Boolean(turn?.grows);
      this.hasGrown = this.#isGrowing && !template.results!.response;
      return arrived;
    };
    return arrive(session.turn(find)).catch((error: unknown) => {
      if (!(error instanceof RetryableError) || !mayRepeat(error)) throw error;
      return new Retries(this.#scope, { isWorthRetry: mayRepeat }).runAfter(error, () => arrive(session.reopen(link!)));
    });
  }

  /** Asks again for the page that is showing, if a link led to it. Gives whether the same rows came. */
  async reload(): Promise<boolean> {
    const { page, signature } = this.current;
    if (this.#link === undefined || !isNewDocument(page)) return false;
    const { settings } = this.#query;
    const reloaded = await this.#scope.session.reopen(this.#link);
    const again = await awaitResults(this.#scope, reloaded, { settings, before: [], isFirstPage: false });
    if (again.signature !== signature) return false;
    this.current = again;
    return true;
  }

  /** After a click: makes this same page show again. If it is gone, or `anew` is set, that takes a search and its turns. */
  async restore(anew: boolean): Promise<void> {
    const passed = this.current.page.passedRows?.count;
    await this.#showAgain(anew);
    if (this.current.page.passedRows?.count === passed) return;
    // A row is clicked by its place on the page, which has now changed.
    this.passer.giveUp();
    throw new StaleSessionError('a click has changed the earlier rows of the list');
  }

  async #showAgain(anew: boolean): Promise<void> {
    const { number } = this;
    const { signature } = this.current;
    const showing = anew ? undefined : await this.#whatIsShowing();
    if (showing && this.#isViewOfCurrent(showing)) {
      this.#view = showing.page;
      return;
    }
    if (!this.#view && showing?.signature === signature) {
      this.current = showing;
      return;
    }
    await this.open(anew);
    while (this.number < number) if (!(await this.next())) break;
    if (this.current.signature !== signature) throw new StaleSessionError(`page ${number} of the results has changed`);
  }

  #isViewOfCurrent({ rows }: ResultPage): boolean {
    if (!this.#view || rows.length === 0) return false;
    return rows.every((drawn) => this.current.rows.some((row) => isViewOf(drawn, row)));
  }

  #restart(number: number): void {
    this.number = number;
    this.hasGrown = false;
    this.#isGrowing = false;
    this.lastTurn = undefined;
    this.#hasTurned = false;
    this.#view = undefined;
    this.#link = undefined;
  }

  async #whatIsShowing(): Promise<ResultPage | undefined> {
    try {
      return this.read(await this.#scope.session.backToResults());
    } catch (error) {
      if (isBug(error)) throw error;
      return undefined;
    }
  }

  async #scroll(box: Locator | undefined): Promise<ResultPage | undefined> {
    const { session, template } = this.#scope;
    const { signature } = this.current;
    const lastRow: Finder = (page) => this.read(page).rows.at(-1)?.element;
    let { page } = this.current;
    for (let scrolls = 0; scrolls < MOST_FRUITLESS_SCROLLS; scrolls++) {
      // What the last scroll set off is waited for first, since another would make it background.
      const late = scrolls > 0 ? await session.waitForChange(page, 'brief') : undefined;
      const moved = late ?? (await session.scroll(lastRow, box)) ?? (await session.waitForChange(page, 'brief'));
      if (!moved) break;
      page = moved;
      checkOwnRequests(this.#scope, page, false);
      const now = this.read(page);
      if (now.rows.length > 0 && now.signature !== signature) {
        this.#isGrowing = true;
        this.hasGrown = template.results!.response === undefined;
        return this.#arrive(page);
      }
      if (page.errorReply && NOTICE_WORDS.test(page.errorReply.body)) throw replyError(page.errorReply);
    }
    return undefined;
  }

  /** A pager, or more rows, may be drawn a moment after the first rows. */
  async #afterLateWork(): Promise<ResultPage | undefined> {
    const page = await this.#scope.session.waitForChange(this.current.page, 'brief');
    const later = page && this.read(page);
    if (!later || later.rows.length === 0) return undefined;
    if (later.signature === this.current.signature || this.#isViewOfCurrent(later)) {
      this.current = later;
      return this.next();
    }
    this.hasGrown = true;
    return this.#arrive(page);
  }

  async #arrive(page: Page, before: ResultPage[] = []): Promise<ResultPage> {
    const shown = await awaitResults(this.#scope, page, {
      settings: this.#query.settings,
      before: before.map(({ signature }) => signature),
      isFirstPage: this.number === 0,
    });
    const drawn = await withExport(this.#scope, shown, this.#query.settings, this.#query.isAudit);
    this.current = await this.#swept(drawn);
    this.number++;
    return this.current;
  }

  /** A grid may draw only the rows and columns that are in sight. Its signature stays that of its first view. */
  async #swept(drawn: ResultPage): Promise<ResultPage> {
    const { session, template } = this.#scope;
    const { kind } = template.pages;
    this.#view = undefined;
    if (!drawn.page.mayScroll || !drawn.rows[0]?.element) return drawn;
    // With no pager the rows are taken scroll by scroll, so that a long list never has to be held at once.
    const hasNoPager = kind === 'detect' && !this.#hasTurned && !this.findTurn(drawn);
    const drawsAllRows = Boolean(drawn.page.passedRows?.count);
    const swept = await session.sweep?.(
      drawn.page,
      kind === 'scroll' || hasNoPager || drawsAllRows ? 'sideways' : 'both',
    );
    if (!swept) return drawn;
    checkOwnRequests(this.#scope, swept, false);
    this.#view = drawn.page;
    const page = {
      ...drawn.page,
      dom: swept.dom,
      passedRows: swept.passedRows,
      exchanges: [...new Set([...drawn.page.exchanges, ...swept.exchanges])],
    };
    return { ...this.read(page), signature: drawn.signature };
  }
}
