import type { WordIndex } from './vocabulary.js';

/** Only the commonest capped words are recounted, since rarer ones add time and little else. */
const RECOUNTED_WORDS = 200;

/** A word for which the site stated more rows than it gave. */
export interface CappedWord {
  word: string;
  rows: number;
  total: number;
}

export interface Recount {
  /** The sum of the words' totals. */
  stated: number;
  /** The rows that the site counted for them and did not give. */
  heldBack: number;
  /** Those of them that other words have brought. */
  found: number;
}

/** Compares the totals of capped words with how many of the records held have those words. */
export class CappedWords {
  readonly #vocabulary: WordIndex;
  #words: CappedWord[] = [];

  constructor(vocabulary: WordIndex) {
    this.#vocabulary = vocabulary;
  }

  add(word: CappedWord): void {
    this.#words = [...this.#words, word].sort((a, b) => b.total - a.total).slice(0, RECOUNTED_WORDS);
  }

  /** Recounts the `most` commonest words. */
  recount(most = RECOUNTED_WORDS): Recount {
    const sums = { stated: 0, heldBack: 0, found: 0 };
    for (const { word, rows, total } of this.#words.slice(0, most)) {
      const others = Math.max(0, this.#vocabulary.count(word) - rows);
      sums.stated += total;
      sums.heldBack += total - rows;
      sums.found += Math.min(total - rows, others);
    }
    return sums;
  }
}
