import { findControls } from '../detect/forms/controls.js';
import { describeField } from '../detect/forms/fields.js';
import { linesOf } from '../detect/lists/lines.js';
import { findPager } from '../detect/pagers/pager.js';
import { textOf } from '../dom/text.js';
import type { Attempted } from './attempts.js';
import { ITEM, type Entry } from './entry.js';
import { textsOf, type Probe, type Prober } from './prober.js';
import { isShown, largestSize, nameOf } from './search-form.js';
import type { Visitor } from './visitor.js';

/** Without a total, only the end of a list can show a cap, and this is how far it is sought. */
const MOST_PAGES = 11;
const PER_PAGE = /per page|page size|pro seite|par page|por p[aá]gina|per pagina|每页|表示件数/i;

export interface Paging {
  pages: Entry;
  /** The step that makes pages longer. */
  resize?: Entry;
  /** Every page seen after the first. */
  later: Probe[];
  /** The text of each row, if the end of the list was reached. */
  allRows?: Set<string>;
  /** How many rows the list had, if its end was reached. */
  rowsToEnd?: number;
}

/** Asks for the longest pages, by a list or by links beside the words "per page". Gives the step that did it. */
async function lengthen(
  visitor: Visitor,
  { dom: page, rows }: Probe,
): Promise<{ attempted: Attempted; step: object } | undefined> {
  const controls = findControls(page);
  const sizer = controls.filter(isShown).find((control) => describeField(control).purpose === 'pageSize');
  const size = sizer && largestSize(sizer);
  if (size) {
    const name = nameOf(page, sizer, controls);
    return { attempted: await visitor.fill([[name, size]]), step: { fill: { [name]: size } } };
  }
  const [link] = linesOf(page, rows)
    .filter(({ text }) => PER_PAGE.test(text))
    .flatMap(({ element }) => page.$(element).find('a').toArray())
    .filter((each) => /^[1-9]\d{0,2}[05]$/.test(textOf(each)) && Number(textOf(each)) > rows.length)
    .sort((a, b) => Number(textOf(b)) - Number(textOf(a)));
  // By its text alone it could be taken for a cell, or for the link to that page.
  const ending =
    link &&
    /^[\w-]+=\d+$/.exec(link.attribs.href?.split(/[?&]/).find((part) => part.endsWith(`=${textOf(link)}`)) ?? '')?.[0];
  return ending ? { attempted: await visitor.click(link), step: { click: `a[href*="${ending}"]` } } : undefined;
}

/** The pager that any query has shown, for when the one studied had a single page. */
export function pagerSeen({ hits }: Prober): Entry | undefined {
  const pager = hits.flatMap(({ dom: page, rows, hasMore }) => (hasMore ? (findPager(page, rows) ?? []) : []))[0];
  return pager && { key: 'pages', value: { [pager.kind]: pager.locator }, guess: true };
}

/** Finds how a list goes on, by trying it: the page size, the pager, and failing that the scroll bar. */
export async function readPaging(prober: Prober, hit: Probe): Promise<Paging> {
  const { visitor, form } = prober;
  const pages: Entry = {
    key: 'pages',
    value: 'none',
    off: true,
    note: 'no pager was seen; a run looks for one by itself',
  };
  const paging: Paging = { pages, later: [] };
  const isWhole = !hit.hasMore && hit.isCounted && hit.size === hit.rows.length;
  if (isWhole) return { ...paging, rowsToEnd: hit.rows.length };

  let current = prober.probes.at(-1) === hit ? hit : await prober.show([{ settings: hit.settings }]);
  // A list with no pager may be endless, so it is scrolled page by page below.
  if (current.hasMore) current = await prober.swept(current, 'both');
  if (current.isSwept) Object.assign(hit, current);
  const judged = (attempted: Attempted): Probe => ({
    ...prober.judge(attempted, hit.settings, hit.form),
    isLater: true,
  });
  const firstPager = findPager(current.dom, current.rows);
  if (firstPager) paging.pages = { key: 'pages', value: { [firstPager.kind]: firstPager.locator }, guess: true };

  const longer = firstPager && !form?.pageSize ? await lengthen(visitor, current) : undefined;
  if (longer) {
    const resized = judged(longer.attempted);
    if (resized.rows.length > current.rows.length) {
      paging.resize = { key: ITEM, value: { ...longer.step, optional: true }, note: 'the longest pages' };
      paging.later.push(resized);
    }
    current = resized;
  }

  const seen = new Set(textsOf(current));
  const ended = (): Paging => ({ ...paging, allRows: seen, rowsToEnd: seen.size });
  let number = 1;
  for await (const turned of visitor.laterPages(prober.list!.rows)) {
    const next = await prober.swept(judged(turned), firstPager ? 'both' : 'sideways');
    const before = seen.size;
    for (const text of textsOf(next)) seen.add(text);
    if (seen.size === before) return firstPager && number === 1 ? paging : ended();
    paging.pages = firstPager ? { ...paging.pages, guess: false } : { key: 'pages', value: { scroll: true } };
    if (!firstPager && number === 1) prober.noteScrolling();
    paging.later.push(next);
    const hasSeenEnough = hit.isCounted && (seen.size >= 30 || number >= 3);
    if (hasSeenEnough || ++number >= MOST_PAGES || !prober.canAsk(6)) return paging;
  }
  return ended();
}
