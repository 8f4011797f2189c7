import { createRequire } from 'node:module';
import { messageOf } from '../model/halt.js';
import {
  HEADER_WITHIN_ROWS,
  TableError,
  countNamed,
  filledCells,
  headerAmong,
  tableUnder,
  type Table,
  type TableRow,
} from './table.js';

const DELIMITERS = [',', ';', '\t', '|'];
/** With one column, a comma is part of the value. */
const NO_DELIMITER = '\0';
const LINE_ENDS = ['\r\n', '\n', '\r'];
/** Excel's own way to name the delimiter, in a first line. */
const DELIMITER_LINE = /^"?sep=(.)"?(?=[\r\n])/i;

/** Excel keeps leading zeros only in a cell written as ="007". */
const cellText = (cell: string): string => cell.trim().replace(/^="(.*)"$/s, '$1');

function csvRows(text: string, delimiter: string, most = -1): TableRow[] {
  // Loaded here, since few templates need it and `check` should answer at once.
  const { parse } = createRequire(import.meta.url)('csv-parse/sync') as typeof import('csv-parse/sync');
  const options = { delimiter, record_delimiter: LINE_ENDS, relax_column_count: true, relax_quotes: true, info: true };
  try {
    const parsed: unknown = parse(text, { ...options, ltrim: delimiter !== '\t', to: most });
    return (parsed as { record: string[]; info: { lines: number } }[]).map(({ record, info }) => ({
      line: info.lines,
      cells: record.map(cellText),
    }));
  } catch (cause) {
    throw new TableError(`this is not valid CSV: ${messageOf(cause)}`, undefined, { cause });
  }
}

interface Layout {
  delimiter: string;
  header: TableRow;
  /** Its merits, the weightiest first. */
  ranks: number[];
}

function layoutWith(text: string, delimiter: string, columns: string[]): Layout | undefined {
  const top = csvRows(text, delimiter, HEADER_WITHIN_ROWS).filter((row) => filledCells(row).length > 0);
  let header = headerAmong(top, columns);
  if (!header) return undefined;
  const named = countNamed(header, columns);
  // Under a lone heading, "Smith, Ann" is a value and no header of two columns.
  const line = text.split(/\r\n?|\n/, header.line).at(-1)!;
  if (named === 0 && delimiter === ',' && !/,\S/.test(line)) header = top[0]!;
  const { line: headerLine, cells } = header;
  const asWide = top.filter((row) => row.line >= headerLine && row.cells.length === cells.length);
  return { delimiter, header, ranks: [named, cells.length > 1 ? asWide.length : 0, cells.length] };
}

function bestLayout(text: string, delimiters: string[], columns: string[]): Layout | undefined {
  const errors: unknown[] = [];
  const layouts = delimiters.flatMap((delimiter) => {
    try {
      return layoutWith(text, delimiter, columns) ?? [];
    } catch (error) {
      // Quotes that are sound between one delimiter are broken between another.
      errors.push(error);
      return [];
    }
  });
  const byMerit = (a: Layout, b: Layout): number => b.ranks.map((rank, at) => rank - a.ranks[at]!).find(Boolean) ?? 0;
  const [best] = layouts.sort(byMerit);
  const isDoubtful = !best || (columns.length > 0 && best.ranks[0] === 0);
  if (isDoubtful && errors.length > 0) throw errors[0];
  return best;
}

/** The table in CSV text, by the delimiter and the header that name the most of `columns`; none if it is blank. */
export function csvTable(csv: string, columns: string[]): Table | undefined {
  const stated = DELIMITER_LINE.exec(csv)?.[1];
  const text = csv.replace(DELIMITER_LINE, '');
  const layout = bestLayout(text, stated ? [stated] : DELIMITERS, columns);
  if (!layout) return undefined;
  const { header } = layout;
  const delimiter = header.cells.length > 1 ? layout.delimiter : NO_DELIMITER;
  const table = tableUnder(header, csvRows(text, delimiter));
  const overfull = table.rows.find(({ cells }) => cells.slice(header.cells.length).some(Boolean));
  if (overfull && (columns.length === 0 || countNamed(header, columns) > 0)) {
    const message = `this row has more cells than the header. Put quotes round a value that holds "${delimiter}"`;
    throw new TableError(message, overfull.line);
  }
  return table;
}

/** The rows of CSV text that has no header: in columns if most of its lines have a delimiter, else whole lines. */
export function headlessRows(csv: string): TableRow[] {
  const text = csv.replace(DELIMITER_LINE, '');
  const delimiter = DELIMITERS.find((each) => {
    const lines = text.split(/\r\n?|\n/, HEADER_WITHIN_ROWS).filter((line) => line.trim());
    const parted = lines.filter((line) => line.replace(/"[^"]*"/g, '').includes(each));
    return parted.length > lines.length / 2;
  });
  return csvRows(text, delimiter ?? NO_DELIMITER);
}
