import type { Element } from 'domhandler';
import type { Outline } from '../dom/outline.js';
import { identifierWords, markupWords, plain, shortText } from './wording.js';

const HANDLER =
  /^(?:on(?:click|mousedown|mouseup|tap)|(?:data-)?ng-click|@click|v-on:click|wire:click|hx-(?:get|post))/;
const MOST_INSIDE = 6;

export const typeOf = ({ attribs }: Element): string => attribs.type?.toLowerCase() ?? '';

export const hasHandler = ({ attribs }: Element): boolean => Object.keys(attribs).some((name) => HANDLER.test(name));

export function isNativeButton(element: Element): boolean {
  return (
    element.name === 'button' || (element.name === 'input' && /^(submit|button|image|reset)$/.test(typeOf(element)))
  );
}

/** Whether the element's `href` is an address, rather than a place to hang a script on. */
export function leadsSomewhere({ attribs }: Element): boolean {
  return attribs.href !== undefined && !/^\s*(?:$|#(?![!/]|.*=)|javascript:)/i.test(attribs.href);
}

/** The text on a button or link. */
export function faceOf(element: Element): string {
  if (element.name === 'input')
    return (typeOf(element) === 'image' ? element.attribs.alt : element.attribs.value) ?? '';
  return shortText(element);
}

/** What a button says in tooltips and to screen readers, its icon included. */
export function spokenNames(element: Element, outline: Outline): string[] {
  return [element, ...outline.inside(element, MOST_INSIDE)]
    .flatMap((part) => {
      const { 'aria-label': label, title, alt } = part.attribs;
      return [label, title, alt, part.name === 'title' ? shortText(part) : undefined];
    })
    .flatMap((name) => (name?.trim() ? plain(name) : []));
}

/** The words in the names that only a button's author sees: classes, ids, handlers and image files. */
export function codeWords(element: Element, outline: Outline): string {
  return [element, ...outline.inside(element, MOST_INSIDE)]
    .map((part) => {
      const { name = '', src = '', onclick = '', 'data-icon': icon = '', 'data-testid': test = '' } = part.attribs;
      const file = src.startsWith('data:') ? '' : src.slice(src.lastIndexOf('/') + 1);
      return `${markupWords(part)} ${identifierWords(`${name} ${file} ${icon} ${test} ${onclick.slice(0, 40)}`)}`;
    })
    .join(' ');
}
