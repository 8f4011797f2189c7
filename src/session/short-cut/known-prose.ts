import { isText, type Element } from 'domhandler';
import type { Asset } from '../browser/assets.js';

/** Elements that hold nothing by their nature, or often by chance, and so are no place for a script to fill. */
const MAY_BE_EMPTY = /^(?:a|br|hr|wbr|img|col|td|th|dd|p|span|i|input)$/;
/** The parts of running text, and the attributes that go with them. */
const PLAIN_TAG =
  /^(?:p|h[1-6]|[uod]l|li|d[dt]|blockquote|pre|code|kbd|samp|var|em|strong|[biuq]|su[bp]|small|abbr|cite|dfn|span|br|hr|table|caption|col|colgroup|thead|tbody|tfoot|t[rdh])$/;
const PLAIN_ATTRIBUTE = /^(?:id|name|lang|dir|start|type|colspan|rowspan|scope|align|valign|width|height|border)$/;

const CSS_COMMENT = /\/\*.*?(?:\*\/|$)/gs;
const HIDES =
  /display\s*:\s*(?:none|var)|visibility\s*:|opacity\s*:\s*0(?![.\d])|clip|(?:left|top|indent)\s*:\s*-\d{3}/i;
const CLASS = '.';

/** The selectors of the rules that may hide something, with those of the rules that they are nested in. */
function hidingSelectors(css: string): string[] {
  const found: string[] = [];
  const open: string[] = [];
  for (const [, text = '', brace] of css.replace(CSS_COMMENT, '').matchAll(/([^{}]*)([{}]|$)/g)) {
    if (HIDES.test(text)) found.push(...open.slice(-5));
    if (brace === '{') open.push(text.slice(text.lastIndexOf(';') + 1));
    else open.pop();
  }
  return found;
}

/** All that may lie in a string, which is where a script names a class: each line's quoted stretch, and the templates. */
function quotedParts(script: string): string[] {
  const code = script.replace(/^[ \t]*(?:\/\/|\* ).*/gm, '');
  return [...(code.match(/["'].*["']/g) ?? []), ...(code.match(/`.*`/s) ?? [])];
}

const isEmpty = ({ children }: Element): boolean => children.every((child) => isText(child) && !child.data.trim());

/** An element that a script may be about to fill. */
export const isPlaceholder = (element: Element): boolean => !MAY_BE_EMPTY.test(element.name) && isEmpty(element);

/** The parts of an element's markup by which a style sheet or a script could single it out. */
function partsOf(markup: string): string[] {
  const [tag, ...attributes] = markup.split('\n');
  const parts = attributes.flatMap((attribute) => {
    if (PLAIN_ATTRIBUTE.test(attribute)) return [];
    if (!attribute.startsWith('class=')) return attribute;
    return (attribute.slice('class='.length).match(/\S+/g) ?? []).map((name) => CLASS + name);
  });
  return PLAIN_TAG.test(tag!) ? parts : [`<${tag}`, ...parts];
}

/**
 * The pages of a manual nest a few dozen tags and classes in ever new ways, so there is no end to their shapes. An element
 * of a new shape is taken to be shown if each part of its markup has always been shown, or is a class that neither a
 * script nor a hiding rule of the site names.
 */
export class KnownProse {
  /** The addresses of the scripts and style sheets that have been read. */
  readonly #assets = new Set<string>();
  readonly #named = new Set<string>();
  #hasUnreadAsset = false;
  /** One that fails stays counted, since its assets remain unknown. */
  #readsUnderWay = 0;
  readonly #shown = new Set<string>();
  readonly #suspect = new Set<string>();

  /** `fetch` gives a page's assets, but for those that are known. */
  async readAssets(fetch: (known: Set<string>) => Promise<Asset[]>): Promise<void> {
    this.#readsUnderWay++;
    for (const asset of await fetch(this.#assets)) this.read(asset);
    this.#readsUnderWay--;
  }

  read({ url, kind, text }: Asset): void {
    this.#assets.add(url);
    this.#hasUnreadAsset ||= text === undefined;
    const source = (kind === 'style' ? hidingSelectors : quotedParts)(text ?? '').join(' ');
    for (const [word] of source.matchAll(/[\p{L}\d_-]+/gu)) this.#named.add(word.replace(/\d+/g, '0'));
  }

  /** `markup` is an element's tag and attributes, one on each line. */
  learn(markup: string, isShown: boolean): void {
    if (isShown) for (const part of partsOf(markup)) this.#shown.add(part);
    else {
      this.#suspect.add(markup);
      for (const part of partsOf(markup)) if (!/^(?:<|href$)/.test(part)) this.#suspect.add(part);
    }
  }

  isSurelyShown(element: Element, markup: string): boolean {
    if (isPlaceholder(element) || this.#suspect.has(markup)) return false;
    return partsOf(markup).every((part) => !this.#suspect.has(part) && (this.#shown.has(part) || this.#isInert(part)));
  }

  /** A script may put a class together, or seek it by its start, as in `[class^="language-"]`. */
  #isInert(part: string): boolean {
    const name = part.slice(CLASS.length);
    if (this.#hasUnreadAsset || this.#readsUnderWay > 0) return false;
    if (!part.startsWith(CLASS) || !/^[\p{L}\d_-]+$/u.test(name)) return false;
    const starts = [...name.matchAll(/[-_]/g)].map(({ index }) => name.slice(0, index + 1));
    return ![name, ...starts].some((word) => this.#named.has(word));
  }
}
