import { decodeHtml, parseHtml } from '../dom/parse.js';
import { header, type Reply } from '../model/http.js';
import type { Validators } from '../model/task.js';
import type { Exchange, View } from './session.js';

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
  return decodeHtml(reply.body, header(reply, 'content-type'));
}

/** A reply as it was sent, with no script run and no style applied. */
export function rawView(reply: Reply, exchanges: Exchange[], cut = (html: string): string => html): View {
  const { url, status, headers } = reply;
  const isFile = !isPage(reply);
  const page = parseHtml(isFile ? '' : cut(markupOf(reply)), url);
  return { page, status, headers, exchanges, file: isFile ? reply : undefined };
}

/** The reply that a view's document came from, if its body was kept. */
export function documentOf({ exchanges }: View): Reply | undefined {
  const { request, status, headers, body } = exchanges.findLast(({ kind }) => kind === 'page') ?? {};
  return request && status && headers && body ? { url: request.url, status, headers, body } : undefined;
}
