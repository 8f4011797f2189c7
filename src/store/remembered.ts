// Reads every record that a scope has held, those that are gone included.
import type { Database } from 'better-sqlite3';
import type { Fields } from '../model/record.js';
import { BY_KEY } from './gathered.js';
import type { RunRow } from './runs.js';

export interface Remembered {
  fields: Fields;
  /** When the run that found it gone ended. Null while it is there. */
  removedAt: string | null;
}

interface Row {
  fields: string;
  removed: number | null;
}

const iso = (time: number): string => new Date(time).toISOString();

function rememberedOf({ fields, removed }: Row): Remembered {
  return { fields: JSON.parse(fields) as Fields, removedAt: removed === null ? null : iso(removed) };
}

/** A run's records and all that earlier ones have held, by key. The run need not be in the history yet. */
export function* withEarlier(db: Database, { id, scope }: RunRow): Generator<Remembered> {
  const removedNow = "SELECT run FROM changes WHERE run = :run AND key = records.key AND change = 'removed'";
  const sql = `SELECT fields, removed FROM (
      SELECT key, fields, NULL AS removed FROM gathered WHERE run = :run
      UNION ALL SELECT key, fields, (SELECT progress_at FROM runs WHERE id = coalesce(removed_run, (${removedNow})))
      FROM records WHERE scope = :scope AND NOT EXISTS (SELECT 1 FROM gathered WHERE run = :run AND key = records.key)
    ) ORDER BY ${BY_KEY}`;
  for (const row of db.prepare<object, Row>(sql).iterate({ run: id, scope })) yield rememberedOf(row);
}

/** Every record of the good runs, with the times at which the site first and last showed it. */
export function* everSeen(
  db: Database,
  scope: string,
): Generator<Remembered & { firstSeen: string; lastSeen: string }> {
  const sql = `SELECT fields, first_at AS first, coalesce(seen_at, first_at) AS last,
      (SELECT progress_at FROM runs WHERE id = removed_run) AS removed
    FROM records WHERE scope = ? ORDER BY ${BY_KEY}`;
  for (const row of db.prepare<[string], Row & { first: number; last: number }>(sql).iterate(scope))
    yield { ...rememberedOf(row), firstSeen: iso(row.first), lastSeen: iso(row.last) };
}
