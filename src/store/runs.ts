import { rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Database } from 'better-sqlite3';
import type { Account } from '../model/source.js';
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
  /** A digest for each key of the template that decides which pages are asked for. Format 1 has none. */
  asking: Record<string, string> | null;
  /** The id of the reading that its records have. */
  reading: string | null;
  /** How long processes have worked on it. */
  workedMs: number;
  startedAt: number;
  /** When it last got further. For a good run, that is when it ended. */
  progressAt: number;
  state: 'open' | 'dropped' | 'finished' | 'good';
  traffic: Traffic;
  summary: Summary | null;
}

export type NewRun = Pick<
  RunRow,
  'scope' | 'fingerprint' | 'today' | 'window' | 'shard' | 'browserOnly' | 'asking' | 'reading'
>;

const WORK_TABLES = ['tasks', 'gathered', 'notes', 'ticks', 'captures', 'answers'];

/** The runs of a template, newest first, under an SQL condition. */
export function findRuns(db: Database, condition: string, ...values: unknown[]): RunRow[] {
  const columns =
    'id, scope, fingerprint, today, window, shard, browser_only AS browserOnly, asking, reading, worked_ms AS workedMs, started_at AS startedAt, progress_at AS progressAt, state, traffic, summary';
  return db
    .prepare<
      unknown[],
      Omit<RunRow, 'asking' | 'traffic' | 'summary'> & Record<'asking' | 'summary', string | null> & { traffic: string }
    >(`SELECT ${columns} FROM runs WHERE ${condition}`)
    .all(...values)
    .map((row) => ({
      ...row,
      asking: JSON.parse(row.asking ?? 'null') as RunRow['asking'],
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
    .prepare(`INSERT INTO runs (scope, fingerprint, today, window, shard, browser_only, asking, reading, started_at, progress_at)
      VALUES (:scope, :fingerprint, :today, :window, :shard, :browserOnly, :asking, :reading, :now, :now)`)
    .run({ ...run, asking: JSON.stringify(run.asking), now: Date.now() });
  return findRuns(db, 'id = ?', lastInsertRowid)[0]!;
}

/** A new run that holds all the work of one that has ended. */
export function copyRun(db: Database, from: RunRow): RunRow {
  const run = beginRun(db, from);
  const ids = { from: from.id, to: run.id };
  db.prepare('UPDATE runs SET hints = (SELECT hints FROM runs WHERE id = :from) WHERE id = :to').run(ids);
  const columnsOf = db
    .prepare<[string], string>("SELECT name FROM pragma_table_info(?) WHERE name != 'run' AND pk = 0")
    .pluck();
  for (const table of WORK_TABLES.filter((name) => name !== 'ticks')) {
    const columns = columnsOf.all(table).join();
    db.prepare(
      `INSERT INTO ${table} (run, ${columns}) SELECT :to, ${columns} FROM ${table} WHERE run = :from ORDER BY rowid`,
    ).run(ids);
  }
  // Only the latest crawl of a scope is kept, so its rows are moved.
  const crawlTables = `SELECT t.name FROM sqlite_schema t, pragma_table_info(t.name) c
    WHERE t.type = 'table' AND t.name GLOB 'crawl_*' AND c.name = 'run'`;
  for (const table of db.prepare<[], string>(crawlTables).pluck().all())
    db.prepare(`UPDATE ${table} SET run = :to WHERE run = :from`).run(ids);
  return run;
}

/** Notes that a run goes on under an edited template. */
export function retemplateRun(
  db: Database,
  run: RunRow,
  edited: Pick<RunRow, 'fingerprint' | 'asking' | 'reading'>,
): void {
  Object.assign(run, edited);
  db.prepare('UPDATE runs SET fingerprint = ?, asking = ?, reading = ? WHERE id = ?').run(
    run.fingerprint,
    JSON.stringify(run.asking),
    run.reading,
    run.id,
  );
}

/** The parts of a run that are read only on demand. */
interface RunParts {
  hints: unknown;
  account: Account;
  /** It was stopped by a site that was down, so its failures are no answers. */
  outage: boolean;
}

export function partOfRun<Name extends keyof RunParts>(
  db: Database,
  run: RunRow,
  name: Name,
): RunParts[Name] | undefined {
  const text = db.prepare<[number], string | null>(`SELECT ${name} FROM runs WHERE id = ?`).pluck().get(run.id);
  return text ? (JSON.parse(text) as RunParts[Name]) : undefined;
}

export function savePartOfRun<Name extends keyof RunParts>(
  db: Database,
  run: RunRow,
  name: Name,
  part: RunParts[Name],
): void {
  db.prepare(`UPDATE runs SET ${name} = ? WHERE id = ?`).run(JSON.stringify(part), run.id);
}

/** A failure's folder, wherever the state has been moved since. */
export function evidenceFolder(db: Database, stored: string): string {
  return join(dirname(db.name), 'failures', basename(stored));
}

function clearWork(db: Database, run: number, keepsRecords = false): void {
  const folders = db
    .prepare<[number], string>('SELECT evidence FROM tasks WHERE run = ? AND evidence IS NOT NULL')
    .pluck()
    .all(run);
  for (const table of WORK_TABLES.filter((name) => name !== 'gathered' || !keepsRecords))
    db.prepare(`DELETE FROM ${table} WHERE run = ?`).run(run);
  db.prepare('UPDATE runs SET hints = NULL, account = NULL WHERE id = ?').run(run);
  // A copy of the run may still name a folder.
  const kept = db.prepare<[], string>('SELECT evidence FROM tasks WHERE evidence IS NOT NULL').pluck();
  const stillNamed = new Set(folders.length > 0 ? kept.all() : []);
  for (const folder of folders.filter((each) => !stillNamed.has(each)))
    rmSync(evidenceFolder(db, folder), { recursive: true, force: true });
}

/** Gives a run up. Its work stays until a later run ends. */
export function setAside(db: Database, run: number): void {
  db.prepare("UPDATE runs SET state = 'dropped' WHERE id = ?").run(run);
}

export function dropRun(db: Database, run: number): void {
  db.transaction(() => {
    clearWork(db, run);
    setAside(db, run);
  })();
}

/** Notes that a run's work has ended now, which is the time that its changes go by. */
export function noteEnd(db: Database, run: RunRow): void {
  run.progressAt = Date.now();
  db.prepare('UPDATE runs SET progress_at = ? WHERE id = ?').run(run.progressAt, run.id);
}

export function endRun(db: Database, run: RunRow, state: RunRow['state'], summary: Summary): void {
  db.prepare('UPDATE runs SET state = ?, summary = ? WHERE id = ?').run(state, JSON.stringify(summary), run.id);
}

/** The runs that ended with gaps and nothing else amiss, and still have records. They are not in the history, yet their whole records are sound. */
export function runsWithOnlyGaps(db: Database, scope: string): RunRow[] {
  const condition = `scope = ? AND state = 'finished' AND summary ->> 'status' = 'incomplete' AND summary ->> 'reason' IS NULL
    AND EXISTS (SELECT 1 FROM gathered WHERE run = runs.id) ORDER BY id DESC`;
  return findRuns(db, condition, scope);
}

/** Clears away the work of the runs before one that has ended. Unless that `knowsAll` records, those that only they hold stay. */
export function clearEarlierRuns(db: Database, { id, scope }: RunRow, knowsAll: boolean): void {
  db.prepare("UPDATE runs SET state = 'dropped' WHERE scope = ? AND id < ? AND state = 'open'").run(scope, id);
  const withGaps = runsWithOnlyGaps(db, scope).map((run) => run.id);
  const isSound = withGaps.includes(id) || lastRun(db, scope, 'good')?.id === id;
  const hasWork =
    'EXISTS (SELECT 1 FROM tasks WHERE run = runs.id) OR EXISTS (SELECT 1 FROM gathered WHERE run = runs.id)';
  const dropSuperseded = db.prepare(`DELETE FROM gathered WHERE run = ?
    AND (flaws IS NOT NULL OR key IN (SELECT key FROM gathered WHERE run = ? AND flaws IS NULL AND reuse IS NOT 'kept'))`);
  for (const earlier of findRuns(db, `scope = ? AND id < ? AND (${hasWork})`, scope, id)) {
    const keepsRecords = !knowsAll && withGaps.includes(earlier.id);
    clearWork(db, earlier.id, keepsRecords);
    if (keepsRecords && isSound) dropSuperseded.run(earlier.id, id);
  }
}

export function moveRun(db: Database, run: RunRow, scope: string): void {
  db.prepare('UPDATE runs SET scope = ? WHERE id = ?').run(scope, run.id);
  run.scope = scope;
}
