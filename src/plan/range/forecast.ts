import { widthOf } from '../scope.js';
import type { Span } from '../scope.js';
import type { CappedWindow } from './capped-window.js';
import type { Density } from './density.js';

export interface Forecast {
  mean: number;
  variance: number;
}

/** The weight of the guess that a capped window's rows are spread evenly. */
const EVEN_WEIGHT = 8;
/** A capped window with no more than this many queries' worth of rows left knows its ground better than the density does. */
const NEAR = 4;
/** Standard deviations kept between the forecast and the cap. */
const MARGIN = 1.3;
/** However unsure the forecast, a query aims for this share of the cap: one that overflows still gives a sample. */
const LEAST_FILL = 0.65;

/** A forecast whose standard deviation is this share of its mean is too poor to act on. */
const ERRATIC = 0.3;
/** How many queries' worth of rows a scouting query aims at. */
export const SCOUTED = 3;

/** The widest start of `free` that passes the test, and one step at least. */
export function widest({ lo, hi }: Span, passes: (span: Span) => boolean): Span {
  let good = lo;
  let bad = hi;
  while (bad - good > 1) {
    const middle = Math.floor((good + bad) / 2);
    if (passes({ lo, hi: middle })) good = middle;
    else bad = middle;
  }
  return { lo, hi: good };
}

/** Predicts how many rows a span holds, from the capped windows that cover it and the density that leads up to it. */
export class Forecaster {
  readonly #cappedWindows: CappedWindow[];
  readonly #density: Density;
  readonly #room: number;

  constructor(cappedWindows: CappedWindow[], density: Density, room: number) {
    this.#cappedWindows = cappedWindows;
    this.#density = density;
    this.#room = room;
  }

  /** The widest span from `lo`, up to `hi`, that is likely to stay under the cap. */
  window(free: Span): Span {
    return this.#fits(free, MARGIN / 3) ? free : widest(free, (span) => this.#fits(span, MARGIN));
  }

  /** Where the rows are too erratic to forecast, a query that overflows on purpose pays for itself as a sample. */
  scouting(free: Span): Span | undefined {
    const { mean, variance } = this.rows(this.window(free));
    if (Math.sqrt(variance) < ERRATIC * mean || this.rows(free).mean < SCOUTED * this.#room) return undefined;
    return widest(free, (span) => this.rows(span).mean <= SCOUTED * this.#room);
  }

  rows({ lo, hi }: Span): Forecast {
    const sum = { mean: 0, variance: 0 };
    for (let at = lo; at <= hi;) {
      const cappedWindow = this.#closest(at);
      const end = Math.min(hi, cappedWindow?.span.hi ?? hi);
      const { mean, variance } = this.#within({ lo: at, hi: end }, cappedWindow);
      sum.mean += mean;
      sum.variance += variance;
      at = end + 1;
    }
    return sum;
  }

  #fits(span: Span, margin: number): boolean {
    const { mean, variance } = this.rows(span);
    return mean <= LEAST_FILL * this.#room || mean + margin * Math.sqrt(variance) <= this.#room;
  }

  #closest(position: number): CappedWindow | undefined {
    let closest: CappedWindow | undefined;
    for (const cappedWindow of this.#cappedWindows) {
      const { lo, hi } = cappedWindow.span;
      if (lo <= position && position <= hi && hi <= (closest?.span.hi ?? Infinity)) closest = cappedWindow;
    }
    return closest;
  }

  /** Blends a smooth guess with the capped window's sample, each by its weight. */
  #within(span: Span, cappedWindow: CappedWindow | undefined): Forecast {
    const width = widthOf(span);
    if (cappedWindow?.total !== undefined && width >= cappedWindow.widthLeft)
      return { mean: cappedWindow.rowsLeft, variance: 0 };

    const even = {
      rows: cappedWindow ? (width * cappedWindow.rowsLeft) / cappedWindow.widthLeft : 0,
      weight: EVEN_WEIGHT,
    };
    // Close to a count, the capped window knows its ground better than the density, which has just been proved wrong.
    const near =
      cappedWindow !== undefined &&
      (cappedWindow.total !== undefined || cappedWindow.rowsRead === 0) &&
      cappedWindow.rowsLeft <= NEAR * this.#room;
    const { rows: smooth, weight } = (near ? undefined : this.#density.guess(span, this.#room)) ?? even;

    const [rate, sampled] = cappedWindow ? [cappedWindow.rate, cappedWindow.sampled(span)] : [0, 0];
    const evidence = weight + rate * this.#room;
    const unseen = ((1 - rate) * (weight * smooth + sampled * this.#room)) / evidence;
    const mean = sampled + unseen;
    const variance = unseen + unseen ** 2 / evidence;
    if (cappedWindow?.total === undefined) return { mean, variance };
    // What is not here must be in the rest of the capped window, which bounds the error.
    return {
      mean: Math.min(mean, cappedWindow.rowsLeft),
      variance: variance * Math.max(0, 1 - mean / (cappedWindow.rowsLeft + 1)),
    };
  }
}
