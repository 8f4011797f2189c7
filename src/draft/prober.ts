import type { Element } from 'domhandler';
import { isHeaded, rowsAt, rowsLocator } from '../detect/lists/locator.js';
import { textOf } from '../dom/text.js';
import type { Page } from '../model/page.js';
import type { Snapshot } from '../model/snapshot.js';
import type { Setting } from '../model/task.js';
import type { Directions } from '../session/session.js';
import { findResults, listOn, readAnswer, type ProbeAnswer } from './answer.js';
import type { Attempted } from './attempts.js';
import { settingsOf, type Move } from './move.js';
import { childOptions } from './scripted-lists.js';
import type { SearchForm } from './search-form.js';
import type { Visitor } from './visitor.js';

/** Searching stops here, which leaves room for turning a page and reading a few details. */
const MOST_REQUESTS = 44;
const MOST_PROBES = 24;
const MOST_WAITS = 3;

/** One trial query, and what came of it. */
export interface Probe extends Attempted, ProbeAnswer {
  dom: Snapshot;
  settings: Setting[];
  /** The page just before the submit. */
  form: Snapshot;
  /** The start page as it opened, with the replies that it asked for. */
  opened?: Page;
  /** Its grid was scrolled, so `dom` holds more than the page draws at once. */
  isSwept?: boolean;
  /** Set on the pages after a query's first. */
  isLater?: boolean;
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
  #furniture?: Snapshot;
  #hasBeenLate = false;
  #scrolls = false;

  constructor(
    readonly visitor: Visitor,
    readonly start: Snapshot,
    readonly form: SearchForm | undefined,
    private readonly onProbe: (probe: Probe) => void,
  ) {}

  get hits(): Probe[] {
    return this.probes.filter(({ outcome }) => outcome === 'rows');
  }

  get opensWithTable(): boolean {
    return isHeaded(listOn(this.start) ?? []);
  }

  /** Pages that are known to have no results. */
  get blanks(): Snapshot[] {
    return this.probes.filter(({ outcome }) => outcome === 'empty' || outcome === 'rejected').map(({ dom }) => dom);
  }

  /** Whether there is room for another query, with `spare` more to follow. */
  canAsk(spare = 0): boolean {
    return this.visitor.requests + spare * 2 < MOST_REQUESTS && this.probes.length + spare < MOST_PROBES;
  }

  /** The answer to a query, from memory if it was asked before. */
  async ask(moves: Move[]): Promise<Probe> {
    const wanted = JSON.stringify(this.#inOrder(moves));
    return this.probes.find(({ settings }) => JSON.stringify(settings) === wanted) ?? this.show(moves);
  }

  /** Leaves the browser on the first page of a query's results. */
  async show(moves: Move[]): Promise<Probe> {
    const settings = this.#inOrder(moves);
    const children = this.form ? await childOptions(this.visitor, this.form, settings) : [];
    const { filled: form, opened, ...attempted } = await this.visitor.search(this.form, settings);
    for (const { cascade, options } of children) cascade.optionsOn.set(form, options);
    let probe = this.judge(attempted, settings, form);
    // A site that has shown its list at once does not bring results late.
    const mayBeLate = !this.opensWithTable && (this.#hasBeenLate || this.hits.length === 0);
    for (let waits = 0; mayBeLate && probe.outcome === 'unknown' && !probe.problem && waits < MOST_WAITS; waits++) {
      const later = await this.visitor.wait();
      if (!later) break;
      probe = this.judge(later, settings, form);
      this.#hasBeenLate ||= probe.outcome !== 'unknown';
    }
    probe = { ...(await this.swept(probe, 'sideways')), opened };
    this.probes.push(probe);
    this.onProbe(probe);
    return probe;
  }

  /** The answer that is showing, with all that its grid holds. */
  async swept(probe: Probe, directions: Directions): Promise<Probe> {
    const page =
      this.list && probe.rows.length > 0 && (await this.visitor.sweep(probe.page, this.list.rows, directions));
    return page ? { ...probe, ...this.judge({ page }, probe.settings, probe.form), isSwept: true } : probe;
  }

  /** Reads the answer to a query, or a page that follows from it. */
  judge({ page, problem }: Attempted, settings: Setting[], form: Snapshot): Probe {
    const { dom } = page;
    const before = this.form ? [form] : [];
    if (!this.list && this.form && !problem) {
      const rows = findResults(dom, form, this.#furniture ?? this.blanks.at(-1) ?? this.start, typedIn(settings));
      if (rows) this.adopt(dom, rows);
    }
    const listed = this.list ? rowsAt(dom, this.list.rows, this.list.headed) : [];
    const answer = readAnswer(dom, problem, listed, before, this.blanks, typedIn(settings));
    if (this.#scrolls && answer.outcome === 'rows' && !answer.isCounted) answer.size = undefined;
    return { page, dom, problem, settings, form, ...answer };
  }

  /** The list has turned out to grow as it is scrolled, so a page without a pager no longer shows how many match. */
  noteScrolling(): void {
    this.#scrolls = true;
    this.#judgeAgain();
  }

  /** Drops the list, which `furniture` has shown to be none of results, and reads every answer again. */
  disown(furniture: Snapshot): void {
    this.list = undefined;
    this.#furniture = furniture;
    this.#judgeAgain();
  }

  /** Takes these rows for the results. */
  adopt(page: Snapshot, rows: Element[]): boolean {
    const headed = isHeaded(rows);
    const locator = rowsLocator(page, rows, headed, this.blanks);
    if (!locator) return false;
    this.list = { rows: locator, headed };
    this.#judgeAgain();
    return true;
  }

  /** A form is filled from the top, since a choice may change the options of those below it. */
  #inOrder(moves: Move[]): Setting[] {
    const place = ([name]: Setting): number => this.form!.controls.findIndex((control) => control.name === name);
    return settingsOf(moves).sort((a, b) => place(a) - place(b));
  }

  #judgeAgain(): void {
    for (const probe of this.probes)
      Object.assign(probe, { size: undefined }, this.judge(probe, probe.settings, probe.form));
  }
}
