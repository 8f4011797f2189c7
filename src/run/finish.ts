import { figure } from '../model/figures.js';
import type { Account } from '../model/source.js';
import { EXIT_CODES, type Summary } from '../model/summary.js';
import { changesTable, keptRows } from '../output/history-tables.js';
import { tableOf, type Table } from '../output/table.js';
import {
  STDOUT,
  filesOf,
  isFile,
  partialOf,
  removePartials,
  shown,
  writeOutputs,
  type Output,
} from '../output/targets.js';
import { inWindow } from '../plan/window.js';
import { carryCrawledPages, carryDetailPages } from '../store/captures.js';
import { goodRuns } from '../store/changes.js';
import { History } from '../store/history.js';
import { clearEarlierRuns, endRun, lastRun, moveRun, noteEnd, savePartOfRun } from '../store/runs.js';
import { fieldsOf, type Template } from '../template/template.js';
import { RECORDS_TO_JUDGE } from './empty-fields.js';
import { doubtfulTasks, gapsOf, missingColumns } from './gaps.js';
import { fillFlawedRecords, keepUnseenRecords } from './last-good.js';
import { countNested } from './nested-counts.js';
import type { RunOptions } from './options.js';
import type { Prepared } from './prepare.js';
import { restateHistory } from './reread.js';
import { LIMITED } from './run-state.js';
import { holdsWork, inTransaction, type RunTables } from './run-tables.js';
import {
  blankFields,
  describeEmptyFields,
  leavesUnfinished,
  lossesSinceLastRun,
  statusOf,
  unmetExpectations,
  type Stop,
} from './verdict.js';

/** What the work came to. */
export interface WorkResult {
  stop: Stop | undefined;
  account: Account;
  expectedRecords?: number;
  shortCuts: Record<string, string>;
  isResumed: boolean;
}

/** The summary of a run that has done nothing yet. */
export function blankSummary({ template, label }: Prepared, startedAt: number): Summary {
  return {
    name: template.name,
    label,
    vars: template.vars,
    status: 'failed',
    startedAt: new Date(startedAt).toISOString(),
    seconds: Math.round((Date.now() - startedAt) / 100) / 10,
    resumed: false,
    records: 0,
    queries: 0,
    requests: 0,
    unverified: 0,
    gaps: [],
    warnings: [],
    skipped: [],
    changes: { added: 0, changed: 0, removed: 0 },
    robots: template.robots,
    shortCuts: {},
    proxies: [],
    outputs: [],
  };
}

interface Judgement {
  blank: string[];
  unmet: string[];
  /** How many documents have no text. */
  textless?: number;
}

/** Why the records are not what the template promises: fields that are always empty, and what `expect` rules out. */
function judgeRecords(
  { db, run, gathered }: RunTables,
  { template }: Prepared,
  options: RunOptions,
  hasHitLimit: boolean,
): Judgement {
  const history = new History(db, run);
  const fields = Object.entries(fieldsOf(template));
  const baseline = options.accept || hasHitLimit ? undefined : history.baseline(inWindow(template, run.today));
  const { nested, textless } = countNested(template, gathered);
  const counts = {
    nested,
    records: gathered.count,
    filled: gathered.filled(fields.map(([name]) => name)),
    baseline,
    blanked: baseline ? history.blanked(fields.flatMap(([name, { optional }]) => (optional ? [] : name))) : new Map(),
  };
  const blank = blankFields(template, counts);
  if (hasHitLimit) return { blank, textless, unmet: [] };
  return {
    blank,
    textless,
    unmet: [...unmetExpectations(template, counts), ...(blank.length > 0 ? [] : lossesSinceLastRun(template, counts))],
  };
}

/** A night on which nothing worked is left unfinished, since finishing it would clear away the pages and the ledger of the last run. */
function wouldDisplaceLastRun(tables: RunTables, { stop, account }: WorkResult): boolean {
  const hasFailed = stop !== undefined || account.gaps.length > 0;
  return hasFailed && !holdsWork(tables) && lastRun(tables.db, tables.run.scope, 'good', 'finished') !== undefined;
}

/** How much of the run was carried over, and how far its sample vouches for that. */
function carriageOf(
  { gathered }: RunTables,
  { results }: Template,
): Pick<Summary, 'carried' | 'stale'> & { warning?: string } {
  if (results?.revisit !== 'changed') return {};
  const { carried = 0, sampled = 0, stale = 0 } = gathered.reused();
  const tested = sampled + stale;
  if (tested === 0) return { carried, stale: carried > 0 ? undefined : 0 };
  const found = `${figure(stale)} of ${figure(tested)} records that were read again had changed, though their rows had not`;
  const likely = `so about ${figure(Math.round((carried * stale) / tested))} of the ${figure(carried)} carried records are out of date`;
  const advice = 'Lower `results.maxAge`, or add a field to `results` that shows such changes';
  return { carried, stale: stale / tested, warning: stale > 0 ? `${found}, ${likely}. ${advice}` : undefined };
}

/** Brings into the WARC file the pages that were not fetched again. Gives a warning for any that it still lacks. */
function carryCaptures({ db, run }: RunTables, { crawl }: Template): string[] {
  const lacking = (crawl ? carryCrawledPages(db, run) : 0) + carryDetailPages(db, run);
  return lacking > 0 ? [`The WARC file lacks ${lacking} of the stored pages, which were not fetched again.`] : [];
}

