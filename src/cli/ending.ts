import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { EXIT_CODES, type Status, type Summary } from '../index.js';
import { tellGitHub } from './github.js';
import { saySummary } from './terminal.js';

const RANKS = Object.keys(EXIT_CODES) as Status[];

/** Several runs as one summary: the gravest status, the sums, and each run in full under `runs`. */
function combined(runs: Summary[]): object {
  const sum = (of: (run: Summary) => number): number => runs.reduce((total, run) => total + of(run), 0);
  return {
    status: RANKS.find((status) => runs.some((run) => run.status === status)),
    ...Object.fromEntries(
      (['records', 'queries', 'requests', 'unverified'] as const).map((name) => [name, sum((run) => run[name])]),
    ),
    ...Object.fromEntries(
      (['gaps', 'warnings', 'skipped'] as const).map((name) => [name, runs.flatMap((run): unknown[] => run[name])]),
    ),
    changes: Object.fromEntries(
      (['added', 'changed', 'removed'] as const).map((name) => [name, sum((run) => run.changes[name])]),
    ),
    runs,
  };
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
