// Which run a command works on: the unfinished one, a copy of the last one, or a new one.
import type { Database } from 'better-sqlite3';
import { UsageError } from '../model/halt.js';
import { duration } from '../output/wording.js';
import { hintsFromLastRun } from '../plan/hints.js';
import { Ledger } from '../store/ledger.js';
import { saveReading } from '../store/readings.js';
import { beginRun, copyRun, dropRun, findRuns, lastRun, partOfRun, savePartOfRun, type RunRow } from '../store/runs.js';
import { nothingStored, scopeOf } from '../store/scope.js';
import type { Template } from '../template/template.js';
import { editSince, readingOf, templateColumns } from './edits.js';
import { fieldsEmptySoFar } from './empty-fields.js';
import type { Notice, RunOptions } from './options.js';
import { todayIn, windowOf, type Prepared } from './prepare.js';
import { planningOf, reopenFailures, type Planning } from './replan.js';
import { PagesDoNotFit, adoptTemplate } from './reread.js';
import { holdsWork, inTransaction, tablesOf, type RunTables } from './run-tables.js';

/** Ends the scope of a run under `--limit`. */
export const LIMITED = 'limit';

const EXPIRES_AFTER_DAYS = 30;
const EXPIRES_AFTER_MS = EXPIRES_AFTER_DAYS * 86_400_000;
/** An edit may drop this much unfinished work unasked. */
const MOST_DROPPED_MS = 3_600_000;

/** A run as this process finds it. Another process may have begun it. */
export interface RunState extends RunTables, Planning {
  isResumed: boolean;
}

const shardOf = ({ shard }: RunOptions): string | null => (shard ? `${shard.index}/${shard.count}` : null);
const hasExpired = ({ progressAt }: RunRow): boolean => Date.now() - progressAt > EXPIRES_AFTER_MS;
const nameOf = ({ startedAt }: RunRow): string =>
  `the run of ${new Date(startedAt).toISOString().slice(0, 16).replace('T', ' ')} UTC`;

/** A run under --limit must not disturb a real run, nor its history. */
export function runScope(db: Database, template: Template, options: RunOptions): string {
  return [scopeOf(template, db), shardOf(options), options.limit && LIMITED].filter(Boolean).join(' ');
}

/** Brings a run's records into line with today's template. Gives the reason if its pages do not allow that. */
export async function adopt(
  tables: RunTables,
  prepared: Prepared,
  options: RunOptions,
  notice: Notice,
): Promise<string | undefined> {
  tables.gathered.dropKept();
  const edit = editSince(tables, prepared);
  if (edit.kind === 'other') return edit.reason;
  if (edit.kind === 'fields' && !options.offline)
    notice('The fields have changed, so the stored pages are read again.');
  try {
    await inTransaction(tables.db, () =>
      adoptTemplate(tables, prepared, options, edit.kind === 'fields' || options.offline === true),
    );
    return undefined;
  } catch (error) {
    if (error instanceof PagesDoNotFit) return error.message;
    throw error;
  }
}

const costOf = ({ workedMs, traffic }: RunRow, { pace }: Template): number =>
  Math.max(workedMs, traffic.requests * pace.intervalMs);

/** If the template was not mended, the site was at fault, and what it gave then is better asked for again. */
function wasSpoiltBySite(tables: RunTables, prepared: Prepared): boolean {
  const { run } = tables;
  const { template } = prepared;
  const isUnmended = run.summary?.status === 'unexpected' && editSince(tables, prepared).kind === 'none';
  return isUnmended && costOf(run, template) <= MOST_DROPPED_MS && Boolean(fieldsEmptySoFar(tables, template)?.length);
}

function refuseToDropMuch(open: RunRow, template: Template, reason: string): void {
  const { file, name } = template;
  const costMs = costOf(open, template);
  if (costMs <= MOST_DROPPED_MS) return;
  const loss = `${nameOf(open)} is unfinished, and its ${duration(costMs / 1000)} of work would be lost: ${reason}`;
  throw new UsageError(`${file ?? name}  ${loss}.\nUndo that edit to carry on, or run with --fresh to start anew.`);
}

