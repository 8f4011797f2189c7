import { closeSync, openSync, readFileSync, readSync, statSync } from 'node:fs';
import { withoutInvisibles } from '../model/characters.js';
import { UsageError } from '../model/halt.js';
import { headlessRows, streamedCsvTable } from '../tables/csv.js';
import { EncodingError, decodeBlocks } from '../tables/decode.js';
import {
  TableError,
  countNamed,
  filledCells,
  firstOf,
  headerAmong,
  linesOf,
  plainName,
  rowsUnder,
} from '../tables/table.js';
import type { StreamedTable, TableRow } from '../tables/table.js';
import { isWorkbook, readWorkbook, type Sheet } from '../tables/workbook.js';
import type { InputRow } from './input-table.js';
import { ValueCheck } from './input-values.js';

const CHUNK_BYTES = 2 ** 16;
const MEGABYTE = 2 ** 20;

export interface InputOptions {
  encoding?: string;
  sheet?: string;
  mostMegabytes?: number;
  /** Whether the user names the file in a template, and so can set `encoding` and `sheet`. */
  hasKeys?: boolean;
}

/** Gives a file's bytes from its start, each time that it is called. */
type Chunks = () => Iterable<Uint8Array>;

function* chunksOfFile(path: string): Generator<Uint8Array> {
  const file = openSync(path, 'r');
  try {
    for (;;) {
      const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
      const length = readSync(file, chunk);
      if (length === 0) return;
      yield chunk.subarray(0, length);
    }
  } finally {
    closeSync(file);
  }
}

/** Reads a file that a user hands over, and puts the file's name and line before any complaint about it. */
function* fromFile<Item>(
  path: string,
  options: InputOptions,
  read: (chunks: Chunks) => Iterable<Item>,
): Generator<Item> {
  const { mostMegabytes = 100, hasKeys } = options;
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats || stats.isDirectory()) throw new UsageError(`${path}  there is no such file`);
  if (stats.size > mostMegabytes * MEGABYTE)
    throw new UsageError(`${path}  the file is over the limit of ${mostMegabytes} MB`);
  try {
    // A pipe can be read only once.
    const piped = stats.isFile() ? undefined : [readFileSync(path)];
    yield* read(() => piped ?? chunksOfFile(path));
  } catch (cause) {
    if (!(cause instanceof TableError)) throw cause;
    const byKey = hasKeys ? ', or name its `encoding`, such as windows-1252 or gbk' : '';
    const advice = cause instanceof EncodingError ? `. Save the file as UTF-8 (in Excel: "CSV UTF-8")${byKey}` : '';
    throw new UsageError(`${path}${cause.line ? `:${cause.line}` : ''}  ${cause.message}${advice}`, { cause });
  }
}

/** A file pasted from a chat or a README may still have its fence around it. */
function* textIn(chunks: Chunks, { encoding }: InputOptions): Generator<string> {
  let held = '';
  let isAtStart = true;
  for (const block of decodeBlocks(chunks(), encoding)) {
    if (held) yield held;
    held = isAtStart ? block.replace(/^(\s*)```\w*/, '$1') : block;
    isAtStart &&= block.trim() === '';
  }
  yield held.replace(/```\s*$/, '');
}

const holdsWorkbook = (chunks: Chunks): boolean => firstOf(chunks(), 1).some(isWorkbook);

export function readText(path: string, mostMegabytes?: number): string {
  return [...fromFile(path, { mostMegabytes }, (chunks) => textIn(chunks, {}))].join('');
}

/** The sheet that the user named, or else the only one that fits best. */
function sheetIn(chunks: Chunks, columns: string[], { sheet, hasKeys }: InputOptions): Sheet {
  const all = readWorkbook(Buffer.concat([...chunks()]));
  const namesOf = (sheets: Sheet[]): string => sheets.map(({ name }) => name).join(', ');
  if (sheet) {
    const named = all.find(({ name }) => plainName(name) === plainName(sheet));
    if (!named) throw new TableError(`no sheet is called "${sheet}". There are: ${namesOf(all)}`);
    return named;
  }
  const filled = all.filter((each) => firstOf(each.rows(), 1).length > 0);
  const fits = filled.map((each) => countNamed(headerAmong(each.rows(), columns)!, columns));
  const best = filled.filter((_, at) => fits[at] === Math.max(...fits));
  const isColumnMissing = columns.length > 0 && !fits.some(Boolean);
  if (best.length > 1 && !isColumnMissing)
    throw new TableError(`several sheets fit: ${namesOf(best)}. ${hasKeys ? 'Name one with `sheet`' : 'Keep one'}`);
  return best[0] ?? { name: '', rows: () => [] };
}

function* listRows(path: string, chunks: Chunks, options: InputOptions): Generator<TableRow> {
  if (holdsWorkbook(chunks)) return yield* sheetIn(chunks, [], options).rows();
  if (/\.[ct]sv$/i.test(path)) return yield* headlessRows(() => textIn(chunks, options));
  // A spreadsheet quotes a cell that holds a comma, even in a file of one column.
  const unquoted = (cell: string): string => /^"((?:[^"]|"")*)"$/.exec(cell)?.[1]!.replaceAll('""', '"') ?? cell;
  let line = 0;
  for (const text of linesOf(textIn(chunks, options)))
    yield { line: ++line, cells: text.split('\t').map((cell) => unquoted(cell.trim())) };
}

