import type { Element } from 'domhandler';
import { nextElementSibling, prevElementSibling } from 'domutils';
import { isSumsLabel } from '../model/sums.js';
import { cellsOf } from './table.js';
import { textOf } from './text.js';
import { descendants } from './tree.js';

const wordedCells = (row: Element): Element[] => cellsOf(row).filter((cell) => /\p{L}/u.test(textOf(cell)));
const filledCells = (row: Element): Element[] => cellsOf(row).filter((cell) => textOf(cell) !== '');

/** The cell that says "Total" in a row that holds nothing else but figures. */
export function sumCaption(row: Element): Element | undefined {
  const worded = wordedCells(row);
  return worded.length === 1 && isSumsLabel(textOf(worded[0]!)) ? worded[0] : undefined;
}

/** A company may be called Total, so the row must also have no link, and come last or be emptier than the one above. */
export function isSumsRow(row: Element): boolean {
  const caption = sumCaption(row);
  const filled = caption ? filledCells(row) : [];
  if (!caption || filled[0] !== caption || descendants(row).some(({ name }) => name === 'a')) return false;
  const above = prevElementSibling(row);
  const isEmptier = above !== null && filled.length < filledCells(above).length;
  return isEmptier || !nextElementSibling(row);
}
