import type { Database } from 'better-sqlite3';
import type { ReportedGap, Summary } from '../../model/summary.js';
import { describeTask } from '../../model/task.js';
import { Gathered } from '../../store/gathered.js';
import { Ledger } from '../../store/ledger.js';
import type { RunRow } from '../../store/runs.js';
import type { Scale, Template } from '../../template/template.js';

/** Reads a date that was put in the form on this scale, and gives ISO text. */
export type DateReader = (text: string, scale: Scale & { unit: 'date' }) => string | undefined;

/** The run that a report is about. */
export interface Subject {
  db: Database;
  template: Template;
  run: RunRow;
  ledger: Ledger;
  gathered: Gathered;
  /** None if the run was killed or is still at work. */
  summary: Summary | undefined;
  gaps: ReportedGap[];
  /** The pages at which an unfinished run was stopped. */
  halts: ReportedGap[];
  seconds: number;
  readDate: DateReader;
}

export function subjectOf(db: Database, template: Template, run: RunRow, readDate: DateReader): Subject {
  const ledger = new Ledger(db, run.id);
  const gathered = new Gathered(db, run.id);
  // A run that was stopped and then resumed keeps its old summary until it ends again.
  const isCurrent = run.state !== 'open' || run.summary?.requests === run.traffic.requests;
  const summary = (isCurrent && run.summary) || undefined;
  const [failures, halts]: [ReportedGap[], ReportedGap[]] = [[], []];
  for (const { task, finding, evidence } of !summary || summary.reason ? ledger.entries() : []) {
    if (finding?.kind === 'failed') failures.push({ query: describeTask(task), reason: finding.reason, evidence });
    if (!finding && evidence) halts.push({ query: describeTask(task), reason: 'The run stopped here.', evidence });
  }
  const seconds = summary?.seconds ?? (run.progressAt - run.startedAt) / 1000;
  return { db, template, run, ledger, gathered, summary, gaps: summary?.gaps ?? failures, halts, seconds, readDate };
}
