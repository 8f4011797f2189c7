import type { Database } from 'better-sqlite3';
import { Frontier } from '../frontier/frontier.js';
import type { TaskSource } from '../model/source.js';
import type { Task } from '../model/task.js';
import { Planner } from '../plan/planner.js';
import { KeyConflicts } from '../store/conflicts.js';
import { DeferredRecords } from '../store/deferred.js';
import { Gathered } from '../store/gathered.js';
import { Ledger } from '../store/ledger.js';
import { beginRun, dropRun, findRuns, lastRun, type RunRow } from '../store/runs.js';
import { scopeOf } from '../store/scope.js';
import type { RunOptions } from './options.js';
import { fingerprintOf, todayIn, windowOf, type Prepared } from './prepare.js';

/** Ends the scope of a run under `--limit`. */
export const LIMITED = 'limit';

const STALE_AFTER_MS = 24 * 3_600_000;

/** A run's rows in the store. */
export interface RunTables {
  db: Database;
  run: RunRow;
  ledger: Ledger;
  gathered: Gathered;
  deferred: DeferredRecords;
  conflicts: KeyConflicts;
}

/** A run as this process finds it. Another process may have begun it. */
export interface RunState extends RunTables {
  source: TaskSource;
  /** Tasks that were under way when the run was stopped. */
  reopened: Task[];
  /** Queries that have ended, but left records with flaws, perhaps for the very reason that the run then stopped. */
  queriesToMend: Task[];
  isResumed: boolean;
}

export function tablesOf(db: Database, run: RunRow): RunTables {
  return {
    db,
    run,
    ledger: new Ledger(db, run.id),
    gathered: new Gathered(db, run.id),
    deferred: new DeferredRecords(db, run.id),
    conflicts: new KeyConflicts(db, run.id),
  };
}

/** Takes a planner through the steps in the ledger. Gives the tasks left open, or nothing if it now plans otherwise. */
function replay(planner: Planner, ledger: Ledger): Task[] | undefined {
  const open = new Map<string, Task>();
  for (const {
    task: { id },
    finding,
  } of ledger.steps()) {
    const task = finding ? open.get(id) : planner.next();
    if (task?.id !== id) return undefined;
    if (finding) planner.learn(task, finding);
    if (finding) open.delete(id);
    else open.set(id, task);
  }
  return [...open.values()];
}

function loadRun(
  db: Database,
  run: RunRow,
  { template }: Prepared,
  { shard }: RunOptions,
  isResumed: boolean,
): RunState | undefined {
  const tables = tablesOf(db, run);
  if (template.crawl)
    return {
      ...tables,
      isResumed,
      reopened: [],
      queriesToMend: [],
      source: new Frontier(db, template, { ...run, shard }),
    };
  const source = new Planner(template, { today: run.today, shard });
  const reopened = replay(source, tables.ledger);
  const flawed = [...new Set(tables.gathered.flawed().map(({ task }) => task))].flatMap(
    (id) => tables.ledger.entry(id) ?? [],
  );
  const queriesToMend =
    run.summary?.status === 'blocked' || run.summary?.status === 'failed'
      ? flawed.filter(({ finding }) => finding).map(({ task }) => task)
      : [];
  return reopened && { ...tables, isResumed, reopened, queriesToMend, source };
}

function reasonToStartAnew(open: RunRow, fingerprint: string, { fresh }: RunOptions): string | undefined {
  const sameTemplate = open.fingerprint.split(' ')[0] === fingerprint.split(' ')[0];
  if (fresh) return '--fresh was given';
  if (open.fingerprint !== fingerprint)
    return sameTemplate ? 'its downloads or WARC file go elsewhere now' : 'the template or an input file has changed';
  return Date.now() - open.progressAt > STALE_AFTER_MS ? 'it has made no progress for a day' : undefined;
}

/** Carries on with the unfinished run if that is sound, and else begins a new one. `browserOnly` says why one must start over. */
export function resumeOrBegin(
  db: Database,
  prepared: Prepared,
  options: RunOptions,
  notice: (message: string) => void,
  browserOnly?: string,
): RunState {
  const { template } = prepared;
  const shard = options.shard ? `${options.shard.index}/${options.shard.count}` : null;
  // A run under --limit must not disturb a real run, nor its history.
  const scope = [scopeOf(template, db), shard, options.limit && LIMITED].filter(Boolean).join(' ');
  const fingerprint = fingerprintOf(prepared);
  const open = lastRun(db, scope, 'open');
  if (open) {
    const reason = browserOnly ?? reasonToStartAnew(open, fingerprint, options);
    const runState = reason || options.limit ? undefined : loadRun(db, open, prepared, options, true);
    if (runState)
      notice(
        `Carrying on with the run of ${new Date(open.startedAt).toISOString().slice(0, 16).replace('T', ' ')} UTC.`,
      );
    if (runState) return runState;
    if (!options.limit)
      notice(`Starting a new run in place of the unfinished one: ${reason ?? 'this version plans it otherwise'}.`);
    dropRun(db, open.id);
  } else if (!options.limit && !('varsFile' in options && options.varsFile)) {
    const [other] = findRuns(
      db,
      "state = 'open' AND scope NOT LIKE '% %' AND scope != ? AND progress_at > ?",
      scopeOf(template, db),
      Date.now() - STALE_AFTER_MS,
    );
    if (other)
      notice('Starting a new run: the unfinished one has other variables, and is kept for when they are used again.');
  }
  const today = (browserOnly && open?.today) || todayIn(template);
  const run = beginRun(db, {
    scope,
    fingerprint,
    today,
    window: windowOf(template, today),
    shard,
    browserOnly: browserOnly ?? null,
  });
  return loadRun(db, run, prepared, options, false)!;
}