/** The unfinished run, if it can be carried on. Otherwise it is dropped. */
async function resume(
  tables: RunTables,
  prepared: Prepared,
  options: RunOptions,
  notice: Notice,
): Promise<RunState | undefined> {
  const { db, run } = tables;
  const { template } = prepared;
  let reason = options.fresh ? '--fresh was given' : undefined;
  if (hasExpired(run)) reason ??= `it has made no progress for ${EXPIRES_AFTER_DAYS} days`;
  if (wasSpoiltBySite(tables, prepared)) reason ??= 'a field was empty in its first records';
  if (!reason) {
    reason = await adopt(tables, prepared, options, notice);
    if (reason) refuseToDropMuch(run, template, reason);
  }
  if (reason) {
    notice(`Starting a new run in place of the unfinished one: ${reason}.`);
    dropRun(db, run.id);
    return undefined;
  }
  notice(`Carrying on with ${nameOf(run)}.`);
  if (partOfRun(db, run, 'outage')) {
    reopenFailures(tables, template);
    savePartOfRun(db, run, 'outage', false);
  }
  return { ...tables, ...planningOf(tables, template, options), isResumed: true };
}

/** A copy of the last run that has ended, with its gaps open again. */
function retry(db: Database, prepared: Prepared, options: RunOptions, notice: Notice): Promise<RunState> {
  const { template } = prepared;
  const last = lastRun(db, runScope(db, template, options), 'good', 'finished');
  if (!last) throw nothingStored(template, options.state);
  const refusal = (reason: string): Error =>
    new UsageError(
      `${template.file ?? template.name}  ${nameOf(last)} cannot be mended: ${reason}. Run without --retry`,
    );
  if (hasExpired(last)) throw refusal(`it is over ${EXPIRES_AFTER_DAYS} days old`);
  return inTransaction(db, async () => {
    const tables = tablesOf(db, copyRun(db, last));
    const reason = await adopt(tables, prepared, options, notice);
    if (reason) throw refusal(reason);
    const gaps = last.summary?.gaps ?? [];
    notice(`Asking again for the gaps of ${nameOf(last)}.`);
    const ofQueries = gaps.filter(({ record }) => record === undefined);
    if (ofQueries.length > 0) reopenFailures(tables, template, ofQueries);
    return { ...tables, ...planningOf(tables, template, options), isResumed: true };
  });
}

function mentionOtherVariables(db: Database, template: Template, notice: Notice): void {
  const condition = "state = 'open' AND scope NOT LIKE '% %' AND scope != ?";
  if (findRuns(db, condition, scopeOf(template, db)).some((run) => !hasExpired(run)))
    notice('Starting a new run: the unfinished one has other variables, and is kept for when they are used again.');
}

/** Begins a run. One that starts over in the browser says why, and keeps the `today` of the run that it replaces. */
export function begin(
  db: Database,
  prepared: Prepared,
  options: RunOptions,
  { browserOnly = null, today = todayIn(prepared.template) }: Partial<Pick<RunRow, 'browserOnly' | 'today'>> = {},
): RunState {
  const { template } = prepared;
  const scope = runScope(db, template, options);
  const last = lastRun(db, scope, 'good', 'finished');
  const run = db.transaction(() => {
    saveReading(db, readingOf(template));
    const window = windowOf(template, today);
    const begun = beginRun(db, {
      ...templateColumns(prepared),
      scope,
      today,
      window,
      shard: shardOf(options),
      browserOnly,
    });
    if (last && template.form?.split.length)
      savePartOfRun(db, begun, 'hints', hintsFromLastRun(template, today, new Ledger(db, last.id).entries()));
    return begun;
  })();
  const tables = tablesOf(db, run);
  return { ...tables, ...planningOf(tables, template, options), isResumed: false };
}

export async function resumeOrBegin(
  db: Database,
  prepared: Prepared,
  options: RunOptions,
  notice: Notice,
): Promise<RunState> {
  const { template } = prepared;
  const open = lastRun(db, runScope(db, template, options), 'open');
  const tables = open && tablesOf(db, open);
  // With nothing to carry on, a new run is better: it has today's date.
  const cameToNothing = tables && open.summary !== null && !holdsWork(tables);
  if (open && (options.limit || cameToNothing)) {
    dropRun(db, open.id);
    return begin(db, prepared, options);
  }
  const resumed = tables && (await resume(tables, prepared, options, notice));
  if (resumed) return resumed;
  if (options.retry) return retry(db, prepared, options, notice);
  if (!open && !options.limit && !('varsFile' in options && options.varsFile))
    mentionOtherVariables(db, template, notice);
  return begin(db, prepared, options);
}
