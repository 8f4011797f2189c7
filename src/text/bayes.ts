import { addTo, type Vector } from './terms.js';

/** The share of each class's probability that is spread as over all classes, so that no term rules a class out. */
const SMOOTHING = 0.5;

/** A longer text counts as this many terms. Its terms are not independent, and would make every verdict certain. */
const MAX_EVIDENCE = 12;

/** A multinomial naive Bayes classifier over classes numbered from 0. */
export class NaiveBayes {
  readonly #classes: { counts: Vector; terms: number; texts: number }[];
  readonly #counts: Vector = new Map();
  #terms = 0;

  constructor(classCount: number) {
    this.#classes = Array.from({ length: classCount }, () => ({ counts: new Map(), terms: 0, texts: 0 }));
  }

  train(label: number, counts: Vector): void {
    const trained = this.#classes[label]!;
    const terms = [...counts.values()].reduce((sum, count) => sum + count, 0);
    addTo(trained.counts, counts);
    addTo(this.#counts, counts);
    trained.terms += terms;
    trained.texts++;
    this.#terms += terms;
  }

  /** The probability of each class. Terms that were never seen are ignored. */
  classify(counts: Vector): number[] {
    const known = [...counts].filter(([term]) => this.#counts.has(term));
    const length = known.reduce((sum, [, count]) => sum + count, 0);
    const damping = Math.min(1, MAX_EVIDENCE / length);
    const logs = this.#classes.map((trained) => {
      let log = Math.log(trained.texts + 0.1);
      for (const [term, count] of known) {
        const overall = this.#counts.get(term)! / this.#terms;
        const own = (trained.counts.get(term) ?? 0) / Math.max(1, trained.terms);
        log += damping * count * Math.log((1 - SMOOTHING) * own + SMOOTHING * overall);
      }
      return log;
    });
    const best = Math.max(...logs);
    const odds = logs.map((log) => Math.exp(log - best));
    const sum = odds.reduce((a, b) => a + b);
    return odds.map((each) => each / sum);
  }

  /** The mean of `values`, one for each class, weighted by the probability of the class. */
  expect(counts: Vector, values: number[]): number {
    return this.classify(counts).reduce((sum, probability, label) => sum + probability * values[label]!, 0);
  }
}
