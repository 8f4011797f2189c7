import { isTag, isText, type Element, type ParentNode } from 'domhandler';
import { descendants } from '../../dom/tree.js';
import { HIDDEN } from '../../model/snapshot.js';

/** What an element holds that a person can see. */
export interface Bulk {
  /** Characters; an ideograph counts as two. */
  text: number;
  linkText: number;
  /** Separate runs of text. */
  pieces: number;
  /** Boxes to type in or choose from. */
  controls: number;
  firstPiece: string;
}

export type Bulks = Map<Element, Bulk>;

const UNSEEN = new Set(['head', 'script', 'style', 'noscript', 'template', 'option', 'optgroup', 'svg', 'datalist']);

const isControl = ({ name, attribs }: Element): boolean =>
  name === 'select' ||
  name === 'textarea' ||
  (name === 'input' && !/^(checkbox|submit|button|image|hidden)$/i.test(attribs.type ?? ''));

export const hasOwnText = ({ children }: Element): boolean =>
  children.some((child) => isText(child) && /[\p{L}\p{N}]/u.test(child.data));

/** Measures every visible element, in one pass. */
export function measure({ root }: { root: ParentNode }): Bulks {
  const bulks: Bulks = new Map();
  for (const element of descendants(root)) {
    const inSight = element.parent === root || bulks.has(element.parent as Element);
    if (!inSight || UNSEEN.has(element.name) || HIDDEN in element.attribs) continue;
    bulks.set(element, { text: 0, linkText: 0, pieces: 0, controls: Number(isControl(element)), firstPiece: '' });
  }
  for (const [element, bulk] of [...bulks].reverse()) {
    for (const child of element.children) {
      const inner = isTag(child) ? bulks.get(child) : undefined;
      const text = isText(child) ? child.data.replace(/\s+/g, ' ').trim() : '';
      bulk.text += inner?.text ?? text.length + (text.match(/[\u3040-\u9FFF\uAC00-\uD7AF]/g)?.length ?? 0);
      bulk.pieces += inner?.pieces ?? Number(/[\p{L}\p{N}]/u.test(text));
      bulk.linkText += inner?.linkText ?? 0;
      bulk.controls += inner?.controls ?? 0;
      bulk.firstPiece ||= inner?.firstPiece ?? text;
    }
    if (element.name === 'a') bulk.linkText = bulk.text;
  }
  return bulks;
}

export const totalOf = (elements: Element[], bulks: Bulks, part: 'text' | 'linkText' | 'pieces'): number =>
  elements.reduce((sum, element) => sum + (bulks.get(element)?.[part] ?? 0), 0);
