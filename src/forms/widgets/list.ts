import type { Element } from 'domhandler';
import { realOptions, type Control, type Option } from '../../detect/forms/controls.js';
import { shownBy } from '../../detect/forms/faces.js';
import { fold, isOutOfSight, textInSight } from '../../dom/text.js';
import { descendants, lineage } from '../../dom/tree.js';
import { NonRetryableError } from '../../model/errors.js';
import { isChosenItem, takesSeveral } from '../list-items.js';
import { missingOptionError } from '../naming.js';
import { OpenList, type ListItem } from '../open-list.js';
import type { FieldPopup } from '../popup.js';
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

/**
 * Ends the choosing. A list that is still open takes several values, and may have opened with others than those
 * `picked`, which a click takes out again.
 */
export async function finishPicking(field: FieldHandle, popup: FieldPopup, picked: string[]): Promise<void> {
  const { driver, name } = field;
  const list = listOf(field, popup);
  const shown = popup.control ? shownBy(driver.page.dom, popup.control) : '';
  const rest = picked.reduce((text, each) => text.replace(each, ''), shown);
  const mayHoldOthers = popup.isOpen && /\p{L}|\d/u.test(rest);
  const chosen = mayHoldOthers ? (await list.all()).filter(({ element }) => isChosenItem(element)) : [];
  const others = chosen.filter((item) => !picked.includes(item.name));
  for (const other of others.length < chosen.length ? others : []) {
    const item = await list.findExactly(other.name);
    if (item) await driver.click(item.element, `taking "${other.name}" out of ${name}`);
  }
  await popup.close();
}

/** Clicks these values in the list of a field, which is open. Gives false if the field then shows another of its options. */
export async function pickItems(field: FieldHandle, popup: FieldPopup, values: string[]): Promise<boolean> {
  const { driver, name } = field;
  const list = listOf(field, popup);
  const picked = new Set<string>();
  for (const value of values) {
    if (list.drawn.length === 0 && (picked.size > 0 || list.seen.size > 0)) await popup.open();
    const item = await findItem(field, popup, list, value);
    const enabled = [...list.seen.values()].filter(({ isDisabled }) => !isDisabled).map((each) => each.name);
    if (!item || item.isDisabled) throw missingOptionError(name, value, enabled);
    picked.add(item.name);
    // ARIA also calls the item under the cursor selected, so the field has to show it too.
    const isShown = popup.control !== undefined && shownBy(driver.page.dom, popup.control).includes(item.name);
    const isHeld = isChosenItem(item.element) && (isShown || takesSeveral(item.element));
    if (!isHeld) await driver.click(item.element, `choosing "${value}" for ${name}`);
  }
  await finishPicking(field, popup, [...picked]);
  const shown = popup.control && shownBy(driver.page.dom, popup.control);
  return shown === undefined || [...picked].some((each) => each.startsWith(shown)) || !list.seen.has(shown);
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
