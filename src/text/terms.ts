import { STOP_WORDS } from './stop-words.js';
import { words } from './words.js';

/** A weight for each term. */
export type Vector = Map<string, number>;

/** The words that tell what a text is about: no stop words or bare numbers, and English plurals made singular. */
export function terms(text: string): string[] {
  return words(text)
    .filter((word) => !STOP_WORDS.has(word) && !/^\d+$/.test(word))
    .map(singular);
}

/** Crude, but it treats both forms alike: "volcanoes" and "volcano", "houses" and "house". */
function singular(word: string): string {
  if (word.length < 4) return word;
  if (/(?:ss|us|is)$/.test(word)) return word;
  if (word.endsWith('ies') && word.length > 4) return `${word.slice(0, -3)}y`;
  if (/(?:ch|sh|ss|x|[a-z]{3}o)es$/.test(word)) return word.slice(0, -2);
  return word.endsWith('s') ? word.slice(0, -1) : word;
}

export function countTerms(text: string): Vector {
  const counts: Vector = new Map();
  for (const term of terms(text)) counts.set(term, (counts.get(term) ?? 0) + 1);
  return counts;
}

/** The vector of length 1 whose weights are in proportion to `weigh`. */
export function unit(vector: Vector, weigh: (weight: number, term: string) => number = (weight) => weight): Vector {
  const scaled: Vector = new Map();
  let squares = 0;
  for (const [term, weight] of vector) {
    const weighed = weigh(weight, term);
    if (weighed === 0) continue;
    scaled.set(term, weighed);
    squares += weighed ** 2;
  }
  const length = Math.sqrt(squares);
  for (const [term, weight] of scaled) scaled.set(term, weight / length);
  return scaled;
}

/** The cosine of the angle between two vectors of length 1. */
export function dot(a: Vector, b: Vector): number {
  if (a.size > b.size) return dot(b, a);
  let sum = 0;
  for (const [term, weight] of a) sum += weight * (b.get(term) ?? 0);
  return sum;
}

export function addTo(sum: Vector, vector: Vector, factor = 1): void {
  for (const [term, weight] of vector) sum.set(term, (sum.get(term) ?? 0) + weight * factor);
}
