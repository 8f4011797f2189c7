import type { ReadingHints } from '../detect/lists/fields.js';
import { present, regionOf } from '../detect/lists/spec.js';
import type { Setting } from '../model/task.js';
import { addressPattern, detailFields, jumpEntries, visitDetails, type Details } from './details.js';
import { formSection } from './form-section.js';
import { pagerSeen, readPaging } from './paging.js';
import { fieldEntries, type Entry } from './plan.js';
import { typedIn, type Opening, type Probe, type Prober } from './prober.js';
import { jsonRecords, pageRecords, type JsonRecords, type PageRecords } from './records.js';
import { findNothing, longestList } from './samples.js';
import { signEntries, totalOf } from './signs.js';
import { cover, type Coverage } from './splits.js';

/** What a site's results are like, as sections of a template. */
export interface Exploration {
  sections: Entry[][];
  locale: string;
  /** A query that is known to give results. */
  settings: Setting[];
}

const splitsOf = ({ moves, reserves }: Coverage): Entry[] => [...present(moves.map(({ split }) => split)), ...reserves];

function resultsSection(onPage: PageRecords, json: JsonRecords | undefined, total: unknown, signs: Entry[]): Entry {
  const { rows, key, fields } = json ?? onPage;
  const entries: Entry[] = [
    ...(json
      ? [{ key: 'response', value: json.response, note: 'records are read from this JSON, not from the page' }]
      : []),
    { key: 'rows', value: rows },
    key
      ? { key: 'key', value: key, guess: true, note: `different in all ${onPage.samples.length} records seen` }
      : {
          key: 'key',
          value: Object.keys(fields)[0],
          off: true,
          note: 'no field is surely unique, so the whole record is the key',
        },
    { key: 'fields', entries: fieldEntries(fields) },
    total
      ? { key: 'total', value: total }
      : {
          key: 'total',
          value: json ? '$.total' : '.count',
          off: true,
          note: 'the site states none, so a run cannot check its count',
        },
    ...signs.filter((sign) => !json || sign.key !== 'empty'),
  ];
  return { key: 'results', entries };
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

/** Given a query that has results, learns the rest: pages, signs, splits, fields and details. */
export async function explore(prober: Prober, opening: Opening): Promise<Exploration> {
  const { form } = prober;
  const { moves, hit } = form ? await longestList(prober, form, opening) : opening;
  const paging = await readPaging(prober, hit);
  const nothing = form && (await findNothing(prober, form, { moves, hit }));

  const pagesSeen = (): Probe[] => [hit, ...paging.later, ...prober.hits.filter((other) => other !== hit)];
  const reader: ReadingHints = {
    region: regionOf(hit.dom),
    dateOrder: present(form?.controls.map(({ dateFormat }) => dateFormat) ?? [])[0],
    queries: typedIn(hit.settings).map((text) => text.toLowerCase()),
  };
  const describe = (): PageRecords => pageRecords(prober.list!, pagesSeen(), prober.blanks, reader);
  const coverage = form && (await cover(prober, form, { moves, hit }, { ...describe(), ...reader }, paging.rowsToEnd));

  const onPage = describe();
  const details = onPage.detailLink ? await visitDetails(prober, hit, onPage.detailLink) : { pages: [] };
  const offered = jsonRecords(pagesSeen(), nothing, reader);
  const pattern = offered && addressPattern(details, offered);
  const json = details.pages.length > 0 && !pattern ? undefined : offered;
  // A split names a field of the page's rows, which the response may call something else.
  for (const { value } of json && coverage ? splitsOf(coverage) : []) {
    const split = value as { field?: string };
    if (split.field && !(split.field in json!.fields)) delete split.field;
  }

  const found = detailFields(details, onPage, Object.keys((json ?? onPage).fields), reader);
  const isListed = (entry: Entry): boolean => typeof entry.value === 'object';
  const manyQueries =
    coverage !== undefined && (splitsOf(coverage).length > 0 || moves.some(({ fields }) => fields?.some(isListed)));
  const detailed = [...fieldEntries(found.added), ...(json ? [] : jumpEntries(prober, found, onPage, manyQueries))];
  const total = json ? json.total : totalOf(prober, pagesSeen(), reader.region);
  const pages = paging.pages.off ? (pagerSeen(prober) ?? paging.pages) : paging.pages;
  const resize = json?.isWhole ? undefined : paging.resize;
  return {
    sections: [
      coverage ? [formSection(form, coverage, resize)] : resize ? [{ key: 'before', entries: [resize] }] : [],
      [resultsSection(onPage, json, total, signEntries(prober, pagesSeen(), nothing, coverage?.hiddenCap))],
      [json?.isWhole ? { key: 'pages', value: 'none', note: 'one response holds every record' } : pages],
      detailSection(
        json ? { key: 'url', value: pattern } : { key: 'link', value: onPage.detailLink },
        detailed,
        details,
      ),
    ],
    locale: reader.region.locale,
    settings: hit.settings,
  };
}
