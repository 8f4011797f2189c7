import type { Element } from 'domhandler';
import { fold, isOutOfSight, textInSight } from '../dom/text.js';
import { closest, descendants, lineage } from '../dom/tree.js';

const OPTION_ROLE = /^(option|menuitem\w*|treeitem)$/;
const NOTICE =
  /^(no (data|options?|results?|matches|matching \w+|items)( found| available)?|loading|searching)\W*$|^(暂)?无(匹配)?(数据|项|选项|结果)$|^加载中/i;
/** An item has at most this many parts of one shape, such as a name and a count. */
const MOST_PARTS = 3;

const knownItems = new WeakMap<Element, Element[]>();

const classesOf = ({ attribs }: Element): string[] => attribs.class?.split(/\s+/).filter(Boolean) ?? [];

function groupBy<T>(elements: Element[], keyOf: (element: Element) => T): Element[][] {
  const groups = new Map<T, Element[]>();
  for (const element of elements) {
    const key = keyOf(element);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key)!.push(element);
  }
  return [...groups.values()];
}

function arePartsOfItems(alike: Element[]): boolean {
  const sizes = groupBy(alike, ({ parent }) => parent).map(({ length }) => length);
  return sizes.length > 1 && sizes[0]! > 1 && sizes.every((size) => size === sizes[0] && size <= MOST_PARTS);
}

/** The titles of groups look like items, but lack a class that most items have. */
function withoutTitles(items: Element[]): Element[] {
  const isUsual = (name: string): boolean =>
    items.filter((item) => classesOf(item).includes(name)).length > items.length / 2;
  const usual = [...new Set(items.flatMap(classesOf))].filter(isUsual);
  const isTitle = (item: Element): boolean =>
    /group|title|header/i.test(item.attribs.class ?? '') && usual.some((name) => !classesOf(item).includes(name));
  return items.filter((item) => !isTitle(item));
}

/** The elements of one shape of which there are most. */
function repeatedIn(elements: Element[]): Element[] {
  const shapeOf = (element: Element): string => {
    const isListed = element.name === 'li' || element.name === 'dd';
    return isListed
      ? element.name
      : `${element.name} ${lineage(element).length} ${classesOf(element)[0]?.replace(/^(active|selected)$/, '') ?? ''}`;
  };
  const holders = new Set(elements.flatMap((each) => (each.name === 'li' ? lineage(each).slice(1) : [])));
  const innermost = elements.filter((each) => each.name !== 'li' || !holders.has(each));
  const groups = groupBy(innermost, shapeOf).filter((alike) => !arePartsOfItems(alike));
  const most = Math.max(0, ...groups.map(({ length }) => length));
  // A single item has every box round it as its equal, and a click has to land on the item.
  const best = most > 1 ? groups.find(({ length }) => length === most) : groups.at(-1);
  return withoutTitles(best ?? []);
}

function findItems(box: Element): Element[] {
  const shown = descendants(box).filter((element) => !isOutOfSight(element) && textInSight(element) !== '');
  const named = shown.filter(({ attribs }) => OPTION_ROLE.test(attribs.role ?? ''));
  const items = named.length > 0 ? named : repeatedIn(shown);
  return items.length === 1 && NOTICE.test(textInSight(items[0]!)) ? [] : items;
}

/** The things to choose from in a list that has opened: those that ARIA names, or else what repeats. */
export function itemsIn(box: Element): Element[] {
  if (!knownItems.has(box)) knownItems.set(box, findItems(box));
  return knownItems.get(box)!;
}

export function isDisabledItem(item: Element): boolean {
  const isOff = ({ attribs }: Element): boolean =>
    attribs['aria-disabled'] === 'true' ||
    'disabled' in attribs ||
    /(^|[\s_-])disabled($|\s)/.test(attribs.class ?? '');
  return lineage(item, 2).some(isOff);
}

export function isChosenItem({ attribs }: Element): boolean {
  const stated = attribs['aria-checked'] ?? attribs['aria-selected'];
  return stated ? stated === 'true' : /(^|[\s_-])(selected|checked)($|\s)/.test(attribs.class ?? '');
}

export function takesSeveral(item: Element): boolean {
  return closest(item, ({ attribs }) => attribs['aria-multiselectable'] === 'true') !== undefined;
}

/** An item often ends in a count, which changes as records come and go. */
export const withoutCount = (text: string): string => text.replace(/\s*[([（]\s*[\d,. ]+[)\]）]$/, '');

/** Whether a part of an item has just this text, as a name has that stands above a description. */
export function hasPart(item: Element, wanted: string): boolean {
  const isBlock = ({ name }: Element): boolean => !/^(b|strong|em|mark|u|i)$/.test(name);
  const standsApart = (part: Element): boolean =>
    part.parent!.children.every((each) => !('data' in each) || each.data.trim() === '');
  const [first] = descendants(item).filter(
    (part) => isBlock(part) && standsApart(part) && fold(textInSight(part)) === fold(wanted),
  );
  return first !== undefined && !/mark|highlight|match/i.test(first.attribs.class ?? '');
}
