import { normalizeEncoding } from '@exodus/bytes/encoding.js';
import { dialogShowing, locateVisible } from '../dom/locate.js';
import { charsetIn, parseTree } from '../dom/parse.js';
import { cellsOf } from '../dom/table.js';
import { textOf } from '../dom/text.js';
import { descendants } from '../dom/tree.js';
import { NonRetryableError, RetryableError } from '../model/errors.js';
import { header, type Reply } from '../model/http.js';
import type { Page } from '../model/page.js';
import type { Value } from '../model/record.js';
import { isSumsLabel } from '../model/sums.js';
import { csvTable } from '../tables/csv.js';
import { EncodingError, decodeText } from '../tables/decode.js';
import { TableError, countNamed, filledCells, headerAmong, plainName, rowsUnder } from '../tables/table.js';
import type { Table, TableRow } from '../tables/table.js';
import { isWorkbook, readWorkbook } from '../tables/workbook.js';
import type { Field, Results } from '../template/template.js';
import { missingColumn, readFields, type ReadContext } from './fields.js';
import type { Row } from './rows.js';

/** How a workbook's date cells are given, whatever way they are shown. */
const WORKBOOK_DATES = ['yyyy-MM-dd', "yyyy-MM-dd'T'HH:mm:ss"];

/** Whether a page shows the control that `export` names, and that has yet to be clicked. */
export function offersExport({ dom, exported }: Page, results: Results): boolean {
  if (!results.export || results.export === 'submit' || exported) return false;
  return locateVisible(dom, results.export).length > 0;
}

function tableAmong(rows: TableRow[], columns: string[]): Table[] {
  const top = headerAmong(rows, columns);
  return top ? [{ header: top, rows: [...rowsUnder(top, rows)] }] : [];
}

/** Old sites send an HTML table under the name of an Excel file. */
function htmlRows(html: string): TableRow[] {
  return descendants(parseTree(html))
    .filter(({ name }) => name === 'tr')
    .map((row, at) => ({ line: at + 1, cells: cellsOf(row).map((cell) => textOf(cell)) }));
}

function tablesIn(file: Reply, columns: string[], encoding: string | undefined): Table[] {
  if (isWorkbook(file.body)) return readWorkbook(file.body).flatMap((sheet) => tableAmong([...sheet.rows()], columns));
  const labelled = normalizeEncoding(charsetIn(header(file, 'content-type')) ?? '');
  const text = decodeText(file.body, encoding ?? labelled ?? undefined);
  if (/^\s*</.test(text) && /<table\b/i.test(text)) return tableAmong(htmlRows(text), columns);
  const table = csvTable(text, columns);
  const last = table?.rows.at(-1);
  if (last && last.cells.length < table!.header.cells.length && !/[\r\n]$/.test(text) && !isFooter(table!, table!.rows))
    throw new RetryableError(`the export from ${file.url} breaks off in line ${last.line}`, { url: file.url });
  return table ? [table] : [];
}

/** Whether the last of these rows is a row of sums, or a note that stands apart below a table of several columns. */
function isFooter({ header: top }: Table, rows: TableRow[]): boolean {
  const last = rows.at(-1);
  const filled = last ? filledCells(last) : [];
  if (!last || filled.length >= filledCells(top).length) return false;
  const standsApart = last.line > (rows.at(-2) ?? top).line + 1;
  return isSumsLabel(filled[0]!) || (filled.length === 1 && standsApart);
}

/** The fields as they apply to a row that is given as JSON, by its headers, and what is wrong with their columns. */
function fieldsFor(
  { header: top }: Table,
  fields: Record<string, Field>,
  hasDateCells: boolean,
): { fields: Record<string, Field>; flaws: string[]; warnings: string[] } {
  const adapted = { fields: { ...fields }, flaws: [] as string[], warnings: [] as string[] };
  for (const [name, field] of Object.entries(fields)) {
    if (field.source.kind !== 'column') continue;
    const wanted = field.source.header;
    const headers = top.cells.filter((cell) => plainName(cell) === plainName(wanted));
    if (headers.length === 0)
      (field.optional ? adapted.warnings : adapted.flaws).push(`${name}: ${missingColumn(wanted, filledCells(top))}`);
    if (headers.length > 1) adapted.flaws.push(`${name}: ${headers.length} columns are called "${wanted}"`);
    adapted.fields[name] = {
      ...field,
      source:
        headers.length === 1
          ? { kind: 'select', locator: `$[${JSON.stringify(headers[0])}]` }
          : { kind: 'value', text: '' },
      type: field.type ?? 'text',
      format: field.format && hasDateCells ? [field.format, WORKBOOK_DATES].flat() : field.format,
    };
  }
  return adapted;
}

function rowsOf(table: Table, results: Results, context: ReadContext): Row[] {
  const rows = [...table.rows];
  while (isFooter(table, rows)) rows.pop();
  const hasDateCells = rows.some(({ kinds }) => Object.values(kinds ?? {}).includes('date'));
  const { fields, flaws, warnings } = fieldsFor(table, results.fields, hasDateCells);
  return rows.map(({ cells, kinds }) => {
    const valueAt = (at: number): Value => (kinds?.[at] === 'number' ? Number(cells[at]) : (cells[at] ?? ''));
    const item = { json: Object.fromEntries(table.header.cells.map((name, at) => [name, valueAt(at)])) };
    const reading = readFields(fields, item, context);
    return { ...reading, item, flaws: [...flaws, ...reading.flaws], warnings: [...warnings, ...reading.warnings] };
  });
}

/** The headers of a file's first table, and its rows as text, for drafting a template. */
export function exportedTable(file: Reply): { headers: string[]; rows: string[][] } | undefined {
  const [table] = tablesIn(file, [], undefined);
  if (!table) return undefined;
  const rows = [...table.rows];
  while (isFooter(table, rows)) rows.pop();
  return { headers: table.header.cells, rows: rows.map(({ cells }) => cells) };
}

/** The rows of the export that came with a page; undefined if none came. */
export function readExportRows(page: Page, results: Results, context: ReadContext): Row[] | undefined {
  const file = results.export === 'submit' ? page.file : page.exported;
  if (!file || file.status >= 400) return undefined;
  const columns = Object.values(results.fields).flatMap(({ source }) =>
    source.kind === 'column' ? source.header : [],
  );
  let tables: Table[];
  try {
    tables = tablesIn(file, columns, results.encoding);
  } catch (cause) {
    if (!(cause instanceof TableError)) throw cause;
    const place = cause.line ? `, line ${cause.line}` : '';
    const advice =
      cause instanceof EncodingError ? '. Name its encoding in `results.encoding`, such as windows-1252' : '';
    throw new NonRetryableError(`the export from ${file.url}${place}: ${cause.message}${advice}`, { cause });
  }
  const fits = tables.map((table) => countNamed(table.header, columns));
  const best = Math.max(0, ...fits);
  if (tables.length > 0 && best === 0) {
    const start = filledCells(tables[0]!.header).join(', ');
    // Some sites say that nothing was found in the file itself.
    if (results.empty && dialogShowing({ ...page.dom, dialogs: [start] }, results.empty)) return [];
    const message = `the export from ${file.url} has none of the template's columns. It begins: ${start}`;
    throw new RetryableError(message, { url: file.url });
  }
  // A long export goes on in further sheets.
  return tables.filter((_, at) => fits[at] === best).flatMap((table) => rowsOf(table, results, context));
}
