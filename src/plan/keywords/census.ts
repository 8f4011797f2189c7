import type { Sighting } from '../../model/finding.js';
import type { Vocabulary } from './vocabulary.js';

export interface Probe {
  word: string;
  rows: Sighting[];
  fresh: number;
  known: number;
  total: number | undefined;
  cut: boolean;
}

/** Estimates the share of the database that is held. */
export class Census {
  readonly #vocabulary: Vocabulary;
  readonly #capped: { word: string; total: number }[] = [];
  #rows = 0;
  #fresh = 0;

  constructor(vocabulary: Vocabulary) {
    this.#vocabulary = vocabulary;
  }

  add({ word, rows, fresh, total, cut }: Probe): void {
    if (cut && total) this.#capped.push({ word, total });
    this.#rows = this.#rows * 0.95 + rows.length;
    this.#fresh = this.#fresh * 0.95 + fresh;
  }

  coverage(): number {
    let [held, stated] = [0, 0];
    for (const { word, total } of this.#capped) {
      held += Math.min(total, this.#vocabulary.count(word));
      stated += total;
    }
    return Math.max(0.01, stated > 0 ? held / stated : 1 - this.#fresh / Math.max(1, this.#rows));
  }
}
