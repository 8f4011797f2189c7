import { hasChildren, isTag, isText, type AnyNode, type Element } from 'domhandler';
import { HIDDEN } from '../model/snapshot.js';
import { closest } from './tree.js';

const UNREAD = new Set(['script', 'style', 'noscript', 'template', 'head', 'select', 'datalist']);
const INLINE = new Set(
  `a abbr b bdi bdo big cite code data del dfn em font i ins kbd label mark nobr q s samp slot small span strike strong
   sub sup time tt u var wbr`.split(/\s+/),
);

export function isHidden(element: Element): boolean {
  return closest(element, ({ attribs }) => HIDDEN in attribs) !== undefined;
}

export interface TextVisitor {
  text(data: string): void;
  enter?(element: Element): void;
  leave?(element: Element): void;
}

/** Goes through what a person reads in `node`, with a space at each edge of a block. `node` itself may be hidden. */
export function walkText(node: AnyNode, visitor: TextVisitor, withHidden = false): void {
  const stack: (AnyNode | { leave: Element })[] = [node];
  for (let next = stack.pop(); next; next = stack.pop()) {
    if ('leave' in next) {
      visitor.leave?.(next.leave);
      if (!INLINE.has(next.leave.name)) visitor.text(' ');
    } else if (isText(next)) {
      visitor.text(next.data);
    } else if (hasChildren(next)) {
      if (isTag(next)) {
        if (next !== node && (UNREAD.has(next.name) || (!withHidden && HIDDEN in next.attribs))) continue;
        if (!INLINE.has(next.name)) visitor.text(' ');
        visitor.enter?.(next);
        stack.push({ leave: next });
      }
      for (let at = next.children.length - 1; at >= 0; at--) stack.push(next.children[at]!);
    }
  }
}

/** One line, without soft hyphens and zero-width spaces. */
export function tidy(text: string): string {
  return text
    .replace(/[\u00AD\u200B\uFEFF]/g, '')
    .replace(/\s+/g, ' ')
    .trim();
}

export function textOf(node: AnyNode, withHidden = false): string {
  let text = '';
  walkText(node, { text: (data) => (text += data) }, withHidden);
  return tidy(text);
}

/** A label, header or caption without what may vary: case, spacing, and a colon, asterisk or sort arrow at an end. */
export function fold(text: string): string {
  return (/[^ -~]/.test(text) ? text.normalize('NFKC') : text)
    .toLowerCase()
    .replace(/[\s\u00AD\u200B]+/g, '')
    .replace(/^\*{1,3}|[:*▲▼△▽▴▾↑↓⇅↕]{1,6}$/g, '');
}
