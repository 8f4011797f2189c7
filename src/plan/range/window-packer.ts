import type { QueryFinding } from '../../model/finding.js';
import type { Split } from '../../template/template.js';
import { axisOf, type Axis } from '../axis.js';
import { meets, overlap, widthOf, type Span } from '../scope.js';
import { rank } from './capped-window.js';
import { maxWidthOf } from './range-state.js';
import { widest } from './forecast.js';

/** Standard deviations kept below the limit where a window ends among rows whose places are unknown. */
const MARGIN = 1.5;
/** How much unevenness counts beside chance. Both figures were chosen on simulated registers. */
const UNEVEN_WEIGHT = 4;

/** Rows that are known to lie somewhere in a span. Infinity if the span cannot share a window with any other. */
interface Stretch extends Span {
  rows: number;
}

/** Goes by how much the density of each stretch differs from that of the next, less what chance explains. */
function unevennessOf(stretches: Stretch[]): number {
  const counted = stretches.filter(({ rows }) => rows < Infinity);
  const densityOf = (stretch: Stretch): number => stretch.rows / widthOf(stretch);
  const excesses = counted.slice(1).map((stretch, at) => {
    const before = counted[at]!;
    return Math.log(densityOf(stretch) / densityOf(before)) ** 2 - 1 / stretch.rows - 1 / before.rows;
  });
  return Math.max(0, excesses.reduce((sum, excess) => sum + excess, 0) / Math.max(1, excesses.length));
}

/** Where one run found the rows of a range, and the fewest windows that would hold them today. */
export class WindowPacker {
  readonly #axis: Axis;
  readonly #field: string | undefined;
  readonly #maxWidth: number;
  /** The position of each row that shows its value, by key. */
  readonly #places = new Map<string, number>();
  #positions: number[] = [];
  #stretches: Stretch[] = [];
  #starts: number[] = [];
  /** How far, beyond chance, the rows of a stretch may be from evenly spread: a variance of the log of their density. */
  #unevenness = 0;
  #asked: Span = { lo: Infinity, hi: -Infinity };

  constructor(split: Split & { kind: 'range' }, timezone: string, today: string) {
    this.#axis = axisOf(split.scale, timezone, today);
    this.#field = split.field;
    this.#maxWidth = maxWidthOf(split, this.#axis);
  }

  /** Takes in one window of the run. It has no finding if it failed. */
  add([first, last]: [number, number], finding: QueryFinding | undefined): void {
    const { origin } = this.#axis;
    const window = { lo: first - origin, hi: last - origin };
    this.#asked = { lo: Math.min(this.#asked.lo, window.lo), hi: Math.max(this.#asked.hi, window.hi) };
    let placed = 0;
    for (const { key, fields } of finding?.seen ?? []) {
      const place = this.#field === undefined ? undefined : this.#axis.locate(fields[this.#field]);
      if (!place || widthOf(place) > 1 || !meets(place, window)) continue;
      this.#places.set(key, place.lo);
      placed += 1;
    }
    if (finding?.end === 'whole') {
      if (finding.rows > placed) this.#stretches.push({ ...window, rows: finding.rows - placed });
    } else if (!finding || widthOf(window) === 1) {
      this.#stretches.push({ ...window, rows: Infinity });
    }
  }

  /** Windows of at most `room` rows. What the run did not ask is left out, but for a short stretch at the end. */
  pack(room: number): [lo: number, hi: number][] {
    const { origin, size } = this.#axis;
    this.#index();
    const known = overlap(this.#asked, { lo: 0, hi: size - 1 });
    const fits = (span: Span): boolean => this.#mostRows(span) <= room;
    const windows: Span[] = [];
    for (let lo = known.lo; lo <= known.hi; lo = windows.at(-1)!.hi + 1) {
      const free = { lo, hi: Math.min(known.hi, lo + this.#maxWidth - 1) };
      const stretch = this.#stretches[rank(this.#starts, lo + 1) - 1];
      const isAlone = stretch?.rows === Infinity && stretch.hi >= lo;
      if (isAlone) windows.push(overlap(free, stretch));
      else windows.push(fits(free) ? free : widest(free, fits));
    }
    const last = windows.at(-1);
    if (last && this.#hasRoomUpTo(size - 1, last, room)) last.hi = size - 1;
    return windows.map(({ lo, hi }) => [lo + origin, hi + origin]);
  }

  /** Sorts what was added. Of stretches that overlap, as second readings do, one is kept. */
  #index(): void {
    this.#positions = [...this.#places.values()].sort((a, b) => a - b);
    const apart: Stretch[] = [];
    for (const stretch of this.#stretches.toSorted((a, b) => a.lo - b.lo || a.hi - b.hi)) {
      if (stretch.lo > (apart.at(-1)?.hi ?? -Infinity)) apart.push(stretch);
    }
    this.#stretches = apart;
    this.#starts = apart.map(({ lo }) => lo);
    this.#unevenness = unevennessOf(apart);
  }

  /** Whether the last window can take the days since the run, if they are as busy as the busiest guess from those before. */
  #hasRoomUpTo(end: number, last: Span, room: number): boolean {
    const added = end - last.hi;
    const rows = this.#mostRows(last);
    const justBefore = this.#mostRows({ lo: last.hi - added + 1, hi: last.hi });
    const expected = Math.max(justBefore, (rows * added) / widthOf(last));
    return added > 0 && end - last.lo < this.#maxWidth && rows + expected + MARGIN * Math.sqrt(expected) <= room;
  }

  /** The rows that a span held, with a margin for those whose places are unknown. */
  #mostRows(span: Span): number {
    let rows = rank(this.#positions, span.hi + 1) - rank(this.#positions, span.lo);
    let variance = 0;
    let left = 0;
    const first = Math.max(0, rank(this.#starts, span.lo + 1) - 1);
    for (const stretch of this.#stretches.slice(first, rank(this.#starts, span.hi + 1))) {
      if (!meets(stretch, span)) continue;
      if (stretch.rows === Infinity) return Infinity;
      const share = widthOf(overlap(stretch, span)) / widthOf(stretch);
      rows += stretch.rows * share;
      const exposed = stretch.rows * share * (1 - share);
      variance += exposed + UNEVEN_WEIGHT * this.#unevenness * exposed ** 2;
      left += stretch.rows * (1 - share);
    }
    return rows + Math.min(left, MARGIN * Math.sqrt(variance));
  }
}
