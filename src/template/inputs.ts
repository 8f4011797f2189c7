import { readFileSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { UsageError, messageOf } from '../model/halt.js';

const MEGABYTE = 2 ** 20;
const DELIMITERS = [',', ';', '\t', '|'];
const LINE_ENDS = ['\r\n', '\n', '\r'];
/** How far down a header may stand, under titles and empty rows. */
const HEADER_WITHIN_LINES = 30;

/** A file that a user hands over, as text. */
export function readText(path: string, mostMegabytes = 100): string {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats || stats.isDirectory()) throw new UsageError(`${path}  there is no such file`);
  if (stats.size > mostMegabytes * MEGABYTE)
    throw new UsageError(`${path}  the file is over the limit of ${mostMegabytes} MB`);
  const text = legacyHookDecode(readFileSync(path), 'utf-8');
  const [damaged] = ['\uFFFD', '\0'].map((mark) => text.indexOf(mark)).filter((at) => at >= 0);
  // A file pasted from a chat or a README may still have its fence around it.
  if (damaged === undefined) return text.replace(/^(\s*)```\w*|```\s*$/g, '$1');
  const line = text.slice(0, damaged).split('\n').length;
  throw new UsageError(`${path}:${line}  this is not UTF-8 text. Save the file as UTF-8 (in Excel: "CSV UTF-8")`);
}

/** The lines of a list, without blank ones. */
export function readLines(path: string): string[] {
  const lines = readText(path)
    .split(/\r\n?|\n/)
    .map((line) => line.trim());
  // A spreadsheet quotes a cell that holds a comma, even in a file of one column.
  return lines
    .map((line) => /^"((?:[^"]|"")*)"$/.exec(line)?.[1]!.replaceAll('""', '"') ?? line)
    .filter((line) => /[^\s,;]/.test(line));
}

const plain = (name: string): string =>
  name
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[\s_-]+/g, '');

function cellsOf(text: string, delimiter: string): { record: string[]; info: { lines: number } }[] {
  // Loaded here, since few templates need it and `check` should answer at once.
  const { parse } = createRequire(import.meta.url)('csv-parse/sync') as typeof import('csv-parse/sync');
  const options = { delimiter, record_delimiter: LINE_ENDS, relax_column_count: true, relax_quotes: true, info: true };
  return parse(text, { ...options, ltrim: delimiter !== '\t' }) as unknown as ReturnType<typeof cellsOf>;
}

/** The line and the separator that name the most of the wanted columns. */
function findHeader(lines: string[], columns: string[]): { line: number; delimiter: string; cells: string[] } {
  const wanted = new Set(columns.map(plain));
  const choices = lines.flatMap((text, line) =>
    DELIMITERS.map((delimiter) => {
      const cells = text.split(delimiter).map((cell) => cell.trim().replace(/^"(.*)"$/, '$1'));
      const named = cells.filter((cell) => wanted.has(plain(cell))).length;
      return { line, delimiter, cells, named, width: cells.filter(Boolean).length };
    }),
  );
  return choices.sort((a, b) => b.named - a.named || b.width - a.width || b.cells.length - a.cells.length)[0]!;
}

/**
 * The rows of a CSV file, under those of `columns` that it has. Separators, titles above the header, blank rows and
 * the case of a header are taken as people save them.
 */
export function readTable(path: string, columns: string[], needs: 'all' | 'some' = 'all'): Record<string, string>[] {
  const text = readText(path);
  const lines = text.split(/(?<=\n|\r(?!\n))/, HEADER_WITHIN_LINES);
  const header = findHeader(lines.length > 0 ? lines : [''], columns);
  const names = header.cells.map(plain);
  const found = columns.filter((column) => names.includes(plain(column)));
  if (found.length < (needs === 'all' ? columns.length : 1)) {
    const missing = columns.filter((column) => !found.includes(column)).join('" or "');
    const has = header.cells.filter(Boolean).join(', ').slice(0, 300) || 'nothing';
    throw new UsageError(`${path}:${header.line + 1}  no column is called "${missing}". The header has: ${has}`);
  }
  const twice = found.find((column) => names.indexOf(plain(column)) !== names.lastIndexOf(plain(column)));
  if (twice) throw new UsageError(`${path}:${header.line + 1}  two columns are called "${twice}"`);

  let parsed: ReturnType<typeof cellsOf>;
  try {
    // With one column, a comma is part of the value.
    parsed = cellsOf(
      text.slice(lines.slice(0, header.line).join('').length),
      names.length > 1 ? header.delimiter : '\0',
    );
  } catch (error) {
    throw new UsageError(`${path}  this is not valid CSV: ${messageOf(error)}`);
  }
  const heading = parsed[0]!.record.map(plain);
  const places = found.map((column): [string, number] => [column, heading.indexOf(plain(column))]);
  return parsed.slice(1).flatMap(({ record, info }) => {
    const row = Object.fromEntries(places.map(([column, at]) => [column, (record[at] ?? '').trim()]));
    if (Object.values(row).every((value) => !value) || record.every((cell, at) => plain(cell) === heading[at]))
      return [];
    if (record.slice(heading.length).some((cell) => cell.trim())) {
      const place = `${path}:${header.line + info.lines}`;
      throw new UsageError(
        `${place}  this row has more cells than the header. Put quotes round a value that holds "${header.delimiter}"`,
      );
    }
    return [row];
  });
}
