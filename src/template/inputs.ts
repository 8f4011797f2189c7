import { readFileSync, statSync } from 'node:fs';
import { withoutInvisibles } from '../model/characters.js';
import { UsageError } from '../model/halt.js';
import { csvTable, headlessRows } from '../tables/csv.js';
import { EncodingError, decodeText } from '../tables/decode.js';
import { TableError, countNamed, filledCells, headerAmong, plainName, tableUnder } from '../tables/table.js';
import type { Table, TableRow } from '../tables/table.js';
import { isWorkbook, readWorkbook, type Sheet } from '../tables/workbook.js';
import { checkValues } from './input-values.js';

const MEGABYTE = 2 ** 20;

export interface InputOptions {
  encoding?: string;
  sheet?: string;
  mostMegabytes?: number;
  /** Whether the user names the file in a template, and so can set `encoding` and `sheet`. */
  hasKeys?: boolean;
}

/** Reads a file that a user hands over, and puts the file's name and line before any complaint about it. */
function withFile<T>(path: string, options: InputOptions, read: (bytes: Uint8Array) => T): T {
  const { mostMegabytes = 100, hasKeys } = options;
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats || stats.isDirectory()) throw new UsageError(`${path}  there is no such file`);
  if (stats.size > mostMegabytes * MEGABYTE)
    throw new UsageError(`${path}  the file is over the limit of ${mostMegabytes} MB`);
  try {
    return read(readFileSync(path));
  } catch (cause) {
    if (!(cause instanceof TableError)) throw cause;
    const byKey = hasKeys ? ', or name its `encoding`, such as windows-1252 or gbk' : '';
    const advice = cause instanceof EncodingError ? `. Save the file as UTF-8 (in Excel: "CSV UTF-8")${byKey}` : '';
    throw new UsageError(`${path}${cause.line ? `:${cause.line}` : ''}  ${cause.message}${advice}`, { cause });
  }
}

function textIn(bytes: Uint8Array, { encoding }: InputOptions): string {
  // A file pasted from a chat or a README may still have its fence around it.
  return decodeText(bytes, encoding).replace(/^(\s*)```\w*|```\s*$/g, '$1');
}

export function readText(path: string, mostMegabytes?: number): string {
  return withFile(path, { mostMegabytes }, (bytes) => textIn(bytes, {}));
}

/** The sheet that the user named, or else the only one that fits best. */
function sheetIn(bytes: Uint8Array, columns: string[], { sheet, hasKeys }: InputOptions): Sheet {
  const all = readWorkbook(bytes);
  const namesOf = (sheets: Sheet[]): string => sheets.map(({ name }) => name).join(', ');
  if (sheet) {
    const named = all.find(({ name }) => plainName(name) === plainName(sheet));
    if (!named) throw new TableError(`no sheet is called "${sheet}". There are: ${namesOf(all)}`);
    return named;
  }
  const filled = all.filter(({ rows }) => rows.length > 0);
  const fits = filled.map(({ rows }) => countNamed(headerAmong(rows, columns)!, columns));
  const best = filled.filter((_, at) => fits[at] === Math.max(...fits));
  const isColumnMissing = columns.length > 0 && !fits.some(Boolean);
  if (best.length > 1 && !isColumnMissing)
    throw new TableError(`several sheets fit: ${namesOf(best)}. ${hasKeys ? 'Name one with `sheet`' : 'Keep one'}`);
  return best[0] ?? { name: '', rows: [] };
}

function listRows(path: string, bytes: Uint8Array, options: InputOptions): TableRow[] {
  if (isWorkbook(bytes)) return sheetIn(bytes, [], options).rows;
  const text = textIn(bytes, options);
  if (/\.[ct]sv$/i.test(path)) return headlessRows(text);
  // A spreadsheet quotes a cell that holds a comma, even in a file of one column.
  const unquoted = (cell: string): string => /^"((?:[^"]|"")*)"$/.exec(cell)?.[1]!.replaceAll('""', '"') ?? cell;
  return text
    .split(/\r\n?|\n/)
    .map((line, at) => ({ line: at + 1, cells: line.split('\t').map((cell) => unquoted(cell.trim())) }));
}

/** The values of a list, which has one on each line and no header. */
export function readLines(path: string, options: InputOptions = {}): string[] {
  return withFile(path, options, (bytes) => {
    const rows = listRows(path, bytes, options).filter(({ cells }) => /[^\s,;]/.test(cells.join('')));
    const wide = rows.find((row) => filledCells(row).length > 1);
    if (wide) {
      const cells = filledCells(wide).join(', ').slice(0, 300);
      const advice = 'Name one with `column`, or save a list of whole lines as .txt';
      throw new TableError(`this file has several columns (${cells}). ${advice}`, wide.line);
    }
    for (const column of new Set(rows.map(({ cells }) => cells.findIndex(Boolean)))) checkValues(rows, column);
    return rows.map((row) => withoutInvisibles(filledCells(row)[0]!));
  });
}

function tableIn(bytes: Uint8Array, columns: string[], options: InputOptions): Table | undefined {
  if (!isWorkbook(bytes)) return csvTable(textIn(bytes, options), columns);
  const { rows } = sheetIn(bytes, columns, options);
  const header = headerAmong(rows, columns);
  return header && tableUnder(header, rows);
}

function recordsOf({ header, rows }: Table, columns: string[]): Record<string, string>[] {
  const names = header.cells.map(plainName);
  const places = columns.map((column): [string, number] => [column, names.indexOf(plainName(column))]);
  for (const [column, at] of places) {
    if (names.lastIndexOf(names[at]!) !== at) throw new TableError(`two columns are called "${column}"`, header.line);
    checkValues(rows, at);
  }
  return rows
    .map(({ cells }) => Object.fromEntries(places.map(([column, at]) => [column, withoutInvisibles(cells[at] ?? '')])))
    .filter((record) => Object.values(record).some(Boolean));
}

/**
 * The rows of a CSV or .xlsx file, under the columns that `choose` picks from its header. `expected` are names that
 * help to find the header. Delimiters, titles above the header and blank rows are taken as people save them.
 */
export function readColumns(
  path: string,
  expected: string[],
  choose: (header: TableRow) => string[],
  options: InputOptions = {},
): Record<string, string>[] {
  return withFile(path, options, (bytes) => {
    const table = tableIn(bytes, expected, options) ?? { header: { line: 1, cells: [] }, rows: [] };
    return recordsOf(table, choose(table.header));
  });
}

export const hasColumn = (header: TableRow, column: string): boolean => countNamed(header, [column]) > 0;

export function missingColumns(header: TableRow, missing: string[]): TableError {
  const has = filledCells(header).join(', ').slice(0, 300) || 'nothing';
  return new TableError(`no column is called "${missing.join('" or "')}". The header has: ${has}`, header.line);
}

/** The rows of a file that must have all of `columns`. */
export function readTable(path: string, columns: string[], options?: InputOptions): Record<string, string>[] {
  function allOrNone(header: TableRow): string[] {
    const missing = columns.filter((column) => !hasColumn(header, column));
    if (missing.length > 0) throw missingColumns(header, missing);
    return columns;
  }
  return readColumns(path, columns, allOrNone, options);
}
