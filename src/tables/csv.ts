import { messageOf } from '../model/halt.js';
import { EncodingError } from './decode.js';
import {
  HEADER_WITHIN_ROWS,
  TableError,
  countLineEnds,
  countNamed,
  filledCells,
  firstOf,
  headerAmong,
  linesOf,
  rowsUnder,
  type StreamedTable,
  type Table,
  type TableRow,
} from './table.js';
import { loadPackage } from '../model/load-package.js';

const DELIMITERS = [',', ';', '\t', '|'];
/** With one column, a comma is part of the value. */
const NO_DELIMITER = '\0';
const LINE_ENDS = ['\r\n', '\n', '\r'];
/** Excel's own way to name the delimiter, in a first line. */
const DELIMITER_LINE = /^"?sep=(.)"?(?=[\r\n])/i;

/** Excel keeps leading zeros only in a cell written as ="007". */
const cellText = (cell: string): string => cell.trim().replace(/^="(.*)"$/s, '$1');

const linesTaken = (record: string[]): number => 1 + countLineEnds(record.join());

/** Gives a text from its start, in blocks of whole lines, each time that it is called. */
export type TextBlocks = () => Iterable<string>;

/** The first `most` records of a text that begins after line `linesBefore`. Nothing if it ends inside quotes, and more may come. */
function recordsIn(
  text: string,
  delimiter: string,
  most: number,
  linesBefore: number,
  isLast: boolean,
): string[][] | undefined {
  const { parse } = loadPackage('csv-parse/sync') as typeof import('csv-parse/sync');
  const options = { delimiter, record_delimiter: LINE_ENDS, relax_column_count: true, relax_quotes: true };
  try {
    return parse(text, { ...options, ltrim: delimiter !== '\t', to: most === Infinity ? -1 : most });
  } catch (cause) {
    const { code, records } = cause as { code?: string; records?: number };
    if (!isLast && code === 'CSV_QUOTE_NOT_CLOSED') return undefined;
    // The parser names the line that it has reached, which for an unclosed quote is the file's last.
    const sound = records ? recordsIn(text, delimiter, records, linesBefore, true)! : [];
    const line = sound.reduce((sum, record) => sum + linesTaken(record), linesBefore + 1);
    throw new TableError(`this is not valid CSV: ${messageOf(cause).replace(/ at line \d+/, '')}`, line, { cause });
  }
}

function* csvRows(blocks: Iterable<string>, delimiter: string, most = Infinity): Generator<TableRow> {
  let line = 0;
  let count = 0;
  function* rowsOf(records: string[][]): Generator<TableRow> {
    for (const record of records) {
      line += linesTaken(record);
      count++;
      yield { line, cells: record.map(cellText) };
    }
  }

  let text = '';
  let unclosedLength = 0;
  for (const block of blocks) {
    text += block;
    // A quoted value goes on in the next block. Waiting for twice the text keeps an unclosed quote from taking for ever.
    if (text.length < 2 * unclosedLength) continue;
    const records = recordsIn(text, delimiter, most - count, line, false);
    unclosedLength = records ? 0 : text.length;
    if (!records) continue;
    text = '';
    yield* rowsOf(records);
    if (count >= most) return;
  }
  yield* rowsOf(recordsIn(text, delimiter, most - count, line, true)!);
}

function withoutDelimiterLine(csv: TextBlocks): TextBlocks {
  return function* () {
    let isFirst = true;
    for (const block of csv()) {
      yield isFirst ? block.replace(DELIMITER_LINE, '') : block;
      isFirst = false;
    }
  };
}

interface Layout {
  delimiter: string;
  header: TableRow;
  /** Its merits, the weightiest first. */
  ranks: number[];
}

function layoutWith(text: TextBlocks, delimiter: string, columns: string[]): Layout | undefined {
  const top = [...csvRows(text(), delimiter, HEADER_WITHIN_ROWS)].filter((row) => filledCells(row).length > 0);
  let header = headerAmong(top, columns);
  if (!header) return undefined;
  const named = countNamed(header, columns);
  // Under a lone heading, "Smith, Ann" is a value and no header of two columns.
  const line = firstOf(linesOf(text()), header.line).at(-1)!;
  if (named === 0 && delimiter === ',' && !/,\S/.test(line)) header = top[0]!;
  const { line: headerLine, cells } = header;
  const asWide = top.filter((row) => row.line >= headerLine && row.cells.length === cells.length);
  return { delimiter, header, ranks: [named, cells.length > 1 ? asWide.length : 0, cells.length] };
}

function bestLayout(text: TextBlocks, delimiters: string[], columns: string[]): Layout | undefined {
  const errors: unknown[] = [];
  const layouts = delimiters.flatMap((delimiter) => {
    try {
      return layoutWith(text, delimiter, columns) ?? [];
    } catch (error) {
      if (error instanceof EncodingError) throw error;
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
export function streamedCsvTable(csv: TextBlocks, columns: string[]): StreamedTable | undefined {
  const stated = DELIMITER_LINE.exec(firstOf(csv(), 1)[0] ?? '')?.[1];
  const text = withoutDelimiterLine(csv);
  const layout = bestLayout(text, stated ? [stated] : DELIMITERS, columns);
  if (!layout) return undefined;
  const { header } = layout;
  const delimiter = header.cells.length > 1 ? layout.delimiter : NO_DELIMITER;
  const isHeaderSure = columns.length === 0 || countNamed(header, columns) > 0;
  function* rows(): Generator<TableRow> {
    for (const row of rowsUnder(header, csvRows(text(), delimiter))) {
      if (isHeaderSure && row.cells.slice(header.cells.length).some(Boolean)) {
        const message = `this row has more cells than the header. Put quotes round a value that holds "${delimiter}"`;
        throw new TableError(message, row.line);
      }
      yield row;
    }
  }
  return { header, rows: rows() };
}

export function csvTable(csv: string, columns: string[]): Table | undefined {
  const table = streamedCsvTable(() => [csv], columns);
  return table && { header: table.header, rows: [...table.rows] };
}

/** The rows of CSV text that has no header: in columns if most of its lines have a delimiter, else whole lines. */
export function headlessRows(csv: TextBlocks): Iterable<TableRow> {
  const text = withoutDelimiterLine(csv);
  const lines = firstOf(linesOf(text()), HEADER_WITHIN_ROWS).filter((line) => line.trim());
  const delimiter = DELIMITERS.find((each) => {
    const parted = lines.filter((line) => line.replace(/"[^"]*"/g, '').includes(each));
    return parted.length > lines.length / 2;
  });
  return csvRows(text(), delimiter ?? NO_DELIMITER);
}
