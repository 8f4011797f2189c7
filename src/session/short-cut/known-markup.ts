import { createHash } from 'node:crypto';
import type { Element, ParentNode } from 'domhandler';
import { hidesInMarkup } from '../../dom/parse.js';
import { textOf } from '../../dom/text.js';
import { descendants, walk } from '../../dom/tree.js';
import { HIDDEN, SPOKEN, type Snapshot } from '../../model/snapshot.js';
import { isPlaceholder, type KnownProse } from './known-prose.js';

const MOST_SHAPES = 200_000;
const MOST_SCRIPT_SETS = 5000;
/** Attributes that a browser's snapshot writes itself, or that only carry content. */
const IGNORED = new Set([HIDDEN, SPOKEN, 'value', 'checked', 'selected', 'style', 'title', 'alt', 'hidden']);

/** Stands between a parent's markup and its child's. The parser lets no attribute hold it. */
const INSIDE = '\0';

/** What the browser did with elements of one shape. `odd` shapes were on a page that a script changed. */
type Seen = 'shown' | 'hidden' | 'odd';

/** The text of a script without the strings that only say which page it is on: its title, its path, or the way to the root. */
function withoutOwnNames(source: string, names: string[]): string {
  return source.replace(/(["'])([^"'\\\n]{0,200})\1/g, (literal, _, text: string) => {
    const isOwn = /^\.[./]*$/.test(text) || (text.length > 3 && names.some((name) => name.includes(text)));
    return isOwn ? '""' : literal;
  });
}

/** The scripts and style sheets of a page, as one name. */
export function scriptsOf({ root, base, url }: Snapshot, isProse = false): string {
  const hash = createHash('sha1');
  const ownNames = [url];
  // Pages at different depths spell the same file differently.
  const file = (address = ''): string => (isProse && URL.parse(address, base)?.href) || address;
  for (const element of descendants(root)) {
    const { name, attribs } = element;
    if (name === 'title') ownNames.push(textOf(element));
    const isCode = name === 'style' || (name === 'script' && attribs.type !== 'application/ld+json');
    const refreshes = name === 'meta' && attribs['http-equiv']?.toLowerCase() === 'refresh';
    if (isCode && attribs.src !== undefined) hash.update(`<${file(attribs.src)}`);
    else if (isCode) hash.update(`<${isProse ? withoutOwnNames(textOf(element), ownNames) : textOf(element)}`);
    if (refreshes || (name === 'link' && /stylesheet/i.test(attribs.rel ?? '')))
      hash.update(`<${attribs.content ?? file(attribs.href)}`);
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
  readonly #prose: KnownProse | undefined;

  /** `prose` is for the pages of a crawl, which vary far more than those of one template do. */
  constructor(prose?: KnownProse) {
    this.#prose = prose;
  }

  hasProvenScripts(raw: Snapshot): boolean {
    return (this.#scripts.get(this.#scriptsOf(raw)) ?? 0) >= 2;
  }

  /** Hides in a raw page what the browser is known to hide, and gives whether the page is like the proven ones. */
  hideKnown(raw: Snapshot): boolean {
    let isKnown = this.hasProvenScripts(raw);
    this.#eachShape(raw.root, (element, shape, markup) => {
      const seen = this.#shapes.get(shape);
      if (seen === 'hidden') element.attribs[HIDDEN] = '';
      isKnown &&= seen ? seen !== 'odd' : Boolean(this.#prose?.isSurelyShown(element, markup));
    });
    return isKnown;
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
    for (const element of this.#prose ? descendants(raw.root) : []) {
      const kind = element.name;
      if (kind === 'script' || kind === 'style') this.#prose!.read({ url: raw.url, kind, text: textOf(element) });
    }
    const scripts = this.#scriptsOf(raw);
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
        this.#prose?.learn(shape.slice(shape.indexOf(INSIDE) + 1), this.#shapes.get(shape) === 'shown');
      }
    };
  }

  #scriptsOf(raw: Snapshot): string {
    return scriptsOf(raw, this.#prose !== undefined);
  }

  /** Visits each element that is not inside a hidden one, with its shape: its own markup and its parent's. */
  #eachShape(root: ParentNode, visit: (element: Element, shape: string, markup: string) => void): void {
    const around = [''];
    walk(root, {
      enter: (element) => {
        if (element.name === 'head') return 'skip';
        const own = this.#markupOf(element);
        visit(element, `${around.at(-1)}${INSIDE}${own}`, own);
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
      // Prose gives every heading an id of its own, so there only that of an empty box says something.
      if (name === 'class' || (name === 'id' && (!this.#prose || isPlaceholder(element))))
        markup += `\n${name}=${value.replace(this.#prose ? /\d+/g : /\d{3,}/g, '0').replaceAll('\n', ' ')}`;
      else if (name === 'href') markup += /\?.*[^ -~]/.test(value) ? '\nhref?' : '\nhref';
      // A style sheet or a script may go by a state such as data-state="closed".
      else if (/^(data-|aria-(?!label)|role$)/.test(name) && /^([a-z]{1,12}|[01])$/.test(value))
        markup += `\n${name}=${value}`;
      else if (!IGNORED.has(name)) markup += `\n${name}`;
    }
    return markup;
  }
}
