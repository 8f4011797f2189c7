import { findSubmit, type Control } from '../detect/forms/controls.js';
import { textOf } from '../dom/text.js';
import { TemplateMismatchError, failureError, replyError } from '../model/errors.js';
import { isNewDocument, type Exchange, type Page, type Patience } from '../model/page.js';
import type { Setting } from '../model/task.js';
import type { Form, Step } from '../template/template.js';
import { waitFor, waitForTarget, type PageDriver } from './driver.js';
import { controlFinder, dateFormatOf, isFreeText } from './field-handle.js';
import { controlNames, controlsOn, unlessMismatch, widgetOf } from './naming.js';
import { performStep } from './steps.js';
import { controlWidget } from './widgets/control.js';
import { linksWidget } from './widgets/links.js';
import { suggestionsFor, type Suggested } from './widgets/suggestions.js';
import { TextWidget } from './widgets/text.js';
import type { FieldHandle, Scripted, WidgetDriver } from './widgets/widget.js';

/** The form that takes just these settings, in plain controls: a sign-in, a `fill` step, or a trial query of `init`. */
export function formFor(settings: Setting[], more: Pick<Form, 'within' | 'submit'> = {}): Form {
  const fields = settings.map(([name, input]): Form['fields'][number] => ({
    name,
    domain: { kind: 'list', inputs: [input] },
    widget: { kind: 'control' },
  }));
  return { ...more, fields, after: [], split: [] };
}

/** Runs a step of the template, and gives whether its target was there. */
export function runStep(driver: PageDriver, step: Step, value?: string): Promise<boolean> {
  const fill = (settings: Setting[], patience: Patience): Promise<void> =>
    new FormFiller(driver, formFor(settings, { submit: 'none' }), patience).fill(settings);
  return performStep(driver, fill, step, value);
}

/** Fills in one form once, and submits it. */
export class FormFiller {
  /** Whether any field had to be set. */
  hasChangedFields = false;
  /** The page just before the last field was set. */
  beforeLastChange: Page | undefined;
  /** How the form was submitted, in words. */
  submittedBy = 'setting its fields';
  /** The fields that were set through a script. */
  readonly scripted = new Map<string, Scripted>();
  readonly #fields = new Map<string, FieldHandle>();
  readonly #driver: PageDriver;
  readonly #form: Form;
  readonly #patience: Patience | undefined;
  readonly #exchangesAtStart: number;
  #exchangesBeforeLastChange: number | undefined;

  constructor(driver: PageDriver, form: Form, patience?: Patience) {
    this.#driver = driver;
    this.#form = form;
    this.#patience = patience;
    this.#exchangesAtStart = driver.exchanges.length;
  }

  /** Whether anything that was done to the form so far made the page ask the site for something. */
  get hasRequested(): boolean {
    return this.#driver.exchanges.length > this.#exchangesAtStart;
  }

  /** The requests since the last field began to be set. */
  get lastExchanges(): Exchange[] {
    return this.#driver.exchanges.slice(this.#exchangesBeforeLastChange ?? Infinity);
  }

