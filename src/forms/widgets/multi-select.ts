// A field that takes several values may open with some chosen already, which would widen the query unseen.
import type { Element } from 'domhandler';
import { widgetBoxes } from '../../detect/forms/faces.js';
import { hasWords, markupWords } from '../../detect/wording.js';
import { fold, isOutOfSight, textInSight } from '../../dom/text.js';
import { childElements, contains, descendants, lineage } from '../../dom/tree.js';
import { isNewDocument } from '../../model/page.js';
import { isChosenItem } from '../list-items.js';
import { OpenList } from '../open-list.js';
import type { FieldPopup } from '../popup.js';
import { notKeptError, type FieldHandle } from './widget.js';

const CROSS = /^[×✕✖⨯x]$/i;
const REMOVES = /\b(remove|delete|close|dismiss|cancel)\b/;
/** How far from its tag the cross of one may lie. */
const TAG_LEVELS = 4;
const MOST_TAGS = 200;

/** A chosen value that a field shows with a cross of its own. */
export interface Tag {
  text: string;
  cross: Element;
}

function isCross(element: Element): boolean {
  const { 'aria-label': spoken = '', title = '' } = element.attribs;
  const text = textInSight(element);
  const words = `${markupWords(element)} ${spoken} ${title}`.toLowerCase();
  return !isOutOfSight(element) && (CROSS.test(text) || (!hasWords(text) && REMOVES.test(words)));
}

export function tagsOf({ driver }: FieldHandle, popup: FieldPopup): Tag[] {
  const control = popup.control?.element;
  if (!control) return [];
  const { items } = popup;
  const widget = widgetBoxes(driver.page.dom, control).at(-1)!;
  const crosses = descendants(widget).filter(isCross);
  const outermost = crosses.filter((cross) => !crosses.some((other) => other !== cross && contains(other, cross)));
  return outermost.flatMap((cross) => {
    const textBeside = (box: Element): string => textInSight(box).replace(/^[×✕✖⨯]\s*|\s*[×✕✖⨯]$|\sx$/g, '');
    const tag = lineage(cross, TAG_LEVELS)
      .slice(1)
      .find((box) => hasWords(textBeside(box)));
    // A cross that stands beside the control itself clears the whole field.
    if (!tag || contains(tag, control) || items.some((item) => contains(tag, item))) return [];
    const holdsTags = childElements(tag).some((part) =>
      outermost.some((other) => other !== cross && contains(part, other)),
    );
    return holdsTags ? [] : { text: textBeside(tag), cross };
  });
}

async function removeOtherTags(field: FieldHandle, popup: FieldPopup, picked: string[]): Promise<void> {
  const { driver, name } = field;
  for (let most = MOST_TAGS; ;) {
    const tags = tagsOf(field, popup);
    const others = tags.filter(({ text }) => !picked.includes(text));
    // Tags that are not written as their options are cannot be told apart.
    if (others.length === 0 || others.length === tags.length) return;
    if (tags.length > most) throw notKeptError(field, picked, popup.shown ?? '');
    most = tags.length - 1;
    await driver.click(others[0]!.cross, `taking "${others[0]!.text}" out of ${name}`);
  }
}

/** The values that a field lists as its own, folded. */
export const namedBy = (popup: FieldPopup): string[] => popup.shown?.split(/[,;|、，]/).map(fold) ?? [];

const wordsIn = (text: string): string[] => text.match(/[\p{L}\p{N}]+/gu) ?? [];

/** Whether what a field shows beside the picked values may be other values, or a count of them. */
function mayHoldOthers({ driver }: FieldHandle, popup: FieldPopup, picked: string[], shownBefore: string): boolean {
  const rest = picked.reduce((text, each) => text.replace(each, ''), popup.shown ?? '');
  if (!hasWords(rest)) return false;
  if (popup.isOpen) return true;
  // A box that holds typed text has one value, which may be written more fully than it was asked for.
  const { name, attribs } = popup.control!.element;
  const holdsText = name === 'input' && !('readonly' in attribs) && Boolean(attribs.value);
  if (holdsText || isNewDocument(driver.page)) return false;
  return /\d/.test(rest) || wordsIn(rest).some((word) => wordsIn(shownBefore).includes(word));
}

/** Clicks off the other options that the list marks as chosen, or that the field names next to the picked ones. */
async function unchooseOthers(field: FieldHandle, popup: FieldPopup, picked: string[]): Promise<void> {
  const { driver, name } = field;
  const list = new OpenList(driver, () => popup.items, 'always');
  const named = namedBy(popup);
  const reopen = async (): Promise<void> => {
    if (!popup.isOpen) await popup.open();
  };
  await reopen();
  const items = await list.all();
  const marked = items.filter(({ element }) => isChosenItem(element));
  const chosen = marked.length > 1 ? marked : items.filter((item) => named.includes(fold(item.name)));
  const others = chosen.filter((item) => !picked.includes(item.name));
  if (others.length === chosen.length) return;
  for (const other of others) {
    await reopen();
    const shown = popup.shown;
    const item = await list.findExactly(other.name);
    if (item) await driver.click(item.element, `taking "${other.name}" out of ${name}`);
    const isStillNamed = named.includes(fold(other.name)) && popup.shown === shown;
    if (!item || isStillNamed) throw notKeptError(field, picked, shown ?? '');
  }
}

/** Ends the choosing, and leaves the field with the `picked` values alone. */
export async function finishPicking(
  field: FieldHandle,
  popup: FieldPopup,
  picked: string[],
  shownBefore = '',
): Promise<void> {
  await removeOtherTags(field, popup, picked);
  if (mayHoldOthers(field, popup, picked, shownBefore)) await unchooseOthers(field, popup, picked);
  await popup.close();
}
