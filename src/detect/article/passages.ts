import { isTag, isText, type AnyNode, type Element } from 'domhandler';
import { hidesItself } from '../../dom/outline.js';
import { parentOf, walk } from '../../dom/tree.js';
import { BLOCKS, squeeze } from '../wording.js';

/** A block element, with totals over all the text inside it. */
export interface Box {
  element: Element;
  parent: Box | undefined;
  /** Its passages are those from `from` up to but not including `to`. */
  from: number;
  to: number;
}

/** A run of text between two block edges: a paragraph, a heading, a list item or a table row. */
export interface Passage {
  text: string;
  box: Box;
  /** Length in letters of an alphabet, and how much of that is in links. */
  length: number;
  linked: number;
}

const UNREAD = new Set('select textarea button svg canvas video audio object map rt rp title'.split(' '));
const GLOSS =
  /headerlink|copy-?(?:button|btn)|editsection|sr-only|screen-?reader|visually-?hidden|(?:tooltip|rollover|popover|hover)\S*(?:text|content|block|card)/i;
const IDEOGRAPHS = /[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]/g;
/** An ideograph says about as much as this many letters. */
const IDEOGRAPH_LENGTH = 2.5;

function lengthOf(text: string): number {
  return text.length + (IDEOGRAPH_LENGTH - 1) * (text.match(IDEOGRAPHS)?.length ?? 0);
}

/** The cells of a plain table row read as one line. Cells that lay out a page do not. */
function isPlainCell({ name, children }: Element): boolean {
  const isShort = (child: AnyNode): boolean =>
    isTag(child) ? !BLOCKS.has(child.name) : !isText(child) || child.data.length < 300;
  return (name === 'td' || name === 'th') && children.length < 8 && children.every(isShort);
}

const isInSentence = ({ prev, next }: Element): boolean =>
  [prev, next].some((node) => node && isText(node) && /\p{L}{3}/u.test(node.data));

/** A note that shows only on hovering or to a screen reader, or a control that is drawn as text. */
const isGloss = ({ name, attribs }: Element): boolean =>
  (name === 'span' || name === 'a') && (attribs.role === 'tooltip' || GLOSS.test(attribs.class ?? ''));

/** Whether an element is no part of what a person reads. In a listing, a class that suggests a note is only syntax. */
export function isUnread(element: Element, isInListing: boolean): boolean {
  return UNREAD.has(element.name) || hidesItself(element) || (!isInListing && isGloss(element));
}

/** Cuts what a person reads into passages. Boxes come outermost first. `standsApart` makes an inline element a box. */
export function readPassages(
  root: Element,
  standsApart: (element: Element) => boolean,
): { boxes: Box[]; passages: Passage[] } {
  let box: Box = { element: root, parent: undefined, from: 0, to: 0 };
  const boxes = [box];
  const passages: Passage[] = [];
  let text = '';
  let linkText = '';
  let links = 0;
  let preformatted = 0;

  function endPassage(): void {
    const line = squeeze(text);
    if (line) {
      const kept =
        preformatted > 0
          ? text.trimEnd().replace(/^\n+/, '')
          : text.split('\n').map(squeeze).filter(Boolean).join('\n');
      passages.push({ text: kept, box, length: lengthOf(line), linked: lengthOf(squeeze(linkText)) });
    }
    text = linkText = '';
  }

  function cross(element: Element, step: 1 | -1): void {
    if (element.name === 'a' && 'href' in element.attribs) {
      links += step;
      linkText += ' ';
    }
    if (element.name === 'pre') preformatted += step;
  }

  walk(root, {
    enter(element) {
      if (isUnread(element, preformatted > 0)) return 'skip';
      if (element.name === 'br') {
        text += '\n';
      } else if (isPlainCell(element)) {
        text += ' ';
      } else if (BLOCKS.has(element.name) || (preformatted === 0 && !isInSentence(element) && standsApart(element))) {
        endPassage();
        box = { element, parent: box, from: passages.length, to: passages.length };
        boxes.push(box);
      }
      return cross(element, 1);
    },
    leave(element) {
      if (box.element === element) {
        endPassage();
        box.to = passages.length;
        box = box.parent ?? box;
      }
      cross(element, -1);
    },
    text(node) {
      // Unless a frame was opened, its content is fallback markup that parsing left as text.
      if (/^(iframe|noframes)$/.test(parentOf(node)?.name ?? '')) return;
      text += preformatted > 0 ? node.data : node.data.replaceAll('\n', ' ');
      // An address that is spelt out is part of what the author says.
      if (links > 0 && !/^\s*(?:https?:|www\.)/.test(node.data)) linkText += node.data;
    },
  });
  endPassage();
  box.to = passages.length;
  return { boxes, passages };
}
