import type { Element } from 'domhandler';
import { hidesItself } from '../dom/outline.js';
import { ODD_SPACE } from '../dom/text.js';
import { walk } from '../dom/tree.js';

export const BLOCKS = new Set(
  `address article aside blockquote body br caption center dd details dialog dir div dl dt fieldset figcaption figure
  footer form frame h1 h2 h3 h4 h5 h6 header hgroup hr html iframe legend li main menu nav ol p pre section summary
  table tbody td tfoot th thead tr ul`.split(/\s+/),
);

const NO_CAPTION = new Set(['script', 'style', 'noscript', 'template', 'select', 'textarea', 'datalist', 'svg']);
const MOST_NODES = 200;
const MOST_CHARACTERS = 2000;

export const squeeze = (text: string): string => text.replace(ODD_SPACE, ' ').trim();

export const hasWords = (text: string): boolean => /[\p{L}\p{N}]/u.test(text);

/** Lower case without Latin accents, which is how the word lists are written. */
export function plain(text: string): string {
  return squeeze(text)
    .toLowerCase()
    .replace(/[\u00c0-\u024f]/g, (letter) => letter.normalize('NFD').charAt(0));
}

/** `ctl00$txtDateFrom` gives `ctl 00 txt date from`. */
export function identifierWords(identifier: string): string {
  const parted = identifier.slice(0, MOST_CHARACTERS).replace(/(?<=[a-z])(?=[A-Z\d])|(?<=\d)(?=[A-Za-z])/g, ' ');
  return plain(parted.replace(/[^\p{L}\p{N}]+/gu, ' '));
}

/** The words that an author used for an element in its class and id. */
export function markupWords({ attribs }: Element): string {
  return identifierWords(`${attribs.class ?? ''} ${attribs.id ?? ''}`);
}

/** Joins lists of alternatives, written as `a|b|c`, into one group of a regular expression. */
export const anyOf = (...lists: string[]): string => `(?:${lists.join('|')})`;

/** Matches any of the alternatives as whole words. Chinese, Japanese and Korean need no space around them. */
export function wordPattern(...lists: string[]): RegExp {
  const letter = '[a-z\\u00df-\\u052f]';
  const spaceless = '[\\u3040-\\ud7af]';
  return new RegExp(`(?:(?<!${letter})|(?=${spaceless}))${anyOf(...lists)}(?:(?!${letter})|(?<=${spaceless}))`);
}

/**
 * The start of an element's text, in bounded time and without the content of controls. Hidden parts are left out,
 * but the element itself may be hidden.
 */
export function shortText(element: Element, skip: (inner: Element) => boolean = hidesItself): string {
  let text = '';
  let budget = MOST_NODES;
  const spaceAt = ({ name }: Element): string =>
    BLOCKS.has(name) || NO_CAPTION.has(name) || name === 'input' ? ' ' : '';
  walk(element, {
    text({ data }) {
      if (budget-- <= 0) return 'stop';
      text += data.slice(0, MOST_CHARACTERS);
      return undefined;
    },
    enter(inner) {
      if (budget-- <= 0) return 'stop';
      text += spaceAt(inner);
      return NO_CAPTION.has(inner.name) || skip(inner) ? 'skip' : undefined;
    },
    leave: (inner) => (text += spaceAt(inner)),
  });
  return squeeze(text);
}
