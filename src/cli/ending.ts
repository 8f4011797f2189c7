import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { EXIT_CODES, type RowOutcome, type Status, type Summary } from '../index.js';
import { tellGitHub } from './github.js';
import { say, saySummary } from './terminal.js';

const RANKS = Object.keys(EXIT_CODES) as Status[];

/** Several runs as one summary: the gravest status, the sums, and each run in full under `runs`. */
function combined(runs: Summary[]): object {
  const sum = (of: (run: Summary) => number): number => runs.reduce((total, run) => total + of(run), 0);
  return {
    status: RANKS.find((status) => runs.some((run) => run.status === status)),
    ...Object.fromEntries(
      (['records', 'queries', 'requests', 'unverified', 'carried'] as const).map((name) => [
        name,
        sum((run) => run[name] ?? 0),
      ]),
    ),
    gaps: runs.flatMap(({ gaps, label }) => gaps.map((gap) => ({ ...gap, run: label }))),
    ...Object.fromEntries(
      (['warnings', 'skipped'] as const).map((name) => [name, runs.flatMap((run): unknown[] => run[name])]),
    ),
    changes: Object.fromEntries(
      (['added', 'changed', 'removed'] as const).map((name) => [name, sum((run) => run.changes[name])]),
    ),
    runs,
  };
}

/** Shows what came of each row of a file of variables, and gives the exit code. */
export function concludeRows<Result>(
  rows: RowOutcome<Result>[],
  show: (result: Result, label: string) => void,
): number {
  for (const row of rows) {
    if ('result' in row) show(row.result, row.label);
    else if (rows.length === 1) throw row.error;
    else say(`${row.label}: ${row.error.message}`);
  }
  return rows.some((row) => 'error' in row) ? 2 : 0;
}

/** Tells people, CI and the summary file how some runs ended, and gives the exit code. */
export function conclude(runs: Summary[], summaryFile?: string): number {
  for (const run of runs) {
    saySummary(run);
    tellGitHub(run);
  }
  if (summaryFile) {
    mkdirSync(dirname(summaryFile), { recursive: true });
    writeFileSync(summaryFile, `${JSON.stringify(runs.length === 1 ? runs[0] : combined(runs), null, 2)}\n`);
  }
  return EXIT_CODES[RANKS.find((status) => runs.some((run) => run.status === status))!];
}
