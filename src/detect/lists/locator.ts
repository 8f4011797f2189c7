import type { Element } from 'domhandler';
import { locateVisible } from '../../dom/locate.js';
import { headersOf, isBanner } from '../../dom/columns.js';
import { cellsOf, isHeaderRow } from '../../dom/table.js';
import { textSourceOf } from '../../dom/text-table.js';
import { fold, textOf } from '../../dom/text.js';
import { ancestors, childElements, closest, descendants } from '../../dom/tree.js';
import type { Snapshot } from '../../model/snapshot.js';
import { namesFor, selectorsFor, tagOf } from '../../dom/selectors.js';
import { excluding } from './strangers.js';
import { fitsHeader } from './table-rows.js';

const MOST_NARROWED = 4;

/** A table's rows by its id, or by one of its headers. */
function* tableSelectors(row: Element): Generator<string> {
  const table = closest(row, ({ name }) => name === 'table');
  if (row.name !== 'tr' || !table) return;
  yield* namesFor(table).flatMap((name) => (name.startsWith('#') ? `${name} > tbody > tr` : []));
  const headers = headersOf(row).filter(
    (header) => /^[\p{L}\d .-]{2,30}$/u.test(header) && !textOf(row).includes(header),
  );
  for (const header of headers.toSorted((a, b) => Number(b.length > 3) - Number(a.length > 3)).slice(0, 3)) {
    yield `table:has(th:contains("${header}")) > tbody > tr`;
    yield `table:has(> * > tr > :contains("${header}")):not(:has(table table)) > tbody > tr`;
  }
}

/** Rows that a run passes over by itself. */
function isPassedOver(row: Element, headed: boolean): boolean {
  if (!textOf(row) || isHeaderRow(row)) return true;
  if (!headed) return false;
  const isHeaders = cellsOf(row).length > 1 && textOf(row) === headersOf(row).join(' ');
  return isHeaders || isBanner(row);
}

/** Whether rows stand under headers that are not their own cells, and under the same ones in each of their tables. */
export function isHeaded(rows: Element[]): boolean {
  const [first] = rows;
  if (!first) return false;
  const headers = headersOf(first);
  if (headers.length < 2 || textOf(first) === headers.join(' ') || !fitsHeader(first)) return false;
  const oneOfEach = new Map(rows.map((row) => [row.parent, row]));
  return [...oneOfEach.values()].every((row) => fold(headersOf(row).join()) === fold(headers.join()));
}

/** The records that a locator of rows gives. `headed` says that fields go by column, so that banners are left out. */
export function rowsAt(page: Snapshot, locator: string, headed: boolean): Element[] {
  return locateVisible(page, locator).filter((row) => !isPassedOver(row, headed));
}

/** How the last step of a locator may name the rows, the most lasting first. */
function endingsFor(rows: Element[], headed: boolean): string[] {
  const first = rows[0]!;
  const shared = (read: (row: Element) => string[]): string[] =>
    read(first).filter((name) => rows.every((row) => read(row).includes(name)));
  const tag = tagOf(first);
  const parts = shared((row) => childElements(row).flatMap((child) => [...namesFor(child), tagOf(child)]));
  const holding = [...new Set(parts)].slice(0, 3).map((part) => `${tag}:has(> ${part})`);
  const link = descendants(first).find(({ name }) => name === 'a');
  const toLink = link && [link, ...ancestors(link).slice(0, ancestors(link).indexOf(first))].map(tagOf).reverse();
  const cells = [...(toLink && !headed ? [toLink.join(' > ')] : []), `td:nth-child(${cellsOf(first).length})`];
  const width = first.name === 'tr' ? cells.map((inner) => `tr:has(> ${inner})`) : [];
  const named = shared(namesFor).filter((name) => !name.startsWith('#'));
  // A bare `div` would take in whatever else a later page puts beside the rows.
  const isBare = /^(div|p|span|b|strong|font)$/.test(tag) || (tag === 'tr' && !headed);
  return isBare ? [...named, ...width, ...holding, tag] : [...named, tag, ...holding, ...width];
}

function boxLocator(page: Snapshot, box: Element): string {
  const candidates = [...selectorsFor(box, page.root, [...namesFor(box), tagOf(box)])];
  return candidates.find((selector) => locateVisible(page, selector).length === 1) ?? tagOf(box);
}

/** A locator for just these rows, which also matches nothing on pages that have no results. */
export function rowsLocator(
  page: Snapshot,
  rows: Element[],
  headed: boolean,
  without: Snapshot[] = [],
): string | undefined {
  const first = rows[0]!;
  const source = textSourceOf(first);
  if (source) return `lines=${boxLocator(page, source)}`;
  const members = new Set(rows);
  const ends = page.$([first, rows.at(-1)!]);
  const candidates = new Set([
    ...(headed ? tableSelectors(first) : []),
    ...selectorsFor(first, page.root, endingsFor(rows, headed)),
  ]);
  const wider: { locator: string; strangers: Element[] }[] = [];
  const isAbsentWithout = (locator: string): boolean =>
    without.every((other) => rowsAt(other, locator, headed).length === 0);
  const strangersOf = (locator: string): Element[] | undefined => {
    // Testing two elements is far cheaper than searching the page.
    if (ends.not(locator).length > 0) return undefined;
    const found = rowsAt(page, locator, headed);
    const strangers = found.filter((row) => !members.has(row));
    return found.length - strangers.length === rows.length ? strangers : undefined;
  };
  let exact: string | undefined;
  for (const locator of candidates) {
    const strangers = strangersOf(locator);
    if (!strangers) continue;
    if (strangers.length > 0) wider.push({ locator, strangers });
    else if (isAbsentWithout(locator)) return locator;
    else exact ??= locator;
  }
  const narrowest = wider.toSorted((a, b) => a.strangers.length - b.strangers.length).slice(0, MOST_NARROWED);
  const narrowed = narrowest.flatMap(({ locator, strangers }) => {
    const clauses = excluding(strangers, rows);
    return clauses && strangersOf(locator + clauses)?.length === 0 ? locator + clauses : [];
  });
  const fitting = [...narrowed, ...(exact ? [exact] : [])];
  // A stray row shows in the output, which is better than no list at all.
  const nearest = narrowest.find(({ strangers }) => strangers.length <= Math.max(1, rows.length / 10))?.locator;
  return fitting.find(isAbsentWithout) ?? fitting[0] ?? nearest;
}
