import type { Element } from 'domhandler';
import type { Control } from '../../detect/forms/controls.js';
import { offersList, shownBy } from '../../detect/forms/faces.js';
import { locateVisible } from '../../dom/locate.js';
import { fold } from '../../dom/text.js';
import { NonRetryableError, failureError } from '../../model/errors.js';
import type { Input } from '../../model/task.js';
import type { Locator } from '../../template/template.js';
import { waitFor, type Typing } from '../driver.js';
import { holds, unlessMismatch, valueOf } from '../naming.js';
import { OpenList } from '../open-list.js';
import { FieldPopup } from '../popup.js';
import { finishPicking } from './multi-select.js';
import { PickerWidget } from './picker.js';
import { notKeptError, type FieldHandle, type WidgetDriver } from './widget.js';

/** Each is tried once the one before has left the box without its value. */
const TYPING_METHODS: Typing['method'][] = ['paste', 'keys', 'assign'];
const TAKES_KEYS = /^(text|search|email|tel|url|password|number)$/i;
const MOST_LISTED = 20;

/**
 * A box to type in. If that brings a list which has the value, the value is clicked. If the box drops what was typed and
 * has a list or a calendar, it is worked through that. With `suggestions`, the value counts only once it is clicked there.
 */
export class TextWidget implements WidgetDriver {
  readonly #field: FieldHandle;
  readonly #suggestions: Locator | undefined;
  #wasTyped = false;
  #opens: 'list' | 'calendar' | undefined;
  /** What the field showed after a click on a suggestion, which need not be what was typed. */
  #picked: string | undefined;
  #picker: PickerWidget | undefined;

  constructor(field: FieldHandle, suggestions?: Locator) {
    this.#field = field;
    this.#suggestions = suggestions;
  }

  async set(input: Input, round: number): Promise<boolean> {
    const field = this.#field;
    const { driver, name } = field;
    const control = await waitFor(driver, field.controlOn, field.patience);
    if (!this.#picker && this.#holds(control, input)) return false;
    if (this.#needsPicker(input, round)) this.#picker ??= new PickerWidget(field);
    if (this.#picker) return this.#picker.set(input);

    const method = TYPING_METHODS[round];
    if (!method) throw notKeptError(field, input, valueOf(control));
    const { element, backing, visible } = control;
    const isEditable = visible && !backing && !('readonly' in element.attribs);
    const takesKeys = isEditable && TAKES_KEYS.test(element.attribs.type ?? 'text');
    const keepsFocus = this.#suggestions !== undefined || offersList(control);
    const popup = new FieldPopup(field);
    const shownBefore = popup.shown;
    const text = String(input);
    this.#wasTyped = true;
    const typing: Typing = { method: takesKeys ? method : 'assign', keepsFocus };
    await driver.type(backing ?? element, text, typing, `setting ${name} to "${text}"`);
    if (driver.isInField || round > 0 || backing) field.note('typed');
    if (this.#suggestions) await this.#pickSuggestion(this.#suggestions, text);
    else if (driver.isInField) await this.#takeOffer(popup, control, text, shownBefore);
    return true;
  }

  options(): Promise<string[]> {
    return new PickerWidget(this.#field).options();
  }

  #holds(control: Control, input: Input): boolean {
    const { driver, name } = this.#field;
    if (this.#picked !== undefined) return shownBy(driver.page.dom, control) === this.#picked;
    if (this.#suggestions) return false;
    const showsValue = offersList(control) && fold(shownBy(driver.page.dom, control)) === fold(String(input));
    return showsValue || holds(control, input, name, this.#wasTyped);
  }

  #needsPicker(input: Input, round: number): boolean {
    if (Array.isArray(input) && input.length > 1) return true;
    // A list that filters as one types drops any other text. A mask may only want each key pressed.
    return this.#picked === undefined && (this.#opens === 'list' || (this.#opens === 'calendar' && round > 1));
  }

  async #takeOffer(popup: FieldPopup, control: Control, text: string, shownBefore?: string): Promise<void> {
    const { driver, isFreeText } = this.#field;
    const { type, role } = control.element.attribs;
    if (popup.calendar) this.#opens = 'calendar';
    // A suggestion of a search box often leads away, to one record.
    const isSearchBox = (type === 'search' || role === 'searchbox') && !offersList(control);
    if (popup.calendar || isFreeText || isSearchBox || type === 'password' || text === '') return;
    const list = new OpenList(driver, () => popup.items, 'undrawn');
    let item = await list.findExactly(text);
    while (!item && offersList(control) && (await driver.waitForChange('brief'))) item = await list.findExactly(text);
    if (offersList(control) || list.seen.size > 0) this.#opens = 'list';
    if (!item || item.isDisabled) return;
    await this.#pick(item.element, text);
    await finishPicking(this.#field, popup, [item.name], shownBefore);
    await this.#remember();
  }

  async #pickSuggestion(suggestions: Locator, text: string): Promise<void> {
    const { driver, name } = this.#field;
    const list = new OpenList(driver, ({ dom }) => locateVisible(dom, suggestions), 'undrawn');
    let item = await list.findExactly(text);
    while (!item && (await driver.waitForChange('long'))) item = await list.findExactly(text);
    const { failure } = driver.page;
    if (!item && failure) throw failureError(failure);
    const offered = [...list.seen.keys()].slice(0, MOST_LISTED).join(', ') || 'nothing';
    // The template is right, and this one value is unknown to the site.
    if (!item) throw new NonRetryableError(`${name} does not suggest "${text}". It suggests: ${offered}`);
    await this.#pick(item.element, text);
    await this.#remember();
  }

  async #pick(item: Element, text: string): Promise<void> {
    this.#field.note('picked');
    await this.#field.driver.click(item, `picking "${text}"`);
  }

  async #remember(): Promise<void> {
    const { driver, controlOn } = this.#field;
    await driver.leaveField();
    const { dom } = driver.page;
    this.#picked = unlessMismatch(() => shownBy(dom, controlOn(dom)));
  }
}
