import { Element, Text, isTag, isText, type AnyNode, type ChildNode, type Document } from 'domhandler';
import { nextElementSibling } from 'domutils';
import { cellBelow, cellsOf, isHeaderRow } from '../dom/table.js';
import { fold, isHidden, textOf, walkText } from '../dom/text.js';
import { closest, descendants, parentOf } from '../dom/tree.js';
import { captionsIn, following, knownCaptionsIn, type Place } from './caption-line.js';

const LONGEST_CAPTION = 200;

export interface CaptionOptions {
  /** The other captions that the template reads here. Any of them ends a value. */
  others?: string[];
  /** Gives each description of a term as a value of its own. */
  apart?: boolean;
}

type TextPlace = Place & { node: Text };

/** Where each short text stands in a scope, by its folded form. */
interface Captions {
  /** Elements whose whole text it is: the outermost of each nest. */
  whole: Map<string, Element[]>;
  /** Text nodes that have it and a colon, at their start or after a separator. */
  leading: Map<string, TextPlace[]>;
}

const indexes = new WeakMap<Element | Document, Captions>();

function add<T>(map: Map<string, T[]>, name: string, item: T): void {
  const list = map.get(name);
  if (list) list.push(item);
  else map.set(name, [item]);
}

const lettersOf = (text: string): string => fold(text).replace(/[^\p{L}\p{N}]/gu, '');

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
      for (const node of element.children.filter(isText))
        for (const place of captionsIn(node.data)) add(captions.leading, place.caption, { ...place, node });
    },
  };
  walkText(scope, visitor, true);
  indexes.set(scope, captions);
  return captions;
}

function gather(parent: AnyNode | null, nodes: ChildNode[]): Element {
  return Object.assign(new Element('span', {}, nodes), { parent });
}

/** The descriptions of a term. Style sheets often want a box round the term, or round them. */
function descriptionsOf(term: Element): Element[] {
  const isLast = !nextElementSibling(term) && parentOf(term)?.name !== 'dl';
  const values: Element[] = [];
  for (let next = nextElementSibling(isLast ? term.parent! : term); next; next = nextElementSibling(next)) {
    const inner = next.name === 'dd' ? [] : descendants(next);
    if ([next, ...inner].some(({ name }) => name === 'dt')) break;
    values.push(...[next, ...inner].filter(({ name }) => name === 'dd'));
  }
  return values;
}

function trimmed(nodes: ChildNode[]): ChildNode[] {
  const last = nodes.at(-1);
  return last && isText(last) ? nodes.with(-1, new Text(last.data.trimEnd())) : nodes;
}

/** Several descriptions as one value. One that only holds buttons, such as "Change", is no part of it. */
function joined(values: Element[]): Element[] {
  const filled = visibleFirst(values).filter((value) => textOf(value) && !/action/i.test(value.attribs.class ?? ''));
  if (filled.length < 2) return filled.length > 0 ? filled : values;
  // A description is a block, and would put a space before the semicolon.
  const parts = filled.flatMap((value) => [new Text('; '), gather(value.parent, trimmed(value.children))]);
  return [gather(filled[0]!.parent, parts.slice(1))];
}

function beside(caption: Element, scope: Element | Document, { others = [], apart }: CaptionOptions): Element[] {
  const next = nextElementSibling(caption);
  if (caption.name === 'dt') return apart ? descriptionsOf(caption) : joined(descriptionsOf(caption));
  if (caption.name === 'td' || caption.name === 'th') {
    const row = caption.parent as Element;
    const headsColumn = isHeaderRow(row) && cellsOf(row).every((cell) => cell.name === 'th');
    const value =
      headsColumn || !next ? cellBelow(caption) : /^[:：]$/.test(textOf(next)) ? nextElementSibling(next) : next;
    return value ? [value] : [];
  }
  const control = caption.attribs.for && descendants(scope).find(({ attribs }) => attribs.id === caption.attribs.for);
  if (control) return [control];
  const nodes = following(caption, others);
  return nodes.some((node) => isTag(node) || textOf(node)) ? [gather(caption.parent, nodes)] : [];
}

/** Where a caption stands in running text. With only a space before it, it must follow another that is known. */
function placesOf(caption: string, leading: Captions['leading'], others: string[]): TextPlace[] {
  const setOff = leading.get(caption);
  if (setOff) return setOff;
  const nodes = new Set(others.flatMap((other) => leading.get(other) ?? []).map(({ node }) => node));
  return [...nodes].flatMap((node) =>
    knownCaptionsIn(node.data, [caption, ...others])
      .filter((place) => place.caption === caption)
      .map((place) => ({ ...place, node })),
  );
}

/** The value beside each caption with this text, the likeliest first. */
export function byCaption(scope: Element | Document, caption: string, options: CaptionOptions = {}): Element[] {
  const others = (options.others ?? []).map(fold).filter((other) => other !== fold(caption));
  const valuesOf = (element: Element): Element[] => beside(element, scope, { ...options, others });
  const { whole, leading } = indexOf(scope);
  const matches = whole.get(fold(caption)) ?? [];
  const boxes = matches.filter((box) => isCaptionBox(box) && !descendants(box).some(isCaptionBox));
  // A value may read the same as a caption. Captions are headings, or stand first in a pair of cells.
  const leads = boxes.filter(
    (box) => box.name !== 'td' || (nextElementSibling(box) && cellsOf(box.parent as Element).indexOf(box) % 2 === 0),
  );
  if (boxes.length > 0) return visibleFirst(leads.length > 0 ? leads : boxes).flatMap(valuesOf);

  // A bare word in a menu is a caption only if nothing better is there.
  const isLink = (element: Element): boolean => [element, ...descendants(element)].some(({ name }) => name === 'a');
  const inline = placesOf(fold(caption), leading, others).flatMap(({ node, valueStart }) => {
    const value = gather(node.parent, following(node, others, node.data.slice(valueStart)));
    return textOf(value) ? [value] : [];
  });
  if (inline.length > 0) return inline;
  const captions = visibleFirst(matches.filter((element) => !isLink(element)));
  // Inner elements come first, so the first that has a neighbour is the one nearest to its value.
  const term = captions.map((element) => closest(element, ({ name }) => name === 'dt')).find(Boolean);
  // A term may hold more than its caption, such as a sign for help.
  if (term && lettersOf(textOf(term)) === lettersOf(caption)) return valuesOf(term);
  const nearest = captions.find((element) => valuesOf(element).length > 0);
  return nearest ? valuesOf(nearest) : [];
}

function visibleFirst(elements: Element[]): Element[] {
  const visible = elements.filter((element) => !isHidden(element));
  return visible.length > 0 ? visible : elements;
}
