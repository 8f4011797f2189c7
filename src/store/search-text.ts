import type { Fields, Value } from '../model/record.js';
import { withoutLinkTargets } from '../text/words.js';
import { isCrawledPage } from './crawl-facts.js';

/** A character of a script that puts no spaces between words, with its marks. */
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]\p{M}*/gu;

/** A zero-width space: the index's tokenizer splits at it, and it comes out of a snippet without a trace. */
export const SEPARATOR = '\u200B';

const TITLE_FIELD = /^(?:title|name|headline|subject|标题|名称)$/i;
const BOOKKEEPING = new Set(['status', 'depth', 'searchForms', 'duplicateOf', 'relevance', 'contentType']);

/**
 * Text as the index takes it. Chinese and its like are indexed by character and sought as phrases, since a segmenter
 * cuts a name one way in a question and another way in a page.
 */
export function indexable(text: string): string {
  return text
    .replace(/\p{Cc}/gu, ' ')
    .replace(/[\p{L}\p{N}\p{M}]+/gu, (run) => run.normalize('NFKC'))
    .replace(UNSPACED, `${SEPARATOR}$&${SEPARATOR}`);
}

/** Each two neighbouring characters of the unspaced scripts in a text. */
export function characterPairs(text: string): string[] {
  const characters = [...text.matchAll(UNSPACED)];
  return characters.flatMap(({ 0: character, index }, at) => {
    const next = characters[at + 1];
    return next?.index === index + character.length ? character + next[0] : [];
  });
}

export interface SearchText {
  title: string;
  body: string;
  /** Kept apart so that addresses can be sought but stay out of snippets. */
  addresses: string;
}

/** Its text is only the site's word that the page is missing. */
export function isDeadLink(fields: Fields): boolean {
  return isCrawledPage(fields) && (fields.status === 0 || Number(fields.status) >= 400);
}

/** The words of a record. Of a crawled page, the numbers that deepcrawl adds are left out. */
export function wordingOf(fields: Fields): SearchText {
  const isPage = isCrawledPage(fields);
  const parts: Record<keyof SearchText, string[]> = { title: [], body: [], addresses: [] };
  for (const [name, value] of Object.entries(fields)) {
    if (isPage && BOOKKEEPING.has(name)) continue;
    for (const text of textsOf(value)) {
      if (/^https?:\/\/\S+$/.test(text)) parts.addresses.push(text);
      else parts[TITLE_FIELD.test(name) ? 'title' : 'body'].push(isPage ? withoutLinkTargets(text) : text);
    }
  }
  return { title: parts.title.join(' · '), body: parts.body.join(' · '), addresses: parts.addresses.join(' ') };
}

function textsOf(value: Value): string[] {
  if (value === null || value === '' || typeof value === 'boolean') return [];
  return typeof value === 'object' ? Object.values(value).flatMap(textsOf) : [String(value).replace(/\p{Cc}+/gu, ' ')];
}
