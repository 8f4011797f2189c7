import type { CDPSession, Page } from 'playwright';
import { MOST_PAGE_BYTES } from '../../gate/transport.js';

/** A navigation that a page asked for and that has not started by now was cancelled. */
const START_WITHIN_MS = 1000;
/** Once the document is there, parts that hang are not waited for beyond this. */
const SLOW_PARTS_MS = 5000;
/** A page that is still arriving after this long has its size measured as it comes. */
const MEASURE_AFTER_MS = 500;

export interface LoadingEvents {
  frame(frameId: string, isTop: boolean): void;
  frameGone(frameId: string): void;
  windowOpened(): void;
  tooLarge(): void;
}

/** Knows whether a page or one of its frames is loading, from the moment that a click asks for it. */
export class Loading {
  /** Goes up with each navigation. */
  navigations = 0;
  contextId: string | undefined;
  readonly #cdp: CDPSession;
  /** Each busy frame, and when to give up on it. */
  readonly #busy = new Map<string, number>();
  #wake: (() => void) | undefined;
  #isMeasuring = false;
  #bytes = 0;
  #startedAt = 0;

  private constructor(cdp: CDPSession) {
    this.#cdp = cdp;
  }

  static async of(page: Page, events: LoadingEvents): Promise<Loading> {
    const cdp = await page.context().newCDPSession(page);
    const loading = new Loading(cdp);
    const { targetInfo } = await cdp.send('Target.getTargetInfo');
    loading.contextId = targetInfo.browserContextId;
    events.frame(targetInfo.targetId, true);
    loading.#listen(targetInfo.targetId, events);
    page.on('close', () => events.frameGone(targetInfo.targetId));
    await cdp.send('Page.enable');
    return loading;
  }

  get isBusy(): boolean {
    for (const [frameId, until] of this.#busy) if (until < performance.now()) this.#busy.delete(frameId);
    return this.#busy.size > 0;
  }

  /** Resolves at the next event, or shortly. */
  async tick(): Promise<void> {
    if (!this.#isMeasuring && this.isBusy && performance.now() - this.#startedAt > MEASURE_AFTER_MS) {
      this.#isMeasuring = true;
      this.#cdp.send('Network.enable', { maxTotalBufferSize: 0, maxResourceBufferSize: 0 }).catch(() => undefined);
    }
    let timer: NodeJS.Timeout | undefined;
    await new Promise<void>((resolve) => ([this.#wake, timer] = [resolve, setTimeout(resolve, 25)]));
    clearTimeout(timer);
  }

  #listen(topId: string, events: LoadingEvents): void {
    const [cdp, busy] = [this.#cdp, this.#busy];
    const ended = ({ frameId }: { frameId: string }): void => {
      busy.delete(frameId);
      this.#wake?.();
    };
    const started = ({ frameId }: { frameId: string }): void => {
      busy.set(frameId, Number.POSITIVE_INFINITY);
      this.navigations++;
      [this.#startedAt, this.#bytes] = [performance.now(), 0];
    };
    cdp.on('Page.frameRequestedNavigation', ({ frameId, disposition }) => {
      if (disposition !== 'currentTab') return;
      if (!busy.has(frameId)) busy.set(frameId, performance.now() + START_WITHIN_MS);
      this.navigations++;
    });
    cdp.on('Page.frameStartedLoading', started);
    cdp.on('Page.frameStartedNavigating', started);
    cdp.on('Page.frameStoppedLoading', ended);
    cdp.on('Page.domContentEventFired', () => {
      for (const frameId of busy.keys()) busy.set(frameId, performance.now() + SLOW_PARTS_MS);
    });
    cdp.on('Page.frameAttached', ({ frameId }) => events.frame(frameId, false));
    cdp.on('Page.frameDetached', (event) => {
      ended(event);
      events.frameGone(event.frameId);
    });
    cdp.on('Page.frameNavigated', ({ frame }) => {
      if (frame.id === topId) for (const frameId of busy.keys()) if (frameId !== topId) busy.delete(frameId);
      events.frameGone(frame.id);
      events.frame(frame.id, frame.id === topId);
    });
    cdp.on('Page.windowOpen', () => events.windowOpened());
    cdp.on('Network.dataReceived', ({ dataLength }) => {
      if (!busy.has(topId) || this.#bytes > MOST_PAGE_BYTES) return;
      this.#bytes += dataLength;
      if (this.#bytes > MOST_PAGE_BYTES) events.tooLarge();
    });
  }
}
