import type { Summary } from '../model/summary.js';
import { inWindow } from '../plan/window.js';
import { History } from '../store/history.js';
import { clearEarlierRuns, endRun, lastRun, moveRun, noteEnd, savePartOfRun } from '../store/runs.js';
import { doubtfulTasks } from './gaps.js';
import { judge, type WorkResult } from './judge.js';
import { fillFlawedRecords, keepUnseenRecords } from './last-good.js';
import type { RunOptions } from './options.js';
import type { Prepared } from './prepare.js';
import { restateHistory } from './reread.js';
import { LIMITED } from './run-state.js';
import { holdsWork, inTransaction, tablesOf, type RunTables } from './run-tables.js';
import { summaryOf } from './summary.js';
import { writeRun } from './write-run.js';

/** A limit that was not reached has made no difference, so the run joins the others, unless it would displace unfinished work. */
function joinRealRuns({ db, run }: RunTables, { stop }: WorkResult): boolean {
  const scope = run.scope.replace(` ${LIMITED}`, '');
  const open = lastRun(db, scope, 'open');
  if (stop || (open && holdsWork(tablesOf(db, open)))) return false;
  moveRun(db, run, scope);
  return true;
}

/** Judges a run by its ledger, writes its outputs, and only then marks it finished, so that a kill at any point is safe. */
export async function finish(
  tables: RunTables,
  prepared: Prepared,
  options: RunOptions,
  result: WorkResult,
): Promise<Summary> {
  const { db, run, archive } = tables;
  const { template } = prepared;
  const { stop, account } = result;
  const isPreview = options.limit !== undefined && !joinRealRuns(tables, result);
  const judgement = judge(tables, template, options, result, isPreview);
  const { isGood, isOpen, gaps, unmet } = judgement;

  const history = new History(db, run);
  const window = inWindow(template, run.today);
  if (isGood) await inTransaction(db, () => restateHistory(tables, history, prepared));
  const doubtful = doubtfulTasks(tables, history, template, account);
  const isCutOff = stop !== undefined || account.limited || account.coverage !== undefined;
  const areListsWhole = !isCutOff && doubtful.length === 0;
  if (isGood && gaps.length > 0) {
    db.transaction(() => {
      fillFlawedRecords(tables, history, template);
      keepUnseenRecords(tables, history, template, { tasks: doubtful, window });
    })();
  }
  const summary = summaryOf(tables, prepared, result, judgement);
  if (!isOpen && !isPreview) summary.changes = history.compare(areListsWhole ? window : undefined);
  if (isGood) noteEnd(db, run);

  const { outputs, warnings } = await writeRun(tables, prepared, options, { ...judgement, areListsWhole });
  summary.outputs = outputs;
  summary.warnings.push(...warnings);

  db.transaction(() => {
    if (stop?.isSiteDown) savePartOfRun(db, run, 'outage', true);
    if (stop?.status === 'blocked') tables.gathered.forgetLatestRefusals(template.pace.concurrency);
    if (isOpen) return endRun(db, run, 'open', summary);
    if (isGood) history.promote();
    // Reading the pages of a run that was stopped can prove nothing.
    if (!stop) savePartOfRun(db, run, 'account', account);
    endRun(db, run, isGood ? 'good' : 'finished', summary);
    clearEarlierRuns(db, run, areListsWhole && unmet.length === 0);
    if (!isPreview) archive.prune(template.archive === 'all');
  })();
  return summary;
}
