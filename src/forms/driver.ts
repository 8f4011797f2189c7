import type { Element } from 'domhandler';
import { isClickable } from '../detect/pagers/disabled.js';
import { locate, locateVisible } from '../dom/locate.js';
import { textOf } from '../dom/text.js';
import { closest } from '../dom/tree.js';
import { TemplateMismatchError, failureError } from '../model/errors.js';
import type { Layout, ScrollPosition } from '../model/layout.js';
import type { Exchange, Page, Patience } from '../model/page.js';
import type { Snapshot } from '../model/snapshot.js';
import type { Locator } from '../template/template.js';

export interface Typing {
  /**
   * `paste` inserts the text at once, `keys` presses each key, and `assign` sets the value by script. `show` does that
   * without telling the page.
   */
  method: 'paste' | 'keys' | 'assign' | 'show';
  /** Leaves the focus in the field even if no script seems to watch it. */
  keepsFocus?: boolean;
}

/** A box that some action made appear, and that still shows. */
export interface Popup {
  element: Element;
  /** The same on later pages, until the box appears anew. */
  id: string;
  /** It lies over the page, next to the text box that has the focus. */
  isAtFocus: boolean;
}

/** What a person can do on a page. Each action waits for what it set off, and gives the page as it then is. */
export interface PageDriver {
  /** The latest page. Only its elements can be acted on. */
  readonly page: Page;
  /** The requests that the actions of this step have made so far. A search is one step. */
  readonly exchanges: Exchange[];
  readonly popups: Popup[];
  /** Whether the focus may still be in a field that was typed in or opened. */
  readonly isInField: boolean;
  /** The page after its next change, or nothing if no more is to be expected. */
  waitForChange(patience: Patience): Promise<Page | undefined>;
  /** The page as it is now, with no action. */
  refresh(): Promise<Page>;
  /** With `widget`, the click opens a field, and may land on whatever part of that widget covers the element. */
  click(element: Element, description: string, widget?: Element): Promise<Page>;
  /** The focus stays in the field if a script has taken notice, since it may offer a list or wait for a second field. */
  type(element: Element, text: string, typing: Typing, description: string): Promise<Page>;
  leaveField(): Promise<void>;
  /** The box that scrolls round `items`, and the places of those and of the `others`. Nothing if any has left the page. */
  measure(items: Element[], others?: Element[]): Promise<Layout | undefined>;
  /** Scrolls the box that was last measured. */
  scrollTo(position: ScrollPosition): Promise<Page>;
  choose(select: Element, options: Element[], description: string): Promise<Page>;
  press(key: string, on?: Element): Promise<Page>;
  goto(url: string): Promise<Page>;
  runHook(name: string, value: string | undefined): Promise<Page>;
}

/** Of the things that a locator matches, the one to click: a link or a button before mere text. */
export function clickTarget(dom: Snapshot, locator: Locator): Element | undefined {
  const matches = locateVisible(dom, locator);
  const clickable = matches.filter((match) => closest(match, isClickable));
  const choices = clickable.length > 0 ? clickable : matches;
  return locator.startsWith('text=') ? choices.toSorted((a, b) => textOf(a).length - textOf(b).length)[0] : choices[0];
}

/** Gives what `look` finds. As long as that throws a TemplateMismatchError, it waits for the page to change. */
export async function waitFor<T>(
  driver: PageDriver,
  look: (dom: Snapshot) => T,
  patience: Patience = 'long',
): Promise<T> {
  for (;;) {
    try {
      return look(driver.page.dom);
    } catch (error) {
      if (!(error instanceof TemplateMismatchError)) throw error;
      if (await driver.waitForChange(patience)) continue;
      const { failure } = driver.page;
      throw failure ? failureError(failure) : error;
    }
  }
}

export function waitForTarget(driver: PageDriver, locator: Locator, patience?: Patience): Promise<Element> {
  const look = (dom: Snapshot): Element => {
    const element = clickTarget(dom, locator);
    if (element) return element;
    const matched = locate(dom, locator).length > 0 ? 'only hidden things' : 'nothing';
    throw new TemplateMismatchError(`${locator} matches ${matched}`);
  };
  return waitFor(driver, look, patience);
}
