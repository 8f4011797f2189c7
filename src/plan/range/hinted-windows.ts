import { meets, overlap, widthOf, type Span } from '../scope.js';

/** Hints are given up once this many of their windows have overflowed, and more than this share of those asked. */
const MOST_OVERFLOWS = { count: 3, share: 0.2 };

/** The windows that an earlier run suggests for one sweep, in the order in which to ask them. */
export class HintedWindows {
  readonly #unused: Set<Span>;
  readonly #isRepeat: boolean;
  #queue: Span[];
  #answers = 0;
  #overflows = 0;

  /** A repeated run may sweep a range more than once, so its sweeps share `unused` and each takes its own out. */
  constructor(unused: Set<Span>, span: Span, isRepeat: boolean) {
    this.#unused = unused;
    this.#isRepeat = isRepeat;
    this.#queue = [...unused].filter((window) => meets(window, span)).reverse();
  }

  get next(): Span | undefined {
    return this.#queue.at(-1);
  }

  /** Moves on from `next`, and gives the part of it to ask, if any. `unread` is a stretch that meets it. */
  take(unread: Span | undefined): Span | undefined {
    const hint = this.#queue.pop();
    if (!hint || !unread) return undefined;
    const window = overlap(hint, unread);
    if (!this.#isRepeat) return window;
    if (widthOf(window) < widthOf(hint)) return undefined;
    this.#unused.delete(hint);
    return window;
  }

  /** A repeated run is meant to overflow where the first did. */
  noteAnswer(hasOverflowed: boolean): void {
    this.#answers += 1;
    if (hasOverflowed && !this.#isRepeat) this.#overflows += 1;
    const { count, share } = MOST_OVERFLOWS;
    if (this.#overflows >= count && this.#overflows > share * this.#answers) this.#queue = [];
  }
}
