import type { Element } from 'domhandler';
import { findOne } from 'domutils';
import { HIDDEN } from '../model/snapshot.js';
import { fold, textOf } from './text.js';
import { childElements, closest, descendants } from './tree.js';

/** Browsers cut spans at these. */
const [MOST_COLUMNS, MOST_ROWS] = [1000, 65_534];

interface Grid {
  rows: Element[];
  /** A cell stands in every slot that it spans. */
  slots: Map<Element, Element[]>;
  /** The run of header rows that applies to each row. */
  headers: Map<Element, Header>;
  width: number;
}

interface Header {
  rows: Element[];
  columns?: Map<string, Column[]>;
}

interface Column {
  index: number;
  /** The header cells above it that have the name under which it is listed. */
  headings: Element[];
}

const grids = new WeakMap<Element, Grid>();

const isTable = ({ name, attribs }: Element): boolean => name === 'table' || /grid$|^table$/.test(attribs.role ?? '');
const isRow = ({ name, attribs }: Element): boolean => name === 'tr' || attribs.role === 'row';
const isHeading = ({ name, attribs }: Element): boolean => name === 'th' || attribs.role === 'columnheader';

export function cellsOf(row: Element): Element[] {
  return childElements(row).filter(({ name }) => row.name !== 'tr' || name === 'td' || name === 'th');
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
  const span = Number.parseInt(cell.attribs[name] ?? '1');
  return span === 0 && name === 'rowspan' ? most : Math.min(span > 0 ? span : 1, most);
}

function expand(rows: Element[]): Map<Element, Element[]> {
  const slots = new Map(rows.map((row): [Element, Element[]] => [row, []]));
  rows.forEach((row, top) => {
    let left = 0;
    for (const cell of cellsOf(row)) {
      while (slots.get(row)![left]) left++;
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

function gridOf(row: Element): Grid | undefined {
  const table = tableOf(row);
  if (!table) return undefined;
  const known = grids.get(table);
  if (known) return known;
  const rows = descendants(table).filter((element) => isRow(element) && closest(element, isTable) === table);
  const slots = expand(rows);
  const headers = new Map<Element, Header>();
  // Old tables write their headers in plain cells, in the first row that has more than one.
  const firstWide = rows.find((each) => cellsOf(each).length > 1);
  let header: Header = { rows: firstWide ? [firstWide] : [] };
  let inHeader = false;
  for (const each of rows) {
    const heads = isHeaderRow(each) && (cellsOf(each).length > 1 || !firstWide);
    if (heads && inHeader) header.rows.push(each);
    else if (heads) header = { rows: [each] };
    inHeader = heads;
    headers.set(each, header);
  }
  const width = rows.reduce((most, each) => Math.max(most, cellsOf(each).length), 0);
  const grid = { rows, slots, headers, width };
  grids.set(table, grid);
  return grid;
}

/** Each header's columns, by its own text and by that of the headers above it joined with its own. */
function columnsOf(header: Header, { slots }: Grid): Map<string, Column[]> {
  const columns = new Map<string, Column[]>();
  const width = Math.max(0, ...header.rows.map((row) => slots.get(row)!.length));
  for (let index = 0; index < width; index++) {
    const cells = [...new Set(header.rows.flatMap((row) => slots.get(row)![index] ?? []))];
    const texts = cells.map((cell) => fold(textOf(cell) || textOf(cell, true)));
    for (const name of new Set([...texts, texts.join('')])) {
      const named = cells.filter((_, at) => texts[at] === name);
      const headings = named.length > 0 ? named : cells.slice(-1);
      columns.set(name, [...(columns.get(name) ?? []), { index, headings }]);
    }
  }
  return columns;
}

/** A table that scrolls under a fixed header keeps that header in a table of its own, just before. */
function detachedHeader(row: Element): Element | undefined {
  const table = closest(row, isTable)!;
  let box = table.parent;
  for (let climbs = 0; box && climbs < 3; climbs++, box = box.parent) {
    const tables = descendants(box).filter(isTable);
    const rows = descendants(tables[tables.indexOf(table) - 1] ?? row).filter(isRow);
    if (rows.length > 0 && rows.every(isHeaderRow)) return rows.at(-1);
  }
  return undefined;
}

function headerColumns(row: Element, grid: Grid): Map<string, Column[]> {
  const header = grid.headers.get(row)!;
  if (!header.columns) {
    const detached = header.rows.some(isHeaderRow) ? undefined : detachedHeader(row);
    header.columns = detached ? headerColumns(detached, gridOf(detached)!) : columnsOf(header, grid);
  }
  return header.columns;
}

/** The cells of `row` under a header; none if its table has no such header. */
export function cellsUnder(row: Element, header: string): Element[] | undefined {
  const tableRow = closest(row, isRow);
  const grid = tableRow && gridOf(tableRow);
  const columns = grid && headerColumns(tableRow, grid).get(fold(header));
  if (!columns) return undefined;
  const slots = grid.slots.get(tableRow)!;
  // A hidden cell may have no header at all, and would push the others along.
  const visible = slots.filter(({ attribs }) => !(HIDDEN in attribs));
  const width = grid.slots.get(grid.headers.get(tableRow)!.rows[0]!)?.length;
  return [...new Set(columns.flatMap(({ index }) => (visible.length === width ? visible : slots)[index] ?? []))];
}

/** Whether separate columns have this header. One header that spans several columns is not that. */
export function isHeaderRepeated(row: Element, header: string): boolean {
  const tableRow = closest(row, isRow);
  const grid = tableRow && gridOf(tableRow);
  const columns = (grid && headerColumns(tableRow, grid).get(fold(header))) ?? [];
  const spansAll = (heading: Element): boolean => columns.every(({ headings }) => headings.includes(heading));
  return columns.length > 1 && !columns[0]!.headings.some(spansAll);
}

/** Whether `row` stands under a row that is marked up as headers. */
export function hasHeaderRow(row: Element): boolean {
  return gridOf(row)?.headers.get(row)?.rows.some(isHeaderRow) ?? false;
}

/** The headers above `row`, as a person reads them. */
export function headersOf(row: Element): string[] {
  const rows = gridOf(row)?.headers.get(row)?.rows ?? [];
  return rows
    .flatMap(cellsOf)
    .map((cell) => textOf(cell))
    .filter(Boolean);
}

/** Whether `row` is one cell across a table of several columns, as pagers, notices and group titles are. */
export function isBanner(row: Element): boolean {
  const grid = gridOf(row);
  return grid !== undefined && grid.width > 1 && new Set(grid.slots.get(row)).size <= 1;
}

export function cellBelow(cell: Element): Element | undefined {
  const row = closest(cell, isRow);
  const grid = row && gridOf(row);
  const next = grid?.rows[grid.rows.indexOf(row!) + 1];
  return next && grid.slots.get(next)![grid.slots.get(row!)!.indexOf(cell)];
}
