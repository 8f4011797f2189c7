import type { Document, Element } from 'domhandler';
import { ancestors, childElements } from './tree.js';

const PLAIN_NAME = /^[a-z][\w-]*$/i;
const TOOL_MADE = /^(css|sc|jsx|jss|svelte|astro|emotion|ng|ember|ext|yui|j_idt?|makeStyles|radix|gwt-uid)[-_\d]/;
const STATE =
  /(^|[-_])(odd|even|alt|alternate|alternating|first|last|active|selected|current|disabled|focus|hover|open|visible|show|shown|loaded|sorting|sorted|highlight(ed)?|row\d)([-_\d]|$)|^(is|has)-|Alt|Odd|Even/;
const LOOKS =
  /^(-?[mp][trblxyse]?|[wh]|d|g[xy]?|gap|col|offset|order|bg|text|font|fs|fw|lh|border|rounded|shadow|flex|grid-cols|justify|items|align|float|pull|space|leading|tracking|overflow|min|max|btn|fa|icon|table|js)-|^(clearfix|flex|block|inline|hidden|relative|absolute|left|right|center|fl|fr|bold|small|border|rounded|shadow|truncate|btn|table|nowrap|span\d+)$/;
const NAMING_ATTRIBUTES = ['itemprop', 'data-field', 'data-label', 'data-testid', 'data-test', 'data-cy'];
const MOST_CLIMBS = 8;

/** Whether a build tool or a counter made this name, so that it will differ tomorrow. */
export function isGenerated(name: string): boolean {
  if (!PLAIN_NAME.test(name) || TOOL_MADE.test(name)) return true;
  const isHash = (part: string): boolean =>
    /\d[a-z]|\d{3}/i.test(part) || (part.length >= 5 && /[a-z][A-Z][a-z]?[A-Z]|^[^aeiouy]+$/.test(part));
  return name.split(/[-_]+/).some(isHash);
}

export const classesOf = ({ attribs }: Element): string[] => attribs.class?.split(/\s+/).filter(Boolean) ?? [];

/**
 * The classes that say what an element is, and not how it looks, what state it is in or which build made it.
 * `isTelling` keeps one that would pass for a matter of looks, such as `btn-next` on a pager.
 */
export function lastingClasses(element: Element, isTelling = (_name: string): boolean => false): string[] {
  const isLasting = (name: string): boolean => !isGenerated(name) && !STATE.test(name);
  return classesOf(element).filter((name) => isLasting(name) && (isTelling(name) || !LOOKS.test(name)));
}

export const tagOf = ({ name }: Element): string => (/^[a-z][\w-]*$/i.test(name) ? name : '*');

/** Selectors that name an element by what it is, the most lasting first. */
export function namesFor(element: Element, isTelling?: (name: string) => boolean): string[] {
  const { attribs } = element;
  const marked = NAMING_ATTRIBUTES.filter((name) => attribs[name] && !isGenerated(attribs[name]));
  const module = /(?:^|\s)([A-Za-z]+_[A-Za-z]+__)[\w-]{5}/.exec(attribs.class ?? '')?.[1];
  return [
    ...(attribs.id && !isGenerated(attribs.id) ? [`#${attribs.id}`] : []),
    ...marked.map((name) => `[${name}=${attribs[name]}]`),
    ...lastingClasses(element, isTelling).map((name) => `.${name}`),
    // A CSS module's class keeps its start from build to build.
    ...(module ? [`[class*=${module}]`] : []),
    ...(/^(row|listitem|article|main|list|grid|table|status|alert)$/.test(attribs.role ?? '')
      ? [`[role=${attribs.role}]`]
      : []),
  ];
}

function positioned(element: Element): string {
  const same = childElements(element.parent!).filter(({ name }) => name === element.name);
  return same.length > 1 ? `${tagOf(element)}:nth-of-type(${same.indexOf(element) + 1})` : tagOf(element);
}

/** Selectors for `element` under `scope`, which end in one of `own`: short and named first, by position last. */
export function* selectorsFor(element: Element, scope: Element | Document, own: string[]): Generator<string> {
  const around = ancestors(element);
  const inRow = 'name' in scope;
  const between = inRow ? around.slice(0, around.indexOf(scope)) : around;
  const path = (upTo: number, step: (each: Element) => string): string =>
    between.slice(0, upTo).reduce((below, box) => `${step(box)} > ${below}`, '');
  const near = between.slice(0, MOST_CLIMBS);
  yield* own.filter((name) => !/^[a-z*]/i.test(name));
  if (inRow && /^h\d$/.test(near[0]?.name ?? '')) yield* own.map((name) => `${near[0]!.name} > ${name}`);
  for (const anchor of near.slice(0, 1).flatMap((box) => namesFor(box)))
    yield* own.map((name) => `${anchor} > ${name}`);
  if (inRow && !/^(div|span)$/.test(element.name)) yield* own;
  for (const [at, box] of near.entries()) {
    for (const anchor of namesFor(box)) yield* own.map((name) => `${anchor} > ${path(at, tagOf)}${name}`);
  }
  for (let at = inRow ? 0 : 1; at <= near.length; at++) yield* own.map((name) => path(at, tagOf) + name);
  const start = inRow ? ':scope > ' : '';
  const last = [...own, positioned(element)];
  for (const [at, box] of near.entries()) {
    for (const anchor of namesFor(box)) yield* last.map((name) => `${anchor} > ${path(at, positioned)}${name}`);
  }
  for (let at = 0; at <= near.length; at++) yield* last.map((name) => path(at, positioned) + name);
  yield* last.map((name) => start + path(between.length, positioned) + name);
}

export function byAttribute(element: Element, name: string): string {
  return `${tagOf(element)}[${name}="${element.attribs[name]!.replace(/["\\]/g, '\\$&')}"]`;
}
