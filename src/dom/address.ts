import type { Element } from 'domhandler';
import { BASE, type Snapshot } from '../model/snapshot.js';
import { closest } from './tree.js';

/** `href` as an absolute address, against the base of the frame that `element` is in. */
export function absolute(snapshot: Snapshot, element: Element, href: string): string | undefined {
  const base = closest(element, ({ attribs }) => BASE in attribs)?.attribs[BASE] ?? snapshot.base;
  return URL.parse(href.trim(), base)?.href;
}

/** Where a link leads; none if only a click can tell. */
export function addressOf(snapshot: Snapshot, element: Element): string | undefined {
  const href = closest(element, ({ attribs }) => 'href' in attribs)?.attribs.href?.trim();
  if (!href || /^(#(?![/!])|javascript:)/i.test(href)) return undefined;
  return absolute(snapshot, element, href);
}
