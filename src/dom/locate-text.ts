import type { Document, Element } from 'domhandler';
import { isHidden, tidy, walkText } from './text.js';

interface ElementSpan {
  element: Element;
  from: number;
  to: number;
  parent: ElementSpan | undefined;
}

/** The visible text of a scope, and the stretch of it that each element holds, in document order. */
interface TextIndex {
  text: string;
  spans: ElementSpan[];
}

const indexes = new WeakMap<Element | Document, TextIndex>();

function isButtonInput({ name, attribs }: Element): boolean {
  return name === 'input' && /^(submit|button|reset|image)$/i.test(attribs.type ?? '');
}

function indexOf(scope: Element | Document): TextIndex {
  const known = indexes.get(scope);
  if (known) return known;
  const index: TextIndex = { text: '', spans: [] };
  let open: ElementSpan | undefined;
  walkText(scope, {
    text: (data) => (index.text += data),
    enter(element) {
      open = { element, from: index.text.length, to: 0, parent: open };
      index.spans.push(open);
      if (isButtonInput(element)) index.text += element.attribs.value ?? element.attribs.alt ?? '';
    },
    leave() {
      open!.to = index.text.length;
      open = open!.parent;
    },
  });
  indexes.set(scope, index);
  return index;
}

export function textPattern(wanted: string): { pattern: RegExp; whole: boolean } {
  const quoted = /^"(.*)"$/s.exec(wanted.trim())?.[1];
  const source = tidy(quoted ?? wanted)
    .replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&')
    // Chinese buttons are often padded between their characters.
    .replace(/ |(?<=\p{sc=Han})(?=\p{sc=Han})/gu, '\\s*');
  return { pattern: new RegExp(source, 'giu'), whole: quoted !== undefined };
}

/** The smallest elements whose visible text contains `wanted`, or is `wanted` if that is in double quotes. */
export function byText(scope: Element | Document, wanted: string): Element[] {
  const { text, spans } = indexOf(scope);
  const { pattern, whole } = textPattern(wanted);
  const found = new Set<Element>();
  let last = -1;
  for (const match of text.matchAll(pattern)) {
    const from = match.index;
    const to = match.index + match[0].length;
    while (last + 1 < spans.length && spans[last + 1]!.from <= from) last++;
    let span = spans[last];
    while (span && span.to < to) span = span.parent;
    if (!span || (whole && text.slice(span.from, span.to).trim() !== match[0])) continue;
    if (!isHidden(span.element)) found.add(span.element);
  }
  return [...found];
}
