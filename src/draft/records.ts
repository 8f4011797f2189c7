import { describeRows, type ReadingHints, type RowFields } from '../detect/lists/fields.js';
import { rowsAt, rowsLocator } from '../detect/lists/locator.js';
import { rankRows } from '../detect/lists/rank.js';
import { toField, type FieldSpec, type Sample } from '../detect/lists/spec.js';
import type { Region } from '../read/date.js';
import { readFields } from '../read/fields.js';
import { textOf } from '../dom/text.js';
import { type ListShape, type Probe } from './prober.js';

export interface PageRecords extends RowFields {
  rows: string;
  /** Distinct rows from every page seen. */
  samples: Sample[];
}

/** The record's fields, so that a split can name the one that shows its value. */
export interface RowReader {
  fields: Record<string, FieldSpec>;
  region: Region;
}

/** A field's value in each row of a page, as text. */
export function valuesIn({ dom: page, rows }: Probe, name: string, { fields, region }: RowReader): string[] {
  const wanted = { value: toField(fields[name]!) };
  return rows
    .map((node) => readFields(wanted, { node }, { ...region, page, settings: [] }).fields.value)
    .map((value) => value ?? '')
    .map((value) => (typeof value === 'string' ? value : JSON.stringify(value)));
}

/** A locator made for one page may pass over rows of another, so each page proposes one, and the widest wins. */
function widestLocator(list: ListShape, pages: Probe[], blanks: Probe['dom'][]): string {
  const proposals = pages.slice(0, 8).flatMap(({ dom: page, rows }) => {
    const own = rankRows(page).find(
      ({ elements }) => elements.length > rows.length && rows.every((row) => elements.includes(row)),
    );
    return (own && rowsLocator(page, own.elements, list.headed, blanks)) ?? [];
  });
  const keepsAll = (locator: string): boolean =>
    pages.every(({ dom: page, rows, size }) => {
      const found = rowsAt(page, locator, list.headed);
      return rows.every((row) => found.includes(row)) && found.length <= Math.max(size ?? Infinity, rows.length);
    });
  return proposals.find(keepsAll) ?? list.rows;
}

/** The records as the pages show them. */
export function pageRecords(
  list: ListShape,
  pages: Probe[],
  blanks: Probe['dom'][],
  reader: ReadingHints,
): PageRecords {
  const rows = widestLocator(list, pages, blanks);
  const seen = new Set<string>();
  const samples = pages.flatMap(({ dom: page }) => {
    const found = rowsAt(page, rows, list.headed).map((node) => ({
      page,
      node,
      text: textOf(node).replace(/^\d+\W+/, ''),
    }));
    // Twins on one page both stay, since they show that a field cannot be the key.
    const fresh = found.filter(({ text }) => !seen.has(text));
    for (const { text } of found) seen.add(text);
    return fresh;
  });
  return { rows, samples, ...describeRows(samples, list.headed, reader) };
}