/** The values of a list, which has one on each line and no header. The file is read as they are asked for. */
export function readLines(path: string, options: InputOptions = {}): Iterable<string> {
  return fromFile(path, options, function* (chunks) {
    const check = new ValueCheck();
    for (const row of listRows(path, chunks, options)) {
      if (!/[^\s,;]/.test(row.cells.join(''))) continue;
      const cells = filledCells(row);
      if (cells.length > 1) {
        const advice = 'Name one with `column`, or save a list of whole lines as .txt';
        throw new TableError(`this file has several columns (${cells.join(', ').slice(0, 300)}). ${advice}`, row.line);
      }
      check.add(row, [row.cells.findIndex(Boolean)]);
      yield withoutInvisibles(cells[0]!);
    }
    check.end();
  });
}

function tableIn(chunks: Chunks, columns: string[], options: InputOptions): StreamedTable | undefined {
  if (!holdsWorkbook(chunks)) return streamedCsvTable(() => textIn(chunks, options), columns);
  const sheet = sheetIn(chunks, columns, options);
  const header = headerAmong(sheet.rows(), columns);
  return header && { header, rows: rowsUnder(header, sheet.rows()) };
}

function* recordsOf({ header, rows }: StreamedTable, columns: string[]): Generator<InputRow> {
  const names = header.cells.map(plainName);
  const places = columns.map((column) => names.indexOf(plainName(column)));
  const twice = columns.find((_, at) => names.lastIndexOf(names[places[at]!]!) !== places[at]);
  if (twice !== undefined) throw new TableError(`two columns are called "${twice}"`, header.line);
  const check = new ValueCheck();
  for (const row of rows) {
    check.add(row, places);
    const values = places.map((place) => withoutInvisibles(row.cells[place] ?? ''));
    if (values.some(Boolean)) yield Object.fromEntries(columns.map((column, at) => [column, values[at]!]));
  }
  check.end();
}

/**
 * The rows of a CSV or .xlsx file, under the columns that `choose` picks from its header. `expected` are names that
 * help to find the header. Delimiters, titles above the header and blank rows are taken as people save them. The file
 * is read as its rows are asked for.
 */
export function readColumns(
  path: string,
  expected: string[],
  choose: (header: TableRow) => string[],
  options: InputOptions = {},
): Iterable<InputRow> {
  return fromFile(path, options, (chunks) => {
    const table = tableIn(chunks, expected, options) ?? { header: { line: 1, cells: [] }, rows: [] };
    return recordsOf(table, choose(table.header));
  });
}

export const hasColumn = (header: TableRow, column: string): boolean => countNamed(header, [column]) > 0;

export function missingColumns(header: TableRow, missing: string[]): TableError {
  const has = filledCells(header).join(', ').slice(0, 300) || 'nothing';
  return new TableError(`no column is called "${missing.join('" or "')}". The header has: ${has}`, header.line);
}

/** The rows of a file that must have all of `columns`. */
export function readTable(path: string, columns: string[], options?: InputOptions): Iterable<InputRow> {
  function allOrNone(header: TableRow): string[] {
    const missing = columns.filter((column) => !hasColumn(header, column));
    if (missing.length > 0) throw missingColumns(header, missing);
    return columns;
  }
  return readColumns(path, columns, allOrNone, options);
}
