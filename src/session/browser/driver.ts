import type { Element } from 'domhandler';
import type { PageDriver, Typing } from '../../forms/driver.js';
import { NonRetryableError } from '../../model/errors.js';
import { messageOf } from '../../model/halt.js';
import type { Page, Patience } from '../../model/page.js';
import type { Hooks } from '../../template/hooks.js';
import type { Tab } from './tab.js';

/** Acts on the page of one tab. Every page that results goes through `check`, which throws for a refusal. */
export class TabDriver implements PageDriver {
  readonly #tab: Tab;
  readonly #check: (page: Page) => Promise<Page>;
  readonly #hooks: Hooks | undefined;

  constructor(tab: Tab, check: (page: Page) => Promise<Page>, hooks: Hooks | undefined) {
    this.#tab = tab;
    this.#check = check;
    this.#hooks = hooks;
  }

  get page(): Page {
    return this.#tab.page!;
  }

  async waitForChange(patience: Patience): Promise<Page | undefined> {
    const changed = await this.#tab.waitForChange(patience);
    return changed && this.#check(changed);
  }

  async click(element: Element, description: string): Promise<Page> {
    return this.#check(await this.#tab.click(element, description));
  }

  type(element: Element, text: string, { method, keepsFocus }: Typing, description: string): Promise<Page> {
    const tab = this.#tab;
    return this.#act(description, async () => {
      await tab.highlight([element]);
      const focus = method === 'assign' ? undefined : await tab.gesture(element, { kind: 'focus', selects: true });
      if (focus?.kind !== 'done') return tab.gesture(element, { kind: 'assign', value: text });
      const { keyboard } = tab.browserPage!;
      if (text === '') await keyboard.press('Delete');
      else if (method === 'paste') await keyboard.insertText(text);
      else await keyboard.type(text);
      return tab.gesture(element, { kind: 'typed', leaves: !keepsFocus });
    });
  }

  choose(select: Element, options: Element[], description: string): Promise<Page> {
    const tab = this.#tab;
    return this.#act(description, async () => {
      await tab.highlight([select]);
      return tab.gesture(select, { kind: 'choose', options: tab.numbersOf(options) });
    });
  }

  press(key: string, on?: Element): Promise<Page> {
    const tab = this.#tab;
    return this.#act(`pressing ${key}`, async () => {
      await (on ? tab.gesture(on, { kind: 'focus', selects: false }) : tab.beginAction());
      await tab.browserPage!.keyboard.press(key);
    });
  }

  async goto(url: string): Promise<Page> {
    return this.#check(await this.#tab.goto(url));
  }

  runHook(name: string, value: string | undefined): Promise<Page> {
    return this.#act(`running the hook ${name}`, async () => {
      await this.#tab.beginAction();
      await this.#hooks!.steps[name]!(this.#tab.browserPage!, value).catch((cause: unknown) => {
        throw new NonRetryableError(`the hook ${name} failed: ${messageOf(cause)}`, { cause });
      });
    });
  }

  async #act(description: string, action: () => Promise<unknown>): Promise<Page> {
    return this.#check(await this.#tab.act(description, {}, action));
  }
}
