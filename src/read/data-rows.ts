import type { Element } from 'domhandler';
import type { Field } from '../template/template.js';
import { cellsUnder, hasHeaderRow, headersOf, isBanner } from '../dom/columns.js';
import { withoutOtherParts } from '../dom/row-parts.js';
import { cellsOf, isHeaderRow, tableOf } from '../dom/table.js';
import { fold, isHidden, textOf } from '../dom/text.js';
import { ancestors, closest } from '../dom/tree.js';

const PAGER_WORDS =
  /\b(next|prev(ious)?|first|last|pages?|of|to|go|showing|items|records|results|rows|entries|total|weiter|zurück|seite|von|suivant|précédent|sur|siguiente|anterior|página|de)\b|[上下]一页|[首尾末]页|[第共页条]|记录/giu;

/** A row of spanning cells that says nothing but what a pager says. */
function isPager(row: Element): boolean {
  const spans = isBanner(row) || cellsOf(row).some(({ attribs }) => Number(attribs.colspan) > 1);
  const text = spans ? textOf(row) : 'no';
  return !/\p{L}/u.test(text.replace(PAGER_WORDS, '')) && (isBanner(row) || /\p{L}/u.test(text));
}

/** A header written in plain cells, or repeated down the table. */
function repeatsHeaders(row: Element, headers: string[]): boolean {
  if (headers.length === 0) return false;
  const texts = new Set(cellsOf(row).map((cell) => fold(textOf(cell))));
  return headers.every((header) => texts.has(header));
}

function requiredHeaders(fields: Record<string, Field>): string[] {
  return Object.values(fields).flatMap(({ source, optional }) =>
    source.kind === 'column' && !optional ? fold(source.header) : [],
  );
}

function countColumns(row: Element, headers: string[]): number {
  return headers.filter((header) => cellsUnder(row, header)).length;
}

/** Of a row and a row of a table inside it, whether the outer is the record. If not, it only lays the page out. */
function outerIsRecord(outer: Element, inner: Element, headers: string[]): boolean {
  if (headers.length === 0) return hasHeaderRow(outer);
  return countColumns(outer, headers) >= Math.max(1, countColumns(inner, headers));
}

function withoutNesting(rows: Element[], headers: string[]): Element[] {
  const all = new Set(rows);
  const dropped = new Set<Element>();
  for (const inner of rows) {
    const table = tableOf(inner);
    const outers = table ? ancestors(table).filter((around) => all.has(around) && tableOf(around)) : [];
    for (const outer of outers) {
      if (outerIsRecord(outer, inner, headers)) dropped.add(inner);
      else if (countColumns(inner, headers) > 0) dropped.add(outer);
    }
  }
  return rows.filter((row) => !dropped.has(row));
}

/** The matches that may hold records: no header, pager or title row, and no row of a table inside a record. */
export function dataRows(matches: Element[], fields: Record<string, Field>): Element[] {
  const headers = requiredHeaders(fields);
  const isFiller = (row: Element): boolean => (isBanner(row) && headers.length > 0) || isPager(row);
  const fillers = new Set(matches.filter(isFiller));
  const rows = matches
    .filter((row) => !isHeaderRow(row) && !repeatsHeaders(row, headers))
    .filter((row) => fillers.size === 0 || !closest(row, (around) => fillers.has(around)));
  return withoutNesting(withoutOtherParts(rows), headers);
}

/**
 * Whether a row is in a table about something else, such as a form's layout or another tab's. Such a table has none
 * of the columns. A table of results whose headers have all changed differs from it by its header row and its width.
 */
export function isInOtherTable(row: Element, fields: Record<string, Field>): boolean {
  const headers = requiredHeaders(fields);
  if (headers.length === 0 || countColumns(row, headers) > 0) return false;
  return isHidden(row) || !hasHeaderRow(row) || headersOf(row).length < new Set(headers).size;
}
