import { isUtf8 } from 'node:buffer';
import { decodeHtml, isDecodable, parseHtml } from '../dom/parse.js';
import type { Gate } from '../gate/gate.js';
import { throwIfRetryable } from '../model/errors.js';
import { header, mediaType, type Reply } from '../model/http.js';
import type { Validators } from '../model/task.js';
import { hasClosingTags } from '../read/reply.js';
import { refusalIn } from '../read/signs.js';
import type { Template } from '../template/template.js';
import type { Exchange, Page } from '../model/page.js';

/** Whether a reply is something to show, and not a file to save or no content at all. */
export function isPage(reply: Pick<Reply, 'status' | 'headers'>): boolean {
  if ([204, 205, 304].includes(reply.status)) return false;
  if (/^\s*attachment/i.test(header(reply, 'content-disposition'))) return false;
  return /^$|html|^text\/plain|^application\/json/i.test(header(reply, 'content-type'));
}

export function conditionalHeaders({ etag, lastModified }: Validators = {}): Record<string, string> {
  return { ...(etag && { 'if-none-match': etag }), ...(lastModified && { 'if-modified-since': lastModified }) };
}

export function markupOf(reply: Reply): string {
  const text = decodeHtml(reply.body, header(reply, 'content-type'));
  // As a browser shows text that is no markup. The parser drops the first line break.
  const isPlain = /^(text\/plain|application\/json)$/.test(mediaType(reply));
  return isPlain ? `<pre>\n${text.replaceAll('&', '&amp;').replaceAll('<', '&lt;')}</pre>` : text;
}

/** Whether only the browser can take a reply in: its encoding is for it to guess, or a cookie cannot be handed to it. */
export function needsBrowser(reply: Reply): boolean {
  const setsOddCookie = [reply.headers['set-cookie'] ?? []].flat().some((line) => !isUtf8(Buffer.from(line, 'latin1')));
  return setsOddCookie || !isDecodable(reply.body, header(reply, 'content-type'));
}

/** A reply as it was sent, with no script run and no style applied. */
export function rawPage(reply: Reply, exchanges: Exchange[], cut = (html: string): string => html): Page {
  const { url, status, headers } = reply;
  const isFile = !isPage(reply);
  const markup = isFile ? '' : markupOf(reply);
  const dom = parseHtml(cut(markup), url);
  const page = { dom, status, headers, exchanges, fetchedAt: new Date().toISOString() };
  return isFile ? { ...page, file: reply } : { ...page, markup, hasClosingTags: hasClosingTags(reply.body) };
}

/** Throws if a page is a refusal or a server's error. */
export async function throwIfRefused(page: Page, { blocked }: Template, gate: Gate): Promise<void> {
  const refusal = refusalIn(page, blocked);
  if (refusal) throw await gate.block(page.dom.url, refusal);
  throwIfRetryable(page.dom.url, page.status);
}

/** The reply that a page's document came from, if its body was kept. */
export function documentOf({ exchanges }: Page): Reply | undefined {
  const { request, status, headers, body } = exchanges.findLast(({ kind }) => kind === 'page') ?? {};
  return request && status && headers && body ? { url: request.url, status, headers, body } : undefined;
}
