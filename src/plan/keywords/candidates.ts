export interface Word {
  text: string;
  /** The record field where it was first met. */
  field: string;
  /** Records held that have it. */
  records: number;
  /** Queries that brought such records. A word that came with one query only may have nothing more to give. */
  batches: number;
  lastBatch: number;
  asked: boolean;
  group?: WordGroup;
}

/** Words of one field that are about as common and as widely spread, and what asking for them has paid of late. */
interface WordGroup {
  spread: number;
  words: Set<Word>;
  tries: number;
  gain: number;
}

/** How much of a group's record survives each try, since every word pays less as the database is drained. */
const FADE = 0.6;

/**
 * Chooses the next word by the new records for each request that words like it have brought. So it finds out for
 * itself that a ranked, capped site wastes very common words, or that the site does not search some field.
 */
export class Candidates {
  readonly #groups = new Map<string, WordGroup>();
  #waiting = 0;
  #leastLength = 0;
  #gain = 0;
  #tries = 0;

  get any(): boolean {
    return this.#waiting > 0;
  }

  /** Puts a word whose counts have changed in its group. */
  file(word: Word): void {
    if (word.asked || word.text.length < this.#leastLength) return;
    const level = Math.floor(Math.log2(word.records));
    const spread = Math.floor(Math.log2(word.batches));
    const name = `${level} ${spread} ${word.field}`;
    const group = this.#groups.get(name) ?? { spread, words: new Set(), tries: 0, gain: 0 };
    if (group === word.group) return;
    this.#groups.set(name, group);
    if (!word.group?.words.delete(word)) this.#waiting += 1;
    group.words.add(word);
    word.group = group;
  }

  take(): Word | undefined {
    let [best, most]: [WordGroup | undefined, number] = [undefined, -1];
    for (const group of this.#groups.values()) {
      const promise = group.words.size > 0 ? this.#promise(group) : -1;
      if (promise > most) [best, most] = [group, promise];
    }
    const [word] = best?.words ?? [];
    if (!word) return undefined;
    best?.words.delete(word);
    word.asked = true;
    this.#waiting -= 1;
    return word;
  }

  /** Leaves out words of up to this length from now on. */
  dropShort(length: number): void {
    this.#leastLength = Math.max(this.#leastLength, length + 1);
    for (const { words } of this.#groups.values()) {
      for (const word of words) if (word.text.length <= length && words.delete(word)) this.#waiting -= 1;
    }
  }

  /** `gain` is the new records for each request. */
  reward({ group }: Word, gain: number): void {
    if (!group) return;
    group.gain = group.gain * FADE + gain;
    group.tries = group.tries * FADE + 1;
    this.#gain = this.#gain * 0.9 + gain;
    this.#tries = this.#tries * 0.9 + 1;
  }

  /** Each group starts with one imagined try, at the going rate or better, so that all get their turn. */
  #promise({ gain, tries, spread }: WordGroup): number {
    const going = (this.#gain + 1) / (this.#tries + 1);
    return (gain + going * (1 + 2 * spread)) / (tries + 1);
  }
}
