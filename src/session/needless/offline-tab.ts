import type { Route } from '../../gate/routes.js';
import { NonRetryableError, RetryableError } from '../../model/errors.js';
import type { Reply } from '../../model/http.js';
import type { Page } from '../../model/page.js';
import { SessionContext } from '../browser/context.js';
import type { RequestFilter } from '../browser/operation.js';
import { Tab } from '../browser/tab.js';
import type { SessionEnvironment } from '../environment.js';
import { nameOfRequest } from './names.js';

/**
 * Draws pages again from replies that are in hand, and sends no document or data request. It has a browser context of
 * its own, since a script whose request fails may well sign its session out.
 */
export class OfflineTab {
  readonly #context: SessionContext;
  readonly #tab: Tab;

  constructor(environment: SessionEnvironment, route: Route, signal: AbortSignal) {
    this.#context = new SessionContext(environment, route);
    this.#context.signal = signal;
    this.#tab = new Tab(this.#context);
  }

  /** `replies` go by the names of their requests, and any other request fails. Gives nothing if the page never settles. */
  async draw(
    document: Reply,
    replies: Map<string, Reply>,
    isUnfinished: (page: Page) => boolean,
  ): Promise<Page | undefined> {
    const filter: RequestFilter = { answer: ({ request }) => replies.get(nameOfRequest(request)) ?? 'refuse' };
    try {
      let page = await this.#tab.goto(document.url, { answer: document, filter });
      while (isUnfinished(page)) {
        const later = await this.#tab.waitForChange('brief');
        if (!later) break;
        page = later;
      }
      return page;
    } catch (error) {
      if (error instanceof RetryableError || error instanceof NonRetryableError) return undefined;
      throw error;
    } finally {
      // A new page starts with no trace of this one in the tab's storage.
      await this.#tab.closeWindows(0);
    }
  }

  close(): Promise<void> {
    return this.#context.close();
  }
}
