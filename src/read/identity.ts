import { addressOf } from '../dom/address.js';
import { recordKey, type Fields, type Value } from '../model/record.js';
import type { Snapshot } from '../model/snapshot.js';
import type { Template } from '../template/template.js';
import { detailLink } from './detail-link.js';
import { isBlank, isFromSite } from './fields.js';
import type { Row } from './rows.js';
import type { Element } from 'domhandler';

/** A row of results, with what tells it from the others before its detail pages are read. */
export interface IdentifiedRow extends Row {
  /** The record's key if the row shows it. Otherwise all that the row shows, its addresses included. */
  id: string;
  showsKey: boolean;
  /** The row itself, unless it came as JSON. */
  element: Element | undefined;
  /** What `detail.link` matches in the row, and its address if it has one. */
  link: Element | undefined;
  linkUrl: string | undefined;
}

/** Whether these fields give a record's key. */
export function givesKey(fields: Fields, key: readonly string[]): boolean {
  return key.every((name) => name in fields) && key.some((name) => !isBlank(fields[name]));
}

export function identifyRow(row: Row, dom: Snapshot, { results, details }: Template): IdentifiedRow {
  const element = 'node' in row.item ? (row.item.node as Element) : undefined;
  const [first] = details;
  const link = element && first && 'link' in first ? detailLink(dom, first.link, element) : undefined;
  const linkUrl = link && addressOf(dom, link);
  const showsKey = givesKey(row.fields, results!.key);
  const addresses = [linkUrl, ...row.files.map(({ url }) => url)].filter(Boolean);
  const id = showsKey ? recordKey(row.fields, results!.key) : JSON.stringify([row.fields, addresses]);
  return { ...row, id, showsKey, element, link, linkUrl };
}

/** Whether `drawn` is the row `whole` as a grid draws it, which may be without the columns that are out of sight. */
export function isViewOf(drawn: IdentifiedRow, whole: IdentifiedRow): boolean {
  if (drawn.showsKey) return drawn.id === whole.id;
  const indexOf = ({ element }: IdentifiedRow): string | undefined => element?.attribs['aria-rowindex'];
  const agrees = ([name, value]: [string, Value]): boolean =>
    isBlank(value) || JSON.stringify(value) === JSON.stringify(whole.fields[name]);
  return indexOf(drawn) === indexOf(whole) && Object.entries(drawn.fields).every(agrees);
}

/** A row's id without what the query put into it, so that the same row is alike under any query. */
export function siteId(row: IdentifiedRow, { results }: Template): string {
  const { fields, key } = results!;
  const names = row.showsKey && key.every((name) => isFromSite(fields[name]!)) ? key : Object.keys(fields);
  const shown = names.filter((name) => isFromSite(fields[name]!)).map((name) => row.fields[name]);
  return JSON.stringify(row.showsKey ? shown : [shown, row.linkUrl]);
}

/** Whether a row's id means anything beyond its query, as a key or an address does. */
export function hasLastingId({ showsKey, linkUrl, files }: IdentifiedRow, { details: [first] }: Template): boolean {
  return showsKey || linkUrl !== undefined || files.some(({ url }) => url) || (first !== undefined && 'url' in first);
}

/** Rows that show no key and are alike are told apart by a number, from 0. */
export const numberedId = (id: string, copy: number): string => `${id} ${copy}`;
export const withoutNumber = (id: string): string => id.replace(/ \d+$/, '');
