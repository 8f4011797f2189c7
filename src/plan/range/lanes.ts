import type { Cap } from '../cap.js';
import { meets, widthOf } from '../scope.js';
import type { Span } from '../scope.js';
import { Forecaster } from './forecast.js';
import type { Order } from './order.js';
import type { Ruler } from './ruler.js';
import type { Survey } from './survey.js';
import { Trail } from './trail.js';

/** An unread stretch. It has one query open at a time, since each answer sizes the next. */
export interface Lane extends Span {
  /** The window being asked. */
  open?: Span;
  /** The window that must be asked next. */
  next?: Span;
  /** How many rows a sorted list said that `next` holds. */
  claimed?: number;
  trail: Trail;
  /** The latest window was meant to overflow. */
  scouting?: boolean;
  /** Capped answers in a row. */
  overflows: number;
  /** Where the last capped window ended, until a narrower one has been read. */
  ceiling?: number;
}

/** A new lane wastes about one query, so it must have this many queries' worth of rows to read. */
const LANE_QUERIES = 16;

/** The unread stretches of a sweep, and the choice of each one's next window. */
export class Lanes {
  readonly #order: Order;
  readonly #maxWidth: number;
  readonly #periods: number[];
  readonly #cap: Cap;
  #lanes: Lane[];
  #surveys: Survey[] = [];
  #samplesWell = false;

  constructor(first: Lane, { order, maxWidth, periods }: Ruler, cap: Cap) {
    this.#lanes = [first];
    this.#order = order;
    this.#maxWidth = maxWidth;
    this.#periods = periods;
    this.#cap = cap;
  }

  get any(): boolean {
    return this.#lanes.length > 0;
  }

  take(spare: boolean): { lane: Lane; window: Span } | undefined {
    const lane = this.#lanes.find(({ open }) => !open) ?? (spare ? this.#fork() : undefined);
    if (!lane) return undefined;
    lane.open = lane.next ?? this.#choose(lane);
    return { lane, window: lane.open };
  }

  release(lane: Lane): void {
    lane.open = lane.next = lane.claimed = undefined;
  }

  /** A sorted list's windows nest by the thousand, and the outermost total checks them all. */
  survey(survey: Survey, sorted: boolean): void {
    this.#samplesWell = survey.sampled(survey.span) >= this.#cap.room / 2;
    const covers = ({ span, total }: Survey): boolean =>
      (total !== undefined || survey.total === undefined) && span.lo <= survey.span.lo && survey.span.hi <= span.hi;
    if (!sorted || !this.#surveys.some(covers)) this.#surveys.push(survey);
  }

  /** Marks a part of a lane as read, and gives the surveys that this completes. */
  finish(lane: Lane, part: Span, rows: number, outside: (span: Span) => number): Survey[] {
    const sides = [
      { lo: lane.lo, hi: part.lo - 1 },
      { lo: part.hi + 1, hi: lane.hi },
    ];
    const rest: Lane[] = sides
      .filter((side) => widthOf(side) > 0)
      .map((side) => ({ ...side, trail: side.lo > part.hi ? lane.trail : new Trail(this.#periods), overflows: 0 }));
    this.#lanes = this.#lanes.flatMap((other) => (other === lane ? rest : other));

    const touched = this.#surveys.filter(({ span }) => meets(span, part));
    for (const survey of touched) survey.deduct(part, rows - outside(survey.span));
    // A failed part leaves the counts of its surveys unknown.
    this.#surveys = this.#surveys.filter(({ widthLeft, rowsRead }) => widthLeft > 0 && rowsRead < Infinity);
    return touched.filter(({ widthLeft }) => widthLeft === 0);
  }

  #choose(lane: Lane): Span {
    const width = Math.min(widthOf(lane), this.#maxWidth);
    const { direction } = this.#order;
    if (direction && lane.ceiling === undefined) {
      return direction === 'up' ? { lo: lane.lo, hi: lane.lo + width - 1 } : { lo: lane.hi - width + 1, hi: lane.hi };
    }
    // After an overflow the window must shrink whatever the forecast says, and in the end by half.
    const capped = (lane.ceiling ?? Infinity) - lane.lo + 1;
    const most = Math.max(1, Math.min(width, lane.overflows > 2 ? Math.floor(capped / 2) : capped - 1));
    const [forecaster, free] = [this.#forecaster(lane), { lo: lane.lo, hi: lane.lo + most - 1 }];
    const mayScout = this.#samplesWell && lane.overflows === 0 && lane.trail.tried;
    const scouted = mayScout ? forecaster.scouting(free) : undefined;
    lane.scouting = scouted !== undefined;
    return scouted ?? forecaster.window(free);
  }

  /** Gives the far half of the fullest lane to a worker that would stand idle. */
  #fork(): Lane | undefined {
    let best: { lane: Lane; free: Span } | undefined;
    let most = 2 * LANE_QUERIES;
    for (const lane of this.#lanes) {
      const { open = lane } = lane;
      const free = open.lo > lane.lo ? { lo: lane.lo, hi: open.lo - 1 } : { lo: open.hi + 1, hi: lane.hi };
      const queries = widthOf(free) > 1 ? this.#queriesFor(free, lane) : 0;
      if (queries >= most) [best, most] = [{ lane, free }, queries];
    }
    if (!best) return undefined;
    const { lane, free } = best;
    const middle = Math.floor((free.lo + free.hi) / 2);
    const fork: Lane = { lo: lane.lo, hi: lane.hi, trail: new Trail(this.#periods), overflows: 0 };
    if (free.lo === lane.lo) [fork.hi, lane.lo] = [middle, middle + 1];
    else [fork.lo, lane.hi] = [middle + 1, middle];
    this.#lanes.push(fork);
    return fork;
  }

  #queriesFor(span: Span, lane: Lane): number {
    const byRows = this.#forecaster(lane).rows(span).mean / this.#cap.room;
    return Math.max(byRows, widthOf(span) / this.#maxWidth);
  }

  #forecaster(lane: Lane): Forecaster {
    const surveys = this.#surveys.filter(({ span }) => meets(span, lane));
    return new Forecaster(surveys, lane.trail, this.#cap.room);
  }
}
