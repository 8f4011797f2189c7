import type { Element } from 'domhandler';
import { isClickable, pagerItem } from '../detect/pagers/disabled.js';
import { findPager, isDisabled, nextNumber } from '../detect/pagers/pager.js';
import { locateVisible } from '../dom/locate.js';
import { fold, textOf } from '../dom/text.js';
import { closest, descendants } from '../dom/tree.js';
import type { Locator, Pages } from '../template/template.js';
import { elementOf, type ResultPage } from './outcome.js';

export interface Turn {
  element: Element;
  /** Whether the new rows join those that are there. */
  grows: boolean;
}

const faceOf = (element: Element): string => fold(textOf(element) || element.attribs.value || '').replace(/\d+/g, '');

function outsideRecords({ view, rows }: ResultPage, locator: Locator): Element[] {
  const records = new Set(rows.map(elementOf));
  return locateVisible(view.page, locator).filter((match) => !closest(match, (around) => records.has(around)));
}

/** Mere text may have a listener that leaves no trace, and a click on it costs nothing, so only true controls can be off. */
function isUsable(element: Element): boolean {
  if (pagerItem(element).some(isClickable) || closest(element, isClickable)) return !isDisabled(element);
  return !descendants(element).some(isClickable) && !('disabled' in element.attribs);
}

/**
 * What to click for the page after page `number`, if there is one. `face` is the text of the control that turned the
 * earlier pages, which tells a pager's Next from "Next steps" in a menu once the pager's own has gone.
 */
export function findTurn(
  pages: Pages,
  page: ResultPage,
  number: number,
  face?: string,
): (Turn & { face: string }) | undefined {
  let turn: Turn | undefined;
  if (pages.kind === 'detect') {
    const pager = findPager(
      page.view.page,
      page.rows.flatMap((row) => elementOf(row) ?? []),
    );
    turn = pager && { element: pager.element, grows: pager.kind === 'more' };
  } else if (pages.kind === 'numbers') {
    const element = nextNumber(outsideRecords(page, pages.locator), number);
    turn = element && { element, grows: false };
  } else if (pages.kind === 'next' || pages.kind === 'more') {
    let matches = outsideRecords(page, pages.locator);
    if (pages.locator.startsWith('text=')) {
      const wanted =
        face ??
        matches
          .filter(isUsable)
          .concat(matches)
          .map(faceOf)
          .toSorted((a, b) => a.length - b.length)[0];
      const letters = (text = ''): string => text.replace(/\P{L}/gu, '');
      matches = matches.filter(
        (match) => letters(faceOf(match)) === letters(wanted) || (face !== undefined && pages.kind === 'more'),
      );
    }
    const usable = matches.filter(isUsable);
    const element = usable.find((match) => closest(match, isClickable)) ?? usable[0];
    turn = element && { element, grows: pages.kind === 'more' };
  }
  return turn && { ...turn, face: faceOf(turn.element) };
}

/**
 * Whether a Next link leads out of the search, to the start of the unfiltered list. Beside the link before it, it brings
 * nothing new: it loses a parameter, and its page counter is lost too or starts again.
 */
export function leavesSearch(earlierLink: string, link: string): boolean {
  const [earlier, next] = [new URL(earlierLink), new URL(link)];
  const [had, has] = [earlier.searchParams, next.searchParams];
  const changed = [...has].filter(([name, value]) => value !== '' && !had.getAll(name).includes(value));
  const lost = [...had].filter(([name, value]) => value !== '' && !has.get(name));
  const onlyRestarts = changed.every(([name, value]) => /^[01]$/.test(value) && Number(had.get(name)) > Number(value));
  return earlier.pathname === next.pathname && onlyRestarts && lost.length > 0 && lost.length + changed.length > 1;
}

/** Whether the Next link of a first page leaves out values of that page's address, and names no page beyond the first. */
export function dropsQuery(pageUrl: string, link: string): boolean {
  const [had, has] = [new URL(pageUrl).searchParams, new URL(link).searchParams];
  const isLost = [...had].some(([name, value]) => value !== '' && !has.get(name));
  return isLost && [...has].every(([name, value]) => had.get(name) === value || /^[01]?$/.test(value));
}
