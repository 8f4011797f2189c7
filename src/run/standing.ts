// Runs that need no work, since the verdict of their last run still stands.
import type { Database } from 'better-sqlite3';
import type { Summary } from '../model/summary.js';
import { openStored } from '../store/database.js';
import { lastRun, type RunRow } from '../store/runs.js';
import { stateFolder } from '../store/scope.js';
import type { RunOptions } from './options.js';
import { fingerprintOf, type Prepared } from './prepare.js';
import { runScope } from './run-state.js';

const NOTHING_DONE = {
  requests: 0,
  seconds: 0,
  proxies: [],
  outputs: [],
  changes: { added: 0, changed: 0, removed: 0 },
};

const latestRun = (db: Database, { template }: Prepared, options: RunOptions): RunRow | undefined =>
  lastRun(db, runScope(db, template, options), 'open', 'finished', 'good');

function standingSummary(run: RunRow | undefined, prepared: Prepared): Summary | undefined {
  const stands = run && run.state !== 'open' && run.fingerprint === fingerprintOf(prepared);
  return stands && run.summary ? { ...run.summary, ...NOTHING_DONE } : undefined;
}

/** For --retry: the summary of the last run, if that was good and had no gap. */
export function summaryWithoutGaps(db: Database, prepared: Prepared, options: RunOptions): Summary | undefined {
  const run = latestRun(db, prepared, options);
  return run?.state === 'good' && run.summary?.gaps.length === 0 ? standingSummary(run, prepared) : undefined;
}

/**
 * Several runs under --for make a round, which may take several jobs. While any of them is paused, those that have ended
 * wait, or the last would never get their turn. Gives the summary of each one that waits.
 */
export function endedInThisRound(runs: Prepared[], options: RunOptions): (Summary | undefined)[] {
  if (options.forMs === undefined || runs.length < 2 || options.fresh || options.offline) return [];
  const latest = runs.map((prepared) => {
    const db = openStored(stateFolder(prepared.template, options.state));
    try {
      return db && latestRun(db, prepared, options);
    } finally {
      db?.close();
    }
  });
  const isUnderWay = latest.some((run) => run?.state === 'open' && run.summary?.status === 'paused');
  return isUnderWay ? runs.map((prepared, at) => standingSummary(latest[at], prepared)) : [];
}
