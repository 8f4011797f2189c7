import { isTag, isText, type AnyNode, type Element } from 'domhandler';
import { hidesItself, lineage, parentOf } from './outline.js';
import { BLOCKS, hasWords, shortText, squeeze } from './wording.js';

/** The text on one side of a control, and what lies between and beyond. */
export interface Beside {
  text: string;
  /** Whether it is on another line or in another cell. */
  apart: boolean;
  /** Whether it is a heading, which may be about the whole form. */
  heading: boolean;
  /** The control that the text runs into, and so may belong to. */
  runsInto?: Element;
}

const MOST_STEPS = 60;
const LONGEST_CAPTION = 80;
const EMPHASIS = new Set(['b', 'i', 'u', 'em', 'strong', 'font', 'abbr', 'sup', 'sub', 'small', 'nobr']);
const WALLS = new Set(['form', 'fieldset', 'body', 'table', 'nav', 'hr', 'h1', 'footer', 'header', 'iframe']);

const isCell = ({ name }: Element): boolean => name === 'td' || name === 'th';

export function takesInput({ name, attribs }: Element): boolean {
  if (name === 'input') return attribs.type?.toLowerCase() !== 'hidden';
  return name === 'select' || name === 'textarea' || name === 'button';
}

/** A caption without its colon, its "required" star, or the hint that belongs to the control before it. */
export function tidy(caption: string): string {
  const text = squeeze(caption).replace(/^[(（][^)）]*[)）] ?(?=.)/, '');
  return text.replace(/^[ *:：|,;·•–—~-]{1,9}|[ *＊:：]{1,9}$/g, '');
}

/** Reads away from a control until the first run of words ends. */
export function textBeside(start: Element, side: 'prev' | 'next'): Beside {
  const found: Beside = { text: '', apart: false, heading: false };
  const ends = (element: Element): boolean => {
    const isBlock = BLOCKS.has(element.name);
    if (WALLS.has(element.name)) return true;
    if (hasWords(found.text)) return isBlock || (side === 'prev' && !EMPHASIS.has(element.name));
    found.apart ||= isBlock;
    return false;
  };

  let node: AnyNode = start;
  let entered = false;
  for (let step = 0; step < MOST_STEPS; step++) {
    const inner: AnyNode | null = entered && isTag(node) ? (side === 'prev' ? node.lastChild : node.firstChild) : null;
    const following: AnyNode | null = inner ?? node[side];
    entered = false;
    if (!following) {
      const parent = parentOf(node);
      if (!parent || parent.name === 'tr' || ends(parent)) break;
      node = parent;
      continue;
    }
    node = following;
    if (isText(node)) {
      const text = node.data.slice(0, 10 * LONGEST_CAPTION);
      found.text = side === 'prev' ? text + found.text : found.text + text;
      if (hasWords(text)) found.heading = lineage(parentOf(node) ?? start, 2).some(({ name }) => /^h\d$/.test(name));
    } else if (isTag(node) && takesInput(node)) {
      found.runsInto = node;
      break;
    } else if (isTag(node) && !hidesItself(node) && node.name !== 'svg') {
      const isForeign = node.name === 'a' && 'href' in node.attribs && side === 'prev' && found.apart;
      if (isForeign || ends(node)) break;
      entered = true;
    }
  }
  found.text = squeeze(found.text);
  return found;
}

const width = (cell: Element): number => Number(cell.attribs.colspan) || 1;

function previousElement(node: AnyNode): Element | undefined {
  let at = node.prev;
  while (at && !isTag(at)) at = at.prev;
  return at ?? undefined;
}

function cellAbove(cell: Element): Element | undefined {
  const row = parentOf(cell);
  if (!row || row.children.length > MOST_STEPS) return undefined;
  const group = parentOf(row);
  const rowAbove = previousElement(row) ?? (group && previousElement(group))?.children.findLast(isTag);
  let column = 0;
  for (let left = previousElement(cell); left; left = previousElement(left)) column += width(left);
  return rowAbove?.children.filter(isTag).find((above) => (column -= width(above)) < 0);
}

function captionAbove(control: Element): string {
  const cell = lineage(control, 5).find(isCell);
  const above = cell && cellAbove(cell);
  if (!above) return '';
  let holdsControl = false;
  const text = shortText(above, (inner) => {
    holdsControl ||= takesInput(inner);
    return hidesItself(inner);
  });
  const holdsList = above.children.some((child) => isTag(child) && takesInput(child));
  return holdsControl || holdsList ? '' : text;
}

function asCaption(text: string): string | undefined {
  const caption = tidy(text);
  return hasWords(caption) && caption.length <= LONGEST_CAPTION ? caption : undefined;
}

/** The caption that layout gives a box or a list: the text before it, the cell to its left or the cell above. */
export function captionBefore(control: Element): string | undefined {
  const before = textBeside(control, 'prev');
  if (before.heading && control.attribs.placeholder) return undefined;
  const trailsAnother = before.apart && before.runsInto && /^[(（].*[)）]$/.test(before.text);
  if (hasWords(before.text) && !trailsAnother) return asCaption(before.text);
  return before.runsInto && !before.apart ? undefined : asCaption(captionAbove(control));
}

/** The caption of a checkbox or radio button, which mostly follows it. */
export function captionAfter(control: Element): string | undefined {
  const after = textBeside(control, 'next');
  const before = textBeside(control, 'prev');
  const next = after.runsInto;
  const captionsNext =
    next && next.name !== 'button' && !/^(checkbox|radio|submit|button)$/i.test(next.attribs.type ?? '');
  const doubtful = captionsNext || /[:：]$/.test(after.text) || (after.apart && !before.apart);
  const [first, second] = doubtful ? [before, after] : [after, before];
  return asCaption(first.text) ?? asCaption(second.text) ?? asCaption(captionAbove(control));
}
