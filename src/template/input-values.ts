import { isSumsLabel } from '../model/sums.js';
import { TableError, type TableRow } from '../tables/table.js';
import { MOST_DIGITS } from '../tables/workbook.js';

const EXPONENT = /^\d([.,]\d+)?E\+\d\d$/;
const FORMULA_ERROR = /^#(N\/A|REF!|VALUE!|DIV\/0!|NAME\?|NUM!|NULL!|SPILL!|#{3,})$/;

function valueProblem(value: string, kind: string | undefined): string | undefined {
  if (FORMULA_ERROR.test(value)) return `${value} is a spreadsheet's error and no value. Correct or delete the cell`;
  const isTooLong = kind === 'number' && /^\d+$/.test(value) && value.length > MOST_DIGITS;
  if (!isTooLong && !EXPONENT.test(value)) return undefined;
  return `${value} is a long number that a spreadsheet has rounded. Format the column as text, and enter it again`;
}

/** Refuses what a spreadsheet put in a column, and the user would not want asked. It is given the rows in their order. */
export class ValueCheck {
  #last: TableRow | undefined;
  #beforeLast: TableRow | undefined;
  #rows = 0;
  /** For each column, how many of its values have a digit. */
  readonly #codes = new Map<number, number>();

  add(row: TableRow, columns: number[]): void {
    for (const column of columns) {
      const value = row.cells[column] ?? '';
      const problem = valueProblem(value, row.kinds?.[column]);
      if (problem) throw new TableError(problem, row.line);
      this.#codes.set(column, (this.#codes.get(column) ?? 0) + Number(/\d/.test(value)));
    }
    this.#beforeLast = this.#last;
    this.#last = row;
    this.#rows++;
  }

  /** A company may be called Total. A sum is told from it by its blank cells, or by the codes above it. */
  end(): void {
    const last = this.#last;
    if (!last || !this.#beforeLast) return;
    const leavesBlanks = this.#beforeLast.cells.some((cell, at) => cell && !last.cells[at]);
    for (const [column, codes] of this.#codes) {
      const label = last.cells[column] ?? '';
      if (!isSumsLabel(label) || (!leavesBlanks && codes < this.#rows - 1)) continue;
      const message = `"${label}" looks like a row of sums. Delete the row, or move it up if it is a value`;
      throw new TableError(message, last.line);
    }
  }
}