/** Where the records go: the outputs on exit 0, files beside them on exit 3, 4 and 5, and stdout always. */
function destinations(
  { status }: Summary,
  hasHitLimit: boolean,
  { targets }: Prepared,
  { out, shard }: RunOptions,
): string[] {
  // A part of the records must not replace the whole.
  let wanted = targets;
  if (!out && shard) wanted = [];
  if (!out && hasHitLimit) wanted = [STDOUT];
  if (EXIT_CODES[status] === 0) return wanted;
  const keepsPartial = !['failed', 'interrupted', 'paused'].includes(status);
  return [
    ...(keepsPartial ? wanted.filter(isFile).map(partialOf) : []),
    ...wanted.filter((target) => target === STDOUT),
  ];
}

/** The changes of a run that is about to be taken into the history. Those of shards are known once they are merged. */
function changesOutput({ db, run }: RunTables, { template, changeTargets }: Prepared, { shard }: RunOptions): Output[] {
  if (shard || changeTargets.length === 0) return [];
  const runs = [...goodRuns(db, run.scope), run];
  return [{ table: changesTable(db, template, { runs, isTimed: true }), targets: changeTargets }];
}

/** Judges a run by its ledger, writes its outputs, and only then marks it finished, so that a kill at any point is safe. */
export async function finish(
  tables: RunTables,
  prepared: Prepared,
  options: RunOptions,
  outcome: WorkResult,
): Promise<Summary> {
  const { db, run, ledger, gathered } = tables;
  const { template } = prepared;
  const { stop, account } = outcome;
  const hasHitLimit = stop?.status === 'limited';
  const isOpen = leavesUnfinished(stop, gathered.count > 0 && !options.limit) || wouldDisplaceLastRun(tables, outcome);
  // A limit that was not reached has made no difference, so the run is judged and kept like any other.
  if (options.limit && !hasHitLimit && !isOpen) moveRun(db, run, run.scope.replace(` ${LIMITED}`, ''));
  const history = new History(db, run);
  const window = inWindow(template, run.today);

  // A shard holds only part of the records, so they are judged when the shards are merged.
  const isJudged = (!stop || hasHitLimit) && !options.shard;
  const early = { blank: describeEmptyFields(stop?.emptyFields ?? [], RECORDS_TO_JUDGE), unmet: [] };
  const judged: Judgement = isJudged ? judgeRecords(tables, prepared, options, hasHitLimit) : early;
  const unmet = [...judged.blank, ...judged.unmet];
  const gaps = gapsOf(tables, outcome, judged.blank.length > 0);
  // An allowed gap cannot excuse a run that stays unfinished.
  const status = statusOf(isOpen ? 0 : template.expect.maxGaps, stop, { ...account, gaps }, unmet);
  const isGood = EXIT_CODES[status] === 0 && !hasHitLimit;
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
  const { warning, ...carriage } = carriageOf(tables, template);
  const blank = blankSummary(prepared, run.startedAt);
  const summary: Summary = {
    ...blank,
    ...run.traffic,
    status,
    reason: stop?.reason || unmet.join('\n') || undefined,
    basis: status === 'complete' ? account.basis : undefined,
    resumed: outcome.isResumed,
    unfinished: isOpen || undefined,
    records: gathered.count,
    expectedRecords: outcome.expectedRecords,
    coverage: account.coverage,
    ...carriage,
    queries: ledger.queries,
    audits: account.audits ?? 0,
    unverified: account.unverified,
    documentsWithoutText: judged.textless,
    gaps,
    warnings: [...account.warnings, ...ledger.warnings(), ...(judged.blank.length > 0 ? missingColumns(tables) : [])],
    skipped: ledger.skipped(),
    changes: isOpen || hasHitLimit ? blank.changes : history.compare(areListsWhole ? window : undefined),
    shortCuts: outcome.shortCuts,
  };

  if (warning) summary.warnings.unshift(warning);
  if (prepared.capture && !isOpen) summary.warnings.push(...carryCaptures(tables, template));

  if (isGood) noteEnd(db, run);
  const keepsAll = template.keep === 'all' && isGood;
  const table: Table = {
    ...tableOf(template, () => (keepsAll ? keptRows(db, template, run) : gathered.sorted())),
    isComplete: isGood && areListsWhole && !options.shard,
    earlier: () => keptRows(db, template, run),
    captures: () => ledger.captures(),
    warn: (message) => summary.warnings.includes(message) || summary.warnings.push(message),
  };
  const targets = destinations(summary, hasHitLimit, prepared, options);
  const outputs = [{ table, targets }, ...(isGood ? changesOutput(tables, prepared, options) : [])];
  await writeOutputs(outputs, options.stdout);
  if (EXIT_CODES[status] === 0) await removePartials(table, targets);
  summary.outputs = outputs.flatMap((each) => each.targets.flatMap((target) => filesOf(each.table, target))).map(shown);

  db.transaction(() => {
    if (isGood) history.promote();
    if (stop?.isSiteDown) savePartOfRun(db, run, 'outage', true);
    if (isOpen) return endRun(db, run, 'open', summary);
    // Reading the pages of a run that was stopped can prove nothing.
    if (!stop) savePartOfRun(db, run, 'account', account);
    endRun(db, run, isGood ? 'good' : 'finished', summary);
    clearEarlierRuns(db, run, areListsWhole && unmet.length === 0);
    if (!hasHitLimit) tables.archive.prune(template.archive === 'all');
  })();
  return summary;
}
