import { TableError, isSumsLabel, type TableRow } from '../tables/table.js';
import { MOST_DIGITS } from '../tables/workbook.js';

const EXPONENT = /^\d([.,]\d+)?E\+\d\d$/;
const FORMULA_ERROR = /^#(N\/A|REF!|VALUE!|DIV\/0!|NAME\?|NUM!|NULL!|SPILL!|#{3,})$/;

function valueProblem(value: string, kind: string | undefined): string | undefined {
  if (FORMULA_ERROR.test(value)) return `${value} is a spreadsheet's error and no value. Correct or delete the cell`;
  const isTooLong = kind === 'number' && /^\d+$/.test(value) && value.length > MOST_DIGITS;
  if (!isTooLong && !EXPONENT.test(value)) return undefined;
  return `${value} is a long number that a spreadsheet has rounded. Format the column as text, and enter it again`;
}

/** A company may be called Total. A sum is told from it by its blank cells, or by the codes above it. */
function endsInSum(rows: TableRow[], column: number): boolean {
  const last = rows.at(-1)!;
  if (rows.length < 2 || !isSumsLabel(last.cells[column] ?? '')) return false;
  const above = rows.slice(0, -1);
  const leavesBlanks = above.at(-1)!.cells.some((cell, at) => cell && !last.cells[at]);
  return leavesBlanks || above.every(({ cells }) => /\d/.test(cells[column] ?? ''));
}

/** Refuses what a spreadsheet put in a column, and the user would not want asked. */
export function checkValues(rows: TableRow[], column: number): void {
  for (const { line, cells, kinds } of rows) {
    const problem = valueProblem(cells[column] ?? '', kinds?.[column]);
    if (problem) throw new TableError(problem, line);
  }
  const last = rows.at(-1);
  if (last && endsInSum(rows, column)) {
    const message = `"${last.cells[column]}" looks like a row of sums. Delete the row, or move it up if it is a value`;
    throw new TableError(message, last.line);
  }
}
