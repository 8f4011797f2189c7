import { isTag, type Element } from 'domhandler';
import { findOne } from 'domutils';
import { textOf } from './text.js';
import { childElements, closest, descendants } from './tree.js';

/** Browsers cut spans at these. */
const MOST_COLUMNS = 1000;
const MOST_ROWS = 65_534;

export interface Grid {
  rows: Element[];
  /** A cell stands in every slot that it spans. */
  slots: Map<Element, Element[]>;
  /** The run of header rows that applies to each row. Rows under one header share the array. */
  headers: Map<Element, Element[]>;
  width: number;
}

const grids = new WeakMap<Element, Grid>();

export const isTable = ({ name, attribs }: Element): boolean =>
  name === 'table' || /grid$|^table$/.test(attribs.role ?? '');
export const isRow = ({ name, attribs }: Element): boolean => name === 'tr' || attribs.role === 'row';
const isHeading = ({ name, attribs }: Element): boolean => name === 'th' || attribs.role === 'columnheader';

/** The place, from 1, that ARIA gives a row or a cell among all of its grid's, drawn or not. */
export function ariaIndex({ attribs }: Element, kind: 'row' | 'col'): number | undefined {
  const index = Number(attribs[`aria-${kind}index`]);
  return Number.isInteger(index) && index > 0 ? index : undefined;
}

export function cellsOf(row: Element): Element[] {
  return childElements(row).filter(({ name }) => row.name !== 'tr' || name === 'td' || name === 'th');
}

/** Whether the cells of a row say which columns they are in. */
export function hasColumnIndexes(row: Element): boolean {
  return row.children.some((cell) => isTag(cell) && 'aria-colindex' in cell.attribs);
}

/** The table that `row` is a row of. */
export function tableOf(row: Element): Element | undefined {
  return isRow(row) ? closest(row, isTable) : undefined;
}

/** Whether markup alone says that a row holds headers. */
export function isHeaderRow(row: Element): boolean {
  if (!isRow(row)) return false;
  if (row.parent && 'name' in row.parent && row.parent.name === 'thead') return true;
  const cells = cellsOf(row);
  const isColumnHeading = (cell: Element): boolean => isHeading(cell) && cell.attribs.scope !== 'row';
  if (!cells.some(isColumnHeading) || !cells.every((cell) => isColumnHeading(cell) || textOf(cell) === ''))
    return false;
  if (cells.some(({ attribs }) => attribs.role === 'columnheader')) return true;
  // A record may be a heading cell and blanks, or a lone heading with a link. Only its place tells it from a header.
  const table = tableOf(row);
  const first = findOne(
    (element) => tableOf(element) === table && cellsOf(element).some(isHeading),
    table?.children ?? [],
  );
  if (!first || first === row || textOf(first) === textOf(row)) return true;
  return cells.every(isColumnHeading) && (cells.length > 1 || !findOne(({ name }) => name === 'a', row.children));
}

function spanOf(cell: Element, name: string, most: number): number {
  const span = Number.parseInt(cell.attribs[name] ?? cell.attribs[`aria-${name}`] ?? '1');
  return span === 0 && name === 'rowspan' ? most : Math.min(span > 0 ? span : 1, most);
}

function expand(rows: Element[]): Map<Element, Element[]> {
  const slots = new Map(rows.map((row): [Element, Element[]] => [row, []]));
  rows.forEach((row, top) => {
    let left = 0;
    const isIndexed = hasColumnIndexes(row);
    for (const cell of cellsOf(row)) {
      const index = ariaIndex(cell, 'col');
      // A grid fills the room of the columns that it has not drawn with blank boxes.
      if (isIndexed && !index && textOf(cell) === '') continue;
      if (index) left = index - 1;
      else while (slots.get(row)![left]) left++;
      const right = Math.min(left + spanOf(cell, 'colspan', MOST_COLUMNS), MOST_COLUMNS);
      for (const below of rows.slice(top, top + spanOf(cell, 'rowspan', MOST_ROWS))) {
        if (below.parent !== row.parent) break;
        for (let column = left; column < right; column++) slots.get(below)![column] = cell;
      }
      left = right;
    }
  });
  return slots;
}

export function gridOf(row: Element): Grid | undefined {
  const table = tableOf(row);
  if (!table) return undefined;
  const known = grids.get(table);
  if (known) return known;
  const rows = descendants(table).filter((element) => isRow(element) && closest(element, isTable) === table);
  const slots = expand(rows);
  const headers = new Map<Element, Element[]>();
  // Old tables write their headers in plain cells, in the first row that has more than one.
  const firstWide = rows.find((each) => cellsOf(each).length > 1);
  let header = firstWide ? [firstWide] : [];
  let inHeader = false;
  for (const each of rows) {
    const cells = cellsOf(each);
    const isTitle = cells.length === 1 && firstWide !== undefined && cells[0]!.attribs.role !== 'columnheader';
    const heads: boolean = cells.length === 0 ? inHeader : isHeaderRow(each) && !isTitle;
    if (heads && inHeader) header.push(each);
    else if (heads) header = [each];
    inHeader = heads;
    headers.set(each, header);
  }
  const width = rows.reduce((most, each) => Math.max(most, cellsOf(each).length), 0);
  const grid = { rows, slots, headers, width };
  grids.set(table, grid);
  return grid;
}

export function cellBelow(cell: Element): Element | undefined {
  const row = closest(cell, isRow);
  const grid = row && gridOf(row);
  const next = grid?.rows[grid.rows.indexOf(row!) + 1];
  return next && grid.slots.get(next)![grid.slots.get(row!)!.indexOf(cell)];
}
