import { findFaces, offersList, shownBy } from '../detect/forms/faces.js';
import { SEARCH } from '../detect/forms/words.js';
import { plain } from '../detect/wording.js';
import { fold } from '../dom/text.js';
import { contains } from '../dom/tree.js';
import type { Snapshot } from '../model/snapshot.js';
import type { Named, SearchForm } from './search-form.js';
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

/** The form with its scripted drop-downs among the choices. Their options are known only once they have been opened. */
export async function withScriptedLists(visitor: Visitor, page: Snapshot, form: SearchForm): Promise<SearchForm> {
  const lists: Named[] = [];
  for (const control of dropDownsOf(page, form)) {
    const texts = await visitor.options(form, control.name);
    if (texts.length < 2) continue;
    const shown = fold(shownBy(page, control));
    const options = texts.map((text) => ({
      text,
      value: text,
      element: control.element,
      selected: fold(text) === shown,
      disabled: false,
    }));
    lists.push({ ...control, role: 'filter', domain: 'options', options, isScripted: true });
  }
  const listFor = ({ name }: Named): Named | undefined => lists.find((list) => list.name === name);
  const added = lists.filter(({ name }) => !form.controls.some((control) => control.name === name));
  return {
    ...form,
    controls: [...form.controls.map((control) => listFor(control) ?? control), ...added],
    boxes: form.boxes.filter((box) => !listFor(box)),
    choices: [...form.choices, ...lists],
  };
}
