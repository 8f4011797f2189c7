// Reads back what the good runs have added, changed and removed.
import type { Database, Statement } from 'better-sqlite3';
import type { Fields } from '../model/record.js';
import type { Changes } from '../model/summary.js';
import { Comparison } from './comparison.js';
import { copyOf, type Copy, type CopyRow } from './copies.js';
import { fromJson } from './gathered-row.js';
import { BY_KEY } from './gathered.js';
import { findRuns, type RunRow } from './runs.js';

export interface Change {
  change: keyof Changes;
  /** The record as the change left it. A removed one is as it last was. */
  record: Copy;
  /** For a changed record, what the fields that count as changed held before. */
  earlier?: Fields;
}

interface ChangeRow extends Omit<CopyRow, 'fields'> {
  change: keyof Changes;
  earlier: string | null;
  later: string | null;
}

/** When a run ended, as an ISO time. */
export const endOf = ({ progressAt }: RunRow): string => new Date(progressAt).toISOString();

/** The good runs of a scope, oldest first. */
export function goodRuns(db: Database, scope: string): RunRow[] {
  return findRuns(db, "scope = ? AND state = 'good' ORDER BY id", scope);
}

/** A change holds only the values that it replaced. Those that it brought are in the next change, or else are the present ones. */
const AFTER_CHANGE = `
  SELECT key, fields, reading, sources FROM gathered WHERE run = :run AND key = :key
  UNION ALL SELECT * FROM (
    SELECT key, earlier, changes.reading, sources FROM changes CROSS JOIN runs ON runs.id = changes.run
    WHERE key = :key AND run > :run AND earlier IS NOT NULL AND scope = :scope AND state = 'good' ORDER BY run LIMIT 1)
  UNION ALL SELECT key, fields, reading, sources FROM records WHERE scope = :scope AND key = :key`;

export class ChangeLog {
  readonly #db: Database;
  readonly #comparison: Comparison;
  readonly #find: Statement<[number, string], ChangeRow>;
  readonly #after: Statement<object, CopyRow>;

  constructor(db: Database) {
    this.#db = db;
    this.#comparison = new Comparison(db);
    this.#find = db.prepare('SELECT * FROM changes WHERE run = ? AND key = ?');
    this.#after = db.prepare(AFTER_CHANGE);
  }

  /** A run's changes by key. The run is a good one, or is about to be taken into the history. */
  *of(run: RunRow, limit = -1): Generator<Change> {
    const keys = this.#db.prepare<number[], string>(`SELECT key FROM changes WHERE run = ? ORDER BY ${BY_KEY} LIMIT ?`);
    for (const key of keys.pluck().iterate(run.id, limit)) yield this.#change(run, key);
  }

  count(run: RunRow): number {
    return this.#db.prepare<[number], number>('SELECT count(*) FROM changes WHERE run = ?').pluck().get(run.id)!;
  }

  #change({ id, scope }: RunRow, key: string): Change {
    const row = this.#find.get(id, key)!;
    const { change } = row;
    const before = copyOf({ ...row, fields: row.earlier ?? '{}' });
    if (change === 'removed') return { change, record: before };
    const after = copyOf(this.#after.get({ run: id, scope, key })!);
    if (change === 'added') return { change, record: after };
    // Format 1 did not note which fields had changed.
    const later = fromJson<Fields>(row.later);
    const names = later ? Object.keys(later) : this.#comparison.changedFields(before, after);
    return {
      change,
      record: { ...after, fields: { ...after.fields, ...later } },
      earlier: Object.fromEntries(names.map((name) => [name, before.fields[name]!])),
    };
  }
}
