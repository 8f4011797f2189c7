import type { Element } from 'domhandler';
import type { Snapshot } from '../../model/snapshot.js';
import { codeWords, faceOf, hasHandler, isNativeButton, leadsSomewhere, spokenNames, typeOf } from '../buttons.js';
import { takesInput } from './captions.js';
import { COMMITMENT, PROCEED, SEARCH, SIDE_ACTION, SIGN_IN } from './words.js';
import { outlineOf, perSnapshot, type Outline } from '../../dom/outline.js';
import { lineage } from '../../dom/tree.js';
import { hasWords, markupWords, plain, wordPattern } from '../wording.js';

export interface Button {
  element: Element;
  /** What it says to a person, as `plain` text. */
  says: string;
  /** The words in its markup. */
  code: string;
}

const LONGEST_FACE = 50;
const MOST_INSIDE = 12;
const MOST_LEVELS = 12;
const PAGING = wordPattern(
  'next|prev(?:ious)?|first|last|page|pager|paging|pagination|sort|[上下][一]?[页頁]|次へ|前へ',
);
const FOLDS = /^(option|legend|summary|h\d)$/;
const STYLED_AS_BUTTON = /btn|button|submit/i;

function isButton(element: Element, outline: Outline): boolean {
  if (isNativeButton(element)) return true;
  // A legend or a heading with a handler folds the box below it.
  if (takesInput(element) || FOLDS.test(element.name) || outline.size(element) > MOST_INSIDE) return false;
  if (element.attribs.role === 'button' || hasHandler(element)) return true;
  if (element.name === 'a') return !leadsSomewhere(element);
  if (!STYLED_AS_BUTTON.test(element.attribs.class ?? '')) return false;
  const isClickable = (part: Element): boolean => takesInput(part) || part.name === 'a';
  return ![...outline.inside(element), ...lineage(element, 3)].some(isClickable);
}

/** Everything on the page that acts as a button, seen or not. */
export const buttonsOf = perSnapshot((snapshot): Element[] => {
  const outline = outlineOf(snapshot);
  return outline.elements.filter((element) => isButton(element, outline));
});

export function readButton(element: Element, outline: Outline): Button {
  const face = plain(faceOf(element));
  const says = hasWords(face) ? face : spokenNames(element, outline).join(' ') || face;
  return { element, says, code: codeWords(element, outline) };
}

function submitsNatively(element: Element): boolean {
  return element.name === 'button' ? /^(submit)?$/.test(typeOf(element)) : /^(submit|image)$/.test(typeOf(element));
}

/** How surely a button does what the form is for: 3 if it says so, 0 if it must not be pressed. */
function fitness({ element, says, code }: Button, purpose: RegExp, inForm: boolean): number {
  if (typeOf(element) === 'reset' || says.length > LONGEST_FACE || SIDE_ACTION.test(says)) return 0;
  if ('aria-expanded' in element.attribs && !submitsNatively(element)) return 0;
  if (purpose.test(says)) return purpose === SIGN_IN && / with /.test(says) ? 1 : 3;
  const turnsPage = PAGING.test(says) || /^\d+$/.test(says) || PAGING.test(markupWords(element));
  if (turnsPage || (purpose === SEARCH && COMMITMENT.test(says))) return 0;
  if (!hasWords(says) && (SIDE_ACTION.test(code) || PAGING.test(code) || /^[<>]+$/.test(element.attribs.name ?? ''))) {
    return 0;
  }
  const isNative = inForm && submitsNatively(element);
  if (purpose.test(code) && (isNative || !hasWords(says))) return 2.5;
  if (PROCEED.test(says) && (isNative || says.split(' ').length <= 2)) return 2;
  return isNative ? 1 : 0;
}

/** The best of `buttons` for these controls: it says the right thing, lies near them and comes after them. */
export function chooseSubmit(outline: Outline, controls: Element[], buttons: Element[]): Element | undefined {
  const [first] = controls.toSorted((a, b) => outline.order(a) - outline.order(b));
  const box = outline.around(controls);
  if (!first || !box) return undefined;
  const form = outline.formOf(first);
  const purpose = controls.some((control) => typeOf(control) === 'password') ? SIGN_IN : SEARCH;
  const boxes = lineage(box, form ? Infinity : MOST_LEVELS);

  const candidates = buttons.flatMap((element) => {
    const owner = outline.formOf(element);
    if ((owner && owner !== form) || outline.frameOf(element) !== outline.frameOf(first)) return [];
    const level = boxes.findIndex((outer) => outline.holds(outer, element));
    const fit = level < 0 ? 0 : fitness(readButton(element, outline), purpose, owner !== undefined);
    // A button outside the form has to say what it does.
    return fit >= (owner === form ? 1 : 3) ? { element, level, fit, outside: owner !== form } : [];
  });
  const levels = [...new Set(candidates.map(({ level }) => level))].sort((a, b) => a - b);
  const scored = candidates.map(({ element, level, fit, outside }) => {
    const follows = outline.order(element) > outline.order(first);
    const remoteness = 2 * levels.indexOf(level) + (outside ? 4 : 0);
    return { element, score: 2 * fit + (follows ? 3 : 0) + (isNativeButton(element) ? 0.5 : 0) - remoteness };
  });
  return scored.sort((a, b) => b.score - a.score).find(({ score }) => score >= 2)?.element;
}

/** The search or sign-in button for these controls, with or without a `<form>`. */
export function findSubmit(snapshot: Snapshot, controls: Element[]): Element | undefined {
  const outline = outlineOf(snapshot);
  const visible = buttonsOf(snapshot).filter((button) => outline.isVisible(button));
  return chooseSubmit(outline, controls, visible);
}
