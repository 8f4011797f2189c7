import type { Element } from 'domhandler';
import { findSubmit, type Control } from '../../detect/forms/controls.js';
import { isClickable } from '../../detect/pagers/disabled.js';
import { locate, locateVisible } from '../../dom/locate.js';
import { fold, textOf } from '../../dom/text.js';
import { closest } from '../../dom/tree.js';
import { NonRetryableError } from '../../model/errors.js';
import { messageOf } from '../../model/halt.js';
import type { Snapshot } from '../../model/snapshot.js';
import type { Input } from '../../model/task.js';
import type { Hooks } from '../../template/hooks.js';
import { mapTexts } from '../../template/secrets.js';
import type { Locator, Step } from '../../template/template.js';
import { TemplateMismatchError, controlNamed, holds, optionNamed } from '../../forms/naming.js';
import type { Patience, View } from '../session.js';
import type { Tab } from './tab.js';

/** How many ways of setting a value are tried: pasting it, typing it key by key, and assigning it. */
export const WAYS = 3;
const TYPED = /^(text|search|email|tel|url|password|number)$/i;

/** Of the things that a locator matches, the one to click: a link or a button before mere text. */
export function clickTarget(page: Snapshot, locator: Locator): Element | undefined {
  const matches = locateVisible(page, locator);
  const clickable = matches.filter((match) => closest(match, isClickable));
  const choices = clickable.length > 0 ? clickable : matches;
  return locator.startsWith('text=') ? choices.toSorted((a, b) => textOf(a).length - textOf(b).length)[0] : choices[0];
}

/** What a person does on a page: sets a control, clicks, presses a key. Every view that results is vetted. */
export class Hands {
  readonly tab: Tab;
  readonly #vet: (view: View) => Promise<View>;
  readonly #hooks: Hooks | undefined;

  constructor(tab: Tab, vet: (view: View) => Promise<View>, hooks: Hooks | undefined) {
    this.tab = tab;
    this.#vet = vet;
    this.#hooks = hooks;
  }

  get view(): View {
    return this.tab.view!;
  }

  /** Gives what `look` finds, waiting for the page to bring it as long as `look` throws a TemplateMismatchError. */
  async find<T>(look: (page: Snapshot) => T, patience: Patience = 'long'): Promise<T> {
    for (;;) {
      try {
        return look(this.view.page);
      } catch (error) {
        if (!(error instanceof TemplateMismatchError)) throw error;
        const changed = await this.tab.linger(patience);
        if (!changed) throw this.view.trouble ?? error;
        await this.#vet(changed);
      }
    }
  }

  target(locator: Locator, patience?: Patience): Promise<Element> {
    return this.find((page) => {
      const element = clickTarget(page, locator);
      if (element) return element;
      throw new TemplateMismatchError(
        `${locator} matches ${locate(page, locator).length > 0 ? 'only hidden things' : 'nothing'}`,
      );
    }, patience);
  }

  async click(element: Element, description: string): Promise<View> {
    return this.#vet(await this.tab.click(element, description));
  }

