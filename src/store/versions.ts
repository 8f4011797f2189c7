// Reads the states that one record has been in.
import type { Database } from 'better-sqlite3';
import type { Changes } from '../model/summary.js';
import { goodRuns } from './changes.js';
import { Comparison } from './comparison.js';
import { copyOf, type Copy, type CopyRow } from './copies.js';
import { fromJson } from './gathered-row.js';
import { findRuns, type RunRow } from './runs.js';

export interface StoredVersion {
  /** As it was last read. */
  copy: Copy;
  /** The first run to hold it. If that is no good run, the version is not in the history. */
  run: RunRow;
  removedBy?: RunRow;
  /** Known only for a version that is not in the history. */
  flaws?: string[];
}

/** The runs after the last good one that still have their records. */
const LATER_RUNS = `scope = :scope AND state IN ('finished', 'open')
  AND id > (SELECT coalesce(max(id), 0) FROM runs WHERE scope = :scope AND state = 'good')`;

const KEYS = `SELECT key FROM records WHERE scope = :scope
  UNION ALL SELECT key FROM gathered WHERE run IN (SELECT id FROM runs WHERE ${LATER_RUNS})`;

/** The key of each record that has a version. One may come twice. */
export function storedKeys(db: Database, scope: string): IterableIterator<string> {
  return db.prepare<object, string>(KEYS).pluck().iterate({ scope });
}

export function isStored(db: Database, scope: string, key: string): boolean {
  return db.prepare(`SELECT 1 FROM (${KEYS}) WHERE key = :key`).get({ scope, key }) !== undefined;
}

function versionsInHistory(db: Database, scope: string, key: string): StoredVersion[] {
  const record = db
    .prepare<string[], CopyRow & { first_run: number; removed_run: number | null }>(
      'SELECT * FROM records WHERE scope = ? AND key = ?',
    )
    .get(scope, key);
  if (!record) return [];
  const changeIn = db.prepare<[number, string], CopyRow & { change: keyof Changes }>(
    'SELECT key, change, earlier AS fields, reading, sources FROM changes WHERE run = ? AND key = ?',
  );
  const runs = goodRuns(db, scope);
  const versions: StoredVersion[] = [];
  let began = runs.find(({ id }) => id === record.first_run)!;
  for (const run of runs) {
    const row = changeIn.get(run.id, key);
    if (!row) continue;
    // Each change but an addition ends a version, and holds its values.
    if (row.change !== 'added')
      versions.push({ copy: copyOf(row), run: began, removedBy: row.change === 'removed' ? run : undefined });
    began = run;
  }
  if (record.removed_run === null) versions.push({ copy: copyOf(record), run: began });
  return versions;
}

/** Oldest first. What a later run with gaps or an unfinished one holds comes last, if it is anything new. */
export function versionsOf(db: Database, scope: string, key: string): StoredVersion[] {
  const versions = versionsInHistory(db, scope, key);
  const comparison = new Comparison(db);
  const heldBy = db.prepare<[number, string], CopyRow & { flaws: string | null }>(
    'SELECT * FROM gathered WHERE run = ? AND key = ?',
  );
  for (const run of findRuns(db, `${LATER_RUNS} ORDER BY id`, { scope })) {
    const row = heldBy.get(run.id, key);
    if (!row) continue;
    const copy = copyOf(row);
    const last = versions.at(-1);
    const isNew = !last || last.removedBy !== undefined;
    // The blanks of a copy with flaws are not the site's doing.
    const differs = !isNew && !row.flaws && comparison.changedFields(last.copy, copy).length > 0;
    if (isNew || differs) versions.push({ copy, run, flaws: fromJson(row.flaws) });
  }
  return versions;
}
