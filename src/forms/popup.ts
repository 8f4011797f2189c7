import type { Element } from 'domhandler';
import type { Control } from '../detect/forms/controls.js';
import { shownBy, widgetBoxes } from '../detect/forms/faces.js';
import { outlineOf } from '../dom/outline.js';
import { isRow } from '../dom/table.js';
import { isOutOfSight } from '../dom/text.js';
import { closest, contains, lineage } from '../dom/tree.js';
import type { Popup } from './driver.js';
import { readCalendar, type CalendarView } from './calendar-view.js';
import { itemsIn } from './list-items.js';
import { unlessMismatch } from './naming.js';
import type { FieldHandle } from './widgets/widget.js';

/** What a field opens: the box that ARIA ties to it, or else whatever has appeared since this was made. */
export class FieldPopup {
  readonly #field: FieldHandle;
  readonly #earlier: Set<string>;
  #wasClicked = false;

  constructor(field: FieldHandle) {
    this.#field = field;
    this.#earlier = new Set(field.driver.popups.map(({ id }) => id));
  }

  /** A page may hide the form from ARIA, or draw it anew, while a list is open. */
  get control(): Control | undefined {
    return unlessMismatch(() => this.#field.controlOn(this.#field.driver.page.dom));
  }

  /** What the field shows as its value. */
  get shown(): string | undefined {
    const { control } = this;
    return control && shownBy(this.#field.driver.page.dom, control);
  }

  /** The items of the list that is open. */
  get items(): Element[] {
    if (this.calendar) return [];
    const tied = this.#tiedBoxes();
    const fresh = this.#outermost(this.#field.driver.popups.filter(({ id }) => !this.#earlier.has(id)));
    // Typing may also bring results, which are no list to choose from.
    const isList = ({ element, isAtFocus }: Popup): boolean =>
      this.#wasClicked || (isAtFocus && !closest(element, isRow));
    const candidates = [
      tied.filter((box) => !isOutOfSight(box)),
      fresh.filter(({ element }) => tied.some((box) => contains(element, box))).map(({ element }) => element),
      fresh.filter(isList).map(({ element }) => element),
    ];
    const longest = (boxes: Element[]): Element[] =>
      boxes.map(itemsIn).reduce((best, items) => (items.length >= best.length ? items : best), []);
    const own = this.control?.element;
    const isApart = (box: Element): boolean => !own || !contains(own, box) || itemsIn(box).length > 1;
    return candidates.map((boxes) => longest(boxes.filter(isApart))).find(({ length }) => length > 0) ?? [];
  }

  /** Whether a list is open. A single item may be no more than the tag of what was chosen. */
  get isOpen(): boolean {
    const expanded = this.control?.element.attribs['aria-expanded'];
    return expanded !== 'false' && this.items.length > (expanded === 'true' ? 0 : 1);
  }

  /** Whether the field has reacted to being opened, even if it has nothing to offer. */
  get hasOpened(): boolean {
    const isExpanded = this.control?.element.attribs['aria-expanded'] === 'true';
    return isExpanded || this.#field.driver.popups.some(({ id }) => !this.#earlier.has(id));
  }

  /** The calendar that is open. Both ends of a range may share one, so it need not be new. */
  get calendar(): CalendarView | undefined {
    const { driver } = this.#field;
    const tied = this.#tiedBoxes().filter((box) => !isOutOfSight(box));
    const boxes = [...this.#outermost(driver.popups).map(({ element }) => element), ...tied];
    for (const box of boxes.toReversed()) {
      const calendar = readCalendar(box);
      if (calendar) return calendar;
    }
    return undefined;
  }

  /** Clicks the field, and if that opens nothing, presses the key that opens a list. Gives whether anything is open. */
  async open(): Promise<boolean> {
    const { driver, name } = this.#field;
    const isOpen = (): boolean => this.calendar !== undefined || this.items.length > 0;
    const isExpanded = (): boolean => this.control?.element.attribs['aria-expanded'] === 'true';
    const wasOpen = isOpen() || isExpanded();
    const showing = driver.popups.map(({ id }) => id);
    const click = async (): Promise<void> => {
      const { element } = this.#field.controlOn(driver.page.dom);
      await driver.click(element, `opening ${name}`, widgetBoxes(driver.page.dom, element).at(-1));
      this.#wasClicked = true;
      while (!isOpen() && (await driver.waitForChange('brief')));
    };
    await click();
    // A click on what is open may close it.
    const hasClosedBox = showing.some((id) => !driver.popups.some((popup) => popup.id === id));
    if ((wasOpen || hasClosedBox) && !isOpen()) await click();
    if (!isOpen() && !isExpanded() && this.control) await driver.press('ArrowDown', this.control.element);
    return isOpen();
  }

  /** A list that takes several values stays open, and may cover the rest of the form. */
  async close(): Promise<void> {
    if (this.isOpen) await this.#field.driver.press('Escape');
  }

  #tiedBoxes(): Element[] {
    const element = this.control?.element;
    if (!element) return [];
    const outline = outlineOf(this.#field.driver.page.dom);
    const ids = lineage(element, 3).flatMap(({ attribs }) =>
      `${attribs['aria-controls']} ${attribs['aria-owns']}`.split(/\s+/),
    );
    // A search box may be said to control the results.
    const isForChoosing = (box: Element): boolean =>
      this.#wasClicked || /listbox|menu|tree|dialog/.test(box.attribs.role ?? '') || 'aria-expanded' in element.attribs;
    return [...new Set(ids)].flatMap((id) => outline.byId(id, element) ?? []).filter(isForChoosing);
  }

  #outermost(popups: Popup[]): Popup[] {
    const own = this.control?.element;
    const apart = popups.filter(({ element }) => !own || !contains(element, own));
    return apart.filter((inner) => !apart.some((outer) => outer !== inner && contains(outer.element, inner.element)));
  }
}
