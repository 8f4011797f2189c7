import { setTimeout as sleep } from 'node:timers/promises';
import type { Response } from 'playwright';
import type { Page } from '../../model/page.js';
import { LONGEST_ERROR_BYTES, hasClosingTags, isErrorJson } from '../../read/reply.js';

/** A reply that has ended is handed over at once, so a longer wait means a stream. */
const BODY_WITHIN_MS = 1000;

type Inspection = Pick<Page, 'scripts' | 'hasClosingTags' | 'errorReply'>;

/** The browser keeps a body only for a while, and only up to a size. */
async function bodyOf(response: Response | undefined): Promise<Buffer | undefined> {
  if (!response) return undefined;
  const over = new AbortController();
  return Promise.race([response.body(), sleep(BODY_WITHIN_MS, undefined, over)])
    .catch(() => undefined)
    .finally(() => over.abort(null));
}

function mayBeError(response: Response): boolean {
  const headers = response.headers();
  return /json/.test(headers['content-type'] ?? '') && !(Number(headers['content-length']) > LONGEST_ERROR_BYTES);
}

/** What the replies to one action tell that the page itself does not show. They are looked at after the browser has had them. */
export class SeenResponses {
  readonly #scripts: string[] = [];
  #document: Response | undefined;
  #lastData: Response | undefined;
  #inspection: Promise<Inspection> | undefined;

  add(response: Response, kind: 'page' | 'data' | 'script'): void {
    if (kind === 'script') this.#scripts.push(response.url());
    else if (kind === 'page') this.#document = response;
    else this.#lastData = response;
    if (kind !== 'script') this.#inspection = undefined;
  }

  inspect(): Promise<Inspection> {
    return (this.#inspection ??= this.#inspect());
  }

  async #inspect(): Promise<Inspection> {
    const data = this.#lastData && mayBeError(this.#lastData) ? this.#lastData : undefined;
    const [markup, json] = await Promise.all([bodyOf(this.#document), bodyOf(data)]);
    const isError = data && json && isErrorJson(json);
    return {
      scripts: this.#scripts,
      hasClosingTags: markup && hasClosingTags(markup),
      errorReply: isError ? { url: data.url(), body: String(json) } : undefined,
    };
  }
}
