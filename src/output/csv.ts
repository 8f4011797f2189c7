import { writeFile } from 'node:fs/promises';
import { stringify } from 'csv-stringify/sync';
import type { Value } from '../model/record.js';
import { flat, type Format, type Table } from './table.js';

const FORMULA = /^\s*[=+@＝＋＠]|^[\t\r]|^\s*[-－](?![\d.,]*$|-*$)/;
const CHARACTERS_AT_ONCE = 131_072;

/** Text that a spreadsheet would run gets an apostrophe before it. A negative number written as text needs none. */
function cell(value: Value | undefined): string {
  const plain = flat(value);
  return typeof plain === 'string' && FORMULA.test(plain) ? `'${plain}` : String(plain ?? '');
}

function* lines(table: Table): Generator<string> {
  const names = Object.keys(table.columns);
  // A lone empty cell would be read as no row at all.
  const options = { quoted_match: /[\r\n;]/, quoted_empty: names.length === 1 };
  const rows = [names.map(cell)];
  let characters = 0;
  for (const row of table.rows()) {
    const cells = names.map((name) => cell(row[name]));
    rows.push(cells);
    for (const text of cells) characters += text.length + 1;
    if (characters < CHARACTERS_AT_ONCE) continue;
    characters = 0;
    yield stringify(rows.splice(0), options);
  }
  yield stringify(rows, options);
}

export const writeCsv: Format = (table, path) => writeFile(path, lines(table));
