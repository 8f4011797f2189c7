import { widthOf } from '../scope.js';
import type { Span } from '../scope.js';
import type { Survey } from './survey.js';
import type { Trail } from './trail.js';

export interface Forecast {
  mean: number;
  variance: number;
}

/** The weight of the guess that a survey's rows are spread evenly. */
const EVEN_WEIGHT = 8;
/** A survey with no more than this many queries' worth of rows left knows its ground better than the trail does. */
const NEAR = 4;
/** Standard deviations kept between the forecast and the cap. */
const MARGIN = 1.3;
/** However unsure the forecast, a query aims for this share of the cap: one that overflows is at least a survey. */
const LEAST_FILL = 0.65;

/** A forecast whose standard deviation is this share of its mean is too poor to act on. */
const ERRATIC = 0.3;
/** How many queries' worth of rows a scouting query aims at. */
export const SCOUTED = 3;

/** The widest start of `free` that passes the test, and one step at least. */
function widest({ lo, hi }: Span, passes: (span: Span) => boolean): Span {
  let [good, bad] = [lo, hi];
  while (bad - good > 1) {
    const middle = Math.floor((good + bad) / 2);
    if (passes({ lo, hi: middle })) good = middle;
    else bad = middle;
  }
  return { lo, hi: good };
}

/** Predicts how many rows a span holds, from the surveys that cover it and the trail that leads up to it. */
export class Forecaster {
  readonly #surveys: Survey[];
  readonly #trail: Trail;
  readonly #room: number;

  constructor(surveys: Survey[], trail: Trail, room: number) {
    this.#surveys = surveys;
    this.#trail = trail;
    this.#room = room;
  }

  /** The widest span from `lo`, up to `hi`, that is likely to stay under the cap. */
  window(free: Span): Span {
    return this.#fits(free, MARGIN / 3) ? free : widest(free, (span) => this.#fits(span, MARGIN));
  }

  /** Where the rows are too erratic to forecast, a query that overflows on purpose pays for itself as a survey. */
  scouting(free: Span): Span | undefined {
    const { mean, variance } = this.rows(this.window(free));
    if (Math.sqrt(variance) < ERRATIC * mean || this.rows(free).mean < SCOUTED * this.#room) return undefined;
    return widest(free, (span) => this.rows(span).mean <= SCOUTED * this.#room);
  }

  rows({ lo, hi }: Span): Forecast {
    const sum = { mean: 0, variance: 0 };
    for (let at = lo; at <= hi;) {
      const survey = this.#closest(at);
      const end = Math.min(hi, survey?.span.hi ?? hi);
      const { mean, variance } = this.#within({ lo: at, hi: end }, survey);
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

  #closest(position: number): Survey | undefined {
    let closest: Survey | undefined;
    for (const survey of this.#surveys) {
      const { lo, hi } = survey.span;
      if (lo <= position && position <= hi && hi <= (closest?.span.hi ?? Infinity)) closest = survey;
    }
    return closest;
  }

  /** Blends a smooth guess with the survey's sample, each by its weight. */
  #within(span: Span, survey: Survey | undefined): Forecast {
    const width = widthOf(span);
    if (survey?.total !== undefined && width >= survey.widthLeft) return { mean: survey.rowsLeft, variance: 0 };

    const even = { rows: survey ? (width * survey.rowsLeft) / survey.widthLeft : 0, weight: EVEN_WEIGHT };
    // Close to a count, the survey knows its ground better than the trail, which has just been proved wrong.
    const near =
      survey !== undefined &&
      (survey.total !== undefined || survey.rowsRead === 0) &&
      survey.rowsLeft <= NEAR * this.#room;
    const { rows: smooth, weight } = (near ? undefined : this.#trail.guess(span, this.#room)) ?? even;

    const [rate, sampled] = survey ? [survey.rate, survey.sampled(span)] : [0, 0];
    const evidence = weight + rate * this.#room;
    const unseen = ((1 - rate) * (weight * smooth + sampled * this.#room)) / evidence;
    const mean = sampled + unseen;
    const variance = unseen + unseen ** 2 / evidence;
    if (survey?.total === undefined) return { mean, variance };
    // What is not here must be in the rest of the survey, which bounds the error.
    return {
      mean: Math.min(mean, survey.rowsLeft),
      variance: variance * Math.max(0, 1 - mean / (survey.rowsLeft + 1)),
    };
  }
}
