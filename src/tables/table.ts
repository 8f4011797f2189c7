/** One row of a CSV file or a sheet. */
export interface TableRow {
  /** Its line in the file or its number in the sheet, from 1. */
  line: number;
  cells: string[];
  /** In a workbook, the cells that hold no text. Their numbers and dates are written as in JSON and ISO 8601. */
  kinds?: Record<number, 'number' | 'date'>;
}

export interface Table {
  header: TableRow;
  /** The rows below the header, without blank ones and repeats of the header. */
  rows: TableRow[];
}

/** A file that cannot be read as a table. The caller knows the file's name, and puts it first. */
export class TableError extends Error {
  constructor(
    message: string,
    readonly line?: number,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

/** How far down a header may stand, under titles and empty rows. */
export const HEADER_WITHIN_ROWS = 30;

/** A column's name without its case, its spacing and a mark at its end. */
export function plainName(name: string): string {
  return name
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[\s_-]+|[:*]\s*$/g, '');
}

export const isSumsLabel = (cell: string): boolean =>
  /^((grand |sub)?totals?|sum|summe|gesamt(summe)?|totaa?le?|合计|总计|合計|總計):?$/i.test(cell);

export const filledCells = ({ cells }: TableRow): string[] => cells.filter(Boolean);

/** How many of `columns` a row names. */
export function countNamed({ cells }: TableRow, columns: string[]): number {
  const names = new Set(cells.map(plainName));
  return new Set(columns.map(plainName).filter((column) => names.has(column))).size;
}

/** The row that names the most of `columns`. Of equals it is the widest, since a title is one cell. */
export function headerAmong(rows: TableRow[], columns: string[]): TableRow | undefined {
  const top = rows.slice(0, HEADER_WITHIN_ROWS).filter((row) => filledCells(row).length > 0);
  const most = Math.max(...top.map((row) => countNamed(row, columns)));
  const best = top.filter((row) => countNamed(row, columns) === most);
  return best.find((row) => filledCells(row).length > 1) ?? best[0];
}

export function tableUnder(header: TableRow, rows: TableRow[]): Table {
  const names = header.cells.map(plainName);
  const repeatsHeader = ({ cells }: TableRow): boolean =>
    names.every((name, at) => plainName(cells[at] ?? '') === name);
  const below = rows.filter((row) => row.line > header.line && filledCells(row).length > 0);
  return { header, rows: below.filter((row) => !repeatsHeader(row)) };
}
