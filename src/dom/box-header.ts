import type { Element } from 'domhandler';
import { prevElementSibling } from 'domutils';
import { cellsOf, isRow } from './table.js';
import { isHidden, textOf } from './text.js';
import { childElements, lineage, parentOf } from './tree.js';

const MOST_CLIMBS = 10;
const LONGEST_HEADING = 80;

const known = new WeakMap<Element, Map<number, Element[][]>>();

/** The boxes that stand side by side in a row, inside whatever wraps them all. */
export function boxesOf(row: Element): Element[] {
  const shown = (box: Element): Element[] => cellsOf(box).filter((cell) => !isHidden(cell) && cell.name !== 'colgroup');
  let cells = shown(row);
  while (cells.length === 1) cells = shown(cells[0]!);
  return cells;
}

function asHeadings(box: Element, width: number): Element[] | undefined {
  const cells = boxesOf(box);
  const texts = cells.map((cell) => textOf(cell));
  // A header may have one cell more, above the scroll bar.
  const fits = cells.length === width || (cells.length === width + 1 && texts.at(-1) === '');
  return fits && texts.every(({ length }) => length <= LONGEST_HEADING) ? cells : undefined;
}

/** The last thing with words before `element`, at its own level or further out. */
function boxBefore(element: Element): Element | undefined {
  for (const level of lineage(element, MOST_CLIMBS)) {
    for (let box = prevElementSibling(level); box; box = prevElementSibling(box))
      if (!isHidden(box) && !/^(script|style)$/.test(box.name) && textOf(box) !== '') return box;
  }
  return undefined;
}

function findHeadings(list: Element, width: number): Element[][] {
  const first = childElements(list).find((child) => !isHidden(child) && textOf(child) !== '');
  const boxes = [first && !isRow(first) ? first : undefined, boxBefore(list)];
  return boxes.map((box) => (box && asHeadings(box, width)) ?? []);
}

/**
 * What may head a list where no markup says so: its first item, or the box just before it, if that has as many boxes
 * side by side as a row has.
 */
export function headingsByShape(row: Element): Element[][] {
  const list = parentOf(row);
  const width = boxesOf(row).length;
  if (!list || width < 2) return [];
  const byWidth = known.get(list) ?? new Map<number, Element[][]>();
  known.set(list, byWidth);
  if (!byWidth.has(width)) byWidth.set(width, findHeadings(list, width));
  return byWidth.get(width)!;
}
