import { setTimeout as sleep } from 'node:timers/promises';
import type { HeaderMap, Reply } from '../../model/http.js';
import type { Exchange } from '../../model/page.js';

/** A reply that has ended is handed over at once, so a longer wait means a stream. */
const BODY_WITHIN_MS = 3000;

/** The replies that pages were given as they loaded, for as long as the pages themselves are held. */
export class PageReplies {
  readonly #bodies = new WeakMap<Exchange, Promise<Buffer | undefined>>();

  keep(exchange: Exchange, body: Promise<Buffer | undefined>): void {
    this.#bodies.set(exchange, body);
  }

  /** The reply without its cookies, which are set already. Nothing if it failed, or has not ended. */
  async of(exchange: Exchange): Promise<Reply | undefined> {
    const { request, status, isUnread } = exchange;
    if (status === undefined) return undefined;
    const headers: HeaderMap = { ...exchange.headers, 'set-cookie': undefined };
    const kept = await this.#bodyOf(exchange);
    // The browser may never finish loading a body that no script reads.
    const mayBeEmpty = isUnread === true || status === 204 || (status >= 300 && status < 400);
    const body = kept ?? (mayBeEmpty ? Buffer.alloc(0) : undefined);
    return body && { url: request.url, status, headers, body };
  }

  async #bodyOf(exchange: Exchange): Promise<Buffer | undefined> {
    const over = new AbortController();
    const late = sleep(BODY_WITHIN_MS, undefined, over).catch(() => undefined);
    return Promise.race([this.#bodies.get(exchange), late]).finally(() => over.abort(null));
  }
}
