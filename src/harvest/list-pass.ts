import { exactCount } from '../model/finding.js';
import { NonRetryableError, StaleSessionError } from '../model/errors.js';
import type { Page } from '../model/page.js';
import type { QueryTask } from '../model/task.js';
import { doubtsOf, type Doubt } from '../read/checks/check.js';
import { objectionToEnd } from '../read/checks/objection.js';
import { pastTheEnd, type DeadTurn } from '../read/checks/past-the-end.js';
import {
  mayCountTooLow,
  mayLackPager,
  reachesCap,
  totalOf,
  type Ending,
  type QueryReading,
} from '../read/checks/query.js';
import { RESULT_CHECKS, learnFromResults } from '../read/checks/results-page.js';
import { endsOnPartPage, type SeenResults } from '../read/checks/seen.js';
import { SUBMIT_WAS_SENT, showsSameAnswer } from '../read/checks/submit-took-effect.js';
import { contrastingSettings, readFormState } from '../read/form-state.js';
import { GridCount } from '../read/grid-count.js';
import { NewRows, type PlacedRow } from '../read/new-rows.js';
import { detectTurn, unnamedTurn } from '../read/pager.js';
import type { ResultPage } from '../read/results.js';
import type { RecordCollector } from './collector.js';
import { ResultList, type ListQuery } from './result-list.js';
import type { Retries } from './retry.js';
import type { TaskScope } from './scope.js';
import { unknownPageError } from './unknown-page.js';
import { doubtsAboutValues } from './value-effect.js';

/** No site that means well has more pages for one query. */
const MOST_PAGES = 100_000;
/** A list in random order whose Next stays live would never show a page twice. */
const MOST_PAGES_OF_REPEATS = 5;

/** What the readings of one query share. */
export interface QueryWork {
  scope: TaskScope;
  task: QueryTask;
  /** With its secrets in place. */
  query: ListQuery;
  list: ResultList;
  collector: RecordCollector;
  retries: Retries;
}

