import { isText, type Element } from 'domhandler';
import { absolute } from '../../dom/address.js';
import { locate } from '../../dom/locate.js';
import type { Snapshot } from '../../model/snapshot.js';
import { faceOf, hasHandler, isNativeButton, leadsSomewhere, spokenNames, typeOf } from '../buttons.js';
import { isClickable, isDisabled } from './disabled.js';
import { numberOn, NumberRows, type NumberRow } from './number-rows.js';
import { outlineOf, type Outline } from '../../dom/outline.js';
import { lineage } from '../../dom/tree.js';
import { destinationOf, nextNumber } from './page-numbers.js';
import { controlLocators, numbersLocator } from './locator.js';
import { hasCompanion, hasPagedAddress, placeScore } from './place.js';
import { signOf, type Sign } from './signs.js';
import { PAGED_ADDRESS } from './words.js';
import { squeeze } from '../wording.js';

export { isDisabled } from './disabled.js';
export { nextNumber } from './page-numbers.js';

export interface Pager {
  kind: 'next' | 'numbers' | 'more';
  /** What to click for the following page. */
  element: Element;
  href: string | null;
  text: string;
  /** For a template: it fits every page of the list. */
  readonly locator: string;
}

interface Candidate {
  kind: Pager['kind'];
  /** Absent when this pager says that the list ends here. */
  element: Element | undefined;
  score: number;
}

interface PagerContext {
  snapshot: Snapshot;
  outline: Outline;
  rows: Element[];
  numberRows: NumberRows;
}

const ENOUGH = 4;
const MOST_INSIDE = 12;
const OWN_FORM = 3;
const MOST_IN_PAGER_FORM = 40;
const PAGE_FIELD = /pag|seite|offset|start|size|rows/i;

function addressOf(element: Element, { snapshot }: PagerContext): string | null {
  return (leadsSomewhere(element) && absolute(snapshot, element, element.attribs.href ?? '')) || null;
}

function mayBePressed(element: Element, outline: Outline): boolean {
  if (!outline.isVisible(element) || outline.size(element) > MOST_INSIDE) return false;
  if (element.name === 'a' || isClickable(element)) return true;
  if (outline.size(element) > 2) return false;
  const isNamed = ({ attribs }: Element): boolean => /next|more|number|pag/i.test(attribs.class ?? '');
  const [only] = element.children;
  const saysMore = only && isText(only) && /^\s*(?:load|show) more/i.test(only.data);
  if (!saysMore && (!isNamed(element) || outline.inside(element).some((part) => isNamed(part) && part.name === 'li')))
    return false;
  return ![...outline.inside(element), ...lineage(element, 3)].some((part) => part.name === 'a' || isClickable(part));
}

function outsideRows(outline: Outline, rows: Element[]): Element[] {
  const starts = new Set(rows);
  const found: Element[] = [];
  for (let at = 0, element = outline.elements[0]; element; element = outline.elements[++at]) {
    if (starts.has(element)) at += outline.size(element);
    else found.push(element);
  }
  return found;
}

const linksOf = (row: NumberRow): Element[] => row.stops.flatMap(({ element }) => element ?? []);

function judgeMore(element: Element, sign: Sign, page: PagerContext): Candidate | undefined {
  const [first] = page.rows;
  const precedesRows = first && page.outline.order(element) < page.outline.order(first);
  const leadsAway = leadsSomewhere(element) && !hasPagedAddress(element);
  if (precedesRows || (leadsAway && sign.strength < 4) || 'aria-haspopup' in element.attribs) return undefined;
  const score =
    sign.strength + placeScore(element, page.outline, page.rows) + (first && !leadsSomewhere(element) ? 1 : 0);
  return { kind: 'more', element: isDisabled(element) ? undefined : element, score };
}

/** Next in a form apart from the list may be a step of a questionnaire. */
function sendsOtherForm(element: Element, { outline, rows: [first] }: PagerContext): boolean {
  const form = isNativeButton(element) ? outline.formOf(element) : undefined;
  return form !== undefined && !(first && outline.holds(form, first));
}

/**
 * How much a button's own small form speaks for a pager. Hidden inputs of which one counts pages or rows make it a link
 * by other means, above all if it leads to this same list. A box to answer in, and no such count, make it a question.
 */
function formScore(element: Element, page: PagerContext): number {
  const { outline, snapshot } = page;
  const form = sendsOtherForm(element, page) ? outline.formOf(element) : undefined;
  if (!form || outline.size(form) > MOST_IN_PAGER_FORM) return 0;
  const inputs = outline.inside(form).filter((part) => /^(input|select|textarea)$/.test(part.name));
  const isCount = ({ attribs }: Element): boolean => PAGED_ADDRESS.test(`${attribs.name}=${attribs.value}`);
  const asksSomething = inputs.some((input) => !isNativeButton(input) && typeOf(input) !== 'hidden');
  const isQuestion = asksSomething && !inputs.some(({ attribs }) => PAGE_FIELD.test(attribs.name ?? ''));
  if (!inputs.some(isCount)) return isQuestion ? -1 : 0;
  return isSamePath(URL.parse(form.attribs.action ?? '', snapshot.base)?.href, snapshot) ? OWN_FORM : 1;
}

