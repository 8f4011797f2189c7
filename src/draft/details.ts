import { findDetailFields, type DetailFields } from '../detect/lists/detail.js';
import type { ReadingHints } from '../detect/lists/fields.js';
import { inFull, inShort, readSpec, textsIn, untyped, type FieldSpec, type Sample } from '../detect/lists/spec.js';
import { addressOf } from '../dom/address.js';
import { locateVisible } from '../dom/locate.js';
import { textOf } from '../dom/text.js';
import type { Snapshot } from '../model/snapshot.js';
import { fieldEntries, type Entry } from './entry.js';
import { spread } from './spread.js';
import type { Probe, Prober } from './prober.js';
import type { DataRecords } from './json-records.js';
import type { PageRecords } from './records.js';
import type { Attempted } from './attempts.js';

const MOST_PAGES = 4;
/** A link without an address costs a whole search each time. */
const MOST_CLICKED = 2;

/** The detail page of one row. */
export interface DetailSample {
  row: Sample;
  /** The row's place on its page. */
  at: number;
  page: Snapshot;
  address?: string;
}

export interface Details {
  pages: DetailSample[];
  /** Why the link is of no use. */
  problem?: string;
}

async function clickThrough(prober: Prober, hit: Probe, at: number, link: string): Promise<Attempted> {
  const { page, dom: list, rows } = await prober.show([{ settings: hit.settings }]);
  const [target] = rows[at] ? locateVisible(list, link, rows[at]) : [];
  if (!target) return { page, problem: 'its link is not in every row' };
  const clicked = await prober.visitor.click(target);
  const isUnchanged = textOf(clicked.page.dom.root) === textOf(list.root);
  return isUnchanged ? { ...clicked, problem: 'a click on its link shows nothing new' } : clicked;
}

/** Opens the pages of rows from across the list, since neighbours tend to be alike. One that fails is passed over, unless all do. */
export async function visitDetails(prober: Prober, hit: Probe, link: string): Promise<Details> {
  const pages: DetailSample[] = [];
  let problem: string | undefined;
  const addressAt = (at: number): string | undefined => {
    const [element] = locateVisible(hit.dom, link, hit.rows[at]);
    return element && addressOf(hit.dom, element);
  };
  for (const at of spread([...hit.rows.keys()], addressAt(0) ? MOST_PAGES : MOST_CLICKED)) {
    const node = hit.rows[at]!;
    const address = addressAt(at);
    const opened = await (address ? prober.visitor.visit(address) : clickThrough(prober, hit, at, link));
    if (opened.problem) problem = opened.problem;
    else pages.push({ row: { page: hit.dom, node }, at, page: opened.page.dom, address });
  }
  return pages.length > 0 ? { pages } : { pages, problem };
}

/** The address of a detail page as a pattern, such as `/item/{id}`, for records that come as data. */
export function addressPattern({ pages }: Details, { fields, key, records }: DataRecords): string | undefined {
  const patterns = pages.map(({ address, at, page }) => {
    if (!key || !address) return undefined;
    const value = encodeURIComponent(readSpec(fields[key]!, { json: records[at]! }, page) as string);
    const place = address.lastIndexOf(value);
    return place > new URL(address).origin.length
      ? `${address.slice(0, place)}{${key}}${address.slice(place + value.length)}`
      : undefined;
  });
  return new Set(patterns).size === 1 ? patterns[0] : undefined;
}

export function detailFields(
  { pages }: Details,
  { fields }: PageRecords,
  taken: string[],
  hints: ReadingHints,
): DetailFields {
  if (pages.length === 0) return { added: {}, repeated: {} };
  const known = Object.entries(fields).map(([name, spec]) => [
    name,
    textsIn(
      untyped(spec),
      pages.map(({ row }) => row),
    ),
  ]);
  return findDetailFields(
    pages.map(({ page }) => page),
    hints,
    Object.fromEntries(known),
    taken,
  );
}

/**
 * Many sites answer a search that has one hit with that record's own page. These fields read the row's values there.
 * They are written if such a jump was seen, or if there will be `manyQueries` and the page shows the key.
 */
export function jumpEntries(
  { probes }: Prober,
  { added, repeated }: DetailFields,
  { key, fields }: PageRecords,
  manyQueries: boolean,
): Entry[] {
  const specs = Object.values({ ...added, ...repeated });
  const isRecord = ({ outcome, dom }: Probe): boolean =>
    outcome === 'unknown' &&
    specs.length > 1 &&
    specs.every((spec) => inFull(spec).optional ?? readSpec(spec, { node: dom.root }, dom));
  const hasJumped = probes.some(isRecord);
  if (!hasJumped && !(manyQueries && key && key in repeated && Object.keys(added).length > 0)) return [];
  const typed = Object.entries(repeated).map(([name, spec]): [string, FieldSpec] => {
    const { type, format, optional } = inFull(fields[name]!);
    return [
      name,
      inShort({ ...inFull(spec), ...(type && { type }), ...(format && { format }), ...(optional && { optional }) }),
    ];
  });
  const entries = [
    ...fieldEntries(Object.fromEntries(typed)),
    ...(key === 'url' ? [{ key, value: { page: 'url' } }] : []),
  ];
  return entries.map((entry, at) =>
    at > 0 ? entry : { ...entry, note: "from here on: the row's fields, for a lone hit that jumps to its page" },
  );
}
