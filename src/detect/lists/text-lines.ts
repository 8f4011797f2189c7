import type { Element } from 'domhandler';
import { cellsOf } from '../../dom/table.js';
import { rowsOfText } from '../../dom/text-table.js';
import { textOf } from '../../dom/text.js';
import { childElements } from '../../dom/tree.js';
import type { Bulks } from './bulk.js';
import { grouped, shareOf } from './spec.js';

const LEAST_LINES = 3;
const MOST_SAMPLED = 60;
const LIKE_CODE = /[{};]$|^(\/\/|#|\$ |>>>|at )/;

/** `P-1040` and `AB-7` have one shape. */
const shapeOfStart = (line: string): string =>
  line
    .split(' ')[0]!
    .replace(/\p{L}+/gu, 'a')
    .replace(/\d+/g, '9');

/** Records have figures, and either stand under headers or all start alike. Prose and programs do neither. */
function areRecords(rows: Element[]): boolean {
  const lines = rows.slice(0, MOST_SAMPLED).map((row) => textOf(row));
  if (lines.length === 0 || shareOf(lines, (line) => LIKE_CODE.test(line)) > 0.2) return false;
  if (shareOf(lines, (line) => /\d/.test(line)) < 0.8) return false;
  if (cellsOf(rows[0]!).length > 1) return true;
  const starts = [...grouped(lines, (line) => [shapeOfStart(line)])];
  const startAlike = starts.some(([shape, alike]) => shape.includes('9') && alike.length >= lines.length * 0.8);
  return lines.length >= LEAST_LINES && startAlike;
}

const belowHeader = (rows: Element[]): Element[] => rows.slice(rows.findIndex((row) => cellsOf(row).length > 1) + 1);

/** The rows of each `<pre>` whose lines are records. Lines that start with an element are found by that element. */
export function textLists(bulks: Bulks): Element[][] {
  const isBare = (box: Element): boolean => box.name === 'pre' && childElements(box).length < LEAST_LINES;
  return [...bulks.keys()].filter(isBare).map(rowsOfText).map(belowHeader).filter(areRecords);
}
