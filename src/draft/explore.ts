import type { ReadingHints } from '../detect/lists/fields.js';
import { regionOf } from '../detect/lists/region.js';
import { inFull, present } from '../detect/lists/spec.js';
import type { Setting } from '../model/task.js';
import { detailFields, jumpEntries, visitDetails, type Details } from './details.js';
import { exportRecords } from './export-records.js';
import { facetEntries, withFacets } from './facets.js';
import { formSection } from './form-section.js';
import { jsonRecords } from './json-records.js';
import { pagerSeen, readPaging } from './paging.js';
import { fieldEntries, type Entry } from './entry.js';
import { typedIn, type Opening, type Probe, type Prober } from './prober.js';
import { pageRecords, type PageRecords } from './records.js';
import { findNothing, longestList } from './samples.js';
import { signEntries, totalOf } from './signs.js';
import { exportSource, forFields, jsonSource, resultsSection, splitsOf, type Source } from './source.js';
import { cover } from './splits.js';

/** From this many records on, their detail pages take long enough for later runs to leave some out. */
const MANY_RECORDS = 500;
const REVISIT: Entry = {
  key: 'revisit',
  value: 'changed',
  off: true,
  note: "later runs then open a record's own page only if its row is new or has changed",
};

/** What a site's results are like, as sections of a template. */
export interface Exploration {
  sections: Entry[][];
  /** Other ways to the same records, for when a trial of `sections` fails. */
  fallbacks: Entry[][][];
  locale: string;
  /** How many rows a first page has. */
  pageSize: number;
  /** A query that is known to give results. */
  settings: Setting[];
  /** One that is known to give none. */
  nothing?: Setting[];
}

/** A row of sums often stands on the last page alone, which no trial query may have reached. */
function rowsEntry({ rows, fields }: PageRecords, { rows: [row] }: Probe): Entry {
  const mayHaveSums = row?.name === 'tr' && Object.values(fields).some((spec) => inFull(spec).type === 'number');
  if (!mayHaveSums || rows.includes(':sums') || /^\w+=/.test(rows)) return { key: 'rows', value: rows };
  return { key: 'rows', value: `${rows}:not(:sums)`, note: 'a row of sums, if there is one, is no record' };
}

function detailSection(way: Entry, fields: Entry[], { problem }: Details): Entry[] {
  if (way.value === undefined) return [];
  if (fields.length > 0) {
    const note = 'one more request for each record; delete this if the rows are enough';
    return [{ key: 'detail', entries: [way, { key: 'fields', entries: fields }], note }];
  }
  const note = problem ? `not used: ${problem}` : 'the pages tried add nothing to their rows';
  return [{ key: 'detail', value: { [way.key]: way.value, fields: { heading: 'h1' } }, off: true, note }];
}

/**
 * Given a query that has results, learns the rest: pages, signs, splits, fields and details. Under `rows only`
 * it leaves detail pages, JSON and exports alone.
 */
export async function explore(
  prober: Prober,
  opening: Opening,
  extent: 'records' | 'rows only' = 'records',
): Promise<Exploration> {
  const { form } = prober;
  const { moves, hit } = form ? await longestList(prober, form, opening) : opening;
  const paging = await readPaging(prober, hit);
  const nothing = form && (await findNothing(prober, form, { moves, hit }));

  const pagesSeen = (): Probe[] => [hit, ...paging.later, ...prober.hits.filter((other) => other !== hit)];
  const hints: ReadingHints = {
    region: regionOf(hit.dom),
    dateOrder: present(form?.controls.map(({ dateFormat }) => dateFormat) ?? [])[0],
    queries: typedIn(hit.settings).map((text) => text.toLowerCase()),
  };
  const describe = (): PageRecords => pageRecords(prober.list!, pagesSeen(), prober.blanks, hints);
  const coverage = form && (await cover(prober, form, { moves, hit }, { ...describe(), ...hints }, paging));

  const onPage = describe();
  const wantsRecords = extent === 'records';
  const details =
    wantsRecords && onPage.detailLink ? await visitDetails(prober, hit, onPage.detailLink) : { pages: [] };
  const total = totalOf(prober, pagesSeen(), hints.region);
  const json = wantsRecords ? jsonRecords(pagesSeen(), nothing, onPage, hints) : undefined;
  const file = json || !total || !wantsRecords ? undefined : await exportRecords(prober, hit, hints);
  const fromPage: Source = {
    ...onPage,
    kind: 'page',
    head: [rowsEntry(onPage, hit)],
    total,
    way: { key: 'link', value: onPage.detailLink },
  };
  // Data that cannot lead to the records' own pages would lose what those add.
  const addsNothing = Object.keys(detailFields(details, onPage, [], hints).added).length === 0;
  const fromData = present([json && jsonSource(json, details), file && exportSource(file, details, total)]).filter(
    ({ way }) => addsNothing || way.value !== undefined,
  );

  const signs = signEntries(prober, pagesSeen(), nothing, coverage?.hiddenCap);
  const pages = paging.pages.off ? (pagerSeen(prober) ?? paging.pages) : paging.pages;
  const splits = coverage ? splitsOf(coverage) : [];
  const isListed = (entry: Entry): boolean => typeof entry.value === 'object';
  const manyQueries = splits.length > 0 || moves.some(({ fields }) => fields?.some(isListed));
  const endsShort = paging.rowsToEnd !== undefined && paging.rowsToEnd < (hit.size ?? 0);
  const isCut = endsShort || (hit.cap !== undefined && (hit.size ?? hit.cap) >= hit.cap);
  const facets = facetEntries(prober, hit, isCut && !manyQueries);
  const largest = Math.max(...prober.hits.map(({ size, rows }) => size ?? rows.length), paging.rowsToEnd ?? 0);

  const draftFrom = (source: Source): Entry[][] => {
    const { kind, isWhole, fields, way } = source;
    const found = detailFields(details, onPage, Object.keys(fields), hints);
    const jumps = kind === 'page' ? jumpEntries(prober, found, onPage, manyQueries) : [];
    const added = [...fieldEntries(found.added), ...jumps];
    const hasManyDetails = way.value !== undefined && added.length > 0 && largest >= MANY_RECORDS;
    const revisit = hasManyDetails ? [REVISIT] : [];
    const resize = isWhole ? undefined : paging.resize;
    const own = coverage && formSection(form, kind === 'page' ? coverage : forFields(coverage, source), resize);
    const whole = kind === 'json' ? [{ key: 'pages', value: 'none', note: 'one response holds every record' }] : [];
    return [
      !coverage && resize ? [{ key: 'before', entries: [resize] }] : [],
      withFacets(own, facets),
      [resultsSection(source, onPage.samples.length, [...signs, ...revisit])],
      isWhole ? whole : [pages],
      detailSection(way, added, details),
    ];
  };
  const [sections, ...fallbacks] = [...fromData, fromPage].map(draftFrom);
  return {
    sections: sections!,
    fallbacks,
    locale: hints.region.locale,
    pageSize: hit.rows.length,
    settings: hit.settings,
    nothing: nothing?.settings,
  };
}
