import type { QueryFinding, Sighting } from '../../model/finding.js';
import { exactTotal } from '../cap.js';
import type { Plan, Supply } from '../job.js';
import { meets, narrowed, widthOf } from '../scope.js';
import type { Span } from '../scope.js';
import { figure } from '../../model/figures.js';
import type { Answer, SplitContext, ParentQuery } from '../splits/splitter.js';
import type { HintedWindows } from './hinted-windows.js';
import { IgnoredRange } from './ignored-range.js';
import { SCOUTED } from './forecast.js';
import { Segments } from './segments.js';
import type { Segment } from './segments.js';
import { drifts } from './order.js';
import type { RangeState } from './range-state.js';
import { CappedWindow } from './capped-window.js';
import { Density } from './density.js';

/** Without a total: the caps' worth of rows assumed after no, one and more overflows in a row. */
const SLIGHTLY_OVER = 1.25;
const OVER = 2;
const FAR_OVER = 4;

/** Reads a span from end to end, in windows sized to come in just under the cap. */
export class Sweep implements Supply {
  /** Some stretch was taken as read because a sorted list had passed it. */
  skipped = false;
  doubt: string | undefined;
  readonly #whole: ParentQuery;
  readonly #span: Span;
  readonly #range: RangeState;
  readonly #context: SplitContext;
  readonly #segments: Segments;
  readonly #ignoredRange: IgnoredRange;
  readonly #hinted: HintedWindows;
  #widthRead = 0;

  constructor(whole: ParentQuery, span: Span, range: RangeState, context: SplitContext) {
    this.#whole = whole;
    this.#span = span;
    this.#range = range;
    this.#context = context;
    this.#ignoredRange = new IgnoredRange(whole.finding);
    const segment: Segment = { ...span, density: new Density(range.periods), overflows: 1 };
    this.#hinted = range.hintedWindows(whole.scope);
    this.#segments = new Segments(segment, range, context.cap, this.#hinted);
    if (whole.finding) this.#overflow(segment, span, whole.finding);
  }

  get abandoned(): boolean {
    return this.#ignoredRange.convincing;
  }

  more(): boolean {
    return this.#segments.any && !this.abandoned && !this.#range.ignored && !this.#whole.tally.cancelled;
  }

  take(spare: boolean): Plan | undefined {
    const turn = this.#segments.take(spare);
    return turn && this.#read(turn.segment, turn.window);
  }

