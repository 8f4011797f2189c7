import type { Element } from 'domhandler';
import { isClickable } from '../detect/pagers/disabled.js';
import { locate, locateVisible } from '../dom/locate.js';
import { textOf } from '../dom/text.js';
import { closest } from '../dom/tree.js';
import { TemplateMismatchError, failureError } from '../model/errors.js';
import type { Page, Patience } from '../model/page.js';
import type { Snapshot } from '../model/snapshot.js';
import type { Locator } from '../template/template.js';

export interface Typing {
  /** `paste` inserts the text at once, `keys` presses each key, and `assign` sets the value by script. */
  method: 'paste' | 'keys' | 'assign';
  /** Leaves the focus in the field, as a list of suggestions needs. */
  keepsFocus?: boolean;
}

/** What a person can do on a page. Each action waits for what it set off, and gives the page as it then is. */
export interface PageDriver {
  /** The latest page. Only its elements can be acted on. */
  readonly page: Page;
  /** The page after its next change, or nothing if no more is to be expected. */
  waitForChange(patience: Patience): Promise<Page | undefined>;
  click(element: Element, description: string): Promise<Page>;
  type(element: Element, text: string, typing: Typing, description: string): Promise<Page>;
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
