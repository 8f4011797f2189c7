import render from 'dom-serializer';
import type { Document, Element } from 'domhandler';
import { absolute } from '../dom/address.js';
import { parseTree } from '../dom/parse.js';
import { textOf, tidy } from '../dom/text.js';
import { descendants } from '../dom/tree.js';
import type { Value } from '../model/record.js';
import type { Snapshot } from '../model/snapshot.js';
import type { Field } from '../template/template.js';
import { readDate, type Region } from './date.js';
import { figuresIn } from './footnotes.js';
import { parseNumber } from './number.js';

/** A row or a whole page, or a piece of JSON. */
export type Item = { node: Element | Document } | { json: Value };

export const isElement = (item: Item): item is { node: Element } => 'node' in item && 'attribs' in item.node;

export const asText = (value: Value): string => (typeof value === 'object' ? JSON.stringify(value) : String(value));

/** A cell or a caption's value lends the attribute of what it holds. */
export function holdersOf(element: Element, attr: string): Element[] {
  return attr in element.attribs ? [element] : descendants(element).filter(({ attribs }) => attr in attribs);
}

/** What a person reads in an element, which for a control is its value. */
function shownIn(node: Element | Document, { type }: Field): string {
  const read = type === 'number' || type === 'date' ? figuresIn : textOf;
  const text = 'name' in node && node.name === 'select' ? '' : read(node);
  if (text) return text;
  for (const { name, attribs, children } of [...('attribs' in node ? [node] : []), ...descendants(node)]) {
    if (name === 'option' && 'selected' in attribs) return tidy(children.map((child) => textOf(child)).join(''));
    if (name === 'input' && !/^(hidden|checkbox|radio|password)$/i.test(attribs.type ?? ''))
      return tidy(attribs.value ?? '');
  }
  return 'name' in node && node.name === 'input' ? tidy(node.attribs.value ?? '') : '';
}

function contentOf(item: Item, field: Field, page: Snapshot): Value {
  const { attr, type } = field;
  if ('json' in item) return item.json;
  if (attr) {
    const [holder] = isElement(item) ? holdersOf(item.node, attr) : [];
    const value = holder?.attribs[attr];
    if (!holder || value === undefined) return null;
    return attr === 'href' || attr === 'src' ? (absolute(page, holder, value) ?? value) : value.trim();
  }
  if (type !== 'html') return shownIn(item.node, field);
  return render(item.node.children, { encodeEntities: 'utf8' })
    .replace(/ data-deepcrawl-\w+(="[^"]*")?/g, '')
    .trim();
}

function withoutTags(value: Value, field: Field): Value {
  if (Array.isArray(value)) return value.map((each) => withoutTags(each, field));
  return typeof value === 'string' ? shownIn(parseTree(value), field) : value;
}

/** What a field finds in an item, before its pattern and type apply. */
export function rawValue(item: Item, field: Field, page: Snapshot): Value {
  const content = contentOf(item, field, page);
  return field.stripTags ? withoutTags(content, field) : content;
}

export function narrowed(value: Value, { regex, many }: Field): Value[] {
  if (value === null || value === '') return [];
  if (!regex) return many && Array.isArray(value) ? value : [value];
  return [...asText(value).matchAll(new RegExp(regex, 'g'))].map((match) => match[1] ?? match[0]).filter(Boolean);
}

/** A value in its field's type, or why it does not parse. */
export function typed(
  value: Value,
  { type, format, calendar, past }: Field,
  { locale, timezone }: Region,
  fromJson: boolean,
): { value: Value } | { problem: string } {
  if (!type || value === null) return { value };
  const text = asText(value);
  if (type === 'text' || type === 'html') return { value: text };
  if (/^[-–—]+$/.test(text)) return { value: null };
  const how = format ? `as ${[format].flat().join(' or ')}` : `in ${locale}`;
  const problem = `"${text}" is not a ${type} ${how}`;
  if (type === 'date') {
    const date = readDate(text, format, { locale, timezone, calendar, past });
    if (typeof date === 'string') return { value: date };
    return { problem: date ? `${problem}: ${date.reason}` : problem };
  }
  if (typeof value === 'number') return { value };
  const number = parseNumber(text, locale);
  if (number !== undefined) return { value: number };
  return fromJson && /^-?\d+\.\d+$/.test(text) ? { value: Number(text) } : { problem };
}
