import type { Sighting } from '../../model/finding.js';
import type { Shard } from '../../model/source.js';
import type { Setting } from '../../model/task.js';
import { rangeSettings } from '../../template/range-fields.js';
import type { Split } from '../../template/template.js';
import type { Axis } from '../axis.js';
import { exactTotal } from '../cap.js';
import { Parallel, times } from '../job.js';
import type { Plan } from '../job.js';
import { HintedWindows } from '../range/hinted-windows.js';
import { SortOrder } from '../range/order.js';
import { Sweep } from '../range/sweep.js';
import { maxWidthOf, type RangeState } from '../range/range-state.js';
import { divisionOf, meets, narrowed, overlap, partOf, widthOf } from '../scope.js';
import type { Scope, Span } from '../scope.js';
import { shortfall } from '../shortfall.js';
import type { Answer, SplitContext, Splitter, ParentQuery } from './splitter.js';

/** A site ignores the range once this many capped answers lie mostly outside it. */
const MOST_STRAY_ANSWERS = 3;
/** Each shard gets at least this many stripes, so that a crowded end of the range is shared too. */
const STRIPES = 4;
const WINDOWS_KEPT = 8;
const MOST_GROWTH = 1.05;

/** A window of the range that was read to its end. */
export interface ReadWindow {
  scope: Scope;
  span: Span;
  keys: Set<string>;
  /** Where one of its rows lies, if the rows show that. */
  rowAt: number | undefined;
}

/** Two fields that bound a number or a date. */
export class RangeSplitter implements Splitter, RangeState {
  readonly exhaustive = true;
  readonly order = new SortOrder();
  /** The first few windows that were read to their end, for the audit of the range's ends. */
  readonly windows: ReadWindow[] = [];
  /** Windows have added up to a total, so no row was lost between them. */
  areEndsProven = false;
  readonly maxWidth: number;
  readonly periods: number[];
  readonly #split: Split & { kind: 'range' };
  readonly #context: SplitContext;
  readonly #axis: Axis;
  readonly #spared: Set<string>;
  readonly #unusedHints = new Map<string, Set<Span>>();
  #strayed = false;
  #strayAnswers = 0;

  constructor(split: Split & { kind: 'range' }, context: SplitContext, axis: Axis) {
    this.#split = split;
    this.#context = context;
    this.#axis = axis;
    this.periods = axis.periods;
    this.maxWidth = maxWidthOf(split, axis);
    this.#spared = new Set(context.hints?.spared);
  }

  get wantsRows(): boolean {
    return this.order.direction !== undefined;
  }

  get ignored(): boolean {
    return this.#strayAnswers >= MOST_STRAY_ANSWERS;
  }

  get place(): number {
    return this.#context.place;
  }

