import { createRequire } from 'node:module';
import '@exodus/bytes/encoding-lite.js';
import { legacyHookDecode } from '@exodus/bytes/encoding.js';
import { load } from 'cheerio';
import type { Document, Element } from 'domhandler';
import { HIDDEN, type Snapshot } from '../model/snapshot.js';
import { descendants } from './tree.js';

// The sniffer requires encoding-lite, which Node 20 refuses while an import of that is under way. So it is loaded after.
const sniffEncoding = createRequire(import.meta.url)('html-encoding-sniffer') as (
  bytes: Uint8Array,
  options: { transportLayerEncodingLabel?: string; defaultEncoding: string },
) => string;

const HIDING_STYLE = /(?:^|;)\s*(?:display\s*:\s*none|visibility\s*:\s*hidden)/i;

/** The encoding that a browser would read these bytes in. */
export function encodingOf(bytes: Uint8Array, contentType = ''): string {
  const transportLayerEncodingLabel = /charset\s*=\s*["']?([\w:.-]+)/i.exec(contentType)?.[1];
  return sniffEncoding(bytes, { transportLayerEncodingLabel, defaultEncoding: 'UTF-8' });
}

export function decodeHtml(bytes: Uint8Array, contentType?: string): string {
  return legacyHookDecode(bytes, encodingOf(bytes, contentType));
}

export function hidesInMarkup({ name, attribs }: Element): boolean {
  return (
    'hidden' in attribs ||
    (name === 'input' && attribs.type?.toLowerCase() === 'hidden') ||
    (name === 'dialog' && !('open' in attribs)) ||
    (attribs.style !== undefined && HIDING_STYLE.test(attribs.style))
  );
}

/** A snapshot of markup that no script or style sheet has touched. */
export function parseHtml(html: string, url: string): Snapshot {
  const $ = load(html);
  const root: Document = $.root()[0]!;
  let baseHref: string | undefined;
  for (const element of descendants(root)) {
    if (element.name === 'base') baseHref ??= element.attribs.href;
    if (hidesInMarkup(element)) element.attribs[HIDDEN] = '';
  }
  return { url, base: URL.parse(baseHref ?? url, url)?.href ?? url, root, $, dialogs: [] };
}
