import type { Element } from 'domhandler';
import { isClickable, pagerItem } from '../detect/pagers/disabled.js';
import { findPager, isDisabled, nextNumber } from '../detect/pagers/pager.js';
import { addressOf } from '../dom/address.js';
import { locateVisible } from '../dom/locate.js';
import { outlineOf } from '../dom/outline.js';
import { fold, textOf } from '../dom/text.js';
import { closest, descendants } from '../dom/tree.js';
import type { Locator, Pages } from '../template/template.js';
import type { ResultPage } from './results.js';

/** The control that leads to more rows. */
export interface Turn {
  element: Element;
  /** Its text without digits, by which it is known again on later pages. */
  face: string;
  /** Whether the new rows join those that are there. */
  grows: boolean;
  /** The template's locator also matches a control that leads somewhere else. */
  isAmbiguous?: boolean;
}

const REL_NEXT = 'a[rel~=next i]';

const faceOf = (element: Element): string => fold(textOf(element) || element.attribs.value || '').replace(/\d+/g, '');
const lettersOf = (text = ''): string => text.replace(/\P{L}/gu, '');
const turnBy = (element: Element, grows = false): Turn => ({ element, grows, face: faceOf(element) });

function outsideRecords({ page, rows }: ResultPage, locator: Locator): Element[] {
  const records = new Set(rows.map(({ element }) => element));
  return locateVisible(page.dom, locator).filter((match) => !closest(match, (around) => records.has(around)));
}

/** Mere text may have a listener that leaves no trace, and a click on it costs nothing, so only true controls can be off. */
function isUsable(element: Element): boolean {
  if (pagerItem(element).some(isClickable) || closest(element, isClickable)) return !isDisabled(element);
  return !descendants(element).some(isClickable) && !('disabled' in element.attribs);
}

/** `text=Next` also matches "Next steps" in a menu, so only the shortest text counts, or the one used before. */
function withSameWords(matches: Element[], face: string | undefined): Element[] {
  const faces = [...matches.filter(isUsable), ...matches].map(faceOf);
  const wanted = lettersOf(face ?? faces.toSorted((a, b) => a.length - b.length)[0]);
  return matches.filter((match) => lettersOf(faceOf(match)) === wanted);
}

function namedTurn(results: ResultPage, locator: Locator, grows: boolean, face: string | undefined): Turn | undefined {
  const { dom } = results.page;
  // The text of a Load more button changes as the list grows.
  const goesByWords = locator.startsWith('text=') && !(grows && face !== undefined);
  const matches = outsideRecords(results, locator);
  const usable = (goesByWords ? withSameWords(matches, face) : matches).filter(isUsable);
  const clickable = usable.filter((match) => closest(match, isClickable));
  const choices = clickable.length > 0 ? clickable : usable;
  if (choices.length < 2) return choices[0] && turnBy(choices[0], grows);

  // Some lists have one More above that leads back, and one below that leads on.
  const isAmbiguous = new Set(choices.map((choice) => addressOf(dom, choice))).size > 1;
  const lastRow = results.rows.at(-1)?.element;
  const outline = outlineOf(dom);
  const below = lastRow && choices.find((choice) => outline.order(choice) > outline.order(lastRow));
  return { ...turnBy((isAmbiguous && below) || choices[0]!, grows), isAmbiguous };
}

function relNext(results: ResultPage): Element | undefined {
  const { dom } = results.page;
  const leadsOn = (link: Element): boolean => (addressOf(dom, link) ?? dom.url) !== dom.url;
  return outsideRecords(results, REL_NEXT).find((link) => leadsOn(link) && isUsable(link));
}

/** The live pager that a page has, whatever the template says, and how a template would name it. */
export function detectTurn(results: ResultPage): (Turn & { describe(): string }) | undefined {
  const pager = findPager(
    results.page.dom,
    results.rows.flatMap(({ element }) => element ?? []),
  );
  if (pager) {
    const describe = (): string => `pages: { ${pager.kind}: ${JSON.stringify(pager.locator)} }`;
    return { ...turnBy(pager.element, pager.kind === 'more'), describe };
  }
  const link = relNext(results);
  return link && { ...turnBy(link), describe: () => 'pages: { next: "a[rel~=next]" }' };
}

/** What to click for the page after page `number`, if anything. `face` is that of the control that turned the earlier pages. */
export function findTurn(pages: Pages, results: ResultPage, number: number, face?: string): Turn | undefined {
  if (pages.kind === 'detect') return detectTurn(results);
  if (pages.kind === 'next' || pages.kind === 'more')
    return namedTurn(results, pages.locator, pages.kind === 'more', face);
  if (pages.kind !== 'numbers') return undefined;
  const element = nextNumber(outsideRecords(results, pages.locator), number);
  return element && turnBy(element);
}

/**
 * A live pager that the template's `pages` does not match. Where that has matched on this site, its absence most likely
 * marks the last page and detection may have found some other list's pager, so only `rel=next` counts.
 */
export function unnamedTurn(pages: Pages, results: ResultPage, hasMatched: boolean): ReturnType<typeof detectTurn> {
  if (pages.kind === 'none' || pages.kind === 'detect') return undefined;
  return hasMatched && !relNext(results) ? undefined : detectTurn(results);
}