  /** Sets every value, and goes round again until all hold, since a later field or a late script may wipe an earlier one. */
  async fill(settings: Setting[]): Promise<void> {
    const widgets = settings.map(([name]) => this.#widget(name));
    for (let round = 0, isSettled = false; !isSettled; round++) {
      isSettled = true;
      for (const [at, [name, input]] of settings.entries()) {
        // The focus goes straight from one box to the next, since a range picker drops its first date if it is left.
        if (this.#driver.isInField && this.#controlOf(name)?.kind !== 'text') await this.#driver.leaveField();
        const before = this.#driver.page;
        const exchanges = this.#driver.exchanges.length;
        if (!(await widgets[at]!.set(input, round))) continue;
        isSettled = false;
        this.hasChangedFields = true;
        this.beforeLastChange = before;
        this.#exchangesBeforeLastChange = exchanges;
        if (at === settings.length - 1 && this.#hasSentItself(settings)) return;
      }
      await this.#driver.leaveField();
    }
  }

  /** A split's field is needed only once a query is capped, and a wrong name should not wait until then. */
  async checkSplitFields(): Promise<void> {
    for (const split of this.#form.split) {
      if (split.kind !== 'range' && widgetOf(this.#form, split.control).kind === 'control')
        await waitFor(this.#driver, (dom) => this.#field(split.control).controlOn(dom));
      // The next split's field may appear only once this one is chosen.
      if (split.kind === 'options') return;
    }
  }

  async options(field: string): Promise<string[]> {
    const widget = this.#widget(field);
    const options = await (widget.options ? widget : controlWidget(this.#field(field))).options!();
    const { failure, errorReply } = this.#driver.page;
    if (failure && (options.length === 0 || this.hasRequested)) throw failureError(failure);
    if (errorReply && options.length === 0) throw replyError(errorReply);
    return options;
  }

  /** What a box suggests for each of these texts. */
  suggestions(field: string, texts: Iterable<string>): AsyncGenerator<Suggested> {
    this.hasChangedFields = true;
    return suggestionsFor(this.#field(field), texts);
  }

  /** Clicks the template's `submit`, else the form's own button, else presses Enter. */
  async submit(): Promise<Page> {
    const driver = this.#driver;
    const { submit, within } = this.#form;
    if (submit === 'none' || this.#isSentByLinks()) return driver.page;
    if (submit && submit !== 'enter') {
      this.submittedBy = `clicking ${submit}`;
      return driver.click(await waitForTarget(driver, submit), this.submittedBy);
    }

    const controls = this.#controls();
    // A form of nothing but widgets has no controls, so its button is sought near its box.
    const anchors =
      controls.length === 0 && within ? [await waitForTarget(driver, within)] : controls.map(({ element }) => element);
    const button = submit === 'enter' ? undefined : findSubmit(driver.page.dom, anchors);
    if (button) {
      this.submittedBy = `clicking the button "${textOf(button) || button.attribs.value || button.name}"`;
      return driver.click(button, this.submittedBy);
    }
    const control = controls.findLast(({ kind, visible }) => kind === 'text' && visible) ?? controls.at(-1);
    if (!control)
      throw new TemplateMismatchError('the form has no search button that can be found; name it in `submit`');
    this.submittedBy = `pressing Enter in ${control.label ?? control.names[0] ?? 'its last field'}`;
    return driver.press('Enter', control.element);
  }

  /** A form that its last field sends may be gone from the page that follows, and then cannot be read back. */
  #hasSentItself(settings: Setting[]): boolean {
    if (this.#form.submit !== 'none') return false;
    const { page } = this.#driver;
    return this.#controls().length === 0 || (settings.length === 1 && isNewDocument(page));
  }

  /** Filter links do the asking themselves. */
  #isSentByLinks(): boolean {
    const { submit, fields, split } = this.#form;
    const hasOnlyLinks = fields.every(({ widget }) => widget.kind === 'links' && !widget.open);
    return !submit && split.length === 0 && hasOnlyLinks && this.hasRequested;
  }

  #controlOf(name: string): Control | undefined {
    return unlessMismatch(() => this.#field(name).controlOn(this.#driver.page.dom));
  }

  /** Those of the named controls that the page has. If the template names none, the whole form's. */
  #controls(): Control[] {
    const names = controlNames(this.#form);
    if (names.length === 0) return controlsOn(this.#driver.page.dom, this.#form);
    return names.flatMap((name) => this.#controlOf(name) ?? []);
  }

  #field(name: string): FieldHandle {
    const form = this.#form;
    const field = this.#fields.get(name) ?? {
      name,
      driver: this.#driver,
      patience: this.#patience,
      controlOn: controlFinder(form, name),
      dateFormat: dateFormatOf(form, name),
      isFreeText: isFreeText(form, name),
      note: (way) => void this.scripted.set(name, way),
    };
    this.#fields.set(name, field);
    return field;
  }

  #widget(name: string): WidgetDriver {
    const widget = widgetOf(this.#form, name);
    const field = this.#field(name);
    if (widget.kind === 'control') return controlWidget(field);
    if (widget.kind === 'suggest') return new TextWidget(field, widget.pick);
    if (widget.kind === 'links') return linksWidget(field, widget.each, widget.open);
    return {
      // What steps have done cannot be read back, so they run once.
      set: async (input, round) => {
        field.note('picked');
        for (const step of round === 0 ? widget.steps : []) await runStep(this.#driver, step, String(input));
        return round === 0;
      },
    };
  }
}
