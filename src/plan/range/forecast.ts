import { widthOf } from '../scope.js';
import type { Span } from '../scope.js';
import type { Survey } from './survey.js';

/** The stretch just read, as a guide to the next. */
export interface Trail {
  rows: number;
  width: number;
}

export interface Forecast {
  mean: number;
  variance: number;
}

const T = (name: string, value: number): number => Number(process.env[name] ?? value);
/** The rows just read weigh at most as much as this many sampled rows, because density drifts. */
const TRAIL_WEIGHT = T('TW', 20);
/** The weight of the guess that a survey's rows are spread evenly. */
const EVEN_WEIGHT = T('EW', 4);
/** A survey with no more than this many queries' worth of rows left knows its ground better than the trail does. */
const NEAR = T('NEAR', 2);
/** Standard deviations kept between the forecast and the cap. */
const MARGIN = T('Z', 1);
/** However unsure the forecast, a query aims for this share of the cap: one that overflows is at least a survey. */
const LEAST_FILL = T('LF', 0.65);

/** Predicts how many rows a span holds, from the surveys that cover it and the trail that leads up to it. */
export class Forecaster {
  readonly #surveys: Survey[];
  readonly #trail: Trail | undefined;
  readonly #room: number;

  constructor(surveys: Survey[], trail: Trail | undefined, room: number) {
    this.#surveys = surveys;
    this.#trail = trail;
    this.#room = room;
  }

  /** The widest span from `lo`, up to `hi`, that is likely to stay under the cap. */
  widest({ lo, hi }: Span): Span {
    if (this.#fits({ lo, hi }, MARGIN / 3)) return { lo, hi };
    let [fits, fails] = [lo, hi];
    while (fails - fits > 1) {
      const middle = Math.floor((fits + fails) / 2);
      if (this.#fits({ lo, hi: middle }, MARGIN)) fits = middle;
      else fails = middle;
    }
    return { lo, hi: fits };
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

    const trail = survey && survey.rowsLeft <= NEAR * this.#room ? undefined : this.#trail;
    const even = survey ? survey.rowsLeft / survey.widthLeft : 0;
    const smooth = width * (trail ? (trail.rows + T('PC', 2)) / trail.width : even);
    const weight = trail ? Math.min(1, trail.width / width) / (1 / TRAIL_WEIGHT + 1 / (trail.rows + 1)) : EVEN_WEIGHT;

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
