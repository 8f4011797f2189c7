// Records as an editor reads them: a name that leads to the record's page, and lists of objects as tables.
import { counted, figure } from '../../model/figures.js';
import type { Fields, Value } from '../../model/record.js';
import { ownPage } from '../../model/sources.js';
import { comparedValues } from '../../store/comparison.js';
import type { Copy } from '../../store/copies.js';
import { clipped, html, link, type Content, type Markup } from './html.js';
import { more, shownValue, table, textOf } from './parts.js';

const MOST_SUB_ROWS = 10;
const MOST_SUB_COLUMNS = 6;
const LONGEST_CELL = 120;
const LONGEST_PATH = 1000;
/** A download's path tells a reader nothing but its kind. */
const SAVED_FILE = /^(?!https?:).*\.files\/.*\.([a-z\d]{1,5})$/;

const isObject = (value: Value): value is Fields =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** The objects of a value that is a list of them. */
export function objectsIn(value: Value | undefined): Fields[] {
  return Array.isArray(value) && value.every(isObject) ? value : [];
}

/** A leading space keeps a field called `#` from being taken for a column of numbers. */
export const headingOf = (name: string): string => ` ${clipped(name, 40)}`;

/** A record's key, as a link to its page if it has one. */
export function recordName({ fields, sources }: Pick<Copy, 'fields' | 'sources'>, key: string[]): Markup {
  // A list, or a panel that a click has opened on it, is no address at which to find the record again.
  const page = sources && ownPage(sources);
  const url = page?.url === sources?.list?.url ? undefined : page?.url;
  const names = key.length > 0 ? key : Object.keys(fields).slice(0, 1);
  const name = names.map((part) => textOf(fields[part] ?? '')).join(', ');
  return url ? link(url, name || url) : shownValue(name);
}

/** A table that may be wider than a phone, and then scrolls by itself. */
export const scrolling = (content: Content): Markup => html`<div class="scrolling">${content}</div>`;

function subCell(value: Value | undefined): Content {
  if (value === null || value === undefined) return undefined;
  const ending = typeof value === 'string' && value.length <= LONGEST_PATH ? SAVED_FILE.exec(value)?.[1] : undefined;
  if (ending) return html`<span title="${clipped(value as string)}">${ending.toUpperCase()}</span>`;
  const isLongText = typeof value === 'string' && value.length > LONGEST_CELL && /\s/.test(value);
  return shownValue(isLongText ? clipped(value, LONGEST_CELL) : value);
}

function objectTable(objects: Fields[], marks?: Content[]): Content {
  const shown = objects.slice(0, MOST_SUB_ROWS);
  const all = [...new Set(shown.flatMap((object) => Object.keys(object)))];
  const columns = all.slice(0, MOST_SUB_COLUMNS);
  const rows = shown.map((object, at) => [
    ...(marks ? [marks[at]] : []),
    ...columns.map((name) => subCell(object[name])),
  ]);
  const further = all.slice(MOST_SUB_COLUMNS);
  return [
    scrolling(table([...(marks ? ['Change'] : []), ...columns.map(headingOf)], rows)),
    more(objects.length - shown.length),
    further.length > 0 && html`<p class="note">Further fields: ${clipped(further.join(', '))}</p>`,
  ];
}

/** A list of objects under its name. */
export function subTable(name: string, objects: Fields[]): Markup {
  return html`<div class="sub">
    <p class="note"><b>${name}</b> ${counted(objects.length, 'row')}</p>
    ${objectTable(objects)}
  </div>`;
}

/** For each of `objects`, whether `others` lack it. Two equal objects count as two. */
function areLacking(objects: Fields[], others: Fields[]): boolean[] {
  const counts = new Map<string, number>();
  for (const text of others.map(textOf)) counts.set(text, (counts.get(text) ?? 0) + 1);
  return objects.map(textOf).map((text) => {
    const count = counts.get(text) ?? 0;
    counts.set(text, count - 1);
    return count <= 0;
  });
}

/** The rows that a list has gained and lost. An edited row is one of each, and so is one whose file was replaced. */
export function subTableChanges(name: string, earlierCopy: Copy, copy: Copy): Markup {
  const earlier = objectsIn(earlierCopy.fields[name]);
  const now = objectsIn(copy.fields[name]);
  const [was = [], is = []] = comparedValues(earlierCopy, copy, name).map(objectsIn);
  const areNew = areLacking(is, was);
  const areGone = areLacking(was, is);
  const added = now.filter((_, at) => areNew[at]);
  const removed = earlier.filter((_, at) => areGone[at]);
  const marks = [...added.map(() => html`<ins>new</ins>`), ...removed.map(() => html`<del>gone</del>`)];
  const counts = `has ${counted(now.length, 'row')}${now.length === earlier.length ? '' : `, and had ${figure(earlier.length)}`}`;
  return html`<div class="sub">
    <p class="note"><b>${name}</b> ${marks.length > 0 ? counts : 'has the same rows in another order'}</p>
    ${marks.length > 0 && objectTable([...added, ...removed], marks)}
  </div>`;
}