/** Whether an address is that of this same list, with other parameters. */
function isSamePath(address: string | null | undefined, { base }: Snapshot): boolean {
  return URL.parse(address ?? '')?.pathname === URL.parse(base)?.pathname;
}

function judgeNext(element: Element, sign: Sign, page: PagerContext): Candidate | undefined {
  const leadsHere = addressOf(element, page) === page.snapshot.url && !hasHandler(element);
  const [first] = page.rows;
  const precedesRows = first !== undefined && page.outline.order(element) < page.outline.order(first);
  if (sign.isCursor && (precedesRows || !isSamePath(addressOf(element, page), page.snapshot))) return undefined;
  const ends = leadsHere || isDisabled(element);
  const ofForm = formScore(element, page);
  // A button that only happens to stand by the page numbers is not one of them.
  const isForeign = ofForm !== 0 && ofForm < OWN_FORM;
  const row = isForeign ? undefined : page.numberRows.around(element);
  const isPlausible = hasCompanion(element, page.outline) || (page.rows.length > 0 && sign.strength >= 3);
  let support = row ? 3 : Number(isPlausible && !sendsOtherForm(element, page));
  support += ofForm + (sign.isCursor ? 1 : 0);
  if (row?.current !== undefined) {
    // Next may mean the next block of ten, so the numbers decide unless it is known to agree with them.
    const numbered = linksOf(row).filter((link) => numberOn(link) !== undefined);
    const destination = destinationOf(element, numbered);
    if (ends || (destination === undefined ? sign.ambiguous : destination !== row.current + 1)) return undefined;
    support += 1;
  }
  return {
    kind: 'next',
    element: ends ? undefined : element,
    score: sign.strength + support + placeScore(element, page.outline, page.rows),
  };
}

function judgeNumbers(row: NumberRow, page: PagerContext): Candidate | undefined {
  const links = linksOf(row).filter((link) => numberOn(link) !== undefined);
  const numbers = row.stops.flatMap(({ number }) => number ?? []);
  const own = links.find((link) => addressOf(link, page) === page.snapshot.url);
  // Where no number is marked and none leads here, the address names no page, so this is the first.
  const isUnpaged = numbers[0] === 1 && links.every(leadsSomewhere) && !PAGED_ADDRESS.test(page.snapshot.url);
  const current = row.current ?? (own ? numberOn(own) : isUnpaged && links.some(hasPagedAddress) ? 1 : undefined);
  const sample = links.findLast((link) => numberOn(link) !== current);
  const descents = numbers.filter((number, index) => number <= (numbers[index - 1] ?? -1)).length;
  const areYears = numbers.every((number) => number > 1900 && number < 2100);
  if (current === undefined || !sample || descents > 2 || areYears) return undefined;
  const score = (numbers.includes(1) ? 3 : 2.5) + placeScore(sample, page.outline, page.rows);
  return { kind: 'numbers', element: nextNumber(linksOf(row), current), score };
}

/** The first way to name the control that, outside the rows, finds nothing but it and its twins. */
function locatorOf(element: Element, { snapshot, outline, rows }: PagerContext): string {
  const locators = controlLocators(element);
  const outside = new Set(outsideRows(outline, rows));
  const isTwin = (match: Element): boolean =>
    lineage(match, 3).some((part) => faceOf(part) === faceOf(element) && part.attribs.href === element.attribs.href);
  const fits = (locator: string): boolean => {
    const matches = locate(snapshot, locator).filter((match) => outside.has(match) && outline.isVisible(match));
    return matches.some((match) => outline.holds(element, match)) && matches.every(isTwin);
  };
  return locators.find(fits) ?? locators[0] ?? element.name;
}

/** The control that leads to the following page of a list, if there is one. Nothing inside `rows` counts. */
export function findPager(snapshot: Snapshot, rows: Element[] = []): Pager | undefined {
  const outline = outlineOf(snapshot);
  const page: PagerContext = { snapshot, outline, rows, numberRows: new NumberRows(rows) };
  const controls = outsideRows(outline, rows).filter((element) => mayBePressed(element, outline));
  const numberRows = new Set<NumberRow>();
  const candidates: Candidate[] = [];
  for (const control of controls) {
    const row = numberOn(control) === undefined ? undefined : page.numberRows.around(control);
    if (row) numberRows.add(row);
    const sign = row ? undefined : signOf(control, outline);
    const candidate = sign && (sign.kind === 'more' ? judgeMore : judgeNext)(control, sign, page);
    if (candidate) candidates.push(candidate);
  }
  for (const row of numberRows) candidates.push(...[judgeNumbers(row, page) ?? []].flat());

  // A pager that has ended competes too, or else the last page would be left by some other list's pager.
  const rank = ({ score, element }: Candidate): number => score + (element ? 1.25 : 0);
  const [best] = candidates.filter(({ score }) => score >= ENOUGH).sort((a, b) => rank(b) - rank(a));
  if (!best?.element) return undefined;
  const { kind, element } = best;
  return {
    kind,
    element,
    href: addressOf(element, page),
    text: squeeze(faceOf(element)) || (spokenNames(element, outline)[0] ?? ''),
    get locator() {
      return kind === 'numbers' ? numbersLocator(element) : locatorOf(element, page);
    },
  };
}
