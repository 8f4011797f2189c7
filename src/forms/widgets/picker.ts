import type { Control } from '../../detect/forms/controls.js';
import { offersList, shownBy } from '../../detect/forms/faces.js';
import { fold } from '../../dom/text.js';
import { TemplateMismatchError } from '../../model/errors.js';
import type { Input } from '../../model/task.js';
import { waitFor } from '../driver.js';
import { holds, unlessMismatch, valueOf } from '../naming.js';
import { FieldPopup } from '../popup.js';
import { daysIn, type WrittenDay } from '../written-days.js';
import { pickDays } from './calendar.js';
import { listOptions, pickItems } from './list.js';
import { notKeptError, type FieldHandle, type WidgetDriver } from './widget.js';

const MOST_ATTEMPTS = 3;

const isDisabled = ({ element: { attribs } }: Control): boolean =>
  'disabled' in attribs || attribs['aria-disabled'] === 'true';
const areSameDays = (a: WrittenDay[], b: WrittenDay[]): boolean => JSON.stringify(a) === JSON.stringify(b);

/** A field that is set by clicks on what it opens, which is a list or a calendar. A read-only box that opens neither is assigned. */
export class PickerWidget implements WidgetDriver {
  readonly #field: FieldHandle;
  #attempts = 0;
  #way: 'list' | 'calendar' | 'assign' | undefined;
  /** What the field showed once its list was worked, which need not be the option's own text. */
  #picked: string | undefined;

  constructor(field: FieldHandle) {
    this.#field = field;
  }

  async set(input: Input): Promise<boolean> {
    const field = this.#field;
    const control = await this.#enabledControl();
    if (this.#holds(control, input)) return false;
    if (this.#attempts++ >= MOST_ATTEMPTS) throw notKeptError(field, input, shownBy(field.driver.page.dom, control));
    field.note('picked');
    const popup = new FieldPopup(field);
    const days = this.#daysOf(input);
    const canAssign = control.kind === 'text' && !offersList(control);
    const isLastResort = canAssign && (input === '' || this.#way === 'assign' || this.#attempts === MOST_ATTEMPTS);
    if (!isLastResort)
      await (days.length > 0 && canAssign ? this.#openAt(popup, control, String(input)) : popup.open());

    if (!isLastResort && popup.calendar && days.length > 0) {
      this.#way = 'calendar';
      await pickDays(field, popup, days);
    } else if (canAssign && (isLastResort || popup.items.length === 0 || days.length > 0))
      await this.#assign(String(input));
    else await this.#pickFromList(popup, [input].flat());
    return true;
  }

  async options(): Promise<string[]> {
    const field = this.#field;
    const control = await this.#enabledControl();
    const popup = new FieldPopup(field);
    await popup.open();
    if (popup.items.length > 0) return listOptions(field, popup, control);
    // A drop-down may rightly be empty, as the child of a parent with no children is.
    const mustBeTyped = control.kind === 'text' && !('readonly' in control.element.attribs);
    const isEmptyList = offersList(control) && !mustBeTyped && popup.hasOpened;
    if (isEmptyList || isDisabled(control)) return [];
    const reason = `a click on it opens no list. If it suggests only what is typed, list the values or give a \`file\``;
    throw new TemplateMismatchError(`${field.name} has no options to go through: ${reason}`, field.name);
  }

  /** A child in a cascade is disabled until its options have come. */
  async #enabledControl(): Promise<Control> {
    const { driver, patience, controlOn } = this.#field;
    let control = await waitFor(driver, controlOn, patience);
    while (isDisabled(control) && (await driver.waitForChange('brief'))) control = await waitFor(driver, controlOn);
    return control;
  }

  /** Where the text leaves the order of day and month open, the second attempt takes the other one. */
  #daysOf(input: Input): WrittenDay[] {
    const { dateFormat } = this.#field;
    const text = String(input);
    const guess = /\d\.\d/.test(text) !== (this.#attempts === 2);
    return daysIn(text, dateFormat ? dateFormat.indexOf('d') < dateFormat.indexOf('M') : guess);
  }

  #holds(control: Control, input: Input): boolean {
    const { driver, name } = this.#field;
    const shown = shownBy(driver.page.dom, control);
    if (this.#way === 'list') return shown === this.#picked;
    if (control.kind === 'text' && holds(control, input, name, this.#way !== undefined)) return true;
    if (this.#way !== 'calendar') return fold(shown) === fold(String(input));
    // A calendar writes the day in its own way.
    const readings = (text: string): WrittenDay[][] => [daysIn(text, true), daysIn(text, false)];
    const [dayFirst, monthFirst] = readings(String(input));
    const isSure = areSameDays(dayFirst!, monthFirst!);
    const inBox = control.kind === 'text' ? valueOf(control) : shown;
    return (
      fold(inBox) === fold(String(input)) || (isSure && readings(inBox).some((days) => areSameDays(days, dayFirst!)))
    );
  }

  /** Most calendars open at the date that their box shows, which saves turning them. The box is then put back as it was. */
  async #openAt(popup: FieldPopup, control: Control, text: string): Promise<void> {
    const { driver, name } = this.#field;
    const original = control.element.attribs.value ?? '';
    const show = async (value: string): Promise<void> => {
      if (popup.control) await driver.type(popup.control.element, value, { method: 'show' }, `opening ${name}`);
    };
    const isHinted = popup.calendar === undefined;
    if (isHinted) await show(text);
    await popup.open();
    if (isHinted && popup.control?.element.attribs.value === text) await show(original);
  }

  async #assign(text: string): Promise<void> {
    const { driver, name, controlOn } = this.#field;
    const { backing, element } = await waitFor(driver, controlOn);
    this.#way = 'assign';
    await driver.type(backing ?? element, text, { method: 'assign' }, `setting ${name} to "${text}"`);
  }

  async #pickFromList(popup: FieldPopup, values: string[]): Promise<void> {
    const { driver, controlOn } = this.#field;
    const outcome = await pickItems(this.#field, popup, values);
    // A click may be lost. A field that stays the same after a second one writes the option in its own way.
    const isRight = outcome === 'taken' || (outcome === 'unchanged' && this.#attempts > 1);
    await driver.leaveField();
    const { dom } = driver.page;
    this.#way = 'list';
    this.#picked = isRight ? unlessMismatch(() => shownBy(dom, controlOn(dom))) : undefined;
  }
}