  async press(key: string, on?: Element): Promise<View> {
    return this.#act(`pressing ${key}`, async () => {
      await (on ? this.tab.gesture(on, { kind: 'focus', selects: false }) : this.tab.begin());
      await this.tab.page!.keyboard.press(key);
    });
  }

  /** Sets a control in one of the WAYS. `stays` keeps the focus in it, as a list of suggestions needs. */
  async set(control: Control, input: Input, field: string, way = 0, stays = false): Promise<View> {
    const { kind, element, backing, visible } = control;
    const description = `setting ${field} to "${[input].flat().join('", "')}"`;
    if (kind === 'file') throw new TemplateMismatchError(`${field} takes a file, which a template cannot give`, field);
    if (kind === 'checkbox') return this.click(element, description);
    if (Array.isArray(input) && input.length !== 1 && !('multiple' in element.attribs))
      throw new TemplateMismatchError(`${field} takes one value at a time`, field);
    if (kind === 'radio') return this.click(optionNamed(control, String(input), field).element, description);
    const options = kind === 'select' && [input].flat().map((each) => optionNamed(control, each, field).element);
    const value = String(input);
    const takesKeys =
      visible && !backing && !('readonly' in element.attribs) && TYPED.test(element.attribs.type ?? 'text');

    return this.#act(description, async () => {
      const { tab } = this;
      await tab.highlight([element]);
      if (options) return tab.gesture(element, { kind: 'choose', options: tab.numbersOf(options) });
      const hasFocus =
        takesKeys && way < WAYS - 1 && (await tab.gesture(element, { kind: 'focus', selects: true })).kind === 'done';
      if (!hasFocus) return tab.gesture(backing ?? element, { kind: 'assign', value });
      const { keyboard } = tab.page!;
      if (value === '') await keyboard.press('Delete');
      else await (way === 0 ? keyboard.insertText(value) : keyboard.type(value));
      return tab.gesture(element, { kind: 'typed', leaves: !stays });
    });
  }

  /** Sets fields in order, and again those that the page has changed, until all hold their values. */
  async fill(fields: [string, Input][], within?: Locator, patience?: Patience): Promise<void> {
    const names = fields.map(([name]) => name);
    for (let way = 0; ; way++) {
      let isSettled = true;
      for (const [name, input] of fields) {
        const wrong = await this.find((page) => {
          const control = controlNamed(page, name, within, names);
          return holds(control, input, name, way > 0) ? undefined : control;
        }, patience);
        if (!wrong) continue;
        if (way === WAYS) throw new NonRetryableError(`${name} does not keep the value "${String(input)}"`);
        isSettled = false;
        const { exchanges } = await this.set(wrong, input, name, way);
        // A lone control that sends its form by itself may be gone from the page that follows.
        if (fields.length === 1 && exchanges.some(({ kind }) => kind === 'page')) return;
      }
      if (isSettled) return;
    }
  }

  /** Types a value and clicks the suggestion that reads the same. */
  async pick(control: Control, value: string, field: string, suggestions: Locator): Promise<void> {
    await this.set(control, value, field, 0, true);
    const suggestion = await this.find((page) => {
      const offered = locateVisible(page, suggestions);
      const match = offered.find((element) => fold(textOf(element)) === fold(value));
      if (match) return match;
      throw new TemplateMismatchError(
        `${field} does not suggest "${value}". It suggests: ${
          offered
            .slice(0, 20)
            .map((each) => textOf(each))
            .join(', ') || 'nothing'
        }`,
      );
    }).catch((error: unknown) =>
      Promise.reject(error instanceof TemplateMismatchError ? new NonRetryableError(error.message) : (error as Error)),
    );
    await this.click(suggestion, `picking "${value}"`);
  }

  /**
   * `how` is a locator or `enter`. Left out, it is the button that belongs to the controls, else Enter. A form of
   * nothing but widgets has no controls, so its button is sought `within` its box.
   */
  async submit(how: string | undefined, controls: Control[], within?: string): Promise<View> {
    if (how && how !== 'enter') return this.click(await this.target(how), `clicking ${how}`);
    const anchors =
      controls.length === 0 && within ? [await this.target(within)] : controls.map(({ element }) => element);
    const button = how ? undefined : findSubmit(this.view.page, anchors);
    if (button)
      return this.click(button, `clicking the button "${textOf(button) || button.attribs.value || button.name}"`);
    const control = controls.findLast(({ kind, visible }) => kind === 'text' && visible) ?? controls.at(-1);
    if (!control)
      throw new TemplateMismatchError('the form has no search button that can be found; name it in `submit`');
    return this.press('Enter', control.element);
  }

  /** Runs a step, and gives whether its target was there. */
  async step(written: Step, value?: string): Promise<boolean> {
    const step = value === undefined ? written : mapTexts(written, (text) => text.replaceAll('${value}', () => value));
    const patience = step.optional ? 'brief' : 'long';
    try {
      if (step.kind === 'click') await this.click(await this.target(step.target, patience), `clicking ${step.target}`);
      if (step.kind === 'wait') await this.target(step.target, patience);
      if (step.kind === 'fill') await this.fill(step.fields, undefined, patience);
      if (step.kind === 'press') await this.press(step.key);
      if (step.kind === 'goto') await this.#vet(await this.tab.goto(new URL(step.url, this.view.page.base).href));
      if (step.kind === 'hook') await this.#hook(step.name, value);
      return true;
    } catch (error) {
      if (error instanceof TemplateMismatchError && step.optional) return false;
      throw error;
    }
  }

  async #hook(name: string, value: string | undefined): Promise<void> {
    await this.#act(`running the hook ${name}`, async () => {
      await this.tab.begin();
      await this.#hooks!.steps[name]!(this.tab.page!, value).catch((error: unknown) => {
        throw new NonRetryableError(`the hook ${name} failed: ${messageOf(error)}`);
      });
    });
  }

  async #act(description: string, action: () => Promise<unknown>): Promise<View> {
    return this.#vet(await this.tab.act(description, {}, action));
  }
}
