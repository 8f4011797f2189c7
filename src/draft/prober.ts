import type { Element } from 'domhandler';
import { isHeaded, rowsAt, rowsLocator } from '../detect/list-locator.js';
import { isAroundContent, rankRows } from '../detect/list-rank.js';
import {
  findBareTable,
  findCap,
  findCappedSign,
  findEmptySign,
  findRejectedSign,
  messagesOf,
} from '../detect/list-signs.js';
import { regionOf, shareOf } from '../detect/list-spec.js';
import { findTotal, totalBy } from '../detect/list-total.js';
import { findPager } from '../detect/pager.js';
import { textOf } from '../extract/text.js';
import type { Snapshot } from '../model/snapshot.js';
import type { Setting } from '../model/task.js';
import { settingsOf, type Move } from './plan.js';
import type { SearchForm } from './search-form.js';
import type { View, Visitor } from './visitor.js';

/** Searching stops here, which leaves room for turning a page and reading a few details. */
const MOST_REQUESTS = 44;
const MOST_PROBES = 24;
const MOST_WAITS = 3;

/** One trial query, and what came of it. */
export interface Probe extends View {
  settings: Setting[];
  /** The page just before the submit. */
  form: Snapshot;
  outcome: 'rows' | 'empty' | 'rejected' | 'tooWide' | 'unknown';
  rows: Element[];
  /** What the page says that it did not say before. */
  news: string[];
  hasMore: boolean;
  /** How many records match, if the page says so or shows them all. */
  size?: number;
  /** Whether the page states its total. */
  isCounted: boolean;
  /** Set on the pages after a query's first. */
  isLater?: boolean;
  cap?: number;
}

/** A query that gives results, and the decisions that it stands for. */
export interface Opening {
  moves: Move[];
  hit: Probe;
}

export interface ListShape {
  rows: string;
  headed: boolean;
}

export const typedIn = (settings: Setting[]): string[] => settings.flatMap(([, input]) => input).filter(Boolean);
export const textsOf = ({ rows }: Pick<Probe, 'rows'>): string[] => rows.map((row) => textOf(row));

/** The informativeness test: whether two queries were answered differently. */
export function differ(one: Probe, other: Probe): boolean {
  return one.size !== other.size || textsOf(one).sort().join() !== textsOf(other).sort().join();
}

/** Tries queries on one form, within a budget, and remembers every answer. */
export class Prober {
  readonly probes: Probe[] = [];
  /** Known once a query has given results. */
  list?: ListShape;

  constructor(
    readonly visitor: Visitor,
    readonly start: Snapshot,
    readonly form: SearchForm | undefined,
    private readonly onProbe: (probe: Probe) => void,
  ) {}

  get hits(): Probe[] {
    return this.probes.filter(({ outcome }) => outcome === 'rows');
  }

  /** Pages that are known to have no results. */
  get blanks(): Snapshot[] {
    return this.probes.filter(({ outcome }) => outcome === 'empty' || outcome === 'rejected').map(({ page }) => page);
  }

  /** Whether there is room for another query, with `spare` more to follow. */
  canAsk(spare = 0): boolean {
    return this.visitor.requests + spare * 2 < MOST_REQUESTS && this.probes.length + spare < MOST_PROBES;
  }

  /** The answer to a query, from memory if it was asked before. */
  async ask(moves: Move[]): Promise<Probe> {
    const wanted = JSON.stringify(this.inOrder(moves));
    return this.probes.find(({ settings }) => JSON.stringify(settings) === wanted) ?? this.show(moves);
  }

  /** Leaves the browser on the first page of a query's results. */
  async show(moves: Move[]): Promise<Probe> {
    const settings = this.inOrder(moves);
    const { form, ...view } = await this.visitor.search(this.form, settings);
    let probe = this.judge(view, settings, form);
    for (let waits = 0; probe.outcome === 'unknown' && !probe.problem && waits < MOST_WAITS; waits++) {
      const later = await this.visitor.wait();
      if (!later) break;
      probe = this.judge(later, settings, form);
    }
    this.probes.push(probe);
    this.onProbe(probe);
    return probe;
  }

