import { posix } from 'node:path';
import { messageOf } from '../model/halt.js';
import { TableError, type TableRow } from './table.js';
import { loadPackage } from '../model/load-package.js';

export interface Sheet {
  name: string;
  /** Reads them from the start, as they are asked for. */
  rows(): Iterable<TableRow>;
}

type Attributes = Partial<Record<string, string>>;

interface XmlVisitor {
  open?(name: string, attributes: Attributes): void;
  /** `text` is what the element holds after its last child. */
  close?(name: string, text: string): void;
}

interface Workbook {
  strings: string[];
  /** The number format of each cell style. */
  formats: string[];
  /** The instant that day 0 stands for. */
  epoch: number;
}

const MOST_UNPACKED_MEGABYTES = 400;
const MOST_CELLS = 50_000_000;
const CHUNK_BYTES = 2 ** 16;
const DAY_SECONDS = 86_400;
/** Excel keeps this many digits of a number. */
export const MOST_DIGITS = 15;

export const isWorkbook = (bytes: Uint8Array): boolean =>
  Buffer.from(bytes.subarray(0, 4)).toString('hex') === '504b0304';

/** The container of Excel 97 files, and of any workbook that has a password. */
export const isOldWorkbook = (bytes: Uint8Array): boolean =>
  Buffer.from(bytes.subarray(0, 4)).toString('hex') === 'd0cf11e0';

function unpack(bytes: Uint8Array): Partial<Record<string, Uint8Array>> {
  const { unzipSync } = loadPackage('fflate') as typeof import('fflate');
  let size = 0;
  function isNeeded({ name, originalSize }: { name: string; originalSize: number }): boolean {
    if (!/^xl\/.*\.(xml|rels)$/.test(name)) return false;
    size += originalSize;
    if (size > MOST_UNPACKED_MEGABYTES * 2 ** 20) throw new Error(`it unpacks to over ${MOST_UNPACKED_MEGABYTES} MB`);
    return true;
  }
  try {
    return unzipSync(bytes, { filter: isNeeded });
  } catch (cause) {
    throw new TableError(`this workbook cannot be read: ${messageOf(cause)}`, undefined, { cause });
  }
}

/** Pauses after each chunk, so that the caller can hand on what the visitor has gathered. */
function* visitInChunks(bytes: Uint8Array = new Uint8Array(), visitor: XmlVisitor): Generator<void> {
  const { Parser } = loadPackage('htmlparser2') as typeof import('htmlparser2');
  const local = (name: string): string => name.slice(name.indexOf(':') + 1);
  let text = '';
  const handler = {
    onopentag(name: string, attributes: Attributes): void {
      text = '';
      visitor.open?.(local(name), attributes);
    },
    ontext: (data: string): unknown => (text += data),
    onclosetag: (name: string): void => visitor.close?.(local(name), text),
  };
  const parser = new Parser(handler, { xmlMode: true });
  const decoder = new TextDecoder();
  for (let at = 0; at < bytes.length; at += CHUNK_BYTES) {
    parser.write(decoder.decode(bytes.subarray(at, at + CHUNK_BYTES), { stream: true }));
    yield;
  }
  parser.end();
  yield;
}

function visitXml(bytes: Uint8Array | undefined, visitor: XmlVisitor): void {
  Array.from(visitInChunks(bytes, visitor));
}

function elementsIn(bytes: Uint8Array | undefined, wanted: string): Attributes[] {
  const found: Attributes[] = [];
  visitXml(bytes, {
    open(name, attributes) {
      if (name === wanted) found.push(attributes);
    },
  });
  return found;
}

const unescaped = (text: string): string =>
  text.replace(/_x([\da-f]{4})_/gi, (_, code: string) => String.fromCharCode(Number.parseInt(code, 16)));

function sharedStrings(bytes: Uint8Array | undefined): string[] {
  const strings: string[] = [];
  let string = '';
  // A phonetic guide to Japanese text is stored with it, and is no part of it.
  let inGuide = false;
  visitXml(bytes, {
    open: (name) => (inGuide ||= name === 'rPh'),
    close(name, text) {
      if (name === 'rPh') inGuide = false;
      if (name === 't' && !inGuide) string += text;
      if (name !== 'si') return;
      strings.push(string);
      string = '';
    },
  });
  return strings;
}

/** What matters here of the formats that a workbook names only by number (ECMA-376, 18.8.30). */
function builtInFormat(id: number): string {
  if ([18, 19, 20, 21, 32, 33, 45, 47].includes(id)) return 'h:mm';
  const isDate = (id >= 14 && id <= 36) || (id >= 50 && id <= 58);
  return isDate ? 'yyyy-mm-dd' : 'General';
}

function cellFormats(bytes: Uint8Array | undefined): string[] {
  const custom = new Map(elementsIn(bytes, 'numFmt').map(({ numFmtId, formatCode }) => [numFmtId, formatCode]));
  const formats: string[] = [];
  let inCellStyles = false;
  visitXml(bytes, {
    open(name, { numFmtId }) {
      inCellStyles ||= name === 'cellXfs';
      if (name === 'xf' && inCellStyles) formats.push(custom.get(numFmtId) ?? builtInFormat(Number(numFmtId)));
    },
    close: (name) => (inCellStyles &&= name !== 'cellXfs'),
  });
  return formats;
}

