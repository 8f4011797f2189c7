import type { Element } from 'domhandler';
import { faceOf } from '../buttons.js';
import { isDisabled, pagerItem } from './disabled.js';
import { numberOn, NumberRows } from './number-rows.js';
import { BACK, BACK_ARROW, DOUBLE_ARROW, ELLIPSIS, END_ARROW, LAST, NEXT, SINGLE_ARROW } from './words.js';
import { markupWords, plain } from '../wording.js';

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
  const value = own[at] ?? 0;
  const first = one.digits[at] ?? 0;
  const second = two?.digits[at] ?? 0;
  if (!two) return first === one.page ? value : undefined;
  const page = one.page + ((value - first) * (two.page - one.page)) / (second - first);
  return Number.isInteger(page) ? page : undefined;
}

/** Whether the nearest number before the link is the current page, as at the end of a block of numbers. */
function followsCurrent(link: Element, currentPage: number): boolean {
  const stops =
    new NumberRows([]).stopsAround(link).find((run) => run.some(({ number }) => number !== undefined)) ?? [];
  const item = pagerItem(link);
  const at = stops.findIndex(({ element }) => element && item.includes(element));
  return stops.slice(0, at).findLast(({ number }) => number !== undefined)?.number === currentPage;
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
