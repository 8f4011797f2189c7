import { writeFile } from 'node:fs/promises';
import { chunked, type Format, type Table } from './table.js';

export function* jsonLines(table: Table): Generator<string> {
  for (const row of table.rows()) yield `${JSON.stringify(row)}\n`;
}

/** One record a line, so that a diff shows just the records that changed. */
function* jsonArray(table: Table): Generator<string> {
  let before = '[\n';
  for (const row of table.rows()) {
    yield before + JSON.stringify(row);
    before = ',\n';
  }
  yield before === '[\n' ? '[]\n' : '\n]\n';
}

export const writeJsonLines: Format = (table, path) => writeFile(path, chunked(jsonLines(table)));

export const writeJson: Format = (table, path) => writeFile(path, chunked(jsonArray(table)));
