import { isTag, isText, type AnyNode, type Element } from 'domhandler';
import { isNativeButton } from '../buttons.js';
import { hidesItself } from '../../dom/outline.js';
import { lineage, parentOf } from '../../dom/tree.js';
import { BLOCKS, hasWords, shortText, squeeze } from '../wording.js';

/** The text on one side of a control, and what lies between and beyond. */
export interface Beside {
  text: string;
  /** Whether it is on another line or in another cell. */
  apart: boolean;
  /** The last elements entered before its first word. */
  within: Element[];
  /** The control beyond the text, which it may belong to, and whether the two share a line. */
  runsInto?: Element;
  adjoins: boolean;
}

type Side = 'prev' | 'next';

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
export function tidyCaption(caption: string): string {
  const text = squeeze(caption).replace(/^[(（][^)）]*[)）] ?(?=.)/, '');
  return text.replace(/^[ *:：|,;·•–—~-]{1,9}|[ *＊:：]{1,9}$/g, '');
}

/** The text and the element edges met on walking away from `start`, up to the edge of its form or table row. */
function* walkAway(start: Element, side: Side): Generator<string | Element> {
  let node: AnyNode = start;
  for (let step = 0; step < MOST_STEPS; step++) {
    const opens: boolean = node !== start && isTag(node) && !hidesItself(node) && node.name !== 'svg';
    let next: AnyNode | null = opens && isTag(node) ? (side === 'prev' ? node.lastChild : node.firstChild) : null;
    while (!(next ??= node[side])) {
      const parent = parentOf(node);
      if (!parent || parent.name === 'tr' || WALLS.has(parent.name) || ++step > MOST_STEPS) return;
      yield (node = parent);
    }
    node = next;
    if (isText(node)) yield node.data.slice(0, 10 * LONGEST_CAPTION);
    else if (isTag(node) && WALLS.has(node.name)) return;
    else if (isTag(node) && (takesInput(node) || !hidesItself(node))) yield node;
  }
}

/** Reads away from a control until the first run of words ends. */
export function textBeside(start: Element, side: Side): Beside {
  const found: Beside = { text: '', apart: false, within: [], adjoins: true };
  let ended = false;
  for (const met of walkAway(start, side)) {
    if (typeof met === 'string') {
      if (ended && hasWords(met)) break;
      if (!ended) found.text = side === 'prev' ? met + found.text : found.text + met;
    } else if (takesInput(met)) {
      found.runsInto = met;
      break;
    } else if (hasWords(found.text)) {
      found.adjoins &&= !BLOCKS.has(met.name);
      ended ||= BLOCKS.has(met.name) || (side === 'prev' && !EMPHASIS.has(met.name));
    } else {
      found.apart ||= BLOCKS.has(met.name);
      found.within = [...found.within.slice(-1), met];
    }
  }
  return { ...found, text: squeeze(found.text) };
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
  const caption = tidyCaption(text);
  return hasWords(caption) && caption.length <= LONGEST_CAPTION ? caption : undefined;
}

const isTick = (control: Element | undefined): boolean => /^(?:checkbox|radio)$/i.test(control?.attribs.type ?? '');

/** Whether the text before a control is a menu link, a title, or something that trails the control before. */
function belongsElsewhere({ text, apart, within, runsInto, adjoins }: Beside, control: Element): boolean {
  const isIn = (tags: RegExp): boolean => within.some((box) => tags.test(box.name) && shortText(box).includes(text));
  if ((apart && isIn(/^a$/)) || (isIn(/^h\d$/) && Boolean(control.attribs.placeholder))) return true;
  if (!runsInto || !adjoins) return false;
  return isTick(runsInto) ? apart || namesTick(within, runsInto) : apart && /^[(（].*[)）]$/.test(text);
}

const namesTick = (boxes: Element[], tick: Element): boolean =>
  boxes.some((box) => box === tick.parent || (box.attribs.for !== undefined && box.attribs.for === tick.attribs.id));

/** The caption that layout gives a box or a list: the text before it, the cell to its left or the cell above. */
export function captionBefore(control: Element): string | undefined {
  const before = textBeside(control, 'prev');
  if (hasWords(before.text) && !belongsElsewhere(before, control)) return asCaption(before.text);
  return before.runsInto && !before.apart ? undefined : asCaption(captionAbove(control));
}

/** The caption of a checkbox, which mostly follows it. */
export function captionAfter(control: Element): string | undefined {
  const after = textBeside(control, 'next');
  const before = textBeside(control, 'prev');
  const next = after.runsInto;
  const captionsNext = next && !isTick(next) && !isNativeButton(next) && (after.adjoins || after.apart);
  const isDoubtful = captionsNext || /[:：]$/.test(after.text) || (after.apart && !before.apart);
  const [first, second] = isDoubtful ? [before, after] : [after, before];
  return asCaption(first.text) ?? asCaption(second.text) ?? asCaption(captionAbove(control));
}
