import { Element, Text, isTag, isText, type AnyNode, type ChildNode, type Document } from 'domhandler';
import { nextElementSibling } from 'domutils';
import { cellBelow, cellsOf, isHeaderRow } from '../dom/table.js';
import { fold, isHidden, textOf, walkText } from '../dom/text.js';
import { descendants } from '../dom/tree.js';

const LONGEST_CAPTION = 200;

/** Where each short text stands in a scope, by its folded form. */
interface Captions {
  /** Elements whose whole text it is: the outermost of each nest. */
  whole: Map<string, Element[]>;
  /** Text nodes that begin with it and a colon. */
  leading: Map<string, Text[]>;
}

const indexes = new WeakMap<Element | Document, Captions>();

function add<T>(map: Map<string, T[]>, name: string, item: T): void {
  const list = map.get(name);
  if (list) list.push(item);
  else map.set(name, [item]);
}

/** A cell or a term is as far as a caption reaches, even when its value is blank. */
const isCaptionBox = ({ name }: Element): boolean => name === 'td' || name === 'th' || name === 'dt';

function indexOf(scope: Element | Document): Captions {
  const known = indexes.get(scope);
  if (known) return known;
  const captions: Captions = { whole: new Map(), leading: new Map() };
  const pieces: string[] = [];
  const starts: number[] = [];
  const visitor = {
    text(data: string): void {
      if (data.trim()) pieces.push(data);
    },
    enter: (): unknown => starts.push(pieces.length),
    leave(element: Element): void {
      const from = starts.pop()!;
      const text = pieces.length - from <= 4 ? pieces.slice(from).join('') : '';
      if (text && text.length <= LONGEST_CAPTION && element !== scope) add(captions.whole, fold(text), element);
      for (const child of element.children) {
        const caption = isText(child) && /^([^:：]{1,200})[:：]/.exec(child.data)?.[1];
        if (caption) add(captions.leading, fold(caption), child);
      }
    },
  };
  walkText(scope, visitor, true);
  indexes.set(scope, captions);
  return captions;
}

function gather(parent: AnyNode | null, nodes: ChildNode[]): Element {
  return Object.assign(new Element('span', {}, nodes), { parent });
}

const OPENS_WITH_CAPTION = /^[^:：\d]{1,40}(:\s|：)/;

/** Whether a node after a caption is where the next caption begins. `taken` is what has come between. */
function beginsAnother(node: ChildNode, caption: ChildNode, taken: ChildNode[]): boolean {
  const text = textOf(node);
  if (!isTag(node)) return taken.some((each) => isTag(each) && each.name === 'br') && OPENS_WITH_CAPTION.test(text);
  if (/[:：]$/.test(text)) return true;
  if (!isTag(caption) || node.name !== caption.name || node.attribs.class !== caption.attribs.class) return false;
  // A plain twin straight after a caption is its value, as in a pair of spans.
  const isMarked = Boolean(caption.attribs.class) || /^(b|strong|label|h\d)$/.test(node.name);
  return (
    isMarked || OPENS_WITH_CAPTION.test(text) || taken.some((each) => isTag(each) || textOf(each).replace(/^[:：]/, ''))
  );
}

/** What follows a caption on its line, up to the next caption. */
function following(caption: ChildNode): ChildNode[] {
  const nodes: ChildNode[] = [];
  let hasText = false;
  for (let next = caption.next; next && !beginsAnother(next, caption, nodes); next = next.next) {
    const name = isTag(next) ? next.name : '';
    if (hasText && /^(br|hr|p|div|h\d|table|ul)$/.test(name)) break;
    nodes.push(isText(next) && !hasText ? new Text(next.data.replace(/^\s*[:：]/, '')) : next);
    hasText ||= textOf(next).replace(/^[:：]/, '') !== '';
    if (hasText && /^(p|div|table|ul|ol)$/.test(name)) break;
  }
  return nodes;
}

function beside(caption: Element, scope: Element | Document): Element[] {
  const next = nextElementSibling(caption);
  if (caption.name === 'dt') {
    const values: Element[] = [];
    for (let dd = next; dd?.name === 'dd'; dd = nextElementSibling(dd)) values.push(dd);
    return values;
  }
  if (caption.name === 'td' || caption.name === 'th') {
    const row = caption.parent as Element;
    const headsColumn = isHeaderRow(row) && cellsOf(row).every((cell) => cell.name === 'th');
    const value =
      headsColumn || !next ? cellBelow(caption) : /^[:：]$/.test(textOf(next)) ? nextElementSibling(next) : next;
    return value ? [value] : [];
  }
  const control = caption.attribs.for && descendants(scope).find(({ attribs }) => attribs.id === caption.attribs.for);
  if (control) return [control];
  const nodes = following(caption);
  return nodes.some((node) => isTag(node) || textOf(node)) ? [gather(caption.parent, nodes)] : [];
}

/** The value beside each caption with this text, the likeliest first. */
export function byCaption(scope: Element | Document, caption: string): Element[] {
  const { whole, leading } = indexOf(scope);
  const matches = whole.get(fold(caption)) ?? [];
  const boxes = matches.filter((box) => isCaptionBox(box) && !descendants(box).some(isCaptionBox));
  // A value may read the same as a caption. Captions are headings, or stand first in a pair of cells.
  const leads = boxes.filter(
    (box) => box.name !== 'td' || (nextElementSibling(box) && cellsOf(box.parent as Element).indexOf(box) % 2 === 0),
  );
  if (boxes.length > 0) return visibleFirst(leads.length > 0 ? leads : boxes).flatMap((box) => beside(box, scope));

  // A bare word in a menu is a caption only if nothing better is there.
  const isLink = (element: Element): boolean => [element, ...descendants(element)].some(({ name }) => name === 'a');
  const inline = (leading.get(fold(caption)) ?? []).flatMap((node) => {
    const rest = node.data.replace(/^[^:：]*[:：]/, '');
    const others = rest.trim() && node.next && isTag(node.next) && node.next.name === 'br' ? [] : following(node);
    const value = gather(node.parent, [new Text(rest), ...others]);
    return textOf(value) ? [value] : [];
  });
  if (inline.length > 0) return inline;
  const captions = visibleFirst(matches.filter((element) => !isLink(element)));
  // Inner elements come first, so the first that has a neighbour is the one nearest to its value.
  const nearest = captions.find((element) => beside(element, scope).length > 0);
  return nearest ? beside(nearest, scope) : [];
}

function visibleFirst(elements: Element[]): Element[] {
  const visible = elements.filter((element) => !isHidden(element));
  return visible.length > 0 ? visible : elements;
}
