import type { Exchange, Page } from '../../model/page.js';
import { readResponses } from '../json-responses.js';
import type { LiveSnapshot } from './capture.js';
import type { Operation } from './operation.js';

/** What the actions of one step have brought so far. A search, for one, takes several actions. */
export class Step {
  readonly #brought: Pick<Page, 'json' | 'earlierJson' | 'failure' | 'disallowed'> = {};
  readonly #dialogs: string[] = [];
  readonly #exchanges = new Set<Exchange>();

  get exchanges(): Exchange[] {
    return [...this.#exchanges];
  }

  /** Takes in an action, and gives its page. `isWanted` tells the requests whose replies hold the records. */
  pageOf(captured: LiveSnapshot, operation: Operation, isWanted: (url: string) => boolean): Page {
    const { dom, mayScroll, unread, passedRows } = captured;
    const { exchanges, file } = operation;
    const document = exchanges.findLast(({ kind }) => kind === 'page');
    const brought = this.#brought;
    for (const exchange of exchanges) {
      exchange.isUnread = unread.includes(exchange.request.url) || undefined;
      this.#exchanges.add(exchange);
    }
    // What went wrong on an earlier document says nothing about a new one.
    brought.failure = (document ? undefined : brought.failure) ?? operation.failure;
    brought.disallowed = (document ? undefined : brought.disallowed) ?? operation.disallowed;
    this.#dialogs.push(...operation.dialogs.splice(0));
    const wanted = exchanges.filter(({ request, body }) => body && isWanted(request.url));
    if (wanted.length > 0) {
      const replies = readResponses(wanted);
      brought.json = replies.json;
      brought.earlierJson = replies.earlierJson;
      brought.failure ??= replies.failure;
    }

    dom.dialogs = [...this.#dialogs];
    if (document && (file || !/^https?:/.test(dom.url))) dom.url = document.request.url;
    return {
      dom,
      status: document?.status ?? 200,
      headers: document?.headers ?? {},
      fetchedAt: new Date().toISOString(),
      exchanges: [...exchanges],
      ...brought,
      file,
      mayScroll,
      passedRows,
    };
  }
}
