import { exactCount } from '../../model/finding.js';
import { endsOnPartPage, type SeenResults } from './seen.js';

/** What a Next that was still live on the last page has led to. */
export type DeadTurn = 'no new rows' | 'empty page' | 'unknown page' | 'another list';

/** The parts of an address that can hold a query or a page number. */
function partsOf(address: string): Map<string, string> {
  const { pathname, searchParams } = new URL(address);
  const steps = pathname.split('/').map((step, at): [string, string] => [`/${at}`, step]);
  return new Map([...steps, ...searchParams].filter(([, value]) => value !== ''));
}

/**
 * Whether a Next link leads out of the search, to the start of the unfiltered list: it loses a value of the page's
 * address, and nothing in it names a further page. `maybe` is for `?page=1` after a first page, which is right on a site
 * that counts from 0 and keeps the search in the cookie.
 */
export function dropsQuery(from: string, to: string, isFromFirstPage: boolean): 'yes' | 'maybe' | 'no' {
  const had = partsOf(from);
  const has = partsOf(to);
  const gained = [...has].filter(([name, value]) => had.get(name) !== value);
  const lost = [...had].filter(([name, value]) => has.get(name) !== value);
  if (lost.length === 0 || gained.some(([, value]) => !/^[01]$/.test(value))) return 'no';
  const restarts = gained.every(([name, value]) => Number(had.get(name)) > Number(value));
  if (isFromFirstPage) return gained.length === 0 ? 'yes' : 'maybe';
  // One of the values lost is the page number.
  return restarts && lost.length > 1 ? 'yes' : 'no';
}

function isAnotherList({ current, form, earlier, habits }: SeenResults): boolean {
  const first = earlier[0]!;
  const previous = earlier.at(-1)!;
  const total = exactCount(previous.total);
  const isSameTotal = total !== undefined && total === exactCount(current.total);
  const isTotalMet = total !== undefined && earlier.reduce((sum, { newRows }) => sum + newRows, 0) >= total;
  if (isTotalMet && current.total?.count !== total) return true;
  if (isSameTotal || form.some(({ state }) => state === 'kept')) return false;

  const hasLostForm = form.some(
    ({ field }) => previous.keptFields.includes(field) && !habits.laterPages.reset.has(field),
  );
  const isLongerThanFirst = current.rows.length > first.newRows;
  if (hasLostForm && (endsOnPartPage(earlier, habits) || isLongerThanFirst)) return true;
  const request = current.page.exchanges.find(({ kind }) => kind === 'page')?.request;
  const drops = request?.method === 'GET' ? dropsQuery(previous.url, request.url, earlier.length === 1) : 'no';
  return drops === 'yes' || (drops === 'maybe' && isLongerThanFirst);
}

/** Whether a turn of the page has led past the end of the list, so that the page holds none of the query's rows. */
export function pastTheEnd(seen: SeenResults): DeadTurn | undefined {
  const { current, newRows, earlier } = seen;
  if (earlier.length === 0) return undefined;
  if (current.rows.length === 0) return current.outcome.kind === 'empty' ? 'empty page' : 'unknown page';
  if (newRows === 0 || earlier.some(({ signature }) => signature === current.signature)) return 'no new rows';
  return isAnotherList(seen) ? 'another list' : undefined;
}