/** One pass through a query's pages. Each is asked for, read and judged before its rows are taken. */
export class ListPass {
  readonly #work: QueryWork;
  readonly #isRereading: boolean;
  readonly #newRows = new NewRows();
  readonly #gridCount = new GridCount();
  readonly #distinct = new Set<string>();
  #pagesOfRepeats = 0;
  readonly #reading: QueryReading = {
    pages: [],
    keys: [],
    hasRepeats: false,
    isCapped: false,
    ending: { kind: 'no more pages' },
  };

  constructor(work: QueryWork, isRereading: boolean) {
    this.#work = work;
    this.#isRereading = isRereading;
  }

  async read(): Promise<QueryReading> {
    const { scope, list, collector, retries } = this.#work;
    collector.beginReading();
    const first = await list.open(retries.isFresh || this.#isRereading);
    if (first.outcome.kind === 'unknown') throw await unknownPageError(scope, first.page);
    if (first.outcome.kind === 'single hit') return this.#readSingleHit(first, first.outcome.level);
    this.#reading.ending = await this.#readFrom(first);
    this.#holdToGridCount();
    return this.#reading;
  }

  /** Where the site states no total, a grid that counts more rows than were read gives one. */
  #holdToGridCount(): void {
    const { scope, list } = this.#work;
    const { pages, ending } = this.#reading;
    const { missing } = this.#gridCount;
    if (missing === 0 || ending.kind === 'stopped' || totalOf(this.#reading)) return;
    if (scope.template.pages.kind === 'none' && detectTurn(list.current)) return;
    pages.at(-1)!.total = { count: this.#distinct.size + missing, precision: 'exact' };
  }

  async #readFrom(first: ResultPage): Promise<Ending> {
    const { list, collector, retries } = this.#work;
    for (let current: ResultPage | undefined = first; current; current = await this.#next()) {
      const rows = this.#newRowsOn(current, list.hasGrown);
      const seen = this.#see(current, rows);
      const deadTurn = pastTheEnd(seen);
      // Some sites show the sign only in place of the page after the last.
      if (deadTurn && current.outcome.kind === 'capped') return this.#endAtCappedSign();
      if (deadTurn) return this.#endAt(deadTurn, current);
      retries.raise(await this.#doubts(seen));
      this.#work.scope.outbox.lateFlaws.push(...learnFromResults(seen));
      await this.#take(seen, rows);
      const ending = this.#reasonToStop(current);
      if (ending) return ending;
      await collector.returnToList();
    }
    return this.#tryUnnamedPager();
  }

  /** The pager may only have failed to show, so where nothing else marks the end, the last page gets a second look. */
  async #next(): Promise<ResultPage | undefined> {
    const { scope, list } = this.#work;
    const next = await list.next();
    if (next || scope.template.pages.kind === 'none' || !mayLackPager(this.#reading, scope.habits)) return next;
    if (await list.reload()) return list.next();
    this.#reading.needsSecondLook = true;
    return undefined;
  }

  #newRowsOn({ rows, page }: ResultPage, hasGrown: boolean): PlacedRow[] {
    return this.#newRows.of(rows, hasGrown, (id) => this.#work.list.passer.timesPassed(page, id));
  }

  #see(current: ResultPage, rows: PlacedRow[]): SeenResults {
    const { scope, task, query, list } = this.#work;
    const { habits } = scope;
    // A part or an audit may well begin like another query.
    const isOwnSearch = task.parent === undefined && !task.isAudit;
    const earlier = this.#reading.pages;
    const form = query.form ? readFormState(current.page.dom, query.form, query.settings, habits.openingValues) : [];
    return {
      current,
      newRows: rows.length,
      form,
      earlier,
      habits,
      submission: earlier.length === 0 ? list.submission : undefined,
      search: earlier.length === 0 && isOwnSearch ? JSON.stringify([task.start, task.settings]) : undefined,
    };
  }

  async #doubts(seen: SeenResults): Promise<Doubt[]> {
    const doubts = doubtsOf(RESULT_CHECKS, seen);
    const isUnsentAgain =
      this.#work.retries.hasRaised(SUBMIT_WAS_SENT) && doubts.some(({ check }) => check === SUBMIT_WAS_SENT);
    if (isUnsentAgain && (await this.#filtersInPage(seen.current))) {
      this.#work.scope.habits.filtersInPage = true;
      throw new StaleSessionError('another search was tried in between');
    }
    if (!seen.submission || doubts.some(({ ifRepeated }) => ifRepeated === 'gap')) return doubts;
    const { scope, query, list } = this.#work;
    return [...(await doubtsAboutValues(scope, query, list)), ...doubts];
  }

  /** A page that filters its own rows sends nothing, and this query may match them all. Then another query would not. */
  async #filtersInPage(answer: ResultPage): Promise<boolean> {
    const { scope, query } = this.#work;
    const settings = contrastingSettings(answer.page.dom, query.form!, query.settings);
    // Only filter links and other widgets leave nothing to try, and a click on the one that is active does nothing.
    if (!settings) return true;
    const other = await new ResultList(scope, { ...query, settings }).open(true);
    return other.page.exchanges.length === 0 && !showsSameAnswer(answer, other);
  }

  async #take({ current, form }: SeenResults, rows: PlacedRow[]): Promise<void> {
    const { scope, task, collector, list } = this.#work;
    const reading = this.#reading;
    const { page, signature, total, outcome } = current;
    if (list.lastTurn) scope.habits.hasPager = true;
    this.#gridCount.add(current, list.hasGrown);
    if (reading.pages.length === 0 && total?.count && !task.isAudit) scope.outbox.total = total;
    const known = this.#distinct.size;
    const keys = await (task.sample ? this.#takeSample(rows, page, task.sample.records) : collector.take(rows, page));
    if (keys.some((key) => this.#distinct.has(key))) reading.hasRepeatsAcrossPages = true;
    for (const key of keys) {
      reading.keys.push(key);
      this.#distinct.add(key);
    }
    this.#pagesOfRepeats = this.#distinct.size > known ? 0 : this.#pagesOfRepeats + 1;
    const keptFields = form.flatMap(({ field, state }) => (state === 'kept' ? field : []));
    reading.pages.push({ url: page.dom.url, signature, newRows: rows.length, total, keptFields });
    const isKeyless = scope.template.results!.key.length === 0;
    reading.hasRepeats = this.#distinct.size < reading.keys.length || (isKeyless && this.#newRows.hasKeylessRepeats);
    if (rows.length > 0 && reading.hasClosingTags !== false) reading.hasClosingTags = page.hasClosingTags;
    reading.showsCappedSign ||= outcome.kind === 'capped';
    const cap = task.cap ?? scope.template.results!.cap ?? Infinity;
    reading.isCapped ||= reading.showsCappedSign || reachesCap(reading.keys.length, totalOf(reading), cap);
  }

  /** Makes records of the first few rows only. The others go by their ids. */
  async #takeSample(rows: PlacedRow[], page: Page, records: number): Promise<string[]> {
    const { scope, collector } = this.#work;
    scope.onSampledPage?.(rows.length);
    if (this.#reading.pages.length === 0) await collector.take(rows.slice(0, records), page);
    return rows.map(({ row }) => row.id);
  }

  #reasonToStop(current: ResultPage): Ending | undefined {
    const { scope, task, list } = this.#work;
    const { habits, template } = scope;
    const { pages, keys, isCapped } = this.#reading;
    if (current.rows.length === 0) return { kind: 'no more pages' };
    const count = exactCount(totalOf(this.#reading));
    const isTotalMet = count === this.#distinct.size;
    if (task.isAudit) return { kind: isTotalMet ? 'total met' : 'stopped' };
    const mayGoOn = (): boolean => template.pages.kind === 'scroll' || list.findTurn() !== undefined;
    if (isTotalMet && (!mayGoOn() || !mayCountTooLow(pages, count, habits))) return { kind: 'total met' };
    if (task.sample && pages.length >= task.sample.pages) return { kind: mayGoOn() ? 'stopped' : 'no more pages' };
    if (isCapped && task.whenCapped === 'stop') {
      const hasAllThatIsGiven =
        keys.length >= (task.cap ?? template.results!.cap ?? Infinity) || template.pages.kind === 'none';
      return { kind: hasAllThatIsGiven ? 'no more pages' : 'stopped' };
    }
    if (this.#pagesOfRepeats >= MOST_PAGES_OF_REPEATS) return { kind: 'no new rows' };
    if (pages.length >= MOST_PAGES) throw new NonRetryableError(`the pager has not ended after ${MOST_PAGES} pages`);
    return undefined;
  }

  #endAtCappedSign(): Ending {
    this.#reading.showsCappedSign = true;
    this.#reading.isCapped = true;
    return { kind: 'no more pages' };
  }

  async #endAt(led: DeadTurn, to: ResultPage): Promise<Ending> {
    const { scope, list } = this.#work;
    const { pages } = this.#reading;
    // An app that has all its rows in one response turns its pages without asking for another.
    if (scope.template.results!.response !== undefined && to.page.exchanges.length === 0)
      return { kind: 'no more pages' };
    const number = pages.length + 1;
    const isStillLive = list.findTurn() !== undefined;
    const lastPageWasShort = endsOnPartPage(pages, scope.habits);
    const objection = objectionToEnd({ led, to, number, by: list.lastTurn, isStillLive, lastPageWasShort });
    if (objection || led !== 'empty page' || !isStillLive || !this.#isRereading) return { kind: led, objection };

    const beyond = await list.next();
    const hasRowsBeyond = beyond !== undefined && this.#hasRowsOfQuery(beyond);
    return { kind: led, objection: hasRowsBeyond ? `page ${number} is empty, and rows follow it` : undefined };
  }

  /** The template's pager has gone. If the page has another that is live, a click tells whether it belongs to this list. */
  async #tryUnnamedPager(): Promise<Ending> {
    const { scope, list } = this.#work;
    const pick = (results: ResultPage): ReturnType<typeof unnamedTurn> =>
      unnamedTurn(scope.template.pages, results, scope.habits.hasPager);
    const turn = pick(list.current);
    if (!turn || this.#reading.isCapped) return { kind: 'no more pages' };
    const pages = turn.describe();
    return this.#hasRowsOfQuery(await list.turnBy(pick)) ? { kind: 'unnamed pager', pages } : { kind: 'no more pages' };
  }

  #hasRowsOfQuery(results: ResultPage): boolean {
    const seen = this.#see(results, this.#newRowsOn(results, true));
    return (
      pastTheEnd(seen) === undefined && doubtsOf(RESULT_CHECKS, seen).every(({ ifRepeated }) => ifRepeated === 'accept')
    );
  }

  async #readSingleHit({ page }: ResultPage, level: number): Promise<QueryReading> {
    const key = await this.#work.collector.takeSingleHit(level, page);
    const total = { count: 1, precision: 'exact' } as const;
    const pages = [{ url: page.dom.url, signature: key, newRows: 1, total, keptFields: [] }];
    return { ...this.#reading, pages, keys: [key], ending: { kind: 'total met' } };
  }
}
