import type { Sighting } from '../../model/finding.js';
import type { Value } from '../../model/record.js';
import { words } from '../../text/words.js';

interface Entry {
  /** Records held that have the word. */
  records: number;
  /** Probes that brought such records. */
  probes: number;
  lastProbe: number;
  /** None once the word has been asked. */
  kind: Kind | undefined;
  askedAs?: Kind;
}

/** Words that are about as common and as widely spread, and what asking for them has paid. */
interface Kind {
  level: number;
  spread: number;
  words: Set<string>;
  tries: number;
  gain: number;
}

const T = (name: string, value: number): number => Number(process.env[name] ?? value);
const FADE = T('FADE', 0.7);

function textsOf(value: Value | undefined): string[] {
  if (typeof value === 'string') return /^https?:\/\//.test(value) ? [] : [value];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(textsOf) : [];
}

/** The words of the records held, and the choice of the next one to ask. */
export class Vocabulary {
  readonly #field: string | undefined;
  readonly #keys = new Set<string>();
  readonly #entries = new Map<string, Entry>();
  readonly #kinds = new Map<number, Kind>();
  #probes = 0;
  #unasked = 0;
  #scale = 1;

  constructor(field: string | undefined) {
    this.#field = field;
  }

  /** How many records are held. */
  get size(): number {
    return this.#keys.size;
  }

  get any(): boolean {
    return this.#unasked > 0;
  }

  count(word: string): number {
    return this.#entries.get(word.toLowerCase())?.records ?? 0;
  }

  wordsOf({ fields }: Sighting): Set<string> {
    return new Set(textsOf(this.#field === undefined ? fields : fields[this.#field]).flatMap(words));
  }

  exclude(word: string): void {
    this.#entries.set(word.toLowerCase(), { records: 0, probes: 0, lastProbe: 0, kind: undefined });
  }

  /** Takes in one probe's rows, and gives how many were new. */
  add(rows: Sighting[], _word?: string): number {
    this.#probes += 1;
    const fresh = rows.filter(({ key }) => !this.#keys.has(key));
    for (const row of fresh) {
      this.#keys.add(row.key);
      for (const word of this.wordsOf(row)) this.#note(word);
    }
    return fresh.length;
  }

  choose(room: number): string | undefined {
    let best: Kind | undefined;
    let most = -Infinity;
    for (const kind of this.#kinds.values()) {
      if (kind.words.size === 0) continue;
      const score = (kind.gain + this.#scale * this.#prior(kind, room)) / (kind.tries + 1);
      if (score > most) [best, most] = [kind, score];
    }
    const [word] = best?.words ?? [];
    const entry = word === undefined ? undefined : this.#entries.get(word);
    if (word === undefined || !entry) return undefined;
    best?.words.delete(word);
    [entry.askedAs, entry.kind] = [best, undefined];
    this.#unasked -= 1;
    return word;
  }

  reward(word: string, gain: number): void {
    const kind = this.#entries.get(word)?.askedAs;
    if (!kind) return;
    kind.gain = kind.gain * FADE + gain;
    kind.tries = kind.tries * FADE + 1;
  }

  #prior(kind: Kind, room: number): number {
    return Math.min(kind.spread + 1, room);
  }

  #note(word: string): void {
    let entry = this.#entries.get(word);
    const isNew = !entry;
    entry ??= { records: 0, probes: 0, lastProbe: 0, kind: undefined };
    entry.records += 1;
    if (entry.lastProbe !== this.#probes) entry.probes += 1;
    entry.lastProbe = this.#probes;
    if (isNew) {
      this.#entries.set(word, entry);
      this.#unasked += 1;
    } else if (!entry.kind) return;
    const [level, spread] = [Math.floor(Math.log2(entry.records)), Math.floor(Math.log2(entry.probes))];
    const kind = this.#kinds.get(level * 64 + spread) ?? { level, spread, words: new Set(), tries: 0, gain: 0 };
    this.#kinds.set(level * 64 + spread, kind);
    if (kind === entry.kind) return;
    entry.kind?.words.delete(word);
    kind.words.add(word);
    entry.kind = kind;
  }
}