  /** The whole range, no range, and all that lies below and above it. Null if the site takes only narrow ranges. */
  get bounds(): Record<'whole' | 'blank' | 'below' | 'above', Setting[]> | null {
    const axis = this.#axis;
    const between = (low: string, high: string): Setting[] => rangeSettings(this.#split, low, high);
    if (this.#split.maxSpan !== undefined) return null;
    return {
      whole: between(axis.startOf(0), axis.endOf(axis.size - 1)),
      blank: between('', ''),
      below: between('', axis.endOf(-1)),
      above: between(axis.startOf(axis.size), ''),
    };
  }

  settings(scope: Scope): Setting[] {
    const { lo, hi } = this.#spanOf(scope);
    return rangeSettings(this.#split, this.#axis.startOf(lo), this.#axis.endOf(hi));
  }

  opens(scope: Scope): boolean {
    return this.#shardOf(scope) !== undefined || widthOf(this.#spanOf(scope)) > this.maxWidth;
  }

  narrows(scope: Scope): boolean {
    return widthOf(this.#spanOf(scope)) > 1 && !this.ignored;
  }

  locate({ fields }: Sighting): Span | undefined {
    return this.#split.field === undefined ? undefined : this.#axis.locate(fields[this.#split.field]);
  }

  within(scope: Scope, window: Span): Scope {
    const { origin } = this.#axis;
    const value: [number, number] = [window.lo + origin, window.hi + origin];
    return partOf(scope, { split: this.place, of: this.#divisionOf(scope), value }, window);
  }

  isPlanned(scope: Scope): boolean {
    return this.#spared.has(this.#divisionOf(scope));
  }

  hintedWindows(scope: Scope): HintedWindows {
    const { hints } = this.#context;
    const { origin } = this.#axis;
    const division = this.#divisionOf(scope);
    const windows = (hints?.windows[division] ?? []).map(([lo, hi]) => ({ lo: lo - origin, hi: hi - origin }));
    const unused = this.#unusedHints.get(division) ?? new Set(windows.filter((span) => widthOf(span) <= this.maxWidth));
    const isRepeat = hints?.repeat !== undefined;
    if (isRepeat) this.#unusedHints.set(division, unused);
    return new HintedWindows(unused, this.#spanOf(scope), isRepeat);
  }

  observe({ id, scope, finding }: Answer): void {
    const span = this.#spanOf(scope);
    const strays = finding.seen.filter((row) => !meets(this.locate(row) ?? span, span));
    if (finding.end !== 'whole' && strays.length * 2 > finding.seen.length) this.#strayAnswers += 1;
    if (finding.end === 'whole' && !scope.tentative) this.#keepWindow(scope, span, finding.seen);
    if (!strays[0] || this.#strayed) return;
    this.#strayed = true;
    const { field = '' } = this.#split;
    const value = JSON.stringify(strays[0].fields[field]);
    const reason = `shows a row whose ${field} is ${value}: the filter did not take; check the range's format and field`;
    this.#context.dispatcher.gaps.push({ query: this.#context.resolver.describe(scope), reason, task: id });
  }

  *divide(whole: ParentQuery): Plan<string | undefined> {
    const { scope, tally, finding } = whole;
    const { resolver, place } = this.#context;
    const span = this.#spanOf(scope);
    const shard = this.#shardOf(scope);
    if (!finding && (shard || resolver.splitterOf(scope) !== this)) {
      const [count, stripe] = shard ? this.#stripes(span, shard) : tiles(span, this.maxWidth);
      const part = (index: number): Plan<unknown> => resolver.search(narrowed(scope, place, stripe(index)), tally);
      yield times(count, part, () => !tally.enough && !this.ignored);
      return undefined;
    }

    let sweep = new Sweep(whole, span, this, this.#context);
    yield new Parallel(sweep);
    const total = exactTotal(finding);
    const unchecked =
      total === undefined ? this.order.direction === undefined : this.#mayStopCounting(total, tally.held);
    const suspect = unchecked || sweep.doubt !== undefined || shortfall(finding, tally) !== undefined;
    if (sweep.skipped && suspect && !this.ignored && !tally.enough) {
      // The site may sort its rows only after it has cut them, so what the order vouched for is asked outright.
      this.order.disprove();
      tally.restart(finding?.seen ?? []);
      sweep = new Sweep(whole, span, this, this.#context);
      yield new Parallel(sweep);
    }
    if (this.ignored) {
      // The stray row's gap says it all.
      tally.losses.gaps = [];
      tally.losses.explained = Infinity;
    }
    this.areEndsProven ||= exactTotal(finding) === tally.held && tally.held > (finding?.distinct ?? 0);
    // A shortfall of the whole says more than one of a window within it.
    return shortfall(finding, tally) && !sweep.abandoned ? undefined : sweep.doubt;
  }

  /** A total that the parts pass by more than a register grows, or that is only the cap, has checked nothing. */
  #mayStopCounting(total: number, held: number): boolean {
    const { cap } = this.#context;
    return held > total * MOST_GROWTH || total <= Math.max(cap.longestCut, cap.limit ?? 0);
  }

  #keepWindow(scope: Scope, span: Span, rows: Sighting[]): void {
    if (this.windows.length >= WINDOWS_KEPT || rows.length === 0) return;
    const place = rows.map((row) => this.locate(row)).find((at) => at && at.lo === at.hi && meets(at, span));
    this.windows.push({ scope, span, keys: new Set(rows.map(({ key }) => key)), rowAt: place?.lo });
  }

  #divisionOf(scope: Scope): string {
    return divisionOf(scope, this.place, this.#axis.step);
  }

  #spanOf(scope: Scope): Span {
    const cut = scope.cuts[this.#context.place];
    return typeof cut === 'object' ? cut : { lo: 0, hi: this.#axis.size - 1 };
  }

  /** The shard, while the scope is still to be cut down to its share. */
  #shardOf(scope: Scope): Shard | undefined {
    return this.#context.place in scope.cuts ? undefined : this.#context.shard;
  }

  /** Stripes are a power of two wide and counted from a fixed point, so a day more or less rarely moves them. */
  #stripes(span: Span, { index, count }: Shard): [count: number, stripe: (index: number) => Span] {
    const width = 2 ** Math.max(0, Math.floor(Math.log2(widthOf(span) / (STRIPES * count))));
    const { origin } = this.#axis;
    const own: Span[] = [];
    for (let stripe = Math.floor(origin / width); stripe * width - origin <= span.hi; stripe += 1) {
      const lo = stripe * width - origin;
      if ((stripe - index) % count === 0) own.push(overlap(span, { lo, hi: lo + width - 1 }));
    }
    return [own.length, (at) => own[at] ?? span];
  }
}

function tiles(span: Span, width: number): [count: number, tile: (index: number) => Span] {
  const tile = (index: number): Span =>
    overlap(span, { lo: span.lo + index * width, hi: span.lo + (index + 1) * width - 1 });
  return [Math.ceil(widthOf(span) / width), tile];
}
