import { isTag, isText, type AnyNode, type Element } from 'domhandler';
import { faceOf } from './buttons.js';
import { isClickable, isDisabled, pagerItem } from './disabled.js';
import { hidesItself, lineage } from './outline.js';
import { BACK, BACK_ARROW, DOUBLE_ARROW, ELLIPSIS, END_ARROW, LAST, NEXT, SINGLE_ARROW } from './pager-words.js';
import { markupWords, plain } from './wording.js';

/** One place in a row of page numbers: a number, or some other link among them. */
export interface Stop {
  number: number | undefined;
  /** Absent for bare text. */
  element: Element | undefined;
}

/** A row of page numbers. */
export interface NumberRow {
  box: Element;
  stops: Stop[];
  current: number | undefined;
}

const MOST_NODES = 1500;
const MOST_LEVELS = 5;
const NUMBER =
  /^[[(|]? ?(?:(?:go to )?(?:page|seite|pagina) |第)?(\d{1,3}(?:[,.]\d{3})+|\d{1,6}) ?[页頁]?[\])|,]?(?: \(current\))?$/;
const CURRENT = /\b(?:active|current|cur|curr|selected|sel|on|now|this ?page|actual|aktiv|is active)\b/;

export function numberIn(text: string): number | undefined {
  const digits = text.length < 40 ? NUMBER.exec(plain(text))?.[1] : undefined;
  return digits === undefined ? undefined : Number(digits.replace(/\D/g, ''));
}

export function numberOn(element: Element): number | undefined {
  return numberIn(faceOf(element) || (element.attribs['aria-label'] ?? ''));
}

function stopsIn(box: Element): Stop[] | undefined {
  const stops: Stop[] = [];
  const waiting: AnyNode[] = [box];
  for (let node = waiting.pop(), seen = 0; node; node = waiting.pop(), seen++) {
    if (isText(node)) {
      // "Pages: 1" holds a page number; "Page 1 of 9" is a remark.
      const number = numberIn(
        node.data
          .slice(-200)
          .replace(/^[^:：]*[:：]|[|·,.…<>«»-]/g, ' ')
          .trim(),
      );
      const parent = node.parent && isTag(node.parent) && node.parent !== box ? node.parent : undefined;
      if (number !== undefined) stops.push({ number, element: parent });
    } else if (isTag(node) && node.name !== 'select' && (node === box || !hidesItself(node))) {
      if (seen + node.children.length > MOST_NODES) return undefined;
      if (node !== box && isClickable(node)) stops.push({ number: numberOn(node), element: node });
      else waiting.push(...node.children.toReversed());
    }
  }
  return stops;
}

function isMarkedCurrent(element: Element): boolean {
  return pagerItem(element).some(
    (part) => (part.attribs['aria-current'] ?? 'false') !== 'false' || CURRENT.test(markupWords(part)),
  );
}

/** The number that is marked, else one that is no link and stands next to its neighbour in the count. */
function currentAmong(stops: Stop[]): number | undefined {
  const numbered = stops.filter(({ number }) => number !== undefined);
  const marked = numbered.filter(({ element }) => element && isMarkedCurrent(element));
  if (marked.length === 1) return marked[0]?.number;
  const inert = numbered.filter(({ number = 0, element }, index) => {
    const inLine = numbered[index - 1]?.number === number - 1 || numbered[index + 1]?.number === number + 1;
    return inLine && (!element || !isClickable(element) || isDisabled(element));
  });
  return inert.length === 1 ? inert[0]?.number : undefined;
}

/** The row of numbers that a link stands in: the smallest box around it in which two numbers follow one another. */
export function rowAround(link: Element, known = new Map<Element, NumberRow | null>()): NumberRow | undefined {
  for (const box of lineage(link, MOST_LEVELS + 1).slice(1)) {
    if (!known.has(box)) {
      const stops = stopsIn(box) ?? [];
      const numbers = stops.flatMap(({ number }) => number ?? []);
      const counts = numbers.some((number, index) => numbers[index + 1] === number + 1);
      known.set(box, counts ? { box, stops, current: currentAmong(stops) } : null);
    }
    const row = known.get(box);
    if (row) return row;
  }
  return undefined;
}

const targetOf = ({ attribs }: Element): string => `${attribs.href ?? ''} ${attribs.onclick ?? ''}`;
const shapeOf = (target: string): string => target.replace(/\d+/g, '0');
const digitsOf = (target: string): number[] => (target.match(/\d+/g) ?? []).map(Number);

/**
 * The page that a link leads to, where its address differs from those of the numbered links only in the part that
 * counts. That part may count from 0, or count rows.
 */
export function destinationOf(link: Element, numbered: Element[]): number | undefined {
  const target = targetOf(link);
  const alike = numbered.filter((other) => other !== link && shapeOf(targetOf(other)) === shapeOf(target));
  const [one, two] = alike
    .slice(-2)
    .map((other) => ({ page: numberOn(other) ?? 0, digits: digitsOf(targetOf(other)) }));
  if (!one) return undefined;
  const own = digitsOf(target);
  const differing = own.flatMap((_, at) => (one.digits[at] === (two?.digits ?? own)[at] ? [] : at));
  if (!two && differing.length === 0 && own.length > 0) return one.page;
  const [at] = differing;
  if (at === undefined || differing.length > 1) return undefined;
  const [value = 0, first = 0, second = 0] = [own[at], one.digits[at], two?.digits[at]];
  if (!two) return first === one.page ? value : undefined;
  const page = one.page + ((value - first) * (two.page - one.page)) / (second - first);
  return Number.isInteger(page) ? page : undefined;
}

/** Whether the nearest number before the link is the current page, as at the end of a block of numbers. */
function followsCurrent(link: Element, currentPage: number): boolean {
  for (const box of lineage(link, MOST_LEVELS + 1).slice(1)) {
    const stops = stopsIn(box) ?? [];
    if (!stops.some(({ number }) => number !== undefined)) continue;
    const at = stops.findIndex(({ element }) => element && pagerItem(link).includes(element));
    const before = stops.slice(0, Math.max(at, 0)).findLast(({ number }) => number !== undefined);
    return before?.number === currentPage;
  }
  return false;
}

function mayLeadOn(link: Element): boolean {
  const face = plain(faceOf(link));
  const said = `${face} ${plain(`${link.attribs.title ?? ''} ${link.attribs['aria-label'] ?? ''}`)}`;
  const about = `${said} ${pagerItem(link).map(markupWords).join(' ')}`;
  if (BACK_ARROW.test(face) || END_ARROW.test(face) || BACK.test(about)) return false;
  const saysNext = NEXT.test(said.replace(/[^\p{L}\p{N}]+/gu, ' ').trim()) || /\bnext\b/.test(about);
  return saysNext || (!LAST.test(about) && [ELLIPSIS, SINGLE_ARROW, DOUBLE_ARROW].some((sign) => sign.test(face)));
}

/** Of a pager's links, the one to the page after `currentPage`, or else to the following block of numbers. */
export function nextNumber(links: Element[], currentPage: number): Element | undefined {
  const live = links.filter((link) => !isDisabled(link));
  const numbered = live.filter((link) => numberOn(link) !== undefined);
  const exact = numbered.find((link) => numberOn(link) === currentPage + 1);
  if (exact) return exact;
  return live.find((link) => {
    if (numbered.includes(link) || !mayLeadOn(link)) return false;
    const destination = destinationOf(link, numbered);
    return destination === undefined ? followsCurrent(link, currentPage) : destination === currentPage + 1;
  });
}
