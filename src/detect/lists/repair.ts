import type { Document, Element } from 'domhandler';
import { isBlank, isFromSite, readFields, type ReadContext } from '../../read/fields.js';
import { readRows } from '../../read/rows.js';
import { readTotal } from '../../read/total.js';
import type { Snapshot } from '../../model/snapshot.js';
import type { Field, Results } from '../../template/template.js';
import { findDetailFields } from './detail.js';
import { describeRows } from './fields.js';
import { isHeaded } from './locator.js';
import { findEmptySign, shows } from './signs.js';
import { regionOf } from './region.js';
import { type FieldSpec, type Sample } from './spec.js';
import { findTotal, totalBy } from './total.js';
import { findLists } from './lists.js';
import { inline, matchFields } from './repair-fields.js';

const MOST_SAMPLES = 20;

const contextOf = (page: Snapshot): ReadContext => ({ ...regionOf(page), page, settings: [] });
const records = (count: number): string => `${count} record${count === 1 ? '' : 's'}`;

/** The fields that read nothing in any sample, and those that do. Types and downloads are no matter here. */
function sortFields(
  fields: Record<string, Field>,
  samples: Sample<Element | Document>[],
): Record<'lost' | 'working', [string, Field][]> {
  const own = Object.entries(fields).filter(([, field]) => isFromSite(field) && field.source.kind !== 'hook');
  const reads = ([, field]: [string, Field]): boolean => {
    const plain = { ...field, type: undefined, fields: undefined, download: false };
    return samples.some(({ page, node }) => !isBlank(readFields({ plain }, { node }, contextOf(page)).fields.plain));
  };
  return { lost: own.filter((entry) => !reads(entry)), working: own.filter(reads) };
}

function fieldRepairs(
  fields: Record<string, Field>,
  samples: Sample<Element | Document>[],
  found: () => Record<string, FieldSpec>,
): string[] {
  const { lost, working } = sortFields(fields, samples);
  const needed = lost.filter(([, { optional }]) => !optional);
  return needed.length > 0 ? matchFields(needed, working, found(), samples) : [];
}

function totalRepair(page: Snapshot, total: Field, rows: Element[]): string[] {
  if (total.source.kind === 'hook') return [];
  const now = readTotal(total, { node: page.root }, contextOf(page));
  const spec = now && 'count' in now ? undefined : findTotal([{ page, rows }], regionOf(page));
  return spec ? [`total: ${inline(spec)} would read ${totalBy(spec, page, regionOf(page))!.count}`] : [];
}

/** For a page that a template no longer fits: the locators that would fit now, as lines for a person to read. */
export function suggestRepairs(page: Snapshot, results: Results): string[] {
  if (results.response || results.export) return [];
  const samplesOf = (rows: Element[]): Sample[] => rows.slice(0, MOST_SAMPLES).map((node) => ({ page, node }));
  const bare: Results = {
    ...results,
    fields: { text: { source: { kind: 'row' }, many: false, download: false, optional: false } },
  };
  let rows = readRows(bare, contextOf(page)).map(({ item }) => (item as { node: Element }).node);
  const lines: string[] = [];
  if (sortFields(results.fields, samplesOf(rows)).working.length === 0) {
    if (results.empty && shows(page, results.empty)) return [];
    const empty = findEmptySign(page);
    const lists = findLists(page).map((list) => ({
      ...list,
      fit: sortFields(results.fields, samplesOf(list.elements)).working.length,
    }));
    const [best] = lists;
    // A sidebar may share a field or two with the template by chance, so it has to fit wholly to beat the best list.
    const list = lists.find(({ fit }) => fit > 1 && fit === Object.keys(results.fields).length) ?? best;
    if (empty && !list?.key) return [`empty: ${JSON.stringify(empty)} would take this page for "nothing found"`];
    if (empty) lines.push(`empty: ${JSON.stringify(empty)} would take this page for "nothing found"`);
    if (list && list.elements[0] !== rows[0]) {
      lines.push(`rows: ${JSON.stringify(list.rows)} would match ${records(list.count)}`);
      rows = list.elements;
    }
  }
  if (rows.length === 0) return lines;
  const samples = samplesOf(rows);
  const found = (): Record<string, FieldSpec> =>
    describeRows(samples, isHeaded(rows), { region: regionOf(page) }).fields;
  return [
    ...lines,
    ...fieldRepairs(results.fields, samples, found),
    ...(results.total ? totalRepair(page, results.total, rows) : []),
  ];
}

/** The same for the fields of a detail page. */
export function suggestDetailRepairs(page: Snapshot, fields: Record<string, Field>): string[] {
  return fieldRepairs(
    fields,
    [{ page, node: page.root }],
    () => findDetailFields([page], { region: regionOf(page) }).added,
  );
}
