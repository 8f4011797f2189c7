import type { QueryFinding, Sighting } from '../../model/finding.js';
import { exactTotal } from '../cap.js';
import type { Plan, Supply } from '../job.js';
import { meets, narrowed, widthOf } from '../scope.js';
import type { Span } from '../scope.js';
import { figure } from '../../model/figures.js';
import type { Answer, SplitContext, Whole } from '../splits/splitter.js';
import { Echoes } from './echoes.js';
import { SCOUTED } from './forecast.js';
import { Lanes } from './lanes.js';
import type { Lane } from './lanes.js';
import { drifts } from './order.js';
import type { Ruler } from './ruler.js';
import { Survey } from './survey.js';
import { Trail } from './trail.js';

/** Without a total: the caps' worth of rows assumed after no, one and more overflows in a row. */
const [SLIGHTLY_OVER, OVER, FAR_OVER] = [1.25, 2, 4];

/** Reads a span from end to end, in windows sized to come in just under the cap. */
export class Sweep implements Supply {
  /** Some stretch was taken as read because a sorted list had passed it. */
  skipped = false;
  doubt: string | undefined;
  readonly #whole: Whole;
  readonly #span: Span;
  readonly #ruler: Ruler;
  readonly #context: SplitContext;
  readonly #lanes: Lanes;
  readonly #echoes: Echoes;
  #widthRead = 0;

  constructor(whole: Whole, span: Span, ruler: Ruler, context: SplitContext) {
    this.#whole = whole;
    this.#span = span;
    this.#ruler = ruler;
    this.#context = context;
    this.#echoes = new Echoes(whole.finding);
    const lane: Lane = { ...span, trail: new Trail(ruler.periods), overflows: 1 };
    this.#lanes = new Lanes(lane, ruler, context.cap);
    if (whole.finding) this.#overflow(lane, span, whole.finding);
  }

  get abandoned(): boolean {
    return this.#echoes.convincing;
  }

  more(): boolean {
    return this.#lanes.any && !this.abandoned && !this.#ruler.ignored && !this.#whole.tally.calledOff;
  }

  take(spare: boolean): Plan | undefined {
    const turn = this.#lanes.take(spare);
    return turn && this.#read(turn.lane, turn.window);
  }

  progress(): number {
    const total = exactTotal(this.#whole.finding);
    return total ? this.#whole.tally.held / total : this.#widthRead / widthOf(this.#span);
  }

  *#read(lane: Lane, window: Span): Plan {
    const { searcher, place } = this.#context;
    const { scope, tally } = this.#whole;
    const answer = yield* searcher.ask(narrowed(scope, place, window), tally);
    const { claimed } = lane;
    this.#lanes.release(lane);
    if (claimed !== undefined && answer) {
      if (answer.finding.end === 'whole' && answer.finding.distinct === claimed) this.#ruler.order.confirmed = true;
      else this.#ruler.order.disprove();
    }
    if (!answer) {
      this.#finish(lane, window, undefined, Infinity);
    } else if (answer.finding.end === 'whole') {
      this.#echoes.refute();
      this.#finish(lane, window, answer.finding.seen, yield* searcher.settle(answer, tally));
    } else if (widthOf(window) > 1) {
      tally.show(answer.finding.seen);
      this.#overflow(lane, window, answer.finding);
    } else {
      yield* this.#handOver(lane, window, answer);
    }
  }

  /** One step that is still capped goes to the next split, while the lane moves on. */
  *#handOver(lane: Lane, window: Span, answer: Answer): Plan {
    const { tally } = this.#whole;
    const total = exactTotal(answer.finding);
    const before = tally.held;
    this.#finish(lane, window, undefined, total ?? Math.max(answer.finding.rows, 2 * this.#context.cap.room));
    yield* this.#context.searcher.settle(answer, tally);
    this.#echoes.hear(answer.finding, tally.held > before);
    if (!this.abandoned || !this.#lanes.any) return;
    tally.balance.gaps = [];
    this.doubt = 'is capped however narrow its range, with no new rows: the filter did not take';
  }

