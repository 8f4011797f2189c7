import { setTimeout as sleep } from 'node:timers/promises';
import { header, type Reply } from '../../model/http.js';
import { isNewDocument, type Page } from '../../model/page.js';
import type { Tab } from './tab.js';

/** How long a page with nothing under way is given to begin a download. */
const FILE_WITHIN_MS = 3000;
const LOOK_EVERY_MS = 50;

/** The browser shows a file of plain text as a page, having decoded it. */
function shownText(page: Page): Reply | undefined {
  const { dom, status } = page;
  if (page.file || !isNewDocument(page) || !/^text\/plain/i.test(header(page, 'content-type'))) return undefined;
  const headers = { 'content-type': 'text/plain; charset=utf-8' };
  return { url: dom.url, status, headers, body: Buffer.from(dom.$('pre').text()) };
}

/** The file that the action behind `page` has brought. A script may make it, or ask for it, after the page has settled. */
export async function fileAfter(page: Page, tab: Tab): Promise<Reply | undefined> {
  const shown = shownText(page);
  if (shown) return shown;
  // A countdown is waited for, like any slow work that the action has started.
  while (!tab.file && (await tab.waitForChange('brief')));
  // The wait is a part of the action, so a download that fails is reported with its cause.
  return tab.look(async () => {
    for (let idleMs = 0; !tab.file && idleMs < FILE_WITHIN_MS; await sleep(LOOK_EVERY_MS))
      idleMs = tab.isReceiving ? 0 : idleMs + LOOK_EVERY_MS;
    return tab.file;
  });
}