/** A number as its format means it: a date, a time, a code with leading zeros, or just a number. */
function numberCell(value: number, format: string, epoch: number): { text: string; kind?: 'number' | 'date' } {
  const tokens = format.replace(/"[^"]*"|\[[^\]]*\]|[\\_*].|General/gi, '');
  const moment = new Date(epoch + Math.round(value * DAY_SECONDS) * 1000);
  if (/[ydhs]/i.test(tokens) && moment.getUTCFullYear() <= 9999) {
    const iso = moment.toISOString().slice(0, 19);
    return /[yd]/i.test(tokens) ? { text: iso.replace('T00:00:00', ''), kind: 'date' } : { text: iso.slice(11) };
  }
  const mask = format.replace(/["\\]/g, '');
  if (/^0[0 -]*0$/.test(mask) && Number.isSafeInteger(value) && value >= 0) {
    const digits = String(value).padStart(mask.replace(/\D/g, '').length, '0').split('');
    const fromRight = mask.split('').reverse();
    const masked = fromRight.map((mark) => (mark === '0' ? digits.pop() : mark)).reverse();
    return { text: [...digits, ...masked].join('') };
  }
  const options = { useGrouping: false, maximumSignificantDigits: MOST_DIGITS };
  const text = String(Number(value.toPrecision(MOST_DIGITS)));
  return { text: text.includes('e') ? value.toLocaleString('en-US', options) : text, kind: 'number' };
}

function cellOf({ t: type, s: style }: Attributes, stored: string, book: Workbook): ReturnType<typeof numberCell> {
  if (type === 's') return { text: unescaped(book.strings[Number(stored)] ?? '') };
  if (type === 'b') return { text: stored === '1' ? 'TRUE' : 'FALSE' };
  if (type === 'd') return { text: stored.replace(/T00:00:00(\.0+)?Z?$/, ''), kind: 'date' };
  if ((type ?? 'n') !== 'n') return { text: unescaped(stored) };
  return numberCell(Number(stored), book.formats[Number(style ?? 0)] ?? 'General', book.epoch);
}

/** The column of a reference such as AB12, from 0. */
function columnOf(reference: string): number {
  const letters = /^[A-Z]{1,3}/.exec(reference)?.[0] ?? 'A';
  return letters.split('').reduce((column, letter) => column * 26 + letter.charCodeAt(0) - 64, 0) - 1;
}

function* sheetRows(bytes: Uint8Array | undefined, book: Workbook): Generator<TableRow> {
  const whole: TableRow[] = [];
  let row: Required<TableRow> | undefined;
  let cell: Attributes = {};
  let column = -1;
  let stored = '';
  let count = 0;
  const chunks = visitInChunks(bytes, {
    open(name, attributes) {
      if (name === 'row') {
        row = { line: Number(attributes.r ?? (row?.line ?? 0) + 1), cells: [], kinds: {} };
        column = -1;
      } else if (name === 'c') {
        cell = attributes;
        column = attributes.r ? columnOf(attributes.r) : column + 1;
        stored = '';
      }
    },
    close(name, text) {
      if (name === 'v' || name === 't') stored += text;
      if (name === 'row' && row?.cells.some(Boolean)) whole.push(row);
      if (name !== 'c' || !stored || !row) return;
      count += Math.max(1, column + 1 - row.cells.length);
      if (count > MOST_CELLS) throw new TableError(`a sheet is over the limit of ${MOST_CELLS / 1e6} million cells`);
      const read = cellOf(cell, stored, book);
      while (row.cells.length < column) row.cells.push('');
      row.cells[column] = read.text.trim();
      if (read.kind) row.kinds[column] = read.kind;
    },
  });
  while (!chunks.next().done) yield* whole.splice(0);
}

/** The visible sheets of an .xlsx file, without their blank rows. */
export function readWorkbook(bytes: Uint8Array): Sheet[] {
  const parts = unpack(bytes);
  const index = parts['xl/workbook.xml'];
  if (!index) throw new TableError('this is a zip file and no .xlsx workbook. Save it as .xlsx or CSV');
  const links = elementsIn(parts['xl/_rels/workbook.xml.rels'], 'Relationship');
  const partAt = (link: Attributes | undefined): Uint8Array | undefined =>
    link && parts[posix.resolve('/xl', link.Target ?? '').slice(1)];
  const partOfType = (type: string): Uint8Array | undefined => partAt(links.find(({ Type }) => Type?.endsWith(type)));
  const countsFrom1904 = /^(1|true)$/.test(elementsIn(index, 'workbookPr')[0]?.date1904 ?? '');
  const book: Workbook = {
    strings: sharedStrings(partOfType('/sharedStrings')),
    formats: cellFormats(partOfType('/styles')),
    epoch: countsFrom1904 ? Date.UTC(1904, 0, 1) : Date.UTC(1899, 11, 30),
  };
  return elementsIn(index, 'sheet')
    .filter(({ state = 'visible' }) => state === 'visible')
    .map((sheet) => {
      const id = Object.entries(sheet).find(([name]) => name.endsWith(':id'))?.[1];
      return { name: sheet.name ?? '', rows: () => sheetRows(partAt(links.find(({ Id }) => Id === id)), book) };
    });
}
