import { dirname } from 'node:path';
import type { Database } from 'better-sqlite3';
import { UsageError } from '../model/halt.js';
import type { Summary } from '../model/summary.js';
import { Gathered } from '../store/gathered.js';
import { copyRun, dropRun, lastRun, partOfRun, type RunRow } from '../store/runs.js';
import { nothingStored } from '../store/scope.js';
import type { Template } from '../template/template.js';
import { finish } from './finish.js';
import type { Observer, RunOptions } from './options.js';
import type { Prepared } from './prepare.js';
import { adopt, runScope } from './run-state.js';
import { inTransaction, tablesOf } from './run-tables.js';

const STILL_OPEN = 'the run is unfinished. Its records have been read again, and `export --unfinished` writes them';

/** The run whose pages are read offline: the unfinished one if that holds any records, and else the last to end. */
export function runToReread(db: Database, template: Template, options: RunOptions): RunRow {
  const scope = runScope(db, template, options);
  const open = lastRun(db, scope, 'open');
  const run = open && new Gathered(db, open.id).count > 0 ? open : lastRun(db, scope, 'good', 'finished');
  if (!run) throw nothingStored(template, options.state);
  return run;
}

export function needsOtherPages({ file, name }: Template, reason: string): UsageError {
  return new UsageError(
    `${file ?? name}  this needs other pages than the last run stored: ${reason}. Run without --offline`,
  );
}

/** Reads the last run's pages by today's template, and judges the result as a run of its own. It makes no request. */
export async function runOffline(
  db: Database,
  prepared: Prepared,
  options: RunOptions,
  observer: Observer,
): Promise<Summary> {
  const { template } = prepared;
  const last = runToReread(db, template, options);
  const isOpen = last.state === 'open';
  const account = isOpen ? { gaps: [], warnings: [], unverified: 0, limited: false } : partOfRun(db, last, 'account');
  if (!new Gathered(db, last.id).hasPages()) throw needsOtherPages(template, 'it has no archive');
  if (!account) throw needsOtherPages(template, 'it was stopped before it had asked for all of them');
  // All of it is one transaction, so a kill leaves the state as it was.
  const done = await inTransaction(db, async () => {
    const empty = isOpen ? undefined : lastRun(db, last.scope, 'open');
    if (empty) dropRun(db, empty.id);
    const tables = tablesOf(db, isOpen ? last : copyRun(db, last));
    const reason = await adopt(tables, prepared, options, (message) => observer.notice(message));
    if (reason) throw needsOtherPages(template, reason);
    const summary = await finish(tables, prepared, options, {
      stop: isOpen ? { status: 'paused', reason: STILL_OPEN } : undefined,
      account,
      expectedRecords: last.summary?.expectedRecords,
      shortCuts: {},
      isResumed: false,
    });
    return { summary, run: tables.run.id };
  });
  observer.storing?.(dirname(db.name), done.run);
  return done.summary;
}
