import type { Element } from 'domhandler';
import { fold, textInSight, textOf } from '../dom/text.js';
import type { Page } from '../model/page.js';
import type { PageDriver } from './driver.js';
import { hasPart, isDisabledItem, withoutCount } from './list-items.js';
import { sweep, type SweepOptions, type View } from './sweep.js';

/** An item of a list, on the page that it was last seen on. */
export interface ListItem {
  element: Element;
  /** Its text. Twins are numbered. */
  name: string;
  isDisabled: boolean;
}

function textOfItem(element: Element): string {
  const { title, value, 'aria-label': spoken } = element.attribs;
  return textInSight(element) || textOf(element) || spoken || title || value || 'untitled';
}

/** Names the items of one list, view by view. An item that two views draw is known by its text and its place. */
class ItemNames {
  readonly #places = new Map<string, number[]>();

  of({ items, places }: View): ListItem[] {
    const topOf = (element: Element): number => places.get(element)?.top ?? 0;
    const taken = new Set<string>();
    return items
      .toSorted((a, b) => topOf(a) - topOf(b))
      .map((element) => {
        const text = textOfItem(element);
        const tops = this.#places.get(text) ?? [];
        const nameAt = (twin: number): string => (twin === 0 ? text : `${text} #${twin + 1}`);
        const reach = 2 * (places.get(element)?.height ?? 1);
        const known = tops.findIndex((top, at) => Math.abs(top - topOf(element)) < reach && !taken.has(nameAt(at)));
        const name = nameAt(known < 0 ? tops.push(topOf(element)) - 1 : known);
        this.#places.set(text, tops);
        taken.add(name);
        return { element, name, isDisabled: isDisabledItem(element) };
      });
  }
}

const isExactly = (wanted: string) => (item: ListItem) => fold(item.name) === fold(wanted);

/** A list that is showing, which may draw only the items that are scrolled into sight. */
export class OpenList {
  /** Every item that has been seen, by its name. */
  readonly seen = new Map<string, ListItem>();
  readonly #driver: PageDriver;
  readonly #itemsOn: (page: Page) => Element[];
  readonly #down: SweepOptions['down'];

  constructor(driver: PageDriver, itemsOn: (page: Page) => Element[], down: SweepOptions['down']) {
    this.#driver = driver;
    this.#itemsOn = itemsOn;
    this.#down = down;
  }

  get drawn(): Element[] {
    return this.#itemsOn(this.#driver.page);
  }

  async all(): Promise<ListItem[]> {
    await this.#scrollTo(() => undefined);
    return [...this.seen.values()];
  }

  /** Scrolls to the item of this name. Failing that, to the only one that has the name as a part, or with a count after it. */
  async find(wanted: string): Promise<ListItem | undefined> {
    const exact = await this.findExactly(wanted);
    if (exact) return exact;
    const isNear = ({ name, element }: ListItem): boolean =>
      fold(withoutCount(name)) === fold(withoutCount(wanted)) || hasPart(element, wanted);
    const near = [...this.seen.values()].filter(isNear);
    return near.length === 1 ? this.findExactly(near[0]!.name) : undefined;
  }

  findExactly(wanted: string): Promise<ListItem | undefined> {
    return this.#scrollTo((items) => items.find(({ name }) => name === wanted) ?? items.find(isExactly(wanted)));
  }

  async #scrollTo(pick: (items: ListItem[]) => ListItem | undefined): Promise<ListItem | undefined> {
    const names = new ItemNames();
    const { page } = this.#driver;
    const views = page.mayScroll
      ? sweep(this.#driver, (now) => ({ items: this.#itemsOn(now) }), { down: this.#down })
      : [{ page, items: this.drawn, places: new Map() }];
    this.seen.clear();
    for await (const view of views) {
      const items = names.of(view);
      for (const item of items) this.seen.set(item.name, item);
      const found = pick(items);
      if (found) return found;
    }
    return undefined;
  }
}
