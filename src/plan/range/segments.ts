import type { Cap } from '../cap.js';
import { meets, widthOf } from '../scope.js';
import type { Span } from '../scope.js';
import { Forecaster } from './forecast.js';
import type { HintedWindows } from './hinted-windows.js';
import type { SortOrder } from './order.js';
import type { RangeState } from './range-state.js';
import type { CappedWindow } from './capped-window.js';
import { Density } from './density.js';

/** An unread stretch. It has one query open at a time, since each answer sizes the next. */
export interface Segment extends Span {
  /** The window being asked. */
  open?: Span;
  /** The window that must be asked next. */
  next?: Span;
  /** How many rows a sorted list said that `next` holds. */
  claimed?: number;
  density: Density;
  /** The latest window was meant to overflow. */
  scouting?: boolean;
  /** Capped answers in a row. */
  overflows: number;
  /** Where the last capped window ended, until a narrower one has been read. */
  ceiling?: number;
}

/** A new segment wastes about one query, so it must have this many queries' worth of rows to read. */
const LANE_QUERIES = 16;

/** What is left of a span on each side of a part of it. */
function sidesOf(whole: Span, part: Span): Span[] {
  const sides = [
    { lo: whole.lo, hi: part.lo - 1 },
    { lo: part.hi + 1, hi: whole.hi },
  ];
  return sides.filter((side) => widthOf(side) > 0);
}

/** The one span that these make up, if there is nothing between them. */
function joined(spans: Span[]): Span | undefined {
  const whole = { lo: Math.min(...spans.map(({ lo }) => lo)), hi: Math.max(...spans.map(({ hi }) => hi)) };
  return widthOf(whole) === spans.reduce((width, span) => width + widthOf(span), 0) ? whole : undefined;
}

/** The unread stretches of a sweep, and the choice of each one's next window. */
export class Segments {
  readonly #order: SortOrder;
  readonly #maxWidth: number;
  readonly #periods: number[];
  readonly #cap: Cap;
  readonly #hinted: HintedWindows;
  #segments: Segment[];
  #cappedWindows: CappedWindow[] = [];
  #samplesWell = false;
  #isCounted = false;

  constructor(first: Segment, { order, maxWidth, periods }: RangeState, cap: Cap, hinted: HintedWindows) {
    this.#hinted = hinted;
    this.#segments = [first];
    this.#order = order;
    this.#maxWidth = maxWidth;
    this.#periods = periods;
    this.#cap = cap;
  }

  get any(): boolean {
    return this.#segments.length > 0;
  }

