import { gunzipSync } from 'node:zlib';
import { Parser } from 'htmlparser2';
import { messageOf } from '../model/halt.js';

export interface Sitemap {
  pages: string[];
  sitemaps: string[];
}

/** The sitemap protocol's own limit, once unpacked. */
export const MAX_SITEMAP_BYTES = 50 * 1024 * 1024;
const MAX_NESTING = 100;
const WEB_ADDRESS = /^https?:\/\//i;

/** Where each format keeps an address, as the path of its element. An image's or a video's `loc` lies deeper. */
const PLACES = new Map<string, keyof Sitemap>([
  ['urlset/url/loc', 'pages'],
  ['sitemapindex/sitemap/loc', 'sitemaps'],
  ['rss/channel/item/link', 'pages'],
  ['RDF/item/link', 'pages'],
  ['feed/entry/link', 'pages'],
]);
/** Some generators leave out `loc`, and put the address straight in the entry. */
const BARE_PLACES = new Map<string, keyof Sitemap>([
  ['urlset/url', 'pages'],
  ['sitemapindex/sitemap', 'sitemaps'],
]);
const ROOTS = new Set([...PLACES.keys()].map((place) => place.split('/')[0]));

/** Reads a sitemap in XML or text, a sitemap index, or an RSS or Atom feed, gzipped or not. */
export function parseSitemap(bytes: Uint8Array, url: string): Sitemap {
  const text = decode(unpack(bytes)).trim();
  const { pages, sitemaps } = text.startsWith('<') ? readXml(text) : readLines(text);
  const absolute = (addresses: string[]): string[] =>
    addresses.flatMap((address) => {
      const resolved = address === '' ? null : URL.parse(address, url);
      return resolved && /^https?:$/.test(resolved.protocol) ? resolved.href : [];
    });
  return { pages: absolute(pages), sitemaps: absolute(sitemaps) };
}

/** Goes by the first bytes, because servers label gzip files in every way. */
function unpack(bytes: Uint8Array): Uint8Array {
  const tooLarge = new Error(`the sitemap is larger than ${MAX_SITEMAP_BYTES / 1024 / 1024} MB`);
  if (bytes.length > MAX_SITEMAP_BYTES) throw tooLarge;
  if (bytes[0] !== 0x1f || bytes[1] !== 0x8b) return bytes;
  try {
    return gunzipSync(bytes, { maxOutputLength: MAX_SITEMAP_BYTES });
  } catch (error) {
    throw error instanceof RangeError ? tooLarge : new Error(`the sitemap is a broken gzip file: ${messageOf(error)}`);
  }
}

function decode(bytes: Uint8Array): string {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return new TextDecoder('utf-16le').decode(bytes);
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return new TextDecoder('utf-16be').decode(bytes);
  return new TextDecoder().decode(bytes);
}

function readLines(text: string): Sitemap {
  const pages = text
    .split(/[\r\n]+/)
    .map((line) => line.trim())
    .filter((line) => WEB_ADDRESS.test(line));
  if (text !== '' && pages.length === 0) throw new Error('the sitemap is neither XML nor a list of addresses');
  return { pages, sitemaps: [] };
}

function readXml(xml: string): Sitemap {
  const found: Sitemap = { pages: [], sitemaps: [] };
  const paths: string[] = [];
  let content = '';
  let ended = false;

  const parser = new Parser(
    {
      onopentag(name, attributes) {
        const local = name.slice(name.indexOf(':') + 1);
        if (paths.length === 0 && !ROOTS.has(local)) throw new Error(`not a sitemap: it begins with <${name}>`);
        if (paths.length === MAX_NESTING) throw new Error(`the sitemap nests elements over ${MAX_NESTING} deep`);
        paths.push(paths.length === 0 ? local : `${paths.at(-1)}/${local}`);
        const isAtomLink = local === 'link' && (attributes.rel ?? 'alternate') === 'alternate';
        content = isAtomLink ? (attributes.href ?? '') : '';
      },
      ontext(text) {
        content += text;
      },
      onclosetag() {
        const path = paths.pop() ?? '';
        const address = content.trim();
        const list = PLACES.get(path) ?? (WEB_ADDRESS.test(address) ? BARE_PLACES.get(path) : undefined);
        if (list) found[list].push(address);
        content = '';
        ended = paths.length === 0;
        // Caches and debuggers append their own markup, which is no reason to lose the sitemap.
        if (ended) parser.pause();
      },
    },
    { xmlMode: true },
  );
  // Never ended, because that would close whatever a cut-off file left open.
  parser.write(xml);
  if (!ended) throw new Error('the sitemap is cut short: its XML is never closed');
  return found;
}
