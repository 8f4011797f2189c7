import type { Database } from 'better-sqlite3';
import type { Value } from '../model/record.js';
import { mapTexts } from '../template/secrets.js';
import type { Copy } from './copies.js';
import { comparableFields } from './crawl-facts.js';
import { editedFields, readingById, type Reading } from './readings.js';

type Compared = Omit<Copy, 'key'>;

/** A value with each file's path replaced by the hash of its bytes. */
function byContent(value: Value | undefined, { sources }: Compared): Value | undefined {
  const hashes = new Map(sources?.files?.map(({ path, sha256 }) => [path, sha256]));
  return mapTexts(value, (text) => hashes.get(text) ?? text);
}

/** A field's earlier and later value as they are compared: files by their content, where both copies know that. */
export function comparedValues(earlier: Compared, later: Compared, name: string): (Value | undefined)[] {
  const hasHashes = earlier.sources?.files !== undefined && later.sources?.files !== undefined;
  return [earlier, later].map((copy) => (hasHashes ? byContent(copy.fields[name], copy) : copy.fields[name]));
}

/** Tells which differences between two copies of a record are the site's doing. */
export class Comparison {
  readonly #readings: Map<string | null, Reading | undefined>;

  /** It reads all that it needs here, since it also works inside statements. */
  constructor(db: Database) {
    const ids = db.prepare<[], string>('SELECT id FROM readings').pluck().all();
    this.#readings = new Map(ids.map((id) => [id, readingById(db, id)]));
  }

  /** Between two readings, by their ids. None, if either is unknown. */
  editedFields(earlier: string | null, later: string | null): string[] {
    const before = this.#readings.get(earlier);
    const now = this.#readings.get(later);
    return before && now ? editedFields(before.fields, now.fields) : [];
  }

  /** Whether the site was visited in the same way under both, and so would have sent the same pages. */
  haveSameVisitor(earlier: string | null, later: string | null): boolean {
    return this.#readings.get(earlier)?.visitor === this.#readings.get(later)?.visitor;
  }

  /** A field that the template has added, dropped or edited between the two does not count, nor does a file's name. */
  changedFields(earlier: Compared, later: Compared): string[] {
    const times = this.#readings.get(later.reading)?.times ?? [];
    const ignored = [...times, ...this.editedFields(earlier.reading, later.reading)];
    const differs = (name: string): boolean => {
      const [was, is] = comparedValues(earlier, later, name);
      return JSON.stringify(was) !== JSON.stringify(is);
    };
    const known = comparableFields(earlier.fields, later.fields);
    return Object.keys(later.fields).filter((name) => name in known && !ignored.includes(name) && differs(name));
  }
}
