import type { Element } from 'domhandler';

const PLAIN_NAME = /^[a-z][\w-]*$/i;
const TOOL_MADE = /^(css|sc|jsx|jss|svelte|astro|emotion|ng|ember|ext|yui|j_idt?|makeStyles|radix|gwt-uid)[-_\d]/;
const STATE =
  /(^|[-_])(odd|even|alt|alternate|alternating|first|last|active|selected|current|hover|open|visible|show|shown|loaded|sorting|sorted|highlight(ed)?|row\d)([-_\d]|$)|^(is|has|js)-|Alt|Odd|Even/;
const LOOKS =
  /^(-?[mp][trblxyse]?|[wh]|d|g[xy]?|gap|col|offset|order|bg|text|font|fs|fw|lh|border|rounded|shadow|flex|grid-cols|justify|items|align|float|pull|space|leading|tracking|overflow|min|max|btn|fa|icon|table)-|^(clearfix|flex|block|inline|hidden|relative|absolute|left|right|center|fl|fr|bold|small|border|rounded|shadow|truncate|btn|table|nowrap|span\d+)$/;

/** Whether a build tool or a counter made this name, so that it will differ tomorrow. */
export function isGenerated(name: string): boolean {
  if (!PLAIN_NAME.test(name) || TOOL_MADE.test(name)) return true;
  const isHash = (part: string): boolean =>
    /\d[a-z]|\d{3}/i.test(part) || (part.length >= 5 && /[a-z][A-Z][a-z]?[A-Z]|^[^aeiouy]+$/.test(part));
  return name.split(/[-_]+/).some(isHash);
}

export const classesOf = ({ attribs }: Element): string[] => attribs.class?.split(/\s+/).filter(Boolean) ?? [];

/** The classes that say what an element is, and not how it looks, what state it is in or which build made it. */
export function lastingClasses(element: Element): string[] {
  return classesOf(element).filter((name) => !isGenerated(name) && !STATE.test(name) && !LOOKS.test(name));
}

/** A header, caption or property as a field's name: "Permit no." gives `permit_no`. */
export function fieldName(hint: string): string {
  const words = hint
    .normalize('NFKC')
    .replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2')
    .toLowerCase()
    .replace(/#/g, ' no ')
    .replace(/['’]/g, '')
    .match(/[\p{L}\p{N}\p{M}]+/gu);
  const name = words?.slice(0, 5).join('_').slice(0, 40) ?? 'field';
  return /^\d/.test(name) ? `field_${name}` : name;
}

/** Takes `name`, or the first of `name_2`, `name_3` and so on that is free. */
export function claimName(name: string, taken: Set<string>): string {
  let free = name;
  for (let count = 2; taken.has(free); count++) free = `${name}_${count}`;
  taken.add(free);
  return free;
}
