import { describeRows, type ReadingHints, type RowFields } from '../detect/lists/fields.js';
import { describeJson, findJsonList, findJsonTotal } from '../detect/lists/json.js';
import { rowsAt, rowsLocator } from '../detect/lists/locator.js';
import { rankRows } from '../detect/lists/rank.js';
import { present, toField, type FieldSpec, type Sample } from '../detect/lists/spec.js';
import type { Region } from '../read/date.js';
import { readFields } from '../read/fields.js';
import { jsonRows } from '../read/json.js';
import { textOf } from '../dom/text.js';
import type { Value } from '../model/record.js';
import { jsonOf } from '../session/json-responses.js';
import { textsOf, type ListShape, type Probe } from './prober.js';

export interface PageRecords extends RowFields {
  rows: string;
  /** Distinct rows from every page seen. */
  samples: Sample[];
}

export interface JsonRecords extends RowFields {
  response: string;
  rows: string;
  total?: string;
  /** The response holds all that match, and the page only deals them out. */
  isWhole: boolean;
  /** Those of the first page. */
  records: Value[];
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
    .map((value) => (typeof value === 'string' ? value : value === null ? '' : JSON.stringify(value)));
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

/** The JSON replies that a probe's action brought. One that only claims to be JSON holds no records. */
function responsesOf({ page }: Probe): { url: string; json: Value }[] {
  return page.exchanges.flatMap((exchange) => {
    try {
      return exchange.kind === 'data' && exchange.body ? [{ url: exchange.request.url, json: jsonOf(exchange) }] : [];
    } catch {
      return [];
    }
  });
}

/** The records as JSON, if every page of results came from one kind of response and showed just what it held. */
export function jsonRecords(pages: Probe[], nothing: Probe | undefined, reader: ReadingHints): JsonRecords | undefined {
  const [first] = pages as [Probe];
  for (const { url, json } of responsesOf(first)) {
    const list = findJsonList(json, textsOf(first));
    const response = new URL(url).pathname;
    if (!list || response.length < 2) continue;
    const listOf = (probe: Probe): Value[] | undefined => {
      const own = responsesOf(probe).filter((each) => each.url.includes(response));
      return own.length === 1 ? jsonRows(own[0]!.json, list.rows) : undefined;
    };
    const asked = pages.filter((probe) => responsesOf(probe).length > 0);
    const isWhole = first.hasMore && asked.every((probe) => listOf(probe)?.length === probe.size);
    const isPaged = pages.every((probe) => {
      const records = listOf(probe);
      // "Load more" keeps the rows of earlier responses on the page.
      return records && (records.length === probe.rows.length || (probe.isLater && records.length < probe.rows.length));
    });
    if (!(isWhole || isPaged) || (nothing && listOf(nothing)?.length !== 0)) continue;
    const all = new Map(
      present(asked.map(listOf))
        .flat()
        .map((record) => [JSON.stringify(record), record]),
    );
    const least = list.records.length + Number(first.hasMore && !isWhole);
    const total = findJsonTotal(json, least, first.isCounted ? first.size : undefined);
    if (first.isCounted && !total && !isWhole) continue;
    return {
      response,
      rows: list.rows,
      total,
      isWhole,
      records: list.records,
      ...describeJson([...all.values()], reader),
    };
  }
  return undefined;
}
