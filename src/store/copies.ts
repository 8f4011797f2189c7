import type { Database, Statement } from 'better-sqlite3';
import type { Fields } from '../model/record.js';
import type { Sources } from '../model/sources.js';
import { fromJson } from './gathered-row.js';
import { lastRun, runsWithOnlyGaps, type RunRow } from './runs.js';

/** A record as an earlier run held it. */
export interface Copy {
  key: string;
  rowId?: string;
  fields: Fields;
  /** None if the record had flaws, or is of format 1. */
  reading: string | null;
  sources: Sources | undefined;
}

export interface CopyRow {
  key: string;
  row_id?: string | null;
  fields: string;
  reading: string | null;
  sources: string | null;
}

export function copyOf({ key, row_id: rowId, fields, reading, sources }: CopyRow): Copy {
  return { key, rowId: rowId ?? undefined, fields: JSON.parse(fields) as Fields, reading, sources: fromJson(sources) };
}

const COLUMNS = 'key, row_id, fields, reading, sources';
const OF_RUNS = 'gathered WHERE run IN (SELECT value FROM json_each(:runs)) AND flaws IS NULL';
const OF_HISTORY = 'records WHERE scope = :scope AND removed_run IS NULL';

/** The latest whole copy of each record, from before a run. */
export class Copies {
  readonly isEmpty: boolean;
  readonly #db: Database;
  readonly #ids: { runs: string; scope: string };
  readonly #disproved: number | undefined;
  readonly #find: Statement<object, CopyRow>;

  constructor(db: Database, { scope, browserOnly }: RunRow) {
    const withGaps = runsWithOnlyGaps(db, scope).map(({ id }) => id);
    this.#db = db;
    this.#disproved = browserOnly ? lastRun(db, scope, 'dropped')?.id : undefined;
    this.#ids = { runs: JSON.stringify(withGaps), scope };
    this.isEmpty = withGaps.length === 0 && !lastRun(db, scope, 'good');
    const lookUps = [OF_RUNS, OF_HISTORY].flatMap((table) =>
      ['key', 'row_id'].map((column) => `SELECT ${COLUMNS} FROM ${table} AND ${column} = :id`),
    );
    this.#find = db.prepare(lookUps.join(' UNION ALL '));
  }

  /** By a record's key, or its row's id. */
  find(id: string): Copy | undefined {
    const row = this.isEmpty ? undefined : this.#find.get({ ...this.#ids, id });
    return row && copyOf(row);
  }

  /** The record as it was in the run that this one replaces, whose pages are in doubt. Its files are not. */
  disproved(id: string): Copy | undefined {
    const row = this.#disproved && this.#find.get({ runs: `[${this.#disproved}]`, scope: null, id });
    return row ? copyOf(row) : undefined;
  }

  /** The row ids of the copies that have pages or files of their own. */
  rowIds(): IterableIterator<string> {
    const selects = [OF_RUNS, OF_HISTORY].map(
      (table) => `SELECT coalesce(row_id, key) FROM ${table} AND sources -> 'row' IS NOT NULL`,
    );
    return this.#db.prepare<object, string>(selects.join(' UNION ')).pluck().iterate(this.#ids);
  }
}
