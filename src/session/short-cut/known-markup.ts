import { createHash } from 'node:crypto';
import type { Element, ParentNode } from 'domhandler';
import { hidesInMarkup } from '../../dom/parse.js';
import { textOf } from '../../dom/text.js';
import { descendants, walk } from '../../dom/tree.js';
import { HIDDEN, SPOKEN, type Snapshot } from '../../model/snapshot.js';

const MOST_SHAPES = 200_000;
const MOST_SCRIPT_SETS = 5000;
/** Attributes that a browser's snapshot writes itself, or that only carry content. */
const IGNORED = new Set([HIDDEN, SPOKEN, 'value', 'checked', 'selected', 'style', 'title', 'alt', 'hidden']);

/** What the browser did with elements of one shape. `odd` shapes were on a page that a script changed. */
type Seen = 'shown' | 'hidden' | 'odd';

/** The scripts and style sheets of a page, as one name. */
export function scriptsOf({ root }: Snapshot): string {
  const hash = createHash('sha1');
  for (const element of descendants(root)) {
    const { name, attribs } = element;
    const isCode = name === 'style' || (name === 'script' && attribs.type !== 'application/ld+json');
    const refreshes = name === 'meta' && attribs['http-equiv']?.toLowerCase() === 'refresh';
    if (isCode) hash.update(`<${attribs.src ?? textOf(element)}`);
    if (refreshes || (name === 'link' && /stylesheet/i.test(attribs.rel ?? '')))
      hash.update(`<${attribs.href ?? attribs.content}`);
    if (/^(i?frame|template)$/.test(name)) hash.update(`<${name}${attribs.src ?? attribs.shadowrootmode}`);
    if (attribs.onload ?? attribs.onerror) hash.update(`<${attribs.onload}${attribs.onerror}`);
  }
  return hash.digest('base64');
}

export function hasScripts({ root }: Snapshot): boolean {
  return descendants(root).some(({ name, attribs }) => name === 'script' || 'onload' in attribs);
}

/**
 * What the proven pages of one kind look like. A page is like them if it has their scripts and style sheets, and only
 * elements of shapes that they have. Then it can be told, without a browser, which of its elements are hidden.
 */
export class KnownMarkup {
  readonly #shapes = new Map<string, Seen>();
  /** How many pages with each set of scripts gave the browser's records; negative if one did not. */
  readonly #scripts = new Map<string, number>();
  readonly #heedsIds: boolean;

  /** Pages of prose give every heading an id of its own, so there ids say nothing. */
  constructor(heedsIds: boolean) {
    this.#heedsIds = heedsIds;
  }

  /** Hides in a raw page what the browser is known to hide, and gives whether the page is like the proven ones. */
  hideKnown(raw: Snapshot): boolean {
    const scripts = this.#scripts.get(scriptsOf(raw)) ?? 0;
    let isKnown = true;
    this.#eachShape(raw.root, (element, shape) => {
      const seen = this.#shapes.get(shape);
      if (seen === 'hidden') element.attribs[HIDDEN] = '';
      isKnown &&= seen === 'shown' || seen === 'hidden';
    });
    return isKnown && scripts >= 2;
  }

  /** Hides in a raw page what the browser hid in that same page. Gives what to call once the two have been compared. */
  study(raw: Snapshot, live: Snapshot): (agrees: boolean) => void {
    const found = new Map<string, Seen>();
    this.#eachShape(live.root, ({ attribs }, shape) => {
      const seen = HIDDEN in attribs ? 'hidden' : 'shown';
      found.set(shape, (found.get(shape) ?? seen) === seen ? seen : 'odd');
    });
    const shapes = new Map<string, Seen>();
    this.#eachShape(raw.root, (element, shape) => {
      const seen = found.get(shape) ?? (HIDDEN in element.attribs ? 'hidden' : 'shown');
      if (seen === 'hidden') element.attribs[HIDDEN] = '';
      shapes.set(shape, seen);
    });
    const scripts = scriptsOf(raw);
    return (agrees) => {
      const count = this.#scripts.get(scripts) ?? 0;
      const isNew = [...shapes.keys()].some((shape) => !this.#shapes.has(shape));
      // A difference is put down to whatever is new about the page: its scripts, else its shapes.
      const blamesShapes = !agrees && count >= 2 && isNew;
      if (!blamesShapes && this.#scripts.size < MOST_SCRIPT_SETS)
        this.#scripts.set(scripts, agrees && count >= 0 ? count + 1 : -1);
      if ((!agrees && !blamesShapes) || this.#shapes.size > MOST_SHAPES) return;
      for (const [shape, seen] of shapes) {
        const known = this.#shapes.get(shape);
        if (agrees || !known) this.#shapes.set(shape, agrees && (known ?? seen) === seen ? seen : 'odd');
      }
    };
  }

  /** Visits each element that is not inside a hidden one, with its shape: its own markup and its parent's. */
  #eachShape(root: ParentNode, visit: (element: Element, shape: string) => void): void {
    const around = [''];
    walk(root, {
      enter: (element) => {
        if (element.name === 'head') return 'skip';
        const own = this.#markupOf(element);
        visit(element, `${around.at(-1)}>${own}`);
        if (HIDDEN in element.attribs || element.name === 'svg') return 'skip';
        return void around.push(own);
      },
      leave: () => around.pop(),
    });
  }

  #markupOf(element: Element): string {
    let markup = hidesInMarkup(element) ? `${element.name}!` : element.name;
    for (const name in element.attribs) {
      const value = element.attribs[name]!;
      if (name === 'class' || (name === 'id' && this.#heedsIds)) markup += ` ${name}=${value.replace(/\d{3,}/g, '0')}`;
      else if (name === 'href') markup += /\?.*[^ -~]/.test(value) ? ' href?' : ' href';
      // A style sheet or a script may go by a state such as data-state="closed".
      else if (/^(data-|aria-(?!label)|role$)/.test(name) && /^([a-z]{1,12}|[01])$/.test(value))
        markup += ` ${name}=${value}`;
      else if (!IGNORED.has(name)) markup += ` ${name}`;
    }
    return markup;
  }
}
