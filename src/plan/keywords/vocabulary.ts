import type { Sighting } from '../../model/finding.js';
import type { Value } from '../../model/record.js';
import { words } from '../../text/words.js';
import { Candidates } from './candidates.js';
import type { Word } from './candidates.js';

function textsOf(value: Value | undefined): string[] {
  if (typeof value === 'string') return /^https?:\/\//.test(value) ? [] : [value];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(textsOf) : [];
}

/** The words of the records held. */
export class WordIndex {
  readonly candidates = new Candidates();
  readonly #field: string | undefined;
  readonly #keys = new Set<string>();
  readonly #words = new Map<string, Word>();
  readonly #seeds: Set<string>;
  #batches = 0;

  /** Words come from `field`, or else from every field. */
  constructor(field: string | undefined, seeds: string[]) {
    this.#field = field;
    this.#seeds = new Set(seeds.map((seed) => words(seed).join(' ')));
  }

  /** How many records are held. */
  get size(): number {
    return this.#keys.size;
  }

  /** How many of them have the word. */
  count(word: string): number {
    return this.#words.get(word)?.records ?? 0;
  }

  /** Takes in one query's rows. Counts those that are new, and tells of each whether it shows `asked`. */
  add(rows: Sighting[], asked = ''): { fresh: number; showsWord: boolean[] } {
    const showsWord: boolean[] = [];
    const { size } = this;
    this.#batches += 1;
    for (const row of rows) {
      const found = this.#wordsOf(row);
      showsWord.push(found.has(asked));
      if (this.#keys.has(row.key)) continue;
      this.#keys.add(row.key);
      for (const [text, field] of found) this.#note(text, field);
    }
    return { fresh: this.size - size, showsWord };
  }

  /** Each word of a row, with the field that holds it. */
  #wordsOf({ fields }: Sighting): Map<string, string> {
    const names = this.#field !== undefined && this.#field in fields ? [this.#field] : Object.keys(fields);
    const found = new Map<string, string>();
    for (const name of names) for (const word of textsOf(fields[name]).flatMap(words)) found.set(word, name);
    return found;
  }

  #note(text: string, field: string): void {
    const word = this.#words.get(text) ?? {
      text,
      field,
      records: 0,
      batches: 0,
      lastBatch: 0,
      asked: this.#seeds.has(text),
    };
    this.#words.set(text, word);
    word.records += 1;
    if (word.lastBatch !== this.#batches) word.batches += 1;
    word.lastBatch = this.#batches;
    this.candidates.file(word);
  }
}
