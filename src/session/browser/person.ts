// The waits of a headed run for the person who is watching it.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Page } from '../../model/page.js';
import { refusalIn } from '../../read/signs.js';
import type { SessionEnvironment } from '../environment.js';
import type { Tab } from './tab.js';

const PERSON_MS = 15 * 60_000;

/** Gives the person time to deal with a challenge, and gives the page that then shows. */
export async function waitOutRefusal(
  environment: SessionEnvironment,
  first: Page,
  tab: Tab,
  signal: AbortSignal,
): Promise<Page> {
  const { template } = environment;
  if (!refusalIn(first, template.blocked)) return first;
  environment.notify(
    `${new URL(first.dom.url).host} has stopped the run. Deal with it in the window, and the run goes on.`,
  );
  const until = Date.now() + PERSON_MS;
  let page = first;
  while (refusalIn(page, template.blocked) && Date.now() < until && tab.browserPage) {
    page = await tab.act('waiting for a person', {}, () => sleep(500)).catch(() => page);
    signal.throwIfAborted();
  }
  return page;
}

export async function waitUntilClosed(tab: Tab, signal: AbortSignal): Promise<void> {
  await tab.browserPage?.waitForEvent('close', { timeout: PERSON_MS, signal }).catch(() => undefined);
}
