import { isNewDocument, type Page } from '../model/page.js';
import type { Fields } from '../model/record.js';
import { fieldContext, type ReadOptions } from './context.js';
import { isBlank, isFromSite, readFields, type Reading } from './fields.js';

/** A detail page, read. */
export interface DetailPage extends Reading {
  page: Page;
  /** The place of its entry in the template's `detail`, from 0. */
  level: number;
  /** The fields that it gives no value or file for. */
  blanks: string[];
  /** Those of them that are not `optional`. */
  missing: string[];
  /** It gives nothing at all. */
  isBare: boolean;
}

export function readDetail(page: Page, level: number, options: ReadOptions): DetailPage {
  const { fields } = options.template.details[level]!;
  const reading = readFields(fields, { node: page.dom.root }, fieldContext(page, options));
  const hasFile = (name: string): boolean => reading.files.some(({ field }) => field === name);
  const ofPage = Object.keys(fields).filter((name) => fields[name]!.source.kind !== 'textOf');
  const blanks = ofPage.filter((name) => isBlank(reading.fields[name]) && !hasFile(name));
  const givesValue = Object.entries(fields).some(([name, field]) => isFromSite(field) && !blanks.includes(name));
  const missing = blanks.filter((name) => !fields[name]!.optional);
  return { ...reading, page, level, blanks, missing, isBare: !givesValue && reading.flaws.length === 0 };
}

/** Whether a click left every value as it was, as when a panel still shows the record that was opened before. */
export function showsSameRecord(before: DetailPage, after: DetailPage): boolean {
  if (isNewDocument(after.page) || before.isBare) return false;
  return Object.entries(before.fields).every(
    ([name, value]) => isBlank(value) || JSON.stringify(value) === JSON.stringify(after.fields[name]),
  );
}

/** `detail.url` with a record's values in it, or nothing if one of them is blank. */
export function detailAddress(pattern: string, fields: Fields, base: string): string | undefined {
  const names = [...pattern.matchAll(/\{([^{}]+)\}/g)].map(([, name]) => name!);
  if (names.some((name) => isBlank(fields[name]))) return undefined;
  const text = (name: string): string =>
    typeof fields[name] === 'string' ? fields[name] : JSON.stringify(fields[name]);
  // A field that is the whole pattern holds an address already.
  const filled = pattern.replace(/\{([^{}]+)\}/g, (whole, name: string) =>
    whole === pattern ? text(name) : encodeURIComponent(text(name)),
  );
  return URL.parse(filled, base)?.href ?? filled;
}
