import { isTag, type Element } from 'domhandler';
import { faceOf } from './buttons.js';
import { pagerItem } from './disabled.js';
import { lineage, parentOf } from './outline.js';
import { MORE_MARKUP, NEXT_MARKUP, PAGER_MARKUP } from './pager-words.js';
import { hasWords, identifierWords, squeeze } from './wording.js';

/** A name that a person chose, and that does not change with the page or the control's state. */
const isLasting = (name: string): boolean =>
  /^[a-z][a-z_-]*$/i.test(name) && !/active|current|disabled|selected|hover|focus|^(?:css|sc|jsx)-/i.test(name);

const quoted = (value: string): string => `"${value.replace(/["\\]/g, '\\$&')}"`;

function namesOf({ attribs }: Element): string[] {
  const classes = (attribs.class ?? '').split(/\s+/).filter(isLasting);
  return [...(attribs.id && isLasting(attribs.id) ? [`#${attribs.id}`] : []), ...classes.map((name) => `.${name}`)];
}

/** A selector for the nearest box around `element` that is named as a pager. */
function pagerBox(element: Element): string | undefined {
  const names = lineage(element, 6).flatMap(namesOf);
  return names.find((name) => PAGER_MARKUP.test(identifierWords(name)) && !/item|link|button/i.test(name));
}

/** Ways to name a Next or Load-more control, the most lasting first. */
export function controlLocators(element: Element): string[] {
  const { name, attribs } = element;
  const face = squeeze(faceOf(element));
  const isTelling = (selector: string): boolean =>
    NEXT_MARKUP.test(identifierWords(selector)) || MORE_MARKUP.test(identifierWords(selector));
  const own = namesOf(element).filter(isTelling);
  const wrapped = pagerItem(element).filter((part) => part !== element);
  const selectors = [
    ...own.map((selector) => `${name}${selector}`),
    ...wrapped.flatMap(namesOf).flatMap((selector) => (isTelling(selector) ? `${selector} ${name}` : [])),
    ...['aria-label', 'title', 'name', 'alt']
      .filter((key) => attribs[key] && !/\d/.test(attribs[key]))
      .map((key) => `${name}[${key}=${quoted(attribs[key] ?? '')}]`),
  ];
  const box = pagerBox(element);
  const words = /\d/.test(face) ? face.split(/\d+/).map(squeeze).find(Boolean) : undefined;
  const byText = face && !words && !face.includes('"') ? [`text="${face}"`] : [];
  const picture = element.children.filter(isTag).find((child) => child.name === 'img')?.attribs ?? {};
  return [
    ...(/\bnext\b/i.test(attribs.rel ?? '') ? [`${name}[rel~=next]`] : []),
    ...(hasWords(face) ? [...byText, ...selectors] : [...selectors, ...byText]),
    ...(box ? selectors.map((selector) => `${box} ${selector}`) : []),
    ...(words ? [`text=${words}`] : []),
    ...['alt', 'src'].flatMap((key) => (picture[key] ? `${name}:has(> img[${key}=${quoted(picture[key])}])` : [])),
    ...namesOf(element).map((selector) => `${name}${selector}`),
    `${box ?? pathTo(element)} ${name}:last-of-type`,
  ];
}

/** A selector for the parent, from its nearest named ancestor. */
function pathTo(element: Element): string {
  const steps: string[] = [];
  for (const outer of lineage(element, 8).slice(1)) {
    const [name] = namesOf(outer);
    steps.unshift(name ?? outer.name);
    if (name || outer.name === 'body') break;
  }
  return steps.join(' > ');
}

/** Names the numbered links of a row, and those between its blocks. */
export function numbersLocator(link: Element): string {
  const named = pagerBox(parentOf(link) ?? link);
  if (named) return `${named} ${link.name}`;
  const cell = lineage(link, 7).find(({ attribs }) => 'colspan' in attribs);
  return cell ? `${cell.name}[colspan] ${link.name}` : `${pathTo(link)} > ${link.name}`;
}
