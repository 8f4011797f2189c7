import { addressOf } from '../dom/address.js';
import type { Page, PageKind } from '../model/page.js';
import type { Fields } from '../model/record.js';
import type { Setting } from '../model/task.js';
import { detailLink } from './detail-link.js';
import { isBlank, isFromSite } from './fields.js';
import { findTurn } from './pager.js';
import type { PageReader } from './reader.js';
import { isSignedOut } from './signs.js';
import type { Field } from '../template/template.js';

/** All that a run would make of a page. Two pages with one digest give the same records. */
export interface Digest {
  text: string;
  hasRecords: boolean;
  /** The fields, or other things looked for, that the page lacks. */
  blanks: string[];
  /** The kinds of value that its fields have, such as `balance: negative`. A script may treat each kind differently. */
  shapes: string[];
}

/** How a page is to be read: its kind, the query behind it, and for results which page of them it is. */
export type Purpose = PageKind & { settings: Setting[]; number?: number };

const SHAPES: [name: string, pattern: RegExp][] = [
  ['negative', /^[^\p{L}\d]{0,4}[-−(]\p{Sc}?\s?\d[\d.,\s]*\)?[^\d-]{0,4}$/u],
  ['zero', /^\D{0,4}0+([.,]0+)?\D{0,4}$/],
  ['number', /^[^\p{L}]*\d[^\p{L}]*$/u],
  ['words', /\p{L}/u],
  ['not ASCII', /(?![a-z])\p{L}/iu],
  ['address', /@|:\/\//],
  ['markup', /[<>]|&#?\w+;|\{\{/],
  ['long', /^.{250}/s],
];

function shapesOf(rows: Fields[], fields: Record<string, Field>): string[] {
  return Object.entries(fields).flatMap(([name, field]) => {
    const values = isFromSite(field) ? rows.flatMap((row) => row[name] ?? []) : [];
    const texts = values
      .flatMap((value) => (typeof value === 'object' ? Object.values(value ?? {}) : value))
      .map(String);
    return SHAPES.filter(([, pattern]) => texts.some((text) => pattern.test(text))).map(
      ([shape]) => `${name}: ${shape}`,
    );
  });
}

function resultsDigest(reader: PageReader, page: Page, { settings, number = 1 }: Purpose): Digest {
  const { pages, results } = reader.template;
  const read = reader.results(page, settings);
  const { outcome, rows, total, isReady } = read;
  const turn = findTurn(pages, read, number);
  const next = turn && (addressOf(page.dom, turn.element) ?? turn.face);
  const said = rows.map(({ fields, flaws, files, linkUrl }) => [fields, flaws, files.map(({ url }) => url), linkUrl]);
  const mayGrow = pages.kind === 'detect' && !turn && total?.count !== rows.length && Boolean(page.mayScroll);

  const blanks = Object.keys(results!.fields).filter((name) => rows.some(({ fields }) => isBlank(fields[name])));
  if (outcome.kind !== 'rows') blanks.push(`(${outcome.kind})`);
  if (results!.total && !total) blanks.push('(total)');
  const shapes = shapesOf(
    rows.map(({ fields }) => fields),
    results!.fields,
  );
  return {
    text: JSON.stringify([outcome, said, total, isReady, next, mayGrow]),
    hasRecords: rows.length > 0,
    blanks,
    shapes,
  };
}

function detailDigest(reader: PageReader, page: Page, level: number, settings: Setting[]): Digest {
  const { details, login } = reader.template;
  const { fields, flaws, files, blanks, isBare } = reader.detail(page, level, settings);
  const laterLinks = details.slice(level + 1).map((later) => {
    const link = 'link' in later ? detailLink(page.dom, later.link) : undefined;
    return link && (addressOf(page.dom, link) ?? true);
  });
  const isOut = isSignedOut(page, login);
  return {
    text: JSON.stringify([fields, flaws, files.map(({ url }) => url), laterLinks, isOut]),
    hasRecords: !isBare,
    blanks: isOut ? [...blanks, '(signed out)'] : blanks,
    shapes: shapesOf([fields], details[level]!.fields),
  };
}

function crawledDigest(reader: PageReader, page: Page): Digest {
  const { title, text, searchForms, links, rows } = reader.crawled(page);
  const addresses = [...new Set(links.map(({ url }) => url))].sort();
  const values = rows.map(({ fields }) => fields);
  return {
    text: JSON.stringify([title, text, searchForms, addresses, values]),
    hasRecords: Boolean(text),
    blanks: text ? [] : ['text'],
    shapes: shapesOf(values, reader.template.results?.fields ?? {}),
  };
}

export function digestOf(reader: PageReader, page: Page, purpose: Purpose): Digest {
  if (purpose.kind === 'results') return resultsDigest(reader, page, purpose);
  return purpose.kind === 'detail'
    ? detailDigest(reader, page, purpose.level, purpose.settings)
    : crawledDigest(reader, page);
}
