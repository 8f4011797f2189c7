import { writeFile } from 'node:fs/promises';
import { Zip, ZipDeflate } from 'fflate';
import type { Value } from '../model/record.js';
import { splitTable } from './sub-tables.js';
import { chunked, flat, type Format, type Table } from './table.js';

/** Excel's own limits. */
const ROWS_A_SHEET = 1_048_576;
const LONGEST_TEXT = 32_767;
const LONGEST_SHEET_NAME = 31;
const MOST_DIGITS = 15;
const OFFICE = 'http://schemas.openxmlformats.org';
const SHEETS = `xmlns="${OFFICE}/spreadsheetml/2006/main"`;
const TYPE = 'application/vnd.openxmlformats-officedocument.spreadsheetml';

function escaped(text: string): string {
  const code = (character: string): string =>
    `_x${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}_`;
  return text
    .replace(/_(?=x[\da-f]{4}_)|(?![\t\n])\p{Cc}|[\uFFFE\uFFFF]/giu, code)
    .replace(/[&<>]/g, (mark) => `&#${mark.charCodeAt(0)};`);
}

/** Text is marked as text, so formulas, leading zeros and long ids stay as they are. */
function cell(value: Value | undefined, table: Table): string {
  const plain = flat(value);
  if (plain === null) return '<c/>';
  if (typeof plain === 'boolean') return `<c t="b"><v>${Number(plain)}</v></c>`;
  if (typeof plain === 'number' && Math.abs(plain) < 10 ** MOST_DIGITS) return `<c><v>${plain}</v></c>`;
  const text = String(plain);
  if (text.length > LONGEST_TEXT)
    table.warn?.(
      `Excel holds ${LONGEST_TEXT} characters in a cell, so longer text was cut there. The other formats keep it whole`,
    );
  return `<c t="inlineStr"><is><t xml:space="preserve">${escaped(text.slice(0, LONGEST_TEXT))}</t></is></c>`;
}

/** A name that Excel takes for a sheet: short enough, unlike the others in any case, and not its own "History". */
function sheetName(wanted: string, taken: string[]): string {
  const isFree = (name: string): boolean =>
    ![...taken, 'History'].some((other) => other.toLowerCase() === name.toLowerCase());
  for (let number = 1; ; number++) {
    const suffix = number > 1 ? ` ${number}` : '';
    const name = wanted.slice(0, LONGEST_SHEET_NAME - suffix.length).replace(/\p{Cs}$/u, '') + suffix;
    if (isFree(name)) return name;
  }
}

/** The sheets that a table fills. Each must be read to its end before the next is asked for. */
function* sheetsOf(table: Table): Generator<Iterable<string>> {
  const names = Object.keys(table.columns);
  const line = (values: (Value | undefined)[]): string =>
    `<row>${values.map((value) => cell(value, table)).join('')}</row>`;
  const rows = table.rows()[Symbol.iterator]();
  let next = rows.next();
  function* sheet(): Generator<string> {
    yield `<worksheet ${SHEETS}><sheetViews><sheetView workbookViewId="0"><pane ySplit="1" topLeftCell="A2" state="frozen"/></sheetView></sheetViews>`;
    yield `<cols><col min="1" max="${names.length}" width="20" customWidth="1"/></cols><sheetData>${line(names)}`;
    for (let count = 1; !next.done && count < ROWS_A_SHEET; count++, next = rows.next()) {
      const row = next.value;
      yield line(names.map((name) => row[name]));
    }
    yield '</sheetData></worksheet>';
  }

  try {
    do yield sheet();
    while (!next.done);
  } finally {
    rows.return?.();
  }
}

function* parts(table: Table): Generator<[name: string, pieces: Iterable<string>]> {
  const { main, subTables } = splitTable(table);
  const names: string[] = [];
  for (const part of [{ ...main, name: 'Records' }, ...subTables]) {
    for (const sheet of sheetsOf(part)) {
      names.push(sheetName(part.name, names));
      yield [`xl/worksheets/sheet${names.length}.xml`, sheet];
    }
  }
  const each = (write: (number: number) => string): string => names.map((_, at) => write(at + 1)).join('');
  const link = (id: number, type: string, target: string): string =>
    `<Relationship Id="r${id}" Type="${OFFICE}/officeDocument/2006/relationships/${type}" Target="${target}"/>`;
  const links = (inner: string): string[] => [
    `<Relationships xmlns="${OFFICE}/package/2006/relationships">${inner}</Relationships>`,
  ];
  const sheets = each(
    (number) => `<sheet name="${escaped(names[number - 1]!)}" sheetId="${number}" r:id="r${number}"/>`,
  );
  yield [
    'xl/workbook.xml',
    [
      `<workbook ${SHEETS} xmlns:r="${OFFICE}/officeDocument/2006/relationships"><bookViews><workbookView/></bookViews><sheets>${sheets}</sheets></workbook>`,
    ],
  ];
  yield [
    'xl/_rels/workbook.xml.rels',
    links(each((number) => link(number, 'worksheet', `worksheets/sheet${number}.xml`))),
  ];
  yield ['_rels/.rels', links(link(1, 'officeDocument', 'xl/workbook.xml'))];
  yield [
    '[Content_Types].xml',
    [
      `<Types xmlns="${OFFICE}/package/2006/content-types"><Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>`,
      `<Override PartName="/xl/workbook.xml" ContentType="${TYPE}.sheet.main+xml"/>`,
      each((number) => `<Override PartName="/xl/worksheets/sheet${number}.xml" ContentType="${TYPE}.worksheet+xml"/>`),
      '</Types>',
    ],
  ];
}

/** Written here because the Excel libraries either hold every row in memory or stamp the file with the time. */
function* workbook(table: Table): Generator<Uint8Array> {
  const ready: Uint8Array[] = [];
  const zip = new Zip((_error, bytes) => ready.push(bytes));
  for (const [name, pieces] of parts(table)) {
    const file = Object.assign(new ZipDeflate(name), { mtime: new Date(2000, 0, 1) });
    zip.add(file);
    for (const chunk of chunked(pieces)) {
      file.push(Buffer.from(chunk));
      yield* ready.splice(0);
    }
    file.push(new Uint8Array(), true);
  }
  zip.end();
  yield* ready;
}

export const writeXlsx: Format = (table, path) => writeFile(path, workbook(table));
