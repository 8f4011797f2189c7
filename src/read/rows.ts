import type { Element } from 'domhandler';
import type { Results } from '../template/template.js';
import { isBlank, isFromSite, readFields, type Item, type ReadContext, type Reading } from './fields.js';
import { locateVisible } from '../dom/locate.js';
import { cellsOf, isBanner, isHeaderRow } from '../dom/table.js';
import { fold, textOf } from '../dom/text.js';
import { closest, contains } from '../dom/tree.js';

export interface Row extends Reading {
  item: Item;
}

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

/** The records of a page: what `rows` matches, less hidden, header, pager and "nothing found" rows. */
export function readRows(results: Results, context: ReadContext): Row[] {
  const { page } = context;
  const fields = Object.entries(results.fields);
  const headers = fields.flatMap(([, { source, optional }]) =>
    source.kind === 'column' && !optional ? fold(source.header) : [],
  );
  const fromSite = fields.filter(([, field]) => isFromSite(field)).map(([name]) => name);
  const matches = locateVisible(page, results.rows);

  const isFiller = (row: Element): boolean => (isBanner(row) && headers.length > 0) || isPager(row);
  const fillers = new Set(matches.filter(isFiller));
  const rows = matches
    .filter((row) => !isHeaderRow(row) && !repeatsHeaders(row, headers))
    .filter((row) => fillers.size === 0 || !closest(row, (around) => fillers.has(around)))
    .map((node) => ({ item: { node }, ...readFields(results.fields, { node }, context) }));

  const says = (row: Row): boolean =>
    row.flaws.length + row.files.length > 0 || fromSite.some((name) => !isBlank(row.fields[name]));
  const records = fromSite.length > 0 ? rows.filter(says) : rows;
  const [only] = records;
  if (records.length !== 1 || !only || !results.empty) return records;
  const isNotice = (sign: Element): boolean =>
    contains(sign, only.item.node) ||
    (contains(only.item.node, sign) && (isBanner(only.item.node) || textOf(sign) === textOf(only.item.node)));
  return locateVisible(page, results.empty).some(isNotice) ? [] : records;
}
