/** One row of a CSV file or a sheet. */
export interface TableRow {
  /** Its line in the file or its number in the sheet, from 1. */
  line: number;
  cells: string[];
  /** In a workbook, the cells that hold no text. Their numbers and dates are written as in JSON and ISO 8601. */
  kinds?: Record<number, 'number' | 'date'>;
}

export interface Table<Rows extends Iterable<TableRow> = TableRow[]> {
  header: TableRow;
  /** The rows below the header, without blank ones and repeats of the header. */
  rows: Rows;
}

/** A table whose rows are read from its file as they are asked for. */
export type StreamedTable = Table<Iterable<TableRow>>;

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

export const filledCells = ({ cells }: TableRow): string[] => cells.filter(Boolean);

/** How many of `columns` a row names. */
export function countNamed({ cells }: TableRow, columns: string[]): number {
  const names = new Set(cells.map(plainName));
  return new Set(columns.map(plainName).filter((column) => names.has(column))).size;
}

/** The row that names the most of `columns`. Of equals it is the widest, since a title is one cell. */
export function headerAmong(rows: Iterable<TableRow>, columns: string[]): TableRow | undefined {
  const top = firstOf(rows, HEADER_WITHIN_ROWS).filter((row) => filledCells(row).length > 0);
  const most = Math.max(...top.map((row) => countNamed(row, columns)));
  const best = top.filter((row) => countNamed(row, columns) === most);
  return best.find((row) => filledCells(row).length > 1) ?? best[0];
}

export function* rowsUnder(header: TableRow, rows: Iterable<TableRow>): Generator<TableRow> {
  const names = header.cells.map(plainName);
  const repeatsHeader = ({ cells }: TableRow): boolean =>
    names.every((name, at) => plainName(cells[at] ?? '') === name);
  for (const row of rows) if (row.line > header.line && row.cells.some(Boolean) && !repeatsHeader(row)) yield row;
}

/** Reads no further than it must. */
export function firstOf<Item>(items: Iterable<Item>, count: number): Item[] {
  const first: Item[] = [];
  for (const item of items) if (first.push(item) === count) break;
  return first;
}

export const LINE_END = /\r\n?|\n/g;

export const countLineEnds = (text: string): number => text.match(LINE_END)?.length ?? 0;

/** The lines of a text that comes in blocks of whole lines. */
export function* linesOf(blocks: Iterable<string>): Generator<string> {
  for (const block of blocks) {
    const lines = block.split(LINE_END);
    yield* lines.at(-1) === '' ? lines.slice(0, -1) : lines;
  }
}