  /** Reads a page that follows from a query, such as its second. */
  judge(view: View, settings: Setting[], form: Snapshot): Probe {
    const { page, responses, problem } = view;
    if (problem)
      return {
        ...view,
        settings,
        form,
        outcome: 'unknown',
        rows: [],
        news: [problem],
        hasMore: false,
        isCounted: false,
      };
    const typed = typedIn(settings);
    const before = this.form ? [form] : [];
    const listed = this.list ? rowsAt(page, this.list.rows, this.list.headed) : this.discover(page, typed, before);
    // A record may hold any words, but a lone row of one line may be the notice itself.
    const mayBeNotice = listed.length === 1 && messagesOf(page).includes(textOf(listed[0]!));
    const [empty, rejected] = [findEmptySign, findRejectedSign].map((find) =>
      find(page, before, typed, mayBeNotice ? [] : listed),
    );
    // A refused query may leave up the rows that the page opened with.
    const isStale = rejected !== undefined && textOf(form.root).includes(textsOf({ rows: listed }).join(' '));
    const rows = isStale || (mayBeNotice && (empty ?? rejected)) ? [] : listed;

    const known = new Set(before.flatMap((each) => messagesOf(each)));
    const news = messagesOf(page, rows).filter((message) => !known.has(message));
    const hasMore = rows.length > 0 && findPager(page, rows) !== undefined;
    const region = regionOf(page);
    const spec = findTotal([{ page, rows, hasMore }], region, this.blanks);
    const total = spec && totalBy(spec, page, region);
    const base = {
      page,
      responses,
      settings,
      form,
      rows,
      news,
      hasMore,
      isCounted: total !== undefined,
      cap: findCap(page, rows),
    };
    if (rows.length > 0) {
      const size = total ? total.count : hasMore ? undefined : rows.length;
      return { ...base, outcome: 'rows', size };
    }
    if (empty || total?.count === 0) return { ...base, outcome: 'empty', size: 0 };
    if (findCappedSign(page, before, typed)) return { ...base, outcome: 'tooWide' };
    if (rejected) return { ...base, outcome: 'rejected' };
    return findEmptySign(page) || (findBareTable(page) && !findBareTable(form))
      ? { ...base, outcome: 'empty', size: 0 }
      : { ...base, outcome: 'unknown' };
  }

  /** Takes the best list on a page for the results, whatever other pages show. */
  adopt(page: Snapshot, rows: Element[]): boolean {
    const headed = isHeaded(rows[0]!);
    const locator = rowsLocator(page, rows, headed, this.blanks);
    if (!locator) return false;
    this.list = { rows: locator, headed };
    for (const probe of this.probes) Object.assign(probe, this.judge(probe, probe.settings, probe.form));
    return true;
  }

  /** A form is filled from the top, since a choice may change the options of those below it. */
  private inOrder(moves: Move[]): Setting[] {
    const place = ([name]: Setting): number => this.form!.controls.findIndex((control) => control.name === name);
    return settingsOf(moves).sort((a, b) => place(a) - place(b));
  }

  /** The results on a page, told from its furniture by comparison with a page that has none. */
  private discover(page: Snapshot, typed: string[], before: Snapshot[]): Element[] {
    if (!this.form) return [];
    const query = typed.findLast((text) => text.length > 2);
    const furniture = this.blanks.at(-1) ?? this.start;
    const mentions = (rows: Element[]): boolean =>
      query !== undefined &&
      shareOf(textsOf({ rows }), (text) => text.toLowerCase().includes(query.toLowerCase())) > 0.5;
    const ranked = rankRows(page, { furniture, query }).filter(
      ({ elements }) => !isAroundContent(elements[0]!) || mentions(elements),
    );
    const best = ranked.find(({ isFurniture }) => !isFurniture);
    if (!best) return [];
    const { elements: rows } = best;
    // Beside "nothing found" or a complaint, a list is one of tips or suggestions, unless it has the marks of results.
    const isExcused = [findEmptySign, findRejectedSign].some((find) => find(page, before, typed, rows));
    const isMarked = (): unknown =>
      mentions(rows) ||
      isHeaded(rows[0]!) ||
      (findPager(page, rows) ?? findTotal([{ page, rows }], regionOf(page), before));
    return (!isExcused || isMarked()) && this.adopt(page, rows) ? rows : [];
  }
}
