import { isTag, type Element } from 'domhandler';
import { faceOf } from '../buttons.js';
import { pagerItem } from './disabled.js';
import { byAttribute, namesFor, tagOf } from '../../dom/selectors.js';
import { lineage, parentOf } from '../../dom/tree.js';
import { MORE_MARKUP, NEXT_MARKUP, PAGER_MARKUP } from './words.js';
import { hasWords, identifierWords, squeeze } from '../wording.js';

const isTelling = (name: string): boolean =>
  [NEXT_MARKUP, MORE_MARKUP].some((words) => words.test(identifierWords(name)));

const namesOf = (element: Element): string[] => namesFor(element, isTelling);

/** A selector for the nearest box around `element` that is named as a pager. */
function pagerBox(element: Element): string | undefined {
  const names = lineage(element, 6).flatMap(namesOf);
  return names.find((name) => PAGER_MARKUP.test(identifierWords(name)) && !/item|link|button/i.test(name));
}

/** Ways to name a Next or Load-more control, the most lasting first. */
export function controlLocators(element: Element): string[] {
  const { name, attribs } = element;
  const face = squeeze(faceOf(element));
  const own = namesOf(element).filter(isTelling);
  const wrapped = pagerItem(element).filter((part) => part !== element);
  const selectors = [
    ...own.map((selector) => `${name}${selector}`),
    ...wrapped.flatMap(namesOf).flatMap((selector) => (isTelling(selector) ? `${selector} ${name}` : [])),
    ...['aria-label', 'title', 'name', 'alt']
      .filter((key) => attribs[key] && !/\d/.test(attribs[key]))
      .map((key) => byAttribute(element, key)),
  ];
  const box = pagerBox(element);
  const words = /\d/.test(face) ? face.split(/\d+/).map(squeeze).find(Boolean) : undefined;
  const byText = face && !words && !face.includes('"') ? [`text="${face}"`] : [];
  const picture = element.children.filter(isTag).find((child) => child.name === 'img');
  return [
    ...(/\bnext\b/i.test(attribs.rel ?? '') ? [`${name}[rel~=next]`] : []),
    ...(hasWords(face) ? [...byText, ...selectors] : [...selectors, ...byText]),
    ...(box ? selectors.map((selector) => `${box} ${selector}`) : []),
    ...(words ? [`text=${words}`] : []),
    ...['alt', 'src'].flatMap((key) => (picture?.attribs[key] ? `${name}:has(> ${byAttribute(picture, key)})` : [])),
    ...namesOf(element).map((selector) => `${name}${selector}`),
    `${box ?? pathTo(element)} ${name}:last-of-type`,
  ];
}

/** A selector for the parent, from its nearest named ancestor. */
function pathTo(element: Element): string {
  const around = lineage(element, 8).slice(1);
  const anchor = around.findIndex((box) => box.name === 'body' || namesOf(box).length > 0);
  const steps = anchor < 0 ? around : around.slice(0, anchor + 1);
  return steps
    .map((box) => namesOf(box)[0] ?? tagOf(box))
    .reverse()
    .join(' > ');
}

/** Names the numbered links of a row, and those between its blocks. */
export function numbersLocator(link: Element): string {
  const named = pagerBox(parentOf(link) ?? link);
  if (named) return `${named} ${link.name}`;
  const cell = lineage(link, 7).find(({ attribs }) => 'colspan' in attribs);
  return cell ? `${cell.name}[colspan] ${link.name}` : `${pathTo(link)} > ${link.name}`;
}
