import { legacyHookDecode } from '@exodus/bytes/encoding.js';
import { csvTable } from './csv.js';
import { TableError, countNamed, headerAmong, tableUnder, type Table } from './table.js';
import { isOldWorkbook, isWorkbook, readWorkbook } from './workbook.js';

export class EncodingError extends TableError {}

/** Bytes as text. A byte-order mark overrules `encoding`. Bytes that the encoding does not have are refused. */
export function decodeText(bytes: Uint8Array, encoding = 'utf-8'): string {
  if (isWorkbook(bytes)) throw new TableError('this is a workbook or another zip file, and text is needed here');
  if (isOldWorkbook(bytes))
    throw new TableError('this is an .xls workbook, or one with a password. Save it as .xlsx with none, or as CSV');
  const text = legacyHookDecode(bytes, encoding);
  const damaged = [text.indexOf('\uFFFD'), text.indexOf('\0')].find((at) => at >= 0);
  if (damaged === undefined) return text;
  throw new EncodingError(
    `this is not ${encoding.toUpperCase()} text`,
    text.slice(0, damaged).split(/\r\n?|\n/).length,
  );
}

/** The tables of a workbook that name the most of `columns`, one for each such sheet. */
export function workbookTables(bytes: Uint8Array, columns: string[]): Table[] {
  const tables = readWorkbook(bytes).flatMap(({ name, rows }) => {
    const header = headerAmong(rows, columns);
    return header ? { ...tableUnder(header, rows), sheet: name } : [];
  });
  const most = Math.max(...tables.map(({ header }) => countNamed(header, columns)));
  return tables.filter(({ header }) => countNamed(header, columns) === most);
}

/** The tables in a CSV or .xlsx file, whichever its bytes are. A blank file has none. */
export function tablesIn(bytes: Uint8Array, columns: string[], encoding?: string): Table[] {
  if (isWorkbook(bytes)) return workbookTables(bytes, columns);
  const table = csvTable(decodeText(bytes, encoding), columns);
  return table ? [table] : [];
}
