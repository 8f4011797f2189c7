import type { AnyNode, Element } from 'domhandler';
import { tidy, walkText } from '../dom/text.js';
import { closest, descendants } from '../dom/tree.js';

const RAISED_DIGITS = '⁰¹²³⁴⁵⁶⁷⁸⁹';
const MARK = String.raw`(?:[${RAISED_DIGITS}⁽⁾*†‡§]|\[\w{1,3}\])`;
const MARKS = new RegExp(`${MARK}(?:,?${MARK})*`, 'g');
/** A power of ten, or the cents of a price. Neither can be told from a footnote. */
const MAY_BE_DIGITS = new RegExp(
  String.raw`(?<![\d.,])10[${RAISED_DIGITS}]|^\p{Sc}\s?[\d,]+[${RAISED_DIGITS}]{2}$|^[\d.]+[${RAISED_DIGITS}]{2}\s?\p{Sc}$`,
  'u',
);

function isRaised({ name, attribs }: Element): boolean {
  return name === 'sup' || /vertical-align\s*:\s*super/i.test(attribs.style ?? '') || attribs.role === 'doc-noteref';
}

const isLinked = (element: Element): boolean =>
  [element, ...descendants(element)].some(({ name }) => name === 'a') ||
  closest(element, ({ name, attribs }) => name === 'a' && /^#./.test(attribs.href ?? '')) !== undefined;

/** What stands in the text for a raised element that reads `mark` and comes after `before`. */
function standIn(mark: string, before: string, element: Element): string {
  if (isLinked(element)) return '';
  const isFraction = /^[.,]\d+$/.test(mark) || (/^\d+$/.test(mark) && /\d[.,]$/.test(before.slice(-2)));
  if (isFraction || /^(\p{Sc}|%|[-−]\d*|st|nd|rd|th|er|[ap]\.?m\.?)$/iu.test(mark)) return mark;
  return /^\d+$/.test(mark) ? mark.replace(/\d/g, (digit) => RAISED_DIGITS[Number(digit)]!) : '';
}

/** The text of a number or a date. Raised digits stay raised, and other footnote marks are left out. */
export function figuresIn(node: AnyNode): string {
  let text = '';
  const starts: number[] = [];
  walkText(node, {
    text: (data) => (text += data),
    enter(element) {
      if (element !== node && isRaised(element)) starts.push(text.length);
    },
    leave(element) {
      if (element === node || !isRaised(element)) return;
      const before = text.slice(0, starts.pop());
      text = before + standIn(text.slice(before.length).trim(), before, element);
    },
  });
  return tidy(text);
}

/** Whether a number has raised digits that may be a part of it. */
export function hasDoubtfulMark(text: string): boolean {
  return MAY_BE_DIGITS.test(text);
}

/** Leaves out footnote marks. Each leaves a space, so that the digits on its two sides do not join. */
export function withoutFootnotes(text: string): string {
  return text.replace(MARKS, ' ').trim();
}
