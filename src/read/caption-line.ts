import { Text, isTag, isText, type ChildNode } from 'domhandler';
import { fold, textOf } from '../dom/text.js';

/** What parts the captions of one line. A bar or a dot within a word does not, and a semicolon only before a caption. */
const SEPARATOR = /(?<!\S)[|¦•·∙](?!\S)|[｜│]|[;；](?=[^:：;；\d]{1,40}(?::\s|：))/g;
const ONLY_SEPARATOR = /^[|¦•·∙｜│]+$/;
const OPENS_WITH_CAPTION = /^[^:：\d]{1,40}(:\s|：)/;
const LONGEST_CAPTION = 200;

/** Where a caption stands in a text, and where its value begins. */
export interface Place {
  start: number;
  valueStart: number;
}

/** The captions that open a text or follow a separator in it, in their folded form. */
export function captionsIn(text: string): (Place & { caption: string })[] {
  if (!/[:：]/.test(text)) return [];
  const starts = [0, ...Array.from(text.matchAll(SEPARATOR), ({ index }) => index + 1)];
  return starts.flatMap((start, at) => {
    const caption = /^([^:：]{1,200})[:：]/.exec(text.slice(start, starts[at + 1]))?.[1];
    return caption ? { caption: fold(caption), start, valueStart: start + caption.length + 1 } : [];
  });
}

/** Where any of `known`, which are folded, stands before a colon. Nothing but a space need come before it. */
export function knownCaptionsIn(text: string, known: string[]): (Place & { caption: string })[] {
  let from = 0;
  return Array.from(text.matchAll(/[:：]/g)).flatMap(({ index: colon }) => {
    const offset = Math.max(from, colon - LONGEST_CAPTION);
    from = colon + 1;
    const words = text.slice(offset, colon).matchAll(/(?<![^\s,，;；])\S/g);
    const start = Array.from(words, ({ index }) => offset + index).find((at) =>
      known.includes(fold(text.slice(at, colon))),
    );
    return start === undefined ? [] : { caption: fold(text.slice(start, colon)), start, valueStart: colon + 1 };
  });
}

/** The part of a text that comes before the next separator or known caption; none if it has neither. */
function cutShort(text: string, known: string[]): string | undefined {
  const separator = text.search(SEPARATOR);
  const part = separator < 0 ? text : text.slice(0, separator);
  const [next] = knownCaptionsIn(part, known);
  if (next)
    return part
      .slice(0, next.start)
      .trimEnd()
      .replace(/([,，;；]|\s[-–—/])$/, '');
  return separator < 0 ? undefined : part;
}

/** Whether a node after a caption is where the next caption begins. `taken` is what has come between. */
function beginsAnother(node: ChildNode, caption: ChildNode, taken: ChildNode[], known: string[]): boolean {
  const text = textOf(node);
  if (!isTag(node)) {
    const before = taken.at(-1);
    const isSetOff = before && isTag(before) && (textOf(before) === '' || /^\p{Lu}/u.test(text));
    return Boolean(isSetOff) && OPENS_WITH_CAPTION.test(`${text} `);
  }
  if (/[:：]$/.test(text) || ONLY_SEPARATOR.test(text)) return true;
  if (knownCaptionsIn(text.slice(0, LONGEST_CAPTION), known)[0]?.start === 0) return true;
  if (!isTag(caption) || node.name !== caption.name || node.attribs.class !== caption.attribs.class) return false;
  // A plain twin straight after a caption is its value, as in a pair of spans.
  const isMarked = Boolean(caption.attribs.class) || /^(b|strong|label|h\d)$/.test(node.name);
  return (
    isMarked || OPENS_WITH_CAPTION.test(text) || taken.some((each) => isTag(each) || textOf(each).replace(/^[:：]/, ''))
  );
}

/**
 * What follows a caption on its line, up to a separator or the next caption. `rest` is what follows it in its own text
 * node, and `known` are the other captions that the template reads, folded.
 */
export function following(caption: ChildNode, known: string[], rest = ''): ChildNode[] {
  const whole = cutShort(rest, known);
  if (whole !== undefined) return [new Text(whole)];
  const nodes: ChildNode[] = rest ? [new Text(rest)] : [];
  let hasText = rest.trim() !== '';
  for (let next = caption.next; next && !beginsAnother(next, caption, nodes, known); next = next.next) {
    const name = isTag(next) ? next.name : '';
    if (hasText && /^(br|hr|p|div|h\d|table|ul)$/.test(name)) break;
    if (isText(next)) {
      const text = hasText ? next.data : next.data.replace(/^\s*[:：]/, '');
      const last = cutShort(text, known);
      nodes.push(new Text(last ?? text));
      if (last !== undefined) break;
    } else nodes.push(next);
    hasText ||= textOf(nodes.at(-1)!).replace(/^[:：]/, '') !== '';
    if (hasText && /^(p|div|table|ul|ol)$/.test(name)) break;
  }
  return nodes;
}
