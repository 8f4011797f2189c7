import type { Element } from 'domhandler';
import { HIDDEN } from '../model/snapshot.js';
import { boxesOf, headingsByShape } from './box-header.js';
import { paneOf } from './panes.js';
import { otherParts } from './row-parts.js';
import { cellsOf, gridOf, hasColumnIndexes, isHeaderRow, isRow } from './table.js';
import { fold, textOf } from './text.js';
import { closest } from './tree.js';

interface Column {
  index: number;
  /** The header cells above it that have the name under which it is listed. */
  headings: Element[];
}

const knownColumns = new WeakMap<Element[], Map<string, Column[]>>();

const slotsOf = (row: Element): Element[] => gridOf(row)!.slots.get(row)!;

/** The rows that head a row of a table: its own table's, or those that are kept apart. */
export function headerOf(row: Element): Element[] {
  const own = gridOf(row)?.headers.get(row) ?? [];
  const pane = paneOf(row);
  const isPlacedByIndex = pane && hasColumnIndexes(row) && own.some(isHeaderRow);
  return pane && !isPlacedByIndex ? pane.header : own;
}

/** Each header's columns, by its own text and by that of the headers above it joined with its own. */
function columnsOf(header: Element[]): Map<string, Column[]> {
  const known = knownColumns.get(header);
  if (known) return known;
  const columns = new Map<string, Column[]>();
  const width = Math.max(0, ...header.map((row) => slotsOf(row).length));
  for (let index = 0; index < width; index++) {
    const cells = [...new Set(header.flatMap((row) => slotsOf(row)[index] ?? []))];
    const texts = cells.map((cell) => fold(textOf(cell) || textOf(cell, true)));
    for (const name of new Set([...texts, texts.join('')])) {
      const named = cells.filter((_, at) => texts[at] === name);
      const headings = named.length > 0 ? named : cells.slice(-1);
      columns.set(name, [...(columns.get(name) ?? []), { index, headings }]);
    }
  }
  knownColumns.set(header, columns);
  return columns;
}

function cellsInPart(row: Element, name: string): Element[] | undefined {
  const header = headerOf(row);
  const columns = columnsOf(header).get(name);
  if (!columns) return undefined;
  const slots = slotsOf(row);
  // A hidden cell may have no header at all, and would push the others along.
  const visible = slots.filter(({ attribs }) => !(HIDDEN in attribs));
  const isShifted = !hasColumnIndexes(row) && visible.length === slotsOf(header[0]!).length;
  return [...new Set(columns.flatMap(({ index }) => (isShifted ? visible : slots)[index] ?? []))];
}

function cellsByShape(row: Element, name: string): Element[] | undefined {
  const places = headingsByShape(row).map((headings) => headings.findIndex((each) => fold(textOf(each)) === name));
  const at = places.find((place) => place >= 0);
  return at === undefined ? undefined : boxesOf(row).slice(at, at + 1);
}

/** The cells of `row` under a header; none if its table has no such header. */
export function cellsUnder(row: Element, header: string): Element[] | undefined {
  const name = fold(header);
  const tableRow = closest(row, isRow);
  if (!tableRow || !gridOf(tableRow)) return cellsByShape(tableRow ?? row, name);
  const own = cellsInPart(tableRow, name);
  if (own?.length) return own;
  const elsewhere = otherParts(tableRow).map((part) => cellsInPart(part, name));
  const found = elsewhere.find((cells) => cells?.length) ?? own;
  return found ?? (hasHeaderRow(tableRow) ? undefined : cellsByShape(row, name));
}

/** Whether separate columns have this header. One header that spans several columns is not that. */
export function isHeaderRepeated(row: Element, header: string): boolean {
  const tableRow = closest(row, isRow);
  const columns = (tableRow && columnsOf(headerOf(tableRow)).get(fold(header))) ?? [];
  const spansAll = (heading: Element): boolean => columns.every(({ headings }) => headings.includes(heading));
  return columns.length > 1 && !columns[0]!.headings.some(spansAll);
}

/** Whether `row` stands under a row that is marked up as headers. */
export function hasHeaderRow(row: Element): boolean {
  return headerOf(row).some(isHeaderRow);
}

/** The headers above `row`, as a person reads them. */
export function headersOf(row: Element): string[] {
  const rows = new Set([row, ...otherParts(row)].flatMap(headerOf));
  return [...rows]
    .flatMap(cellsOf)
    .map((cell) => textOf(cell))
    .filter(Boolean);
}

/** Whether `row` is one cell across a table of several columns, as pagers, notices and group titles are. */
export function isBanner(row: Element): boolean {
  const grid = gridOf(row);
  if (!grid || grid.width <= 1 || new Set(slotsOf(row).filter(Boolean)).size > 1) return false;
  return otherParts(row).length === 0;
}
