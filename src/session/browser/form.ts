import type { Control } from '../../detect/forms/controls.js';
import { NonRetryableError } from '../../model/errors.js';
import type { Element } from 'domhandler';
import type { Setting } from '../../model/task.js';
import type { Form, Widget } from '../../template/template.js';
import {
  TemplateMismatchError,
  controlNamed,
  controlNames,
  controlsOn,
  widgetOf,
  holds,
  namedLinks,
  optionNames,
  valueOf,
} from '../../forms/naming.js';
import type { View } from '../session.js';
import { WAYS, type Hands } from './hands.js';

/** Fills in and submits a template's form. */
export class FormDriver {
  /** Whether setting a value made the page ask the site for something. */
  hasAsked = false;
  /** The page just before the last value was set. */
  beforeLast: View | undefined;
  readonly #hands: Hands;
  readonly #form: Form;
  /** What each autocomplete read once its suggestion was picked. */
  readonly #picked = new Map<string, string>();

  readonly #typed = new Set<string>();

  constructor(hands: Hands, form: Form) {
    this.#hands = hands;
    this.#form = form;
  }

  /** Sets every value, then reads all back, since a later field or a late script may wipe an earlier one. */
  async fill(settings: Setting[]): Promise<void> {
    for (let way = 0; ; way++) {
      let isSettled = true;
      for (const setting of settings) {
        const isLast = setting === settings.at(-1);
        if (!(await this.#set(setting, way))) continue;
        isSettled = false;
        this.hasAsked ||= this.#hands.view.exchanges.length > 0;
        const isSent =
          isLast && this.#form.submit === 'none' && controlsOn(this.#hands.view.page, this.#form).length === 0;
        if (isSent) return;
      }
      if (isSettled) return;
    }
  }

  /** A split's field is needed only once a query is capped, and a wrong name should not wait until then. */
  async checkSplits(): Promise<void> {
    for (const split of this.#form.split) {
      if (split.kind !== 'range' && widgetOf(this.#form, split.control).kind === 'control')
        await this.#control(split.control);
      // The next split's field may appear only once this one is chosen.
      if (split.kind === 'options') return;
    }
  }

  async submit(): Promise<View> {
    const { submit, fields, split } = this.#form;
    // Filter links do the asking themselves.
    const isByLinks =
      !submit &&
      this.hasAsked &&
      split.length === 0 &&
      fields.every(({ widget }) => widget.kind === 'links' && !widget.open);
    if (submit === 'none' || isByLinks) return this.#hands.view;
    return this.#hands.submit(submit, controlsOn(this.#hands.view.page, this.#form), this.#form.within);
  }

  async options(field: string): Promise<string[]> {
    const widget = widgetOf(this.#form, field);
    if (widget.kind === 'links') return [...(await this.#links(widget, field)).keys()];
    const read = async (): Promise<string[]> => {
      const control = await this.#control(field);
      if (control.kind === 'select' || control.kind === 'radio') return optionNames(control);
      throw new TemplateMismatchError(`${field} has no options to go through: it is a ${control.kind} field`, field);
    };
    let options = await read();
    while (options.length === 0 && (await this.#hands.tab.linger('brief'))) options = await read();
    if (this.#hands.view.trouble && (options.length === 0 || this.hasAsked)) throw this.#hands.view.trouble;
    return options;
  }

  #control(name: string): Promise<Control> {
    return this.#hands.find((page) => controlNamed(page, name, this.#form.within, controlNames(this.#form)));
  }

  async #links({ each, open }: Extract<Widget, { kind: 'links' }>, field: string): Promise<Map<string, Element>> {
    if (open) await this.#hands.click(await this.#hands.target(open), `opening the list of ${field}`);
    return this.#hands.find((page) => {
      const links = namedLinks(page, each);
      if (links.size === 0) throw new TemplateMismatchError(`${each} matches nothing that is visible`, field);
      return links;
    });
  }

  /** Gives whether it had to do anything. */
  async #set([name, input]: Setting, way: number): Promise<boolean> {
    const widget = widgetOf(this.#form, name);
    const value = String(input);
    if (widget.kind === 'links' || widget.kind === 'steps') {
      if (way > 0) return false;
      if (widget.kind === 'steps') for (const step of widget.steps) await this.#hands.step(step, value);
      else await this.#follow(widget, name, value);
      return true;
    }
    const isRight = (control: Control): boolean =>
      widget.kind === 'suggest'
        ? this.#picked.get(name) === valueOf(control)
        : holds(control, input, name, this.#typed.has(name));
    const wrong = await this.#hands.find((page) => {
      const control = controlNamed(page, name, this.#form.within, controlNames(this.#form));
      return isRight(control) ? undefined : control;
    });
    if (!wrong) return false;
    if (way === WAYS)
      throw new NonRetryableError(`${name} does not keep the value "${value}"; it holds "${valueOf(wrong)}"`);
    this.#typed.add(name);
    this.beforeLast = this.#hands.view;
    if (widget.kind === 'control') await this.#hands.set(wrong, input, name, way);
    else {
      await this.#hands.pick(wrong, value, name, widget.pick);
      if (controlsOn(this.#hands.view.page, this.#form).length > 0)
        this.#picked.set(name, valueOf(await this.#control(name)));
    }
    return true;
  }

  async #follow(widget: Extract<Widget, { kind: 'links' }>, field: string, name: string): Promise<void> {
    const links = await this.#links(widget, field);
    // A filter link often ends in a count, which changes as records come and go.
    const bare = (text: string): string => text.replace(/\s*[([（]\s*[\d,. ]+[)\]）]$/, '');
    const link = links.get(name) ?? [...links].find(([text]) => bare(text) === bare(name))?.[1];
    if (!link) throw new NonRetryableError(`${field} no longer offers "${name}"`);
    await this.#hands.click(link, `choosing ${field} "${name}"`);
  }
}
