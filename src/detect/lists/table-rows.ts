import type { Element } from 'domhandler';
import { prevElementSibling } from 'domutils';
import { hasHeaderRow, headerOf, isBanner } from '../../dom/columns.js';
import { sumCaption } from '../../dom/sums.js';
import { cellsOf, isHeaderRow } from '../../dom/table.js';
import { textOf } from '../../dom/text.js';
import { childElements, descendants } from '../../dom/tree.js';
import { isSumsLabel } from '../../model/sums.js';
import type { Bulks } from './bulk.js';
import { median, shareOf, variety } from './spec.js';

const EMPHASIS = /^(b|strong|h\d|th)$/;

export const hasFigure = (row: Element, bulks: Bulks): boolean =>
  bulks.get(row)!.pieces > 100 || /\d/.test(textOf(row));

/** Old tables write their headers in plain cells, and set them apart by style or by holding no figures. */
export function isPlainHeader(first: Element, rest: Element[], bulks: Bulks): boolean {
  const isWordy = (cell: Element): boolean => (bulks.get(cell)?.text ?? 0) > 40 || (bulks.get(cell)?.pieces ?? 0) > 2;
  if (rest.length === 0 || cellsOf(first).some(isWordy) || hasFigure(first, bulks)) return false;
  const look = (row: Element): string =>
    [row, ...descendants(row)]
      .map(({ name, attribs }) => [name, attribs.class, attribs.bgcolor, attribs.style].join())
      .join();
  const looks = rest.slice(0, 20).map(look);
  return (
    shareOf(rest.slice(0, 20), (row) => hasFigure(row, bulks)) > 0.9 ||
    (!looks.includes(look(first)) && variety(looks) < 0.7)
  );
}

export const isSpanning = (row: Element): boolean => cellsOf(row).some(({ attribs }) => Number(attribs.colspan) > 1);

const filledCells = (row: Element, bulks: Bulks): Element[] => cellsOf(row).filter((cell) => bulks.get(cell)?.pieces);

/** Tells the rows that only part or name others, such as a month or a day. A record with blank cells is not one. */
function dividerTest(body: Element[], bulks: Bulks): (row: Element) => boolean {
  const width = median(body.map((row) => cellsOf(row).length));
  const filled = Math.max(...body.slice(0, 20).map((row) => filledCells(row, bulks).length));
  const isStressed = (row: Element): boolean => descendants(row).some(({ name }) => EMPHASIS.test(name));
  const areStressed = shareOf(body.slice(0, 20), isStressed) > 0.5;
  return (row) => {
    const own = filledCells(row, bulks);
    const isNarrow = cellsOf(row).length <= width / 2 && isSpanning(row);
    if (isNarrow && row === body[0]) return true;
    if (own.length > 1 || filled < 2 || bulks.get(row)!.linkText > 0) return false;
    const isNamed = /date|day|month|year|group|divider|separator|section|head/i.test(row.attribs.class ?? '');
    return cellsOf(row).length < width || isNamed || (isStressed(row) && !areStressed);
  };
}

/** Where each record has a second, narrower row for its summary or its files, those second rows. */
function secondRows(body: Element[]): Set<Element> {
  const width = cellsOf(body[0]!).length;
  const isNarrow = (row: Element): boolean => cellsOf(row).length < width && isSpanning(row);
  const narrow = body.filter(isNarrow);
  const isUsual = narrow.length >= Math.max(2, body.length * 0.4);
  return new Set(isUsual ? narrow : []);
}

/** The rows of one table that are records: no header, divider or row of sums. */
export function recordRows(rows: Element[], bulks: Bulks): Element[] {
  const all = rows.filter((row) => !isHeaderRow(row) && !isBanner(row));
  if (all.length < 2) return all;
  const seconds = secondRows(all);
  const body = all.filter((row) => !seconds.has(row));
  if (body.length < 2) return body;
  const isDivider = dividerTest(body, bulks);
  const isSum = (row: Element): boolean => isSumsLabel(bulks.get(row)!.firstPiece) && sumCaption(row) !== undefined;
  const records = body.filter((row) => !isDivider(row) && !isSum(row));
  const [first, ...rest] = records;
  const isMarkedUp = childElements(rows[0]!.parent!.parent!).some((part) => childElements(part).some(isHeaderRow));
  if (!first || isMarkedUp || !isPlainHeader(first, rest, bulks)) return records;
  const headers = textOf(first);
  return rest.filter((row) => bulks.get(row)!.firstPiece !== bulks.get(first)!.firstPiece || textOf(row) !== headers);
}

/** The texts of the headers over these records, whether marked up as such or not. None if they have no headers. */
export function headerTexts([first]: Element[]): string[] {
  const header = headerOf(first!);
  const isAbove = hasHeaderRow(first!) || (header[0] !== first && fitsHeader(first!));
  const before = prevElementSibling(first!);
  const underTitle = before && cellsOf(before).length === cellsOf(first!).length ? [before] : [];
  return (isAbove ? header : underTitle).flatMap(cellsOf).map((cell) => textOf(cell).toLowerCase());
}

/** A plain first row that is narrower than the records is a title, and heads no columns. */
export function fitsHeader(row: Element): boolean {
  const [header] = headerOf(row);
  if (!header || hasHeaderRow(row)) return true;
  return cellsOf(header).length > cellsOf(row).length / 2 && cellsOf(header).filter((cell) => textOf(cell)).length > 1;
}
