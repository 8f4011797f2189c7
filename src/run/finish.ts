import { BARE_DETAIL } from '../model/record.js';
import type { Account } from '../model/source.js';
import { EXIT_CODES, type ReportedGap, type Summary } from '../model/summary.js';
import { describeTask } from '../model/task.js';
import { tableOf, type Table } from '../output/table.js';
import { STDOUT, filesOf, isFile, partialOf, removePartials, shown, writeTargets } from '../output/targets.js';
import { inWindow } from '../plan/window.js';
import { describeDoubt } from '../read/checks/check.js';
import { isMissingColumn } from '../read/fields.js';
import { carryCrawledPages } from '../store/captures.js';
import { History } from '../store/history.js';
import { endRun, moveRun } from '../store/runs.js';
import { fieldsOf } from '../template/template.js';
import type { Stop } from './coordinator.js';
import { countNested } from './nested-counts.js';
import type { RunOptions } from './options.js';
import type { Prepared } from './prepare.js';
import { LIMITED, type RunTables } from './run-state.js';
import { blankFields, leavesUnfinished, lossesSinceLastRun, statusOf, unmetExpectations } from './verdict.js';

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

/** If a field is empty in every record, these flaws show a mistake in the template, and no gap in the records. */
const isOfTemplate = (flaw: string): boolean => flaw.includes(BARE_DETAIL) || isMissingColumn(flaw);

function gapsOf(
  { ledger, gathered, conflicts }: RunTables,
  { account, stop }: WorkResult,
  hasBlankField: boolean,
): ReportedGap[] {
  const describe = (task: string): string => {
    const entry = ledger.entry(task);
    return entry ? describeTask(entry.task) : task;
  };
  const shownKey = (key: string): string => key.slice(1, -1).slice(0, 120);
  const ofQueries = account.gaps.map(({ query, reason, task }) => ({
    query,
    reason,
    task,
    evidence: task && ledger.entry(task)?.evidence,
  }));
  const ofRecords = gathered
    .flawed()
    .filter(({ flaws }) => !hasBlankField || !flaws.every(isOfTemplate))
    .map(({ key, task, flaws }) => ({
      query: describe(task),
      record: key,
      reason: `record ${shownKey(key)}: ${flaws.join('; ')}`,
    }));
  const ofKeys = conflicts.all().map(({ key, tasks, difference }) => {
    const message = `two different rows have the key ${shownKey(key)}: ${difference}. Add a field to \`key\` that tells them apart`;
    return { query: tasks.map(describe).join(' and '), reason: describeDoubt({ check: 'keys-are-unique', message }) };
  });
  const ofRest = stop?.status === 'incomplete' ? [{ query: 'the remaining queries', reason: stop.reason! }] : [];
  return [...ofQueries, ...ofRecords, ...ofKeys, ...ofRest];
}

/** The columns that the template names and no table had, which is the likely cause of a field that is always empty. */
function missingColumns({ gathered }: RunTables): string[] {
  return [...new Set(gathered.flawed().flatMap(({ flaws }) => flaws.filter(isMissingColumn)))];
}

/** Why the records are not what the template promises: fields that are always empty, and what `expect` rules out. */
function judgeRecords(
  { db, run, gathered }: RunTables,
  { template }: Prepared,
  options: RunOptions,
  hasHitLimit: boolean,
): { blank: string[]; unmet: string[]; textless?: number } {
  const history = new History(db, run);
  const fields = Object.entries(fieldsOf(template));
  const baseline = options.accept || hasHitLimit ? undefined : history.baseline(inWindow(template, run.today));
  const { nested, textless } = countNested(template, () => gathered.sorted());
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
  const keepsPartial = status !== 'failed' && status !== 'interrupted';
  return [
    ...(keepsPartial ? wanted.filter(isFile).map(partialOf) : []),
    ...wanted.filter((target) => target === STDOUT),
  ];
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
  const isOpen = leavesUnfinished(stop);
  // A limit that was not reached has made no difference, so the run is judged and kept like any other.
  if (options.limit && !hasHitLimit && !isOpen) moveRun(db, run, run.scope.replace(` ${LIMITED}`, ''));
  const history = new History(db, run);
  const window = inWindow(template, run.today);

  // A shard holds only part of the records, so they are judged when the shards are merged.
  const isJudged = (!stop || hasHitLimit) && !options.shard;
  const judged = isJudged ? judgeRecords(tables, prepared, options, hasHitLimit) : { blank: [], unmet: [] };
  const unmet = [...judged.blank, ...judged.unmet];
  const gaps = gapsOf(tables, outcome, judged.blank.length > 0);
  const status = statusOf(template, stop, { ...account, gaps }, unmet);
  const isGood = EXIT_CODES[status] === 0 && !hasHitLimit;
  const blank = blankSummary(prepared, run.startedAt);
  const summary: Summary = {
    ...blank,
    ...run.traffic,
    status,
    reason: (stop?.status !== 'incomplete' && stop?.reason) || unmet.join('\n') || undefined,
    basis: status === 'complete' ? account.basis : undefined,
    resumed: outcome.isResumed,
    records: gathered.count,
    expectedRecords: outcome.expectedRecords,
    coverage: account.coverage,
    queries: ledger.queries,
    audits: account.audits ?? 0,
    unverified: account.unverified,
    documentsWithoutText: judged.textless,
    gaps,
    warnings: [...account.warnings, ...ledger.warnings(), ...(judged.blank.length > 0 ? missingColumns(tables) : [])],
    skipped: ledger.skipped(),
    changes: isOpen || hasHitLimit ? blank.changes : history.compare(status === 'complete' ? window : undefined),
    shortCuts: outcome.shortCuts,
  };

  const uncaptured = prepared.capture && template.crawl ? carryCrawledPages(db, run) : 0;
  if (uncaptured > 0)
    summary.warnings.push(
      `The WARC file lacks ${uncaptured} of the stored pages. The next runs will ask for them first.`,
    );

  const keepsAll = template.keep === 'all' && isGood;
  const table: Table = {
    ...tableOf(template, () => (keepsAll ? history.withEarlier() : gathered.sorted())),
    isComplete: status === 'complete' && !options.shard,
    earlier: () => history.withEarlier(),
    captures: () => ledger.captures(),
    warn: (message) => summary.warnings.includes(message) || summary.warnings.push(message),
  };
  const targets = destinations(summary, hasHitLimit, prepared, options);
  await writeTargets(table, targets, options.stdout);
  if (EXIT_CODES[status] === 0) await removePartials(table, targets);
  summary.outputs = targets.flatMap((target) => filesOf(table, target)).map(shown);

  db.transaction(() => {
    if (isGood) history.promote();
    endRun(db, run, isGood ? 'good' : isOpen ? 'open' : 'finished', summary);
  })();
  return summary;
}
