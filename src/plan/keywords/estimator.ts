import type { WordIndex } from './vocabulary.js';

/** What one word brought. */
export interface ProbeResult {
  word: string;
  rows: number;
  /** Rows that were not held before. */
  fresh: number;
  /** Rows that show the word. The rest matched on text that the record does not hold. */
  showing: number;
  /** The stated total, if it exceeds the rows. */
  total: number | undefined;
}

/** The overlap is measured over recent probes that together gave this share of the rows held. */
const RECENT = 0.5;
/** The two estimates weigh the same when the rows held back are this share of the rows held. */
const EVEN_TRUST = 0.15;
/** Only the commonest capped words are recounted, since rarer ones add time and little else. */
const RECOUNTED_WORDS = 200;

/** Estimates the share of the database that is held, from the overlap between queries. */
export class CoverageEstimator {
  readonly #vocabulary: WordIndex;
  #cappedWords: (ProbeResult & { total: number })[] = [];
  #rows = 0;
  #known = 0;

  constructor(vocabulary: WordIndex) {
    this.#vocabulary = vocabulary;
  }

  add(probe: ProbeResult): void {
    const { rows, fresh, showing, total } = probe;
    if (total !== undefined && showing > 0) {
      this.#cappedWords = [...this.#cappedWords, { ...probe, total }]
        .sort((a, b) => b.total - a.total)
        .slice(0, RECOUNTED_WORDS);
    }
    // One held row supplied the word, and is no evidence.
    const source = Math.min(1, rows - fresh);
    const kept = Math.exp(-(rows - source) / (RECENT * this.#vocabulary.size + 1));
    this.#rows = this.#rows * kept + rows - source;
    this.#known = this.#known * kept + rows - source - fresh;
  }

  /** Above 0, and at most 1. */
  coverage(): number {
    const overlap = (this.#known + 0.5) / (this.#rows + 1);
    const [recounted, evidence] = this.#recount();
    const trust = evidence / (evidence + EVEN_TRUST * this.#vocabulary.size + 1);
    return trust * recounted + (1 - trust) * overlap;
  }

  /**
   * A capped word's total tells how many rows with that word the site held back. The share of those that other words
   * have brought is taken as the share held of everything else.
   */
  #recount(): [coverage: number, heldBack: number] {
    let [found, heldBack, shown, stated] = [0, 0, 0, 0];
    for (const { word, rows, showing, total } of this.#cappedWords) {
      const others = (Math.max(0, this.#vocabulary.count(word) - showing) * rows) / showing;
      found += Math.min(total - rows, others);
      heldBack += total - rows;
      stated += total;
      shown = Math.max(shown, rows);
    }
    const held = this.#vocabulary.size;
    const least = (this.#cappedWords[0]?.total ?? 0) - shown;
    const rest = Math.max(least, ((held - shown) * (heldBack + 1)) / (found + 1));
    const strict = Math.min(1, held / (shown + rest || 1));
    // Near the end, what is missing gathers behind the capped words, so the rows that they showed count too.
    const lenient = 1 - (heldBack - found) / (stated + 1);
    return [strict + strict ** 2 * Math.max(0, lenient - strict), heldBack];
  }
}
