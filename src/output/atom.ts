// A feed in the Atom format of RFC 4287.
import { writeFile } from 'node:fs/promises';
import type { FeedEntry, Format } from './table.js';

/** XML 1.0 has no way to write most of these, not even as a reference. */
const FORBIDDEN = /(?![\t\n\r])\p{Cc}|[\p{Cs}\uFFFE\uFFFF]/gu;
const REFERENCES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };
/** A browser leaves these in an address, and an IRI may not hold them. */
const NOT_IN_IRI = /[^\w.~!$&'()*+,;=:@/?%-]|%(?![\da-f]{2})/gi;

const escaped = (text: string): string =>
  text.replace(FORBIDDEN, '\uFFFD').replace(/[&<>"]/g, (character) => REFERENCES[character]!);

/** With no `type`, a reader takes the content for plain text. */
const element = (name: string, text: string): string => `<${name}>${escaped(text)}</${name}>`;

/** An http or https address as an IRI, without a user or password. Any other gives nothing. */
function iriOf(address: string | undefined): string | undefined {
  const url = URL.parse(address ?? '');
  if (!url || !/^https?:$/.test(url.protocol)) return undefined;
  const encoded = (part: string): string => part.replace(NOT_IN_IRI, (character) => encodeURIComponent(character));
  return url.origin + encoded(url.pathname + url.search) + (url.hash && `#${encoded(url.hash.slice(1))}`);
}

function entryLines({ id, title, summary, updated, category, link }: FeedEntry): string[] {
  const href = iriOf(link);
  const parts = [
    element('id', id),
    element('title', title),
    element('updated', updated),
    ...(category ? [`<category term="${escaped(category)}"/>`] : []),
    element('summary', summary),
    // An entry must have a link or content.
    href ? `<link rel="alternate" href="${escaped(href)}"/>` : element('content', summary),
  ];
  return ['<entry>', ...parts.map((part) => `  ${part}`), '</entry>'];
}

export const writeAtom: Format = (table, path) => {
  const { id, title, author, updated, entries } = table.feed!();
  const parts = [
    element('id', id),
    element('title', title),
    element('updated', updated),
    `<author>${element('name', author)}</author>`,
    element('generator', 'deepcrawl'),
    ...entries.flatMap(entryLines),
  ];
  const head = '<?xml version="1.0" encoding="utf-8"?>\n<feed xmlns="http://www.w3.org/2005/Atom">';
  return writeFile(path, `${[head, ...parts].join('\n  ')}\n</feed>\n`);
};