  take(spare: boolean): { segment: Segment; window: Span } | undefined {
    let segment = this.#takeHinted();
    if (!this.#hinted.next) segment ??= this.#segments.find(({ open }) => !open) ?? (spare ? this.#fork() : undefined);
    if (!segment) return undefined;
    segment.open = segment.next ?? this.#choose(segment);
    return { segment, window: segment.open };
  }

  release(segment: Segment): void {
    segment.open = segment.next = segment.claimed = undefined;
  }

  /** A sorted list's windows nest by the thousand, and the outermost total checks them all. */
  cappedWindow(cappedWindow: CappedWindow, sorted: boolean): void {
    this.#isCounted ||= cappedWindow.total !== undefined;
    this.#samplesWell = cappedWindow.sampled(cappedWindow.span) >= this.#cap.room / 2;
    const covers = ({ span, total }: CappedWindow): boolean =>
      (total !== undefined || cappedWindow.total === undefined) &&
      span.lo <= cappedWindow.span.lo &&
      cappedWindow.span.hi <= span.hi;
    if (!sorted || !this.#cappedWindows.some(covers)) this.#cappedWindows.push(cappedWindow);
  }

  /** Marks a part of a segment as read, and gives the capped windows that this completes. */
  finish(segment: Segment, part: Span, rows: number, outside: (span: Span) => number): CappedWindow[] {
    const rest: Segment[] = sidesOf(segment, part).map((side) => ({
      ...side,
      density: side.lo > part.hi ? segment.density : new Density(this.#periods),
      overflows: 0,
    }));
    this.#segments = this.#segments.flatMap((other) => (other === segment ? rest : other));

    const touched = this.#cappedWindows.filter(({ span }) => meets(span, part));
    for (const cappedWindow of touched) cappedWindow.deduct(part, rows - outside(cappedWindow.span));
    // A failed part leaves the counts of its capped windows unknown.
    this.#cappedWindows = this.#cappedWindows.filter(({ widthLeft, rowsRead }) => widthLeft > 0 && rowsRead < Infinity);
    return touched.filter(({ widthLeft }) => widthLeft === 0);
  }

  /** The next hinted window, as a segment of its own. None while an open window overlaps it. */
  #takeHinted(): Segment | undefined {
    for (let hint = this.#hinted.next; hint; hint = this.#hinted.next) {
      const met = this.#segments.filter((segment) => meets(segment, hint));
      if (met.some(({ open }) => open)) return undefined;
      const window = this.#hinted.take(joined(met));
      const isKnownCapped = window && met.some(({ lo, ceiling }) => lo === window.lo && ceiling === window.hi);
      if (window && !isKnownCapped) return this.#cutOut(window, met);
    }
    return undefined;
  }

  /** Replaces the segments that a window meets with the window and what lies on each side of it. */
  #cutOut(window: Span, met: Segment[]): Segment {
    const unread = joined(met)!;
    const segmentOf = (span: Span): Segment => ({ ...span, density: new Density(this.#periods), overflows: 0 });
    const claimed = met.find(({ next }) => next?.lo === window.lo && next.hi === window.hi)?.claimed;
    const own = { ...segmentOf(window), next: window, claimed };
    const others = this.#segments.filter((segment) => !met.includes(segment));
    this.#segments = [...others, own, ...sidesOf(unread, window).map(segmentOf)];
    return own;
  }

  #choose(segment: Segment): Span {
    const width = Math.min(widthOf(segment), this.#maxWidth);
    const { direction } = this.#order;
    // A window that overflows a sorted list is progress only where a total vouches for the stretch that it passed.
    if (direction && this.#isCounted && segment.ceiling === undefined) {
      return direction === 'up'
        ? { lo: segment.lo, hi: segment.lo + width - 1 }
        : { lo: segment.hi - width + 1, hi: segment.hi };
    }
    // After an overflow the window must shrink whatever the forecast says, and in the end by half.
    const capped = (segment.ceiling ?? Infinity) - segment.lo + 1;
    const most = Math.max(1, Math.min(width, segment.overflows > 2 ? Math.floor(capped / 2) : capped - 1));
    const forecaster = this.#forecaster(segment);
    const free = { lo: segment.lo, hi: segment.lo + most - 1 };
    const mayScout = this.#samplesWell && segment.overflows === 0 && segment.density.tried;
    const scouted = mayScout ? forecaster.scouting(free) : undefined;
    segment.scouting = scouted !== undefined;
    return scouted ?? forecaster.window(free);
  }

  /** Gives the far half of the fullest segment to a worker that would stand idle. */
  #fork(): Segment | undefined {
    let best: { segment: Segment; free: Span } | undefined;
    let most = 2 * LANE_QUERIES;
    for (const segment of this.#segments) {
      const { open = segment } = segment;
      const free = open.lo > segment.lo ? { lo: segment.lo, hi: open.lo - 1 } : { lo: open.hi + 1, hi: segment.hi };
      const queries = widthOf(free) > 1 ? this.#queriesFor(free, segment) : 0;
      if (queries >= most) [best, most] = [{ segment, free }, queries];
    }
    if (!best) return undefined;
    const { segment, free } = best;
    const middle = Math.floor((free.lo + free.hi) / 2);
    const fork: Segment = { lo: segment.lo, hi: segment.hi, density: new Density(this.#periods), overflows: 0 };
    if (free.lo === segment.lo) [fork.hi, segment.lo] = [middle, middle + 1];
    else [fork.lo, segment.hi] = [middle + 1, middle];
    this.#segments.push(fork);
    return fork;
  }

  #queriesFor(span: Span, segment: Segment): number {
    const byRows = this.#forecaster(segment).rows(span).mean / this.#cap.room;
    return Math.max(byRows, widthOf(span) / this.#maxWidth);
  }

  #forecaster(segment: Segment): Forecaster {
    const cappedWindows = this.#cappedWindows.filter(({ span }) => meets(span, segment));
    return new Forecaster(cappedWindows, segment.density, this.#cap.room);
  }
}
