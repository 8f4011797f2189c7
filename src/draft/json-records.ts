import type { ReadingHints, RowFields } from '../detect/lists/fields.js';
import { describeJson, findJsonList, findJsonTotal } from '../detect/lists/json.js';
import { inFull, present, readSpec, textsIn, untyped } from '../detect/lists/spec.js';
import type { Page } from '../model/page.js';
import type { Value } from '../model/record.js';
import type { Snapshot } from '../model/snapshot.js';
import { jsonRows } from '../read/json.js';
import { jsonOf } from '../session/json-responses.js';
import { textsOf, type Probe } from './prober.js';
import type { PageRecords } from './records.js';

/** Records that come as data, and not from the page. */
export interface DataRecords extends RowFields {
  /** Those of the first page. */
  records: Value[];
}

export interface JsonRecords extends DataRecords {
  response: string;
  rows: string;
  total?: string;
  /** The response holds all that match, and the page only deals them out. */
  isWhole: boolean;
  /** For each field of the page, the one of these that has the same values. */
  aliases: Record<string, string>;
}

interface JsonReply {
  url: string;
  json: Value;
}

/** The JSON replies behind a page. One that only claims to be JSON holds no records. */
function repliesOn({ exchanges }: Page): JsonReply[] {
  return exchanges.flatMap((exchange) => {
    try {
      return exchange.kind === 'data' && exchange.body ? [{ url: exchange.request.url, json: jsonOf(exchange) }] : [];
    } catch {
      return [];
    }
  });
}

/** Where the submit asked for nothing, the rows are from what the page loaded as it opened. A run reads it so too. */
function repliesOf({ page, opened }: Probe): JsonReply[] {
  return repliesOn(page.exchanges.length === 0 && opened ? opened : page);
}

/** The text of each column on the first page, by its name, for naming values that JSON gives by place alone. */
function columnsShown({ dom: page, rows }: Probe, { fields }: PageRecords): Record<string, (string | null)[]> {
  const samples = rows.slice(0, 20).map((node) => ({ page, node }));
  const texts = Object.entries(fields).map(([name, spec]) => [name, textsIn(untyped(spec), samples)]);
  return Object.fromEntries(texts);
}

function aliasesOf(
  shown: Record<string, (string | null)[]>,
  { fields, records }: DataRecords,
  page: Snapshot,
): Record<string, string> {
  const pairs = Object.entries(shown).flatMap(([column, texts]) => {
    const isSame = (name: string): boolean =>
      texts.every(
        (text, at) => text === readSpec({ select: inFull(fields[name]!).select }, { json: records[at]! }, page),
      );
    const name = Object.keys(fields).find(isSame);
    return name ? [[column, name]] : [];
  });
  return Object.fromEntries(pairs);
}

/** How a kind of response stands to the pages that show it. Undefined if it cannot be relied on. */
function fitOf(
  pages: Probe[],
  nothing: Probe | undefined,
  listOf: (probe: Probe) => Value[] | undefined,
): 'whole' | 'paged' | undefined {
  const [first] = pages as [Probe];
  const firsts = pages.filter(({ isLater }) => !isLater);
  const later = pages.filter(({ isLater }) => isLater);
  // A grid draws only the rows in view, so a response may hold more than its page, but never fewer or more than match.
  const holdsDrawn = (probe: Probe): boolean => {
    const count = listOf(probe)?.length ?? -1;
    return count >= probe.rows.length && count <= (probe.isCounted ? probe.size! : Infinity);
  };
  // A page that filters what it has loaded gets the same response for every query. That suits only a blank one.
  const isFiltered = nothing === undefined || listOf(nothing)?.length === 0;
  const asksAll = first.settings.length === 0 && first.page.exchanges.length === 0;
  if (!(isFiltered ? firsts : [first]).every(holdsDrawn) || !(isFiltered || asksAll)) return undefined;
  const count = listOf(first)!.length;
  const holdsMore = count > first.rows.length;
  const asksOn = later.some((probe) => listOf(probe) !== undefined);
  const isAll = first.isCounted ? count === first.size : later.length > 0 && !asksOn;
  if (holdsMore && isAll) return 'whole';
  const hasWayOn = !holdsMore || asksOn || first.hasMore || later.length > 0;
  return isFiltered && hasWayOn && (holdsMore || later.every(listOf)) ? 'paged' : undefined;
}

/** The records as JSON, if one kind of response holds the rows that the pages draw. */
export function jsonRecords(
  pages: Probe[],
  nothing: Probe | undefined,
  onPage: PageRecords,
  hints: ReadingHints,
): JsonRecords | undefined {
  const [first] = pages as [Probe];
  for (const { url, json } of repliesOf(first)) {
    const list = findJsonList(json, textsOf(first));
    const response = new URL(url).pathname;
    if (!list || response.length < 2) continue;
    const listOf = (probe: Probe): Value[] | undefined => {
      const own = repliesOf(probe).filter((each) => each.url.includes(response));
      const lists = present(own.map((each) => jsonRows(each.json, list.rows)));
      return lists.length > 0 ? lists.flat() : undefined;
    };
    const fit = fitOf(pages, nothing, listOf);
    if (!fit) continue;
    const isWhole = fit === 'whole';
    const all = new Map(
      pages.flatMap((probe) => listOf(probe) ?? []).map((record) => [JSON.stringify(record), record]),
    );
    const least = list.records.length + Number(first.hasMore && !isWhole);
    const total = findJsonTotal(json, least, first.isCounted ? first.size : undefined);
    if (first.isCounted && !total && !isWhole) continue;
    const shown = columnsShown(first, onPage);
    const described = describeJson([...all.values()], hints, shown);
    const aliases = aliasesOf(shown, { ...described, records: list.records }, first.dom);
    return { response, rows: list.rows, total, isWhole, aliases, records: list.records, ...described };
  }
  return undefined;
}
