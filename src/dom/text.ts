import { isTag, isText, type AnyNode, type Element } from 'domhandler';
import { withoutInvisibles } from '../model/characters.js';
import { HIDDEN, SPOKEN } from '../model/snapshot.js';
import { closest, walk } from './tree.js';

const UNREAD = new Set(['script', 'style', 'noscript', 'template', 'head', 'select', 'datalist']);
const INLINE = new Set(
  `a abbr b bdi bdo big cite code data del dfn em font i ins kbd label mark nobr q s samp slot small span strike strong
   sub sup time tt u var wbr`.split(/\s+/),
);

export function isHidden(element: Element): boolean {
  return closest(element, ({ attribs }) => HIDDEN in attribs) !== undefined;
}

/** Whether an element is hidden, or is there for screen readers alone. */
export function isOutOfSight(element: Element): boolean {
  return closest(element, ({ attribs }) => HIDDEN in attribs || SPOKEN in attribs) !== undefined;
}

export interface TextVisitor {
  text(data: string): void;
  enter?(element: Element): void;
  leave?(element: Element): void;
}

/** Goes through what a person reads in `node`, with a space at each edge of a block. `node` itself may be hidden. */
export function walkText(node: AnyNode, visitor: TextVisitor, withHidden = false): void {
  const enter = (element: Element): void => {
    if (!INLINE.has(element.name)) visitor.text(' ');
    visitor.enter?.(element);
  };
  const leave = (element: Element): void => {
    visitor.leave?.(element);
    if (!INLINE.has(element.name)) visitor.text(' ');
  };
  const isUnread = ({ name, attribs }: Element): boolean => UNREAD.has(name) || (!withHidden && HIDDEN in attribs);

  if (isText(node)) visitor.text(node.data);
  if (isTag(node)) enter(node);
  walk(node, {
    enter: (element) => (isUnread(element) ? 'skip' : enter(element)),
    leave,
    text: ({ data }) => visitor.text(data),
  });
  if (isTag(node)) leave(node);
}

/** White space other than one plain space. Leaving those alone spares a replacement for each word. */
export const ODD_SPACE = /\s{2,}|[^\S ]/g;

/** One line, without invisible characters. */
export function tidy(text: string): string {
  return withoutInvisibles(text).replace(ODD_SPACE, ' ').trim();
}

export function textOf(node: AnyNode, withHidden = false): string {
  let text = '';
  walkText(node, { text: (data) => (text += data) }, withHidden);
  return tidy(text);
}

/** The text of an element, less what only a screen reader gets. */
export function textInSight(element: Element): string {
  let text = '';
  let spoken: Element | undefined;
  walkText(element, {
    text: (data) => (text += spoken ? '' : data),
    enter: (inner) => (spoken ??= SPOKEN in inner.attribs ? inner : undefined),
    leave: (inner) => (spoken = spoken === inner ? undefined : spoken),
  });
  return tidy(text);
}

/** A label, header or caption without what may vary: case, spacing, and a colon, asterisk or sort arrow at an end. */
export function fold(text: string): string {
  return (/[^ -~]/.test(text) ? withoutInvisibles(text).normalize('NFKC') : text)
    .toLowerCase()
    .replace(/\s+/g, '')
    .replace(/^\*{1,3}|[:*▲▼△▽▴▾↑↓⇅↕]{1,6}$/g, '');
}
