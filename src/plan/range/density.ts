import { widthOf } from '../scope.js';
import type { Span } from '../scope.js';
import { rank } from './capped-window.js';

/** A guess at the rows in a span, and how many sampled rows it is worth. */
export interface Guess {
  rows: number;
  weight: number;
}

/** How far back the guesses from recent rows look, as multiples of the cap. */
const MEMORIES = [0.3, 1, 4];
/** How many earlier years, weeks or days a guess from a cycle looks at. */
const CYCLES = 4;
/** The squared relative error that a way of guessing starts with. */
const FIRST_ERROR = 0.1;
/** One surprise must not ruin a way's record. */
const WORST_ERROR = 0.5;
/** The share of a way's record that each new error replaces. */
const LEARNING = 0.1;
/** How many spans make a record worth acting on. */
const CHECKS = 6;
/** Added to a density with few rows, so that windows widen across an empty stretch by stages. */
const EMPTY_ROWS = 6;

/**
 * The rows that a segment has read, as a guide to what lies ahead. It guesses from the latest rows, and from the same
 * stretch of earlier years, weeks or days, and trusts each way as far as it has been right.
 */
export class Density {
  readonly #periods: number[];
  readonly #positions: number[] = [];
  readonly #errors: number[] = [];
  #checks = 0;
  #read: Span | undefined;

  constructor(periods: number[]) {
    this.#periods = periods;
  }

  /** `positions` are those of the part's rows, in any order. */
  extend(part: Span, positions: number[]): void {
    for (const position of positions.toSorted((a, b) => a - b)) this.#positions.push(position);
    this.#read = { lo: this.#read?.lo ?? part.lo, hi: part.hi };
  }

  /** Scores each way of guessing against a span whose rows have been counted. */
  check(span: Span, rows: number, room: number): void {
    this.#checks += 1;
    const damping = room / 10;
    for (const [way, guess] of this.#guesses(span, room).entries()) {
      if (guess === undefined) continue;
      const error = Math.min(WORST_ERROR, Math.log((rows + damping) / (guess + damping)) ** 2);
      this.#errors[way] = (this.#errors[way] ?? FIRST_ERROR) * (1 - LEARNING) + error * LEARNING;
    }
  }

  /** Enough spans have been checked for its errors to mean something. */
  get tried(): boolean {
    return this.#checks >= CHECKS;
  }

  guess(span: Span, room: number): Guess | undefined {
    if (!this.#read) return undefined;
    let trust = 0;
    let rows = 0;
    let error = 0;
    for (const [way, guess] of this.#guesses(span, room).entries()) {
      if (guess === undefined) continue;
      const own = this.#errors[way] ?? FIRST_ERROR;
      const share = own ** -3;
      [trust, rows, error] = [trust + share, rows + share * guess, error + share * own];
    }
    // The blend errs less than its ways do, and chance alone explains an error of one part in `room`.
    const drift = Math.max(0.002, (0.6 * error) / trust - 1 / room);
    // A short or empty density says little about a long span.
    const reach = Math.min(1, widthOf(this.#read) / widthOf(span));
    const recent = this.#count({ lo: this.#read.hi - widthOf(span), hi: this.#read.hi });
    return { rows: rows / trust, weight: reach / (drift + 0.3 / (recent + 1)) };
  }

  #guesses(span: Span, room: number): (number | undefined)[] {
    const read = this.#read;
    if (!read) return [];
    const lately = MEMORIES.map((memory) => this.#density(read, Math.ceil(memory * room)) * widthOf(span));
    return [...lately, ...this.#periods.map((period) => this.#again(read, span, period))];
  }

  /** Of the last `count` rows. */
  #density(read: Span, count: number): number {
    const from = this.#positions.at(-count);
    const latest = { lo: from ?? read.lo, hi: read.hi };
    return (this.#count(latest) + (from === undefined ? EMPTY_ROWS : 0)) / widthOf(latest);
  }

  /** The span's share of earlier cycles, applied to the rows of the last one. */
  #again(read: Span, span: Span, period: number): number | undefined {
    const cycles = Math.min(CYCLES, Math.floor(widthOf(read) / period));
    if (cycles < 1 || span.hi - period > read.hi) return undefined;
    let rows = 0;
    for (let cycle = 1; cycle <= cycles; cycle += 1) {
      const back = Math.round(cycle * period);
      rows += this.#count({ lo: span.lo - back, hi: span.hi - back });
    }
    const last = (count: number): number => this.#count({ lo: read.hi - Math.round(count * period) + 1, hi: read.hi });
    return ((rows + 1) * (last(1) + 1)) / (last(cycles) + 1);
  }

  #count({ lo, hi }: Span): number {
    return rank(this.#positions, hi + 1) - rank(this.#positions, lo);
  }
}
