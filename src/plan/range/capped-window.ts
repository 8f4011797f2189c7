import { meets, overlap, widthOf } from '../scope.js';
import type { Span } from '../scope.js';

/** How many of these sorted positions lie below `position`. */
export function rank(positions: number[], position: number): number {
  let lo = 0;
  let hi = positions.length;
  while (lo < hi) {
    const middle = (lo + hi) >>> 1;
    if ((positions[middle] ?? Infinity) < position) lo = middle + 1;
    else hi = middle;
  }
  return lo;
}

/** What a capped query told about its span, kept up to date as the span is read. */
export class CappedWindow {
  readonly span: Span;
  /** The exact total, if the site gave one. */
  readonly total: number | undefined;
  /** The total, or a guess at it. */
  readonly size: number;
  widthLeft: number;
  /** Rows that parts have shown here, or that their gaps explain. */
  rowsRead = 0;
  #sample: number[];
  #sampleRead = 0;

  constructor(span: Span, total: number | undefined, size: number, sample: number[]) {
    this.span = span;
    this.total = total;
    this.size = size;
    this.widthLeft = widthOf(span);
    this.#sample = sample.toSorted((a, b) => a - b);
  }

  /** The share of the rows still ahead that the query showed. */
  get rate(): number {
    const left = this.#sample.length - this.#sampleRead;
    if (this.total !== undefined) return Math.min(1, left / Math.max(1, this.total - this.rowsRead));
    const guessWeight = 3;
    return (this.#sampleRead + guessWeight) / (this.rowsRead + (guessWeight * this.size) / this.#sample.length);
  }

  get rowsLeft(): number {
    if (this.total !== undefined) return Math.max(0, this.total - this.rowsRead);
    if (this.#sample.length > 0) return (this.#sample.length - this.#sampleRead + 0.5) / this.rate;
    return Math.max(this.size - this.rowsRead, (this.size * this.widthLeft) / widthOf(this.span) / 2);
  }

  sampled({ lo, hi }: Span): number {
    return rank(this.#sample, hi + 1) - rank(this.#sample, lo);
  }

  /** Takes in a finished part, of which `rows` may lie in this span. */
  deduct(part: Span, rows: number): void {
    if (!meets(part, this.span)) return;
    const sampled = this.sampled(part);
    const expected = this.rate * rows;
    this.widthLeft -= widthOf(overlap(part, this.span));
    this.rowsRead += rows;
    this.#sampleRead += sampled;
    if (this.total !== undefined && sampled > expected + 5 * Math.sqrt(expected + 1)) {
      // The site's ranking favours this stretch, so its rows say little about the rest.
      [this.#sample, this.#sampleRead] = [[], 0];
    }
  }
}