  /** Learns from a capped window: a sorted list has read part of it, and any other is a sample of it. */
  #overflow(lane: Lane, window: Span, finding: QueryFinding): void {
    const places = finding.seen.map((row) => this.#ruler.locate(row));
    const direction = finding.end === 'unstable' ? undefined : this.#ruler.order.read(places);
    const positions = places.flatMap((row) => (row && meets(row, window) ? row.lo : []));
    const biased = direction !== undefined || drifts(positions);
    const total = exactTotal(finding);
    const size = this.#sizeOf(finding, lane);
    const believed = total === size ? total : undefined;
    this.#lanes.survey(new Survey(window, believed, size, biased ? [] : positions), direction !== undefined);
    lane.overflows += 1;
    if (!lane.scouting) lane.trail.check(window, size, this.#context.cap.room);
    lane.ceiling = window.hi;

    const last = places.at(-1);
    if (!direction || !last || positions.length < places.length) return;
    const passed = direction === 'up' ? { lo: window.lo, hi: last.lo - 1 } : { lo: last.hi + 1, hi: window.hi };
    const edge = direction === 'up' ? window.lo : window.hi;
    if (widthOf(passed) > 0) this.#pass(lane, passed, finding, believed !== undefined);
    else lane.next = { lo: edge, hi: edge };
  }

  /** Takes as read what a sorted list has passed, or asks it outright where the list is not proof enough. */
  #pass(lane: Lane, passed: Span, finding: QueryFinding, counted: boolean): void {
    const rows = finding.seen.filter((row) => meets(this.#ruler.locate(row) ?? passed, passed));
    if (!counted && !this.#ruler.order.confirmed) {
      // No total will check the order, so one query does.
      lane.next = passed;
      lane.claimed = rows.length;
    } else if (finding.rows > finding.distinct) {
      // Only a whole reading tells which repeated rows count towards the total.
      lane.next = passed;
    } else {
      this.skipped = true;
      this.#whole.tally.claim(rows);
      this.#finish(lane, passed, rows, rows.length);
    }
  }

  #sizeOf(finding: QueryFinding, lane: Lane): number {
    const { room } = this.#context.cap;
    const guess =
      Math.max(room, finding.rows) * (lane.scouting ? SCOUTED : ([SLIGHTLY_OVER, OVER][lane.overflows] ?? FAR_OVER));
    const { total } = finding;
    if (!total || total.count <= finding.distinct) return guess;
    return total.precision === 'exact' ? total.count : Math.max(guess, total.count);
  }

  /** Rows that show no value are taken as evenly spread. */
  #positionsOf(part: Span, rows: Sighting[], count: number): number[] {
    return Array.from({ length: count }, (_, at) => {
      const row = rows[at];
      const position =
        (row && this.#ruler.locate(row)?.lo) ?? part.lo + Math.floor(((at + 0.5) / count) * widthOf(part));
      return Math.max(part.lo, Math.min(part.hi, position));
    });
  }

  #finish(lane: Lane, part: Span, rows: Sighting[] | undefined, count: number): void {
    this.#widthRead += widthOf(part);
    if (count < Infinity && part.lo === lane.lo) {
      const { room } = this.#context.cap;
      lane.trail.check(part, count, room);
      lane.trail.extend(part, this.#positionsOf(part, rows ?? [], Math.min(count, 2 * room)));
    }
    const outside = (span: Span): number =>
      span.lo <= part.lo && part.hi <= span.hi
        ? 0
        : (rows ?? []).filter((row) => !meets(this.#ruler.locate(row) ?? span, span)).length;
    for (const survey of this.#lanes.finish(lane, part, count, outside)) this.#audit(survey);
  }

  #audit({ span, total, rowsRead }: Survey): void {
    // The whole's own total is checked by distinct keys, once every part has ended.
    const isWhole = this.#whole.finding !== undefined && widthOf(span) === widthOf(this.#span);
    if (isWhole || total === undefined || rowsRead >= total) return;
    const query = this.#context.searcher.describe(narrowed(this.#whole.scope, this.#context.place, span));
    this.doubt ??= `has ${figure(total)} for ${query} and its parts hold ${figure(rowsRead)}; try a smaller step`;
  }
}
