import { findFaces, offersList, shownBy } from '../detect/forms/faces.js';
import { SEARCH } from '../detect/forms/words.js';
import { plain } from '../detect/wording.js';
import { outlineOf } from '../dom/outline.js';
import { fold } from '../dom/text.js';
import { contains } from '../dom/tree.js';
import type { Snapshot } from '../model/snapshot.js';
import type { Setting } from '../model/task.js';
import { optionsOn, type Cascade, type Named, type SearchForm } from './search-form.js';
import type { Visitor } from './visitor.js';

const MOST_OPENED = 6;

/** A box for words may suggest popular searches, which are no list of all that there is. */
function isDropDown(box: Named): boolean {
  const { readonly, placeholder = '' } = box.element.attribs;
  const asksForWords = box.label === null || SEARCH.test(plain(`${box.label} ${placeholder}`));
  return readonly !== undefined || (offersList(box) && !asksForWords);
}

/** The form's drop-downs that are no `<select>`: boxes that open a list, and widgets with no box at all. */
function dropDownsOf(page: Snapshot, { detected, boxes, controls }: SearchForm): Named[] {
  const faces = findFaces(page).flatMap((face): Named[] => {
    const { label, element } = face;
    if (!label || !offersList(face) || !contains(detected.element, element)) return [];
    const own = controls.find(({ names }) => names.some((name) => fold(name) === fold(label)));
    if (own && !boxes.includes(own)) return [];
    return [{ ...face, name: own?.name ?? label, role: 'filter', domain: 'text' }];
  });
  const others = boxes.filter((box) => isDropDown(box) && !faces.some(({ name }) => name === box.name));
  return [...others, ...faces].slice(0, MOST_OPENED);
}

/** The options of a drop-down, by opening it once `above` is set. None if it opens no list. */
async function openOptions(visitor: Visitor, form: SearchForm, name: string, above: Setting[] = []): Promise<string[]> {
  let options: string[] = [];
  await visitor.lookAtForm(form, [...above, [name, '']], async (filler) => {
    await filler.fill(above);
    options = await filler.options(name);
  });
  return options;
}

/** Settings that give a list a value: its first option, under those of its own parents. */
function firstChoiceOf(page: Snapshot, list: Named): Setting[] {
  const above = list.cascade?.parents ?? [];
  const [option] = list.cascade?.optionsUnder.get(JSON.stringify(above)) ?? optionsOn(page, list);
  return option === undefined ? [] : [...above, [list.name, option]];
}

/** Set if an empty list fills once the fields `above` it are chosen. */
async function cascadeOf(
  visitor: Visitor,
  form: SearchForm,
  name: string,
  above: Setting[],
): Promise<Cascade | undefined> {
  const options = above.length > 0 ? await openOptions(visitor, form, name, above) : [];
  if (options.length === 0) return undefined;
  return { parents: above, optionsUnder: new Map([[JSON.stringify(above), options]]), optionsOn: new WeakMap() };
}

/** The form with its scripted drop-downs among the choices. Their options are known only once they have been opened. */
export async function withScriptedLists(visitor: Visitor, page: Snapshot, form: SearchForm): Promise<SearchForm> {
  const placeOf = ({ element }: Named): number => outlineOf(page).order(element);
  const fromTop = (controls: Named[]): Named[] => controls.toSorted((a, b) => placeOf(a) - placeOf(b));
  const lists: Named[] = [];
  for (const control of fromTop(dropDownsOf(page, form))) {
    const texts = await openOptions(visitor, form, control.name);
    const parent = fromTop([...form.choices, ...lists]).findLast((other) => placeOf(other) < placeOf(control));
    const above = texts.length === 0 && parent ? firstChoiceOf(page, parent) : [];
    const cascade = await cascadeOf(visitor, form, control.name, above);
    if (texts.length < 2 && !cascade) continue;
    const shown = fold(shownBy(page, control));
    const options = texts.map((text) => ({
      text,
      value: text,
      element: control.element,
      selected: fold(text) === shown,
      disabled: false,
    }));
    lists.push({ ...control, role: 'filter', domain: 'options', options, isScripted: true, cascade });
  }
  const isListed = ({ name }: Named): boolean => lists.some((list) => list.name === name);
  return {
    ...form,
    controls: fromTop([...form.controls.filter((control) => !isListed(control)), ...lists]),
    boxes: form.boxes.filter((box) => !isListed(box)),
    choices: fromTop([...form.choices, ...lists]),
  };
}

/** The options of each scripted child whose parents a query sets. */
export async function childOptions(
  visitor: Visitor,
  form: SearchForm,
  settings: Setting[],
): Promise<{ cascade: Cascade; options: string[] }[]> {
  const children: { cascade: Cascade; options: string[] }[] = [];
  for (const { name, cascade } of form.choices) {
    const above = settings.filter(([field]) => cascade?.parents.some(([parent]) => parent === field));
    if (above.length !== cascade?.parents.length) continue;
    const key = JSON.stringify(above);
    const options = cascade.optionsUnder.get(key) ?? (await openOptions(visitor, form, name, above));
    cascade.optionsUnder.set(key, options);
    children.push({ cascade, options });
  }
  return children;
}
