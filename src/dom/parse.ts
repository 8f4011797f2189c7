import { isAscii } from 'node:buffer';
import '@exodus/bytes/encoding-lite.js';
import { legacyHookDecode } from '@exodus/bytes/encoding.js';
import { load, type CheerioAPI } from 'cheerio/slim';
import type { Document, Element } from 'domhandler';
import { parse } from 'parse5';
import { adapter } from 'parse5-htmlparser2-tree-adapter';
import { HIDDEN, type Snapshot } from '../model/snapshot.js';
import { isSumsRow } from './sums.js';
import { textOf } from './text.js';
import { descendants } from './tree.js';
import { loadPackage } from '../model/load-package.js';

// The sniffer requires encoding-lite, which Node 20 refuses while an import of that is under way. So it is loaded after.
const sniffEncoding = loadPackage('html-encoding-sniffer') as (
  bytes: Uint8Array,
  options: { transportLayerEncodingLabel?: string; defaultEncoding: string },
) => string;

const HIDING_STYLE = /(?:^|;)\s*(?:display\s*:\s*none|visibility\s*:\s*hidden)/i;

/** As in Playwright. `:contains()` cannot tell the cell "Total" from the company "Total Energies". */
const hasText = (element: Element, text?: string | null): boolean => textOf(element) === unquoted(text);
const PSEUDOS = { 'text-is': hasText, sums: isSumsRow };

const unquoted = (text?: string | null): string => (text ?? '').replace(/^(["'])(.*)\1$/s, '$2');

export function charsetIn(contentType: string): string | undefined {
  return /charset\s*=\s*["']?([\w:.-]+)/i.exec(contentType)?.[1];
}

/** The encoding that a byte-order mark, the header or a tag in the first kilobyte names. Without one, a browser guesses. */
export function declaredEncoding(bytes: Uint8Array, contentType = ''): string | undefined {
  return (
    sniffEncoding(bytes, { transportLayerEncodingLabel: charsetIn(contentType), defaultEncoding: '' }) || undefined
  );
}

/** Whether `decodeHtml` is sure to give what a browser reads. ISO-2022-JP is ASCII with escape characters. */
export function isDecodable(bytes: Uint8Array, contentType?: string): boolean {
  return (isAscii(bytes) && !bytes.includes(0x1b)) || declaredEncoding(bytes, contentType) !== undefined;
}

export function decodeHtml(bytes: Uint8Array, contentType?: string): string {
  return legacyHookDecode(bytes, declaredEncoding(bytes, contentType) ?? 'utf-8');
}

export function hidesInMarkup({ name, attribs }: Element): boolean {
  return (
    'hidden' in attribs ||
    (name === 'input' && attribs.type?.toLowerCase() === 'hidden') ||
    (name === 'dialog' && !('open' in attribs)) ||
    (attribs.style !== undefined && HIDING_STYLE.test(attribs.style))
  );
}

/** The tree that a browser would build. cheerio's own way to this parser also loads an HTTP client, which slows start-up. */
export function parseTree(html: string, withPlaces = false): Document {
  return parse(html, { treeAdapter: adapter, sourceCodeLocationInfo: withPlaces });
}

export function snapshotOf(root: Document, url: string, base: string): Snapshot {
  let $: CheerioAPI | undefined;
  return {
    url,
    base,
    root,
    dialogs: [],
    // It costs as much as parsing a small page, and fields that go by a caption never use it.
    get $(): CheerioAPI {
      return ($ ??= load(root, { pseudos: PSEUDOS }));
    },
  };
}

/** A snapshot of markup that no script or style sheet has touched. */
export function parseHtml(html: string, url: string): Snapshot {
  const root = parseTree(html);
  let baseHref: string | undefined;
  for (const element of descendants(root)) {
    if (element.name === 'base') baseHref ??= element.attribs.href;
    if (hidesInMarkup(element)) element.attribs[HIDDEN] = '';
  }
  return snapshotOf(root, url, URL.parse(baseHref ?? url, url)?.href ?? url);
}
