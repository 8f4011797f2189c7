import { waitFor } from '../driver.js';
import { OpenList } from '../open-list.js';
import { FieldPopup } from '../popup.js';
import type { FieldHandle } from './widget.js';

export interface Suggested {
  text: string;
  suggestions: string[];
}

/** Types each text in a box, and reads the list that this brings. */
export async function* suggestionsFor(field: FieldHandle, texts: Iterable<string>): AsyncGenerator<Suggested> {
  const { driver, name, controlOn } = field;
  const popup = new FieldPopup(field);
  const list = new OpenList(driver, () => popup.items, 'undrawn');
  for (const text of texts) {
    const { element } = await waitFor(driver, controlOn);
    await driver.type(element, text, { method: 'paste', keepsFocus: true }, `typing "${text}" in ${name}`);
    const items = await list.all();
    yield { text, suggestions: items.filter(({ isDisabled }) => !isDisabled).map((item) => item.name) };
  }
}