  progress(): number {
    const total = exactTotal(this.#whole.finding);
    return total ? this.#whole.tally.held / total : this.#widthRead / widthOf(this.#span);
  }

  *#read(segment: Segment, window: Span): Plan {
    const { resolver } = this.#context;
    const { scope, tally } = this.#whole;
    const answer = yield* resolver.ask(this.#range.within(scope, window), tally);
    if (answer) this.#hinted.noteAnswer(answer.finding.end !== 'whole' && widthOf(window) > 1);
    const { claimed } = segment;
    this.#segments.release(segment);
    const isAsClaimed = answer?.finding.end === 'whole' && answer.finding.distinct === claimed;
    if (claimed !== undefined && answer && !isAsClaimed) this.#range.order.disprove();
    if (!answer) {
      this.#finish(segment, window, undefined, Infinity);
    } else if (answer.finding.end === 'whole') {
      this.#ignoredRange.refute();
      this.#finish(segment, window, answer.finding.seen, yield* resolver.settle(answer, tally));
    } else if (widthOf(window) > 1) {
      tally.show(answer.finding.seen);
      this.#overflow(segment, window, answer.finding);
    } else {
      yield* this.#handOver(segment, window, answer);
    }
  }

  /** One step that is still capped goes to the next split, while the segment moves on. */
  *#handOver(segment: Segment, window: Span, answer: Answer): Plan {
    const { tally } = this.#whole;
    const total = exactTotal(answer.finding);
    const before = tally.held;
    this.#finish(segment, window, undefined, total ?? Math.max(answer.finding.rows, 2 * this.#context.cap.room));
    yield* this.#context.resolver.settle(answer, tally);
    this.#ignoredRange.observe(answer.finding, tally.held > before);
    if (!this.abandoned || !this.#segments.any) return;
    tally.losses.gaps = [];
    this.doubt = 'is capped however narrow its range, with no new rows: the filter did not take';
  }

  /** Learns from a capped window: a sorted list has read part of it, and any other is a sample of it. */
  #overflow(segment: Segment, window: Span, finding: QueryFinding): void {
    const places = finding.seen.map((row) => this.#range.locate(row));
    const direction = finding.end === 'unstable' ? undefined : this.#range.order.read(places);
    const positions = places.flatMap((row) => (row && meets(row, window) ? row.lo : []));
    const biased = direction !== undefined || drifts(positions);
    const total = exactTotal(finding);
    const size = this.#sizeOf(finding, segment);
    const believed = total === size ? total : undefined;
    this.#segments.cappedWindow(
      new CappedWindow(window, believed, size, biased ? [] : positions),
      direction !== undefined,
    );
    segment.overflows += 1;
    if (!segment.scouting) segment.density.check(window, size, this.#context.cap.room);
    segment.ceiling = window.hi;

    const last = places.at(-1);
    if (!direction || !last || positions.length < places.length) return;
    // Without a total the passed stretch must be asked anyway, and windows are sized from the low end.
    if (direction === 'down' && believed === undefined) return;
    const passed = direction === 'up' ? { lo: window.lo, hi: last.lo - 1 } : { lo: last.hi + 1, hi: window.hi };
    const edge = direction === 'up' ? window.lo : window.hi;
    if (widthOf(passed) > 0) this.#pass(segment, passed, finding, believed !== undefined);
    else segment.next = { lo: edge, hi: edge };
  }

  /** Takes as read what a sorted list has passed, or asks it outright where the list is not proof enough. */
  #pass(segment: Segment, passed: Span, finding: QueryFinding, counted: boolean): void {
    const rows = finding.seen.filter((row) => meets(this.#range.locate(row) ?? passed, passed));
    if (!counted) {
      // The site may sort its rows only after it has cut them, and no total would show that.
      segment.next = passed;
      segment.claimed = rows.length;
    } else if (finding.rows > finding.distinct) {
      // Only a whole reading tells which repeated rows count towards the total.
      segment.next = passed;
    } else {
      this.skipped = true;
      this.#whole.tally.claim(rows);
      this.#finish(segment, passed, rows, rows.length);
    }
  }

  #sizeOf(finding: QueryFinding, segment: Segment): number {
    const { room } = this.#context.cap;
    const guess =
      Math.max(room, finding.rows) *
      (segment.scouting ? SCOUTED : ([SLIGHTLY_OVER, OVER][segment.overflows] ?? FAR_OVER));
    const { total } = finding;
    if (!total || total.count <= Math.max(finding.distinct, this.#context.cap.longestCut)) return guess;
    return total.precision === 'exact' ? total.count : Math.max(guess, total.count);
  }

  /** Rows that show no value are taken as evenly spread. */
  #positionsOf(part: Span, rows: Sighting[], count: number): number[] {
    return Array.from({ length: count }, (_, at) => {
      const row = rows[at];
      const position =
        (row && this.#range.locate(row)?.lo) ?? part.lo + Math.floor(((at + 0.5) / count) * widthOf(part));
      return Math.max(part.lo, Math.min(part.hi, position));
    });
  }

  #finish(segment: Segment, part: Span, rows: Sighting[] | undefined, count: number): void {
    this.#widthRead += widthOf(part);
    if (count < Infinity && part.lo === segment.lo) {
      const { room } = this.#context.cap;
      segment.density.check(part, count, room);
      segment.density.extend(part, this.#positionsOf(part, rows ?? [], Math.min(count, 2 * room)));
    }
    const outside = (span: Span): number =>
      span.lo <= part.lo && part.hi <= span.hi
        ? 0
        : (rows ?? []).filter((row) => !meets(this.#range.locate(row) ?? span, span)).length;
    for (const cappedWindow of this.#segments.finish(segment, part, count, outside)) this.#audit(cappedWindow);
  }

  #audit({ span, total, rowsRead }: CappedWindow): void {
    // The whole's own total is checked by distinct keys, once every part has ended.
    const isWhole = this.#whole.finding !== undefined && widthOf(span) === widthOf(this.#span);
    if (isWhole || total === undefined || rowsRead >= total) return;
    const query = this.#context.resolver.describe(narrowed(this.#whole.scope, this.#context.place, span));
    this.doubt ??= `has ${figure(total)} for ${query} and its parts hold ${figure(rowsRead)}; try a smaller step`;
  }
}
