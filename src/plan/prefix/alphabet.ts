import type { Shard } from '../../model/source.js';
import { MARK, lower } from './match.js';

export const LATIN = 'abcdefghijklmnopqrstuvwxyz';
/** Tried only when a total says that rows are still missing. */
const RESERVE = ' \'-.,0123456789&("';
/** Sites take these for patterns. */
const WILDCARD = /[%_*?\\]/;
/** How many learned characters are tried unseen and without a total's word, which matters in a script of thousands. */
const LEARNED_BLIND = 40;

/** The characters still to try after one prefix. */
export interface Letters {
  readonly size: number;
  /** `lacking` calls up the reserve. */
  any(lacking: boolean): boolean;
  take(): string;
}

/** The characters that prefixes are made of: those given, and those of the values seen. */
export class Alphabet {
  readonly #given: string[];
  readonly #counts = new Map<string, number>();

  constructor(given = LATIN) {
    this.#given = [...new Set(given)];
  }

  /** An ending that hardly any name has, and that the site still takes. */
  get nonsense(): string {
    return this.#byCount(this.#given).slice(-2).join('').repeat(3);
  }

  learn(value: string): void {
    for (const letter of lower(value)) this.#counts.set(letter, (this.#counts.get(letter) ?? 0) + 1);
  }

  /** `rests` is what followed the prefix in the rows shown. The `hinted` and the likeliest go first, so that a total is soon met. */
  after(prefix: string, rests: string[], hinted: string[], shard?: Shard): Letters {
    const shown = rests.map((rest) => Array.from(rest)[0] ?? '');
    const cased = new Map(this.#given.map((letter) => [lower(letter), letter]));
    const queued = new Set<string>();
    const queue: string[] = [];
    const add = (letters: Iterable<string>, blind: boolean): void => {
      for (const found of letters) {
        const letter = this.#given.includes(found) ? found : (cased.get(found) ?? found);
        const place = this.#given.indexOf(letter);
        // No shard knows what another has learned, so each asks the characters that it found itself.
        if (shard && place >= 0 && place % shard.count !== shard.index - 1) continue;
        if (queued.has(letter) || (place < 0 && WILDCARD.test(letter))) continue;
        if (blind && MARK.test(letter) && (prefix === '' ? letter === ' ' : MARK.test(prefix.slice(-1)))) continue;
        queued.add(letter);
        queue.push(letter);
      }
    };

    add(hinted, false);
    const last = shown.at(-1) ?? '';
    const sorted = new Set(shown).size < shown.length && shown.every((letter, at) => letter >= (shown[at - 1] ?? ''));
    if (sorted) {
      add([last], false);
      add(this.#byCount(this.#given.filter((letter) => lower(letter) > last)), true);
    }
    add(shown, false);
    add(this.#byCount(this.#given), true);

    return {
      get size() {
        return Math.max(1, queued.size);
      },
      any: (lacking) => {
        if (queue.length > 0) return true;
        const learned = this.#byCount([...this.#counts.keys()].filter((letter) => !cased.has(letter)));
        add(lacking ? [...learned, ...RESERVE.split('')] : learned.slice(0, LEARNED_BLIND), true);
        return queue.length > 0;
      },
      take: () => queue.shift() ?? '',
    };
  }

  #byCount(letters: string[]): string[] {
    const count = (letter: string): number => this.#counts.get(lower(letter)) ?? 0;
    return letters.toSorted((a, b) => count(b) - count(a));
  }
}
