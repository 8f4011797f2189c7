import type { CDPSession } from 'playwright';
import { MEGABYTE, MOST_PAGE_BYTES, tooLarge } from '../../gate/transport.js';

/** Room for the largest page, and what loads beside it. */
const KEPT_BYTES = MOST_PAGE_BYTES + 10 * MEGABYTE;
/** These are streams by nature, and nothing holds all of one. */
const UNMEASURED = ['EventSource', 'Media'];

/**
 * Takes the body of a paused reply away from the page, up to the limit. `Fetch.getResponseBody` would unpack and buffer
 * it without one. If no length was stated, a cut goes unnoticed here and is left to the checks of its content.
 */
export async function takenBody(cdp: CDPSession, requestId: string, url: string): Promise<Buffer> {
  const { stream: handle } = await cdp.send('Fetch.takeResponseBodyAsStream', { requestId });
  const chunks: Buffer[] = [];
  try {
    for (let size = 0; size <= MOST_PAGE_BYTES; size += chunks.at(-1)!.length) {
      const { data, base64Encoded, eof } = await cdp.send('IO.read', { handle, size: MEGABYTE });
      chunks.push(Buffer.from(data, base64Encoded ? 'base64' : 'utf8'));
      if (eof) return Buffer.concat(chunks);
    }
    throw tooLarge(url, MOST_PAGE_BYTES);
  } finally {
    await cdp.send('IO.close', { handle });
  }
}

export interface SizeLimit {
  /** It is higher while a script may be fetching a file. */
  mostBytes(): number;
  tooLarge(error: Error): void;
}

/** The bodies that flow into one tab. Each is held to the limit as it is unpacked, and a document's can be had afterwards. */
export class TabBodies {
  readonly #cdp: CDPSession;
  readonly #arriving = new Map<string, { url: string; bytes: number }>();
  /** Each is told whether its document has arrived whole. */
  readonly #waiting = new Map<string, (isWhole: boolean) => void>();
  #isKeeping = false;

  constructor(cdp: CDPSession, limit: SizeLimit) {
    this.#cdp = cdp;
    cdp.on('Network.responseReceived', ({ requestId, type, response }) => {
      if (!UNMEASURED.includes(type)) this.#arriving.set(requestId, { url: response.url, bytes: 0 });
    });
    cdp.on('Network.dataReceived', ({ requestId, dataLength }) => {
      const reply = this.#arriving.get(requestId);
      if (!reply) return;
      reply.bytes += dataLength;
      if (reply.bytes <= limit.mostBytes()) return;
      limit.tooLarge(tooLarge(reply.url, limit.mostBytes()));
      this.#end(requestId, false);
      cdp.send('Page.stopLoading').catch(() => undefined);
    });
    cdp.on('Network.loadingFinished', ({ requestId }) => this.#end(requestId, true));
    cdp.on('Network.loadingFailed', ({ requestId }) => this.#end(requestId, false));
    // A document that is replaced before it has arrived may never be heard of again.
    cdp.on('Page.frameNavigated', ({ frame }) => {
      if (!frame.parentId) this.abandon(frame.loaderId);
    });
  }

  async start(): Promise<void> {
    await this.#cdp.send('Network.enable', { maxTotalBufferSize: 0, maxResourceBufferSize: 0 });
  }

  get isKeeping(): boolean {
    return this.#isKeeping;
  }

  /**
   * From now on the browser keeps the latest bodies as they were sent, even once their page has gone. It must come
   * before the navigation, during which a tab takes no commands. It is not waited for, since the page may be hung.
   */
  keep(): void {
    if (this.#isKeeping) return;
    this.#isKeeping = true;
    const sizes = { maxTotalBufferSize: KEPT_BYTES, maxResourceBufferSize: 0 };
    this.#cdp.send('Network.enable', { ...sizes, enableDurableMessages: true }).catch(() => undefined);
  }

  /** The body of a reply that was asked for after `keep`, once it has arrived. Nothing if it never does. */
  async bodyOf(requestId: string): Promise<Buffer | undefined> {
    if (!(await new Promise((resolve) => this.#waiting.set(requestId, resolve)))) return undefined;
    const kept = await this.#cdp.send('Network.getResponseBody', { requestId }).catch(() => undefined);
    return kept && Buffer.from(kept.body, kept.base64Encoded ? 'base64' : 'utf8');
  }

  /** Stops waiting for documents, other than this one. */
  abandon(exceptId?: string): void {
    for (const requestId of this.#waiting.keys()) if (requestId !== exceptId) this.#end(requestId, false);
  }

  #end(requestId: string, isWhole: boolean): void {
    this.#arriving.delete(requestId);
    this.#waiting.get(requestId)?.(isWhole);
    this.#waiting.delete(requestId);
  }
}
