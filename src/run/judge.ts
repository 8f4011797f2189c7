import type { Account } from '../model/source.js';
import { EXIT_CODES, type ReportedGap, type Status } from '../model/summary.js';
import { inWindow } from '../plan/window.js';
import { History } from '../store/history.js';
import { lastRun } from '../store/runs.js';
import { fieldsOf, type Template } from '../template/template.js';
import { RECORDS_TO_JUDGE } from './empty-fields.js';
import { gapsOf, missingColumns } from './gaps.js';
import { countNested } from './nested-counts.js';
import type { RunOptions } from './options.js';
import { holdsWork, type RunTables } from './run-tables.js';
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

export interface Judgement {
  status: Status;
  gaps: ReportedGap[];
  /** Why the records are not what the template promises. */
  unmet: string[];
  /** The likely causes of a field that is always empty. */
  missingColumns: string[];
  /** How many documents have no text. */
  textless?: number;
  /** The next run carries on with it. */
  isOpen: boolean;
  /** It goes into the history. */
  isGood: boolean;
  /** It is a run under --limit, which has to leave the outputs and the history alone. */
  isPreview: boolean;
}

/** The fields that are always empty, and what `expect` or the last good run rules out. */
function judgeRecords(
  { db, run, gathered }: RunTables,
  template: Template,
  { accept }: RunOptions,
  isPreview: boolean,
): { blank: string[]; unmet: string[]; textless?: number } {
  const history = new History(db, run);
  const fields = Object.entries(fieldsOf(template));
  const baseline = accept || isPreview ? undefined : history.baseline(inWindow(template, run.today));
  const { nested, textless } = countNested(template, gathered);
  const counts = {
    nested,
    records: gathered.count,
    filled: gathered.filled(fields.map(([name]) => name)),
    baseline,
    blanked: baseline ? history.blanked(fields.flatMap(([name, { optional }]) => (optional ? [] : name))) : new Map(),
  };
  const blank = blankFields(template, counts);
  if (isPreview) return { blank, textless, unmet: [] };
  const losses = blank.length > 0 ? [] : lossesSinceLastRun(template, counts);
  return { blank, textless, unmet: [...unmetExpectations(template, counts), ...losses] };
}

/** Finishing a night on which nothing worked would clear away the pages and the ledger of the last run. */
function wouldDisplaceLastRun(tables: RunTables, { stop, account }: WorkResult): boolean {
  const hasFailed = stop !== undefined || account.gaps.length > 0;
  return hasFailed && !holdsWork(tables) && lastRun(tables.db, tables.run.scope, 'good', 'finished') !== undefined;
}

export function judge(
  tables: RunTables,
  template: Template,
  options: RunOptions,
  result: WorkResult,
  isPreview: boolean,
): Judgement {
  const { stop, account } = result;
  const isOpen =
    leavesUnfinished(stop, tables.gathered.count > 0 && !isPreview) || wouldDisplaceLastRun(tables, result);
  // A shard holds only part of the records, so they are judged when the shards are merged.
  const hasAllRecords = (!stop || stop.status === 'limited') && !options.shard;
  const { blank, unmet, textless } = hasAllRecords
    ? judgeRecords(tables, template, options, isPreview)
    : { blank: describeEmptyFields(stop?.emptyFields ?? [], RECORDS_TO_JUDGE), unmet: [], textless: undefined };
  const gaps = gapsOf(tables, result, blank.length > 0);
  // An allowed gap cannot excuse a run that stays unfinished.
  const status = statusOf(isOpen ? 0 : template.expect.maxGaps, stop, { ...account, gaps }, [...blank, ...unmet]);
  return {
    status,
    gaps,
    unmet: [...blank, ...unmet],
    missingColumns: blank.length > 0 ? missingColumns(tables) : [],
    textless,
    isOpen,
    isGood: EXIT_CODES[status] === 0 && !isPreview,
    isPreview,
  };
}
