import { addTo, dot, unit, type Vector } from '../text/terms.js';
import type { TopicScorer } from './topic.js';

/** The share of the pages read that is taken to be on topic. The worse half is taken to be off it. */
export const LEADING_SHARE = 0.25;

const WEIGHT = { keywords: 2, examples: 1, feedback: 0.7 };
const FEEDBACK_ROUNDS = 2;
/** Off-topic pages get their full say once this many pages are read. Before that, they may be all that there is. */
const SETTLED_PAGES = 50;
/** A cosine below this is chance, however poor the other pages are. */
const LEAST_PAR = 0.05;

/**
 * The topic as the crawl has come to know it (Rocchio's relevance feedback): moved towards the words of the best pages
 * and away from those of the worst, with terms that many pages have counting less.
 */
export class Profile {
  readonly #pageCount: number;
  readonly #pagesWith: Vector = new Map();
  #vector: Vector;
  #par = 1;

  constructor(topic: TopicScorer, pages: Vector[]) {
    this.#pageCount = pages.length;
    for (const page of pages) for (const term of page.keys()) this.#pagesWith.set(term, this.#frequency(term) + 1);

    const seed: Vector = new Map();
    addTo(seed, this.#weigh(topic.keywords), WEIGHT.keywords);
    addTo(seed, centre(topic.examples.map((example) => this.#weigh(example))), WEIGHT.examples);
    this.#vector = unit(seed);

    const vectors = pages.map((page) => this.#weigh(page));
    const leading = Math.ceil(pages.length * LEADING_SHARE);
    for (let round = 0; round < FEEDBACK_ROUNDS; round++) {
      const ranked = this.#ranked(vectors);
      const best = ranked.slice(0, leading).filter(({ cosine }) => cosine > 0);
      const worst = ranked.slice(Math.ceil(pages.length / 2));
      const moved = unit(seed);
      addTo(moved, centre(best.map(({ vector }) => vector)), WEIGHT.feedback);
      addTo(
        moved,
        centre(worst.map(({ vector }) => vector)),
        -WEIGHT.feedback * Math.min(1, pages.length / SETTLED_PAGES),
      );
      this.#vector = unit(moved);
    }
    const par = this.#ranked(vectors)[Math.min(pages.length - 1, leading + topic.examples.length)];
    this.#par = Math.max(LEAST_PAR, par?.cosine ?? 0);
  }

  /** From -1 to 1, where 1 is as close to the topic as the leading pages are. */
  match(counts: Vector): number {
    return Math.max(-1, Math.min(1, dot(this.#weigh(counts), this.#vector) / this.#par));
  }

  /** How likely a page is to be on topic, roughly. */
  likelihood(counts: Vector): number {
    return Math.max(0, this.match(counts)) ** 1.5;
  }

  #ranked(vectors: Vector[]): { vector: Vector; cosine: number }[] {
    return vectors.map((vector) => ({ vector, cosine: dot(vector, this.#vector) })).sort((a, b) => b.cosine - a.cosine);
  }

  /** Gentler than plain TF-IDF, because in a focused crawl the topic's own words are among the commonest. */
  #weigh(counts: Vector): Vector {
    return unit(counts, (count, term) => {
      const rarity = Math.log((this.#pageCount + 5) / (this.#frequency(term) + 1));
      return (1 + Math.log(count)) * rarity ** 0.4;
    });
  }

  #frequency(term: string): number {
    return this.#pagesWith.get(term) ?? 0;
  }
}

function centre(vectors: Vector[]): Vector {
  const sum: Vector = new Map();
  for (const vector of vectors) addTo(sum, vector);
  return unit(sum);
}
