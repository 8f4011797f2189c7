import { addressOf } from '../dom/address.js';
import type { RowData, Setting } from '../model/task.js';
import type { Page } from '../model/page.js';
import type { Snapshot } from '../model/snapshot.js';
import { hasDownload, type Results, type Template } from '../template/template.js';
import { fieldContext, type ReadOptions } from './context.js';
import { detailLink } from './detail-link.js';
import { detailAddress } from './detail.js';
import { isFromSite, readFields } from './fields.js';
import type { IdentifiedRow } from './identity.js';

export const SESSION_PARAMETER =
  /[?&;]([\w-]*(sess(ion)?(_?id)?|token|signature|expires?|nonce)|sid|sig|execution|cftoken)=|\/\(S\(/i;
export const LONG_CODE = /(?=[a-z]*\d)[a-z\d]{20,}/gi;
/** Fewer rows than this cannot show whether their addresses merely count them. */
export const LEAST_ROWS = 3;
const LARGEST_STEP = 3;
/** Under a search for words, a longer value may be an extract around them. */
const LONGEST_STEADY_TEXT = 60;
const SCORE_OR_ELLIPSIS = /^[\d.,]+\s?%$|^\d+\.\d{3,}$|\.\.\.|…/;

function textIn({ fields }: IdentifiedRow, name: string): string {
  const value = fields[name] ?? null;
  return typeof value === 'string' ? value : JSON.stringify(value);
}

/** A row without its page: all that is needed to read the rest of its record. */
export function rowData(row: IdentifiedRow, dom: Snapshot, { details }: Template): RowData {
  const links = details.map((detail, level) => {
    if (level === 0) return row.link ? { url: row.linkUrl } : null;
    const link = row.element && 'link' in detail ? detailLink(dom, detail.link, row.element) : undefined;
    return link ? { url: addressOf(dom, link) } : null;
  });
  const files = row.files.map(({ element: _element, ...file }) => file);
  return { fields: row.fields, flaws: row.flaws, links, files, referer: dom.url };
}

/** The row of a search that went straight to its only record: no more than what the query tells. */
export function singleHitRow(page: Page, options: ReadOptions): RowData {
  const fromQuery = Object.entries(options.template.results!.fields).filter(
    ([, field]) => !isFromSite(field) && field.source.kind !== 'url',
  );
  const { fields } = readFields(Object.fromEntries(fromQuery), { node: page.dom.root }, fieldContext(page, options));
  return { fields, flaws: [], links: [], files: [], referer: page.dom.url };
}

/** The addresses that a row leads to; undefined stands for something that has to be clicked. */
export function addressesOf({ fields, links, files, referer }: RowData, { details }: Template): (string | undefined)[] {
  const built = details.flatMap((detail) =>
    'url' in detail ? (detailAddress(detail.url, fields, referer) ?? []) : [],
  );
  return [...built, ...[...links, ...files].flatMap((target) => (target ? [target.url] : []))];
}

/** Whether some number in these addresses goes up or down in small steps, as a row's place in a list does. */
function countsRows(addresses: string[]): boolean {
  const numbers = addresses.map((address) => address.match(/\d+/g)?.map(Number) ?? []);
  return numbers[0]!.some((_, slot) => {
    const steps = numbers.slice(1).map((each, at) => Math.abs(each[slot]! - numbers[at]![slot]!));
    return steps.filter((step) => step > 0 && step <= LARGEST_STEP).length * 2 > steps.length;
  });
}

/** Whether a field tells these rows apart, and each row's address holds its value. */
function namesAddresses(name: string, linked: { row: RowData; address: string }[], { key, fields }: Results): boolean {
  // A value that is taken from the link says nothing about the link.
  if (fields[name]!.attr !== undefined) return false;
  const texts = linked
    .map(({ row }) => row.fields[name] ?? '')
    .map((value) => (typeof value === 'object' ? '' : String(value)));
  const areDistinct = texts.length > 1 && new Set(texts).size === texts.length;
  // A bare number may be the row's place in the list.
  const isLikeKey = areDistinct && texts.every((text) => /\p{L}/u.test(text));
  const isInAddress = (text: string, at: number): boolean => {
    const { address } = linked[at]!;
    return text.length >= 3 && address.slice(URL.parse(address)?.origin.length).includes(encodeURIComponent(text));
  };
  return (key.includes(name) || isLikeKey) && texts.every(isInAddress);
}

function isNamed(linked: { row: RowData; address: string }[], { results }: Template): boolean {
  return Object.keys(results!.fields).some((name) => namesAddresses(name, linked, results!));
}

/**
 * Whether the addresses of a page's rows name their records, and so will mean the same once the list has moved on. One
 * that holds a session's token, or only a place in the list, will not.
 */
export function addressesNameRecords(rows: RowData[], template: Template): boolean {
  const all = rows.map((row) => addressesOf(row, template));
  if (all.flat().some((address) => address === undefined || SESSION_PARAMETER.test(address))) return false;
  const linked = rows.flatMap((row, at) => (all[at]![0] ? { row, address: all[at]![0] } : []));
  const addresses = linked.map(({ address }) => address);
  const [first, second] = addresses;
  if (!first) return false;
  const sharesCode = first.match(LONG_CODE)?.some((code) => !second || second.includes(code));
  if (sharesCode) return false;
  return isNamed(linked, template) || (addresses.length >= LEAST_ROWS && !countsRows(addresses));
}

/** Whether the links of a page's rows go by their places in the list. */
export function linksCountRows(rows: RowData[], template: Template): boolean {
  const linked = rows.flatMap((row) => (row.links[0]?.url ? { row, address: row.links[0].url } : []));
  return linked.length >= LEAST_ROWS && !isNamed(linked, template) && countsRows(linked.map(({ address }) => address));
}

/** The fields whose values on this page are the rows' places in the list. `offset` is how many rows came before. */
export function rankFields(rows: IdentifiedRow[], offset: number): string[] {
  const isRank = (name: string, start: number): boolean =>
    rows.every(
      ({ fields }, at) =>
        /^\D?(\d+)\D?$/.exec(JSON.stringify(fields[name]).replaceAll('"', ''))?.[1] === String(start + at + 1),
    );
  return Object.keys(rows[0]?.fields ?? {}).filter((name) => isRank(name, offset) || isRank(name, 0));
}

/** Under a search for words, the fields that hold a score or an extract in some of these rows, and so follow the words. */
export function extractFields(rows: IdentifiedRow[], { form }: Template, settings: Setting[]): string[] {
  const boxes = [
    ...(form?.fields ?? []).flatMap(({ name, domain }) =>
      domain.kind === 'list' || domain.kind === 'column' ? name : [],
    ),
    ...(form?.split ?? []).flatMap((each) => (each.kind === 'prefix' || each.kind === 'keywords' ? each.control : [])),
  ];
  if (!settings.some(([name, input]) => input && boxes.includes(name))) return [];
  const mayFollowWords = (text: string): boolean => text.length > LONGEST_STEADY_TEXT || SCORE_OR_ELLIPSIS.test(text);
  return Object.keys(rows[0]?.fields ?? {}).filter((name) => rows.some((row) => mayFollowWords(textIn(row, name))));
}

/**
 * The fields by which two rows with one key can be told to be different records. It leaves out what a site may draw
 * differently for each query: addresses, and the `unsteady` fields.
 */
export function comparableFields(row: IdentifiedRow, { fields, key }: Results, unsteady: Set<string>): string[] {
  return Object.keys(fields).filter((name) => {
    if (key.includes(name) || unsteady.has(name) || !isFromSite(fields[name]!)) return false;
    // The stored record has paths in such a list, and the row has none yet.
    if (fields[name]!.fields && hasDownload(fields[name]!)) return false;
    return !/https?:\/\/|href=/.test(textIn(row, name));
  });
}
