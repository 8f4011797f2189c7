import { parseHtml } from '../../src/dom/parse.js';
import type { Snapshot } from '../../src/model/snapshot.js';

export const ADDRESS = 'https://records.example/list';

export const pageOf = (html: string, url = ADDRESS): Snapshot => parseHtml(html, url);

/** A page whose `<iframe>` shows `inner`, as a browser's snapshot has it. */
export function framedPage(outer: string, inner: string): Snapshot {
  const page = pageOf(outer);
  const frame = page.$('iframe')[0]!;
  const html = pageOf(inner).$('html')[0]!;
  frame.children = [html];
  html.parent = frame;
  html.prev = null;
  return page;
}
