import { createHash } from 'node:crypto';
import type { Fields, Value } from '../../model/record.js';
import { clipped } from './html.js';
import { textOf } from './parts.js';

export const MOST_COUNTED = 1000;
const MOST_SHOWN = 5;
const LONGEST = 200;
const DIGEST_LENGTH = 28;

/** A long text is counted by its beginning and a digest, so that it need not be kept. */
function tokenOf(value: Value): string {
  const text = textOf(value);
  return text.length <= LONGEST ? text : clipped(text, LONGEST) + createHash('sha1').update(text).digest('base64');
}

/** One field's values, summed up in a fixed amount of memory. Each item of a list counts as a value. */
export class FieldProfile {
  filled = 0;
  /** Whether there are more than MOST_COUNTED different values. */
  isVaried = false;
  least: string | number | undefined;
  most: string | number | undefined;
  example: Value | undefined;
  #items = 0;
  #counts = new Map<string, number>();

  get distinct(): number {
    return this.#counts.size;
  }

  add(items: Value[]): void {
    if (items.length > 0) this.filled++;
    this.#items += items.length;
    for (const item of items) {
      this.example ??= item;
      if (typeof item === 'number' || (typeof item === 'string' && item.length <= LONGEST)) {
        if (this.least === undefined || item < this.least) this.least = item;
        if (this.most === undefined || item > this.most) this.most = item;
      }
      const token = tokenOf(item);
      const count = this.#counts.get(token);
      if (count !== undefined || this.#counts.size < MOST_COUNTED) this.#counts.set(token, (count ?? 0) + 1);
      else this.#makeRoom();
    }
  }

  /** Misra and Gries's rule: any value that makes up more than one in MOST_COUNTED outlasts it. */
  #makeRoom(): void {
    this.isVaried = true;
    for (const [token, count] of this.#counts) {
      if (count > 1) this.#counts.set(token, count - 1);
      else this.#counts.delete(token);
    }
  }

  /** Making room has lowered the counts, so the values that are left get counted again. */
  recounter(): (items: Value[]) => void {
    const counts = (this.#counts = new Map([...this.#counts.keys()].map((token) => [token, 0])));
    return (items) => {
      for (const token of items.map(tokenOf)) if (counts.has(token)) counts.set(token, counts.get(token)! + 1);
    };
  }

  /** All of a few values, or else those that repeat most; of very many, only those common enough to be sure of. */
  commonest(): [text: string, count: number][] {
    const floor = this.isVaried ? Math.max(1, this.#items / MOST_COUNTED) : Number(this.distinct > MOST_SHOWN);
    return [...this.#counts]
      .filter(([, count]) => count > floor)
      .sort(([a, ofA], [b, ofB]) => ofB - ofA || (a < b ? -1 : 1))
      .slice(0, MOST_SHOWN)
      .map(([token, count]) => [token.length > LONGEST ? token.slice(0, -DIGEST_LENGTH) : token, count]);
  }
}

const itemsOf = (value: Value | undefined): Value[] =>
  Array.isArray(value) ? value : (value ?? null) === null ? [] : [value!];

/** Reads the records once, and once more if a field is very varied. */
export function profileFields(records: () => Iterable<Fields>): Map<string, FieldProfile> {
  const profiles = new Map<string, FieldProfile>();
  for (const fields of records()) {
    for (const name of Object.keys(fields)) {
      if (!profiles.has(name)) profiles.set(name, new FieldProfile());
      profiles.get(name)!.add(itemsOf(fields[name]));
    }
  }
  const again = [...profiles].flatMap(([name, each]) => (each.isVaried ? { name, count: each.recounter() } : []));
  for (const fields of again.length > 0 ? records() : [])
    for (const { name, count } of again) count(itemsOf(fields[name]));
  return profiles;
}
