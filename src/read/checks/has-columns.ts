import { isMissingColumn } from '../fields.js';
import type { Doubt } from './check.js';
import type { SeenResults } from './seen.js';

/** The flaws of a page's rows that say that their table lacks a column. */
export function missingColumns({ current }: SeenResults): string[] {
  return [...new Set(current.rows.flatMap(({ flaws }) => flaws.filter(isMissingColumn)))];
}

/** A table that lacks a column is asked for again. If it still does, each of its rows has a flaw. */
export function hasColumns(seen: SeenResults): Doubt | undefined {
  const message = missingColumns(seen).find((flaw) => !seen.habits.missingColumns.has(flaw));
  return message === undefined ? undefined : { check: 'has-columns', message, ifRepeated: 'accept' };
}
