import { setTimeout as sleep } from 'node:timers/promises';
import { header, type Reply } from '../../model/http.js';
import { isNewDocument, type Page } from '../../model/page.js';
import type { Tab } from './tab.js';

const FILE_WITHIN_MS = 3000;

/** The browser shows a file of plain text as a page, having decoded it. */
function shownText(page: Page): Reply | undefined {
  const { dom, status } = page;
  if (page.file || !isNewDocument(page) || !/^text\/plain/i.test(header(page, 'content-type'))) return undefined;
  const headers = { 'content-type': 'text/plain; charset=utf-8' };
  return { url: dom.url, status, headers, body: Buffer.from(dom.$('pre').text()) };
}

/** The file that the action behind `page` has brought. One that a script makes may come a moment later. */
export async function fileAfter(page: Page, tab: Tab): Promise<Reply | undefined> {
  const shown = shownText(page);
  if (shown) return shown;
  for (let waitedMs = 0; !tab.file && waitedMs < FILE_WITHIN_MS; waitedMs += 50) await sleep(50);
  return tab.file;
}
