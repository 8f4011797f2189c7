import { rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Database } from 'better-sqlite3';
import type { Summary, Traffic } from '../model/summary.js';

export interface RunRow {
  id: number;
  scope: string;
  fingerprint: string;
  today: string;
  window: string;
  /** Such as `2/3`. */
  shard: string | null;
  browserOnly: string | null;
  startedAt: number;
  progressAt: number;
  state: 'open' | 'dropped' | 'finished' | 'good';
  traffic: Traffic;
  summary: Summary | null;
}

export type NewRun = Pick<RunRow, 'scope' | 'fingerprint' | 'today' | 'window' | 'shard' | 'browserOnly'>;

const WORK_TABLES = ['tasks', 'gathered', 'notes', 'ticks', 'captures'];

/** The runs of a template, newest first, under an SQL condition. */
export function findRuns(db: Database, condition: string, ...values: unknown[]): RunRow[] {
  const columns =
    'id, scope, fingerprint, today, window, shard, browser_only AS browserOnly, started_at AS startedAt, progress_at AS progressAt, state, traffic, summary';
  return db
    .prepare<unknown[], RunRow & { traffic: string; summary: string | null }>(
      `SELECT ${columns} FROM runs WHERE ${condition}`,
    )
    .all(...values)
    .map((row) => ({
      ...row,
      traffic: JSON.parse(row.traffic) as Traffic,
      summary: JSON.parse(row.summary ?? 'null') as Summary | null,
    }));
}

export function lastRun(db: Database, scope: string, ...states: RunRow['state'][]): RunRow | undefined {
  return findRuns(
    db,
    'scope = ? AND state IN (SELECT value FROM json_each(?)) ORDER BY id DESC LIMIT 1',
    scope,
    JSON.stringify(states),
  )[0];
}

export function beginRun(db: Database, run: NewRun): RunRow {
  const { lastInsertRowid } = db
    .prepare(`INSERT INTO runs (scope, fingerprint, today, window, shard, browser_only, started_at, progress_at)
      VALUES (:scope, :fingerprint, :today, :window, :shard, :browserOnly, :now, :now)`)
    .run({ ...run, now: Date.now() });
  return findRuns(db, 'id = ?', lastInsertRowid)[0]!;
}

/** A failure's folder, wherever the state has been moved since. */
export function evidenceFolder(db: Database, stored: string): string {
  return join(dirname(db.name), 'failures', basename(stored));
}

function clearWork(db: Database, run: number): void {
  const folders = db
    .prepare<[number], string>('SELECT evidence FROM tasks WHERE run = ? AND evidence IS NOT NULL')
    .pluck()
    .all(run);
  for (const table of WORK_TABLES) db.prepare(`DELETE FROM ${table} WHERE run = ?`).run(run);
  for (const folder of folders) rmSync(evidenceFolder(db, folder), { recursive: true, force: true });
}

export function dropRun(db: Database, run: number): void {
  db.transaction(() => {
    clearWork(db, run);
    db.prepare("UPDATE runs SET state = 'dropped' WHERE id = ?").run(run);
  })();
}

/** Stores how a run ended. Once it is finished, the work of its scope's earlier runs is cleared away. */
export function endRun(db: Database, run: RunRow, state: RunRow['state'], summary: Summary): void {
  db.prepare('UPDATE runs SET state = ?, summary = ? WHERE id = ?').run(state, JSON.stringify(summary), run.id);
  if (state === 'open') return;
  db.prepare("UPDATE runs SET state = 'dropped' WHERE scope = ? AND id < ? AND state = 'open'").run(run.scope, run.id);
  for (const { id } of findRuns(
    db,
    'scope = ? AND id < ? AND EXISTS (SELECT 1 FROM tasks WHERE run = runs.id)',
    run.scope,
    run.id,
  ))
    clearWork(db, id);
}

export function moveRun(db: Database, run: RunRow, scope: string): void {
  db.prepare('UPDATE runs SET scope = ? WHERE id = ?').run(scope, run.id);
  run.scope = scope;
}
