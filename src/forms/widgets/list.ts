import type { Element } from 'domhandler';
import { realOptions, type Control, type Option } from '../../detect/forms/controls.js';
import { fold, isOutOfSight, textInSight } from '../../dom/text.js';
import { descendants, lineage } from '../../dom/tree.js';
import { NonRetryableError, RetryableError } from '../../model/errors.js';
import { isChosenItem, takesSeveral } from '../list-items.js';
import { missingOptionError } from '../naming.js';
import { OpenList, type ListItem } from '../open-list.js';
import type { FieldPopup } from '../popup.js';
import { finishPicking, namedBy, tagsOf } from './multi-select.js';
import type { FieldHandle } from './widget.js';

const MOST_LEVELS = 8;

const listOf = ({ driver }: FieldHandle, popup: FieldPopup): OpenList =>
  new OpenList(driver, () => popup.items, 'always');

function isEditable(element: Element): boolean {
  const { name, attribs } = element;
  const isTextBox = name === 'input' && /^(text|search|)$/.test(attribs.type ?? '') && !('readonly' in attribs);
  return isTextBox && attribs['aria-hidden'] !== 'true' && !isOutOfSight(element);
}

/** The box that narrows a list as one types: the control itself, or one that has opened with the list. */
function filterBoxOf({ driver }: FieldHandle, popup: FieldPopup): Element | undefined {
  const own = popup.control?.element;
  if (own && isEditable(own)) return own;
  const around = lineage(popup.items[0] ?? own!, MOST_LEVELS);
  const opened = driver.popups.filter(({ element }) => around.includes(element));
  return opened.flatMap(({ element }) => descendants(element)).find(isEditable);
}

async function findItem(
  field: FieldHandle,
  popup: FieldPopup,
  list: OpenList,
  value: string,
): Promise<ListItem | undefined> {
  const { driver, name } = field;
  const filterBox = (): Element | undefined =>
    popup.control || popup.items[0] ? filterBoxOf(field, popup) : undefined;
  const isDrawn = list.drawn.some((item) => fold(textInSight(item)) === fold(value));
  if (isDrawn || !filterBox()) return list.find(value);
  for (const text of [value, '']) {
    const box = filterBox();
    if (box) await driver.type(box, text, { method: 'paste', keepsFocus: true }, `looking for "${value}" in ${name}`);
    // A filter may go by a code that the list does not show, so the whole list is tried next.
    if (text === '' && list.drawn.length === 0) await popup.open();
    let item = await list.find(value);
    while (!item && (await driver.waitForChange('brief'))) item = await list.find(value);
    if (item) return item;
  }
  return undefined;
}

/** A list that shows nothing may not have opened, so it is no proof that an option is missing. */
function notFoundError({ name }: FieldHandle, list: OpenList, value: string): Error {
  if (list.seen.size === 0) return new RetryableError(`${name} shows no options, so "${value}" cannot be chosen`);
  const enabled = [...list.seen.values()].filter(({ isDisabled }) => !isDisabled).map((item) => item.name);
  return missingOptionError(name, value, enabled);
}

/** Gives the name of the item, which is clicked unless it is chosen already. */
async function pickItem(field: FieldHandle, popup: FieldPopup, list: OpenList, value: string): Promise<string> {
  if (list.drawn.length === 0 && list.seen.size > 0) await popup.open();
  const item = await findItem(field, popup, list, value);
  if (!item || item.isDisabled) throw notFoundError(field, list, value);
  // ARIA also calls the item under the cursor selected, so the field has to show it too.
  const isHeld = isChosenItem(item.element) && (popup.shown?.includes(item.name) || takesSeveral(item.element));
  if (!isHeld) await field.driver.click(item.element, `choosing "${value}" for ${field.name}`);
  return item.name;
}

/** What a field shows after its values were clicked: them, another of its options, or just what it showed before. */
export type PickOutcome = 'taken' | 'other' | 'unchanged';

/** Clicks these values in the list of a field, which is open. */
export async function pickItems(field: FieldHandle, popup: FieldPopup, values: string[]): Promise<PickOutcome> {
  const list = listOf(field, popup);
  const shownBefore = popup.shown;
  const picked: string[] = [];
  for (const value of values) {
    // A list may leave out what is chosen already.
    const tag = tagsOf(field, popup).find(({ text }) => fold(text) === fold(value));
    if (tag) {
      picked.push(tag.text);
      continue;
    }
    const wasNamed = namedBy(popup).includes(fold(value));
    const item = await pickItem(field, popup, list, value);
    // In a list that does not mark what is chosen, the click has taken it out.
    if (wasNamed && !namedBy(popup).includes(fold(value)) && popup.control) await pickItem(field, popup, list, value);
    picked.push(item);
  }
  await finishPicking(field, popup, picked, shownBefore);
  const { shown } = popup;
  if (shown === undefined) return 'taken';
  if (list.seen.has(shown) && !picked.some((each) => each.startsWith(shown))) return 'other';
  const isShown = picked.every((each) => shown.includes(each));
  return shown === shownBefore && !isShown ? 'unchanged' : 'taken';
}

/** The options of the list that is open, less those that only say "all" or "choose". */
export async function listOptions(field: FieldHandle, popup: FieldPopup, control: Control): Promise<string[]> {
  const items = await listOf(field, popup).all();
  const stated = Number(items[0]?.element.attribs['aria-setsize']);
  if (stated > items.length)
    throw new NonRetryableError(`${field.name} says that it has ${stated} options, and its list shows ${items.length}`);
  await popup.close();
  const options = items.map(({ element, name, isDisabled }): Option => {
    const value = Object.entries(element.attribs).find(([attribute]) => /(^|-)value$/.test(attribute))?.[1];
    return { text: name, value: value ?? name, element, selected: false, disabled: isDisabled };
  });
  return realOptions({ ...control, kind: 'select', options }).map(({ text }) => text);
}
