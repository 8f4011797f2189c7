import { TableError, filledCells, plainName, type TableRow } from '../tables/table.js';
import { hasColumn, missingColumns, readColumns } from './inputs.js';
import { didYouMean } from './nearest.js';

const REMARKS = /^(#|(notes?|comments?|remarks?|description)$)/i;

/**
 * The rows of a `--vars` file, for a template whose variables are `names`. A column that is no variable may be meant
 * for one that would keep its default, so then it is refused. `settled` are the names that leave no such doubt: the
 * variables that the command line sets, and those of the other templates in the run.
 */
export function readVarsFile(path: string, names: string[], settled: string[]): Record<string, string>[] {
  const known = new Set([...names, ...settled].map(plainName));
  function choose(header: TableRow): string[] {
    const found = names.filter((name) => hasColumn(header, name));
    if (found.length === 0) throw missingColumns(header, names);
    const unset = names.filter((name) => !found.includes(name) && !settled.includes(name));
    const stray = filledCells(header).find((cell) => !known.has(plainName(cell)) && !REMARKS.test(cell));
    if (stray === undefined || unset.length === 0) return found;
    const hint = didYouMean(stray, unset) || ` No column sets: ${unset.join(', ')}.`;
    const message = `the template has no variable called "${stray}".${hint} To keep a column of notes, put # before its name`;
    throw new TableError(message, header.line);
  }
  return [...readColumns(path, names, choose)];
}
