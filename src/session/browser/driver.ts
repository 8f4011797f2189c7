import type { Element } from 'domhandler';
import type { Frame } from 'playwright';
import type { PageDriver, Popup, Typing } from '../../forms/driver.js';
import { NonRetryableError } from '../../model/errors.js';
import { messageOf } from '../../model/halt.js';
import type { Layout, ScrollPosition } from '../../model/layout.js';
import { isNewDocument, type Exchange, type Page, type Patience } from '../../model/page.js';
import type { Hooks } from '../../template/hooks.js';
import type { Tab } from './tab.js';

/** Acts on the page of one tab. Every page that results goes through `check`, which throws for a refusal. */
export class TabDriver implements PageDriver {
  readonly #tab: Tab;
  readonly #check: (page: Page) => Promise<Page>;
  readonly #hooks: Hooks | undefined;
  /** Where a field was left with the focus. */
  #focusedFrame: Frame | undefined;
  #measuredFrame: Frame | undefined;

  constructor(tab: Tab, check: (page: Page) => Promise<Page>, hooks: Hooks | undefined) {
    this.#tab = tab;
    this.#check = (page) => {
      if (isNewDocument(page)) this.#focusedFrame = undefined;
      return check(page);
    };
    this.#hooks = hooks;
  }

  get page(): Page {
    return this.#tab.page!;
  }

  async waitForChange(patience: Patience): Promise<Page | undefined> {
    const changed = await this.#tab.waitForChange(patience);
    return changed && this.#check(changed);
  }

  async refresh(): Promise<Page> {
    return this.#check(await this.#tab.refresh());
  }

  get popups(): Popup[] {
    return this.#tab.popups;
  }

  get exchanges(): Exchange[] {
    return this.#tab.exchanges;
  }

  get isInField(): boolean {
    return this.#focusedFrame !== undefined;
  }

  async click(element: Element, description: string, widget?: Element): Promise<Page> {
    const tab = this.#tab;
    if (!widget) return this.#check(await tab.click(element, description));
    this.#focusedFrame = tab.frameOf(element);
    // An old date box opens its calendar in a window, which is not where the form goes on.
    const page = await tab.act(description, { ignoresWindows: true }, async () => {
      await tab.highlight([element]);
      await tab.pressOn(element, description, { within: tab.numbersOf([widget])[0] });
    });
    return this.#check(page);
  }

  type(element: Element, text: string, { method, keepsFocus = false }: Typing, description: string): Promise<Page> {
    const tab = this.#tab;
    return this.#act(description, async () => {
      await tab.highlight([element]);
      const isTyped = method === 'paste' || method === 'keys';
      const focus = isTyped ? await tab.gesture(element, { kind: 'focus', selects: true }) : undefined;
      if (focus?.kind !== 'done')
        return tab.gesture(element, { kind: 'assign', value: text, isSilent: method === 'show' });
      const { keyboard } = tab.browserPage!;
      if (text === '') await keyboard.press('Delete');
      else if (method === 'paste') await keyboard.insertText(text);
      else await keyboard.type(text);
      // Pasted text comes with no key, and many scripts listen for nothing else.
      if (method === 'paste' || /[^ -~]$/.test(text)) await keyboard.press('End');
      const typed = await tab.gesture(element, { kind: 'typed', keepsFocus });
      this.#focusedFrame = typed.kind === 'focused' ? tab.frameOf(element) : undefined;
      return undefined;
    });
  }

  async leaveField(): Promise<void> {
    const frame = this.#focusedFrame;
    this.#focusedFrame = undefined;
    if (frame) await this.#act('leaving the field', () => this.#tab.gestureIn(frame, { kind: 'leave' }));
  }

  async measure(items: Element[], others: Element[] = []): Promise<Layout | undefined> {
    const tab = this.#tab;
    const [first, ...rest] = [...items, ...others];
    const frame = first && items.length > 0 ? tab.frameOf(first) : undefined;
    if (!frame || rest.some((each) => tab.frameOf(each) !== frame)) return { places: [] };
    this.#measuredFrame = frame;
    const gesture = { kind: 'measure', others: tab.numbersOf(rest), count: items.length } as const;
    const effect = await tab.look(() => tab.gesture(first!, gesture));
    return effect.kind === 'layout' ? effect.layout : undefined;
  }

  scrollTo(position: ScrollPosition): Promise<Page> {
    return this.#act('scrolling', () => this.#tab.gestureIn(this.#measuredFrame!, { kind: 'scroll to', position }));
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
