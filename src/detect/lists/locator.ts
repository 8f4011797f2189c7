import type { Document, Element } from 'domhandler';
import { locate, locateVisible } from '../../dom/locate.js';
import { headersOf, isBanner } from '../../dom/columns.js';
import { cellsOf, isHeaderRow } from '../../dom/table.js';
import { textOf } from '../../dom/text.js';
import { ancestors, childElements, closest, descendants } from '../../dom/tree.js';
import type { Snapshot } from '../../model/snapshot.js';
import { lastingClasses, namesFor, selectorsFor, tagOf } from '../../dom/selectors.js';
import type { Sample } from './spec.js';

/** A table's rows by its id, or by one of its headers. */
function* tableSelectors(row: Element): Generator<string> {
  const table = closest(row, ({ name }) => name === 'table');
  if (row.name !== 'tr' || !table) return;
  yield* namesFor(table).flatMap((name) => (name.startsWith('#') ? `${name} > tbody > tr` : []));
  const headers = headersOf(row).filter(
    (header) => /^[\p{L}\d .-]{2,30}$/u.test(header) && !textOf(row).includes(header),
  );
  for (const header of headers.slice(0, 3)) {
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

/** Whether a table row has headers above it that are not its own cells. */
export const isHeaded = (row: Element): boolean =>
  headersOf(row).length > 1 && textOf(row) !== headersOf(row).join(' ');

/** The records that a locator of rows gives. `headed` says that fields go by column, so that banners are left out. */
export function rowsAt(page: Snapshot, locator: string, headed: boolean): Element[] {
  return locateVisible(page, locator).filter((row) => !isPassedOver(row, headed));
}

/** A locator for just these rows, which also matches nothing on pages that have no results. */
export function rowsLocator(
  page: Snapshot,
  rows: Element[],
  headed: boolean,
  without: Snapshot[] = [],
): string | undefined {
  const first = rows[0]!;
  const shared = (read: (row: Element) => string[]): string[] =>
    read(first).filter((name) => rows.slice(0, 50).every((row) => read(row).includes(name)));
  const tag = tagOf(first);
  const parts = shared((row) => childElements(row).flatMap((child) => [...namesFor(child), tagOf(child)]));
  const holding = [...new Set(parts)].slice(0, 3).map((part) => `${tag}:has(> ${part})`);
  const link = descendants(first).find(({ name }) => name === 'a');
  const toLink = link && [link, ...ancestors(link).slice(0, ancestors(link).indexOf(first))].map(tagOf).reverse();
  const cells = [...(toLink && !headed ? [toLink.join(' > ')] : []), `td:nth-child(${cellsOf(first).length})`];
  const width = first.name === 'tr' ? cells.map((inner) => `tr:has(> ${inner})`) : [];
  const own = [...shared(namesFor).filter((name) => !name.startsWith('#')), tag];
  // A bare `div` would take in whatever else a later page puts beside the rows.
  const isBare = /^(div|p|span)$/.test(tag) || (tag === 'tr' && !headed);
  const members = new Set(rows);
  const strangers = childElements(first.parent!).filter((each) => each.name === first.name && !members.has(each));
  const theirs = [...new Set(strangers.flatMap((stranger) => lastingClasses(stranger)))].filter(
    (name) => !rows.some((row) => lastingClasses(row).includes(name)),
  );
  const but =
    theirs.length > 0
      ? `:not(${theirs
          .slice(0, 3)
          .map((name) => `.${name}`)
          .join(', ')})`
      : ':not(:first-child)';
  const narrowed = strangers.length > 0 && !headed ? own.map((name) => name + but) : [];
  const named = own.slice(0, -1);
  const endings = isBare
    ? [...named, ...narrowed.slice(0, -1), ...width, ...holding, tag, ...narrowed.slice(-1)]
    : [...own, ...narrowed, ...holding, ...width];
  const candidates = new Set([...(headed ? tableSelectors(first) : []), ...selectorsFor(first, page.root, endings)]);
  const fitting = (locator: string): boolean => {
    const found = rowsAt(page, locator, headed);
    return found.length === rows.length && found.every((row, at) => row === rows[at]);
  };
  let fallback: string | undefined;
  for (const locator of candidates) {
    if (!fitting(locator)) continue;
    if (without.every((other) => rowsAt(other, locator, headed).length === 0)) return locator;
    fallback ??= locator;
  }
  return fallback;
}

/** A locator whose first match in each sample is that sample's target, and which matches nothing where there is none. */
export function innerLocator(
  samples: Sample<Element | Document>[],
  targets: (Element | undefined)[],
  preferred: string[] = [],
): string | undefined {
  const at = targets.findIndex(Boolean);
  const target = targets[at]!;
  const own = [...namesFor(target), tagOf(target)];
  const bare = /^(h\d|time|address|article|main)$/.test(target.name) ? [target.name] : [];
  const firstIn = ({ page, node }: Sample<Element | Document>, locator: string): Element | undefined =>
    locateVisible(page, locator, node as Element)[0] ?? locate(page, locator, node)[0];
  return [...new Set([...preferred, ...bare, ...selectorsFor(target, samples[at]!.node, own)])].find((locator) =>
    samples.every((sample, index) => {
      const found = firstIn(sample, locator);
      return found === targets[index] || (!targets[index] && !textOf(found!));
    }),
  );
}
