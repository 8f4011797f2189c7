import type { Element } from 'domhandler';
import { isHeaded } from '../detect/lists/locator.js';
import { isAroundContent } from '../detect/lists/place.js';
import { rankRows } from '../detect/lists/rank.js';
import {
  findBareTable,
  findCap,
  findCappedSign,
  findEmptySign,
  findRejectedSign,
  messagesOf,
} from '../detect/lists/signs.js';
import { regionOf } from '../detect/lists/region.js';
import { shareOf } from '../detect/lists/spec.js';
import { findTotal, totalBy } from '../detect/lists/total.js';
import { findPager } from '../detect/pagers/pager.js';
import { perSnapshot } from '../dom/outline.js';
import { textOf } from '../dom/text.js';
import type { Snapshot } from '../model/snapshot.js';
import type { Outcome } from '../read/results.js';

/** A page's own list must weigh this much to be taken for records: about four rows of a few words each. */
const LEAST_LIST_SCORE = 15;

/** The list that a page has outside its menus, with no other page to compare it with. */
export const listOn = perSnapshot(
  (page): Element[] | undefined =>
    rankRows(page).find(({ elements, score }) => score >= LEAST_LIST_SCORE && !isAroundContent(elements[0]!))?.elements,
);

/** What a page says of the query that it answers. */
export interface ProbeAnswer {
  outcome: Exclude<Outcome['kind'], 'signed out' | 'download' | 'single hit'>;
  rows: Element[];
  /** What the page says that it did not say before. */
  news: string[];
  hasMore: boolean;
  /** How many records match, if the page says so or shows them all. */
  size?: number;
  /** Whether the page states its total. */
  isCounted: boolean;
  /** The most rows that the page says a query gives. */
  cap?: number;
}

/** The results on a page, told from its furniture by a page that has none. `form` is the page before the submit. */
export function findResults(
  page: Snapshot,
  form: Snapshot,
  furniture: Snapshot,
  typed: string[],
): Element[] | undefined {
  const query = typed.findLast((text) => text.length > 2)?.toLowerCase();
  const isCounted = (rows: Element[]): boolean => findTotal([{ page, rows }], regionOf(page), [form]) !== undefined;
  const isMarked = (rows: Element[]): boolean =>
    (query !== undefined && shareOf(rows, (row) => textOf(row).toLowerCase().includes(query)) > 0.5) ||
    isHeaded(rows) ||
    isCounted(rows);
  const rows = rankRows(page, { furniture, query }).find(
    ({ elements, isFurniture }) => !isFurniture && (!isAroundContent(elements[0]!) || isMarked(elements)),
  )?.elements;
  if (!rows) return undefined;
  // Beside "nothing found" or a complaint, a list is one of tips or suggestions, unless it has the marks of results.
  const isExcused = [findEmptySign, findRejectedSign].some((find) => find(page, [form], typed, rows));
  return !isExcused || isMarked(rows) || findPager(page, rows) ? rows : undefined;
}

/** `listed` is what the locator of rows matches, `before` the page before the submit, and `blanks` have no results. */
export function readAnswer(
  page: Snapshot,
  problem: string | undefined,
  listed: Element[],
  before: Snapshot[],
  blanks: Snapshot[],
  typed: string[],
): ProbeAnswer {
  if (problem) return { outcome: 'unknown', rows: [], news: [problem], hasMore: false, isCounted: false };
  // A record may hold any words, but a lone row of one line may be the notice itself.
  const mayBeNotice = listed.length === 1 && messagesOf(page).includes(textOf(listed[0]!));
  const [empty, rejected] = [findEmptySign, findRejectedSign].map((find) =>
    find(page, before, typed, mayBeNotice ? [] : listed),
  );
  // A refused query may leave up the rows that the page opened with.
  const isStale =
    rejected !== undefined &&
    before.some(({ root }) => textOf(root).includes(listed.map((row) => textOf(row)).join(' ')));
  const rows = isStale || (mayBeNotice && (empty ?? rejected)) ? [] : listed;

  const known = new Set(before.flatMap((each) => messagesOf(each)));
  const complains = (message: string): number =>
    Number(rejected !== undefined && message.includes(rejected.slice('text='.length)));
  const news = messagesOf(page, rows)
    .filter((message) => !known.has(message))
    .sort((a, b) => complains(b) - complains(a));
  const hasMore = rows.length > 0 && findPager(page, rows) !== undefined;
  const spec = findTotal([{ page, rows, hasMore }], regionOf(page), blanks);
  const total = spec && totalBy(spec, page, regionOf(page));
  const answer = { rows, news, hasMore, isCounted: total !== undefined, cap: findCap(page, rows) };
  if (rows.length > 0) return { ...answer, outcome: 'rows', size: total?.count ?? (hasMore ? undefined : rows.length) };
  if (empty || total?.count === 0) return { ...answer, outcome: 'empty', size: 0 };
  if (findCappedSign(page, before, typed)) return { ...answer, outcome: 'capped' };
  if (rejected) return { ...answer, outcome: 'rejected' };
  const isBare = findEmptySign(page) ?? (findBareTable(page) && !before.some((each) => findBareTable(each)));
  return isBare ? { ...answer, outcome: 'empty', size: 0 } : { ...answer, outcome: 'unknown' };
}
