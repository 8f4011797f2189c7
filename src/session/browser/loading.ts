import type { CDPSession, Page } from 'playwright';
import { assetsOf, type Asset } from './assets.js';
import { TabBodies, type SizeLimit } from './bodies.js';

/** A navigation that a page asked for and that has not started by now was cancelled. */
const START_WITHIN_MS = 1000;
/** Once the document is there, parts that hang are not waited for beyond this. */
const SLOW_PARTS_MS = 5000;

export interface LoadingEvents extends SizeLimit {
  frame(frameId: string, isTop: boolean): void;
  frameGone(frameId: string): void;
  windowOpened(): void;
}

/** Knows whether a page or one of its frames is loading, from the moment that a click asks for it. */
export class Loading {
  /** Goes up with each navigation. */
  navigations = 0;
  contextId: string | undefined;
  topFrameId = '';
  readonly bodies: TabBodies;
  readonly #cdp: CDPSession;
  /** Each busy frame, and when to give up on it. */
  readonly #busy = new Map<string, number>();
  #wake: (() => void) | undefined;

  private constructor(cdp: CDPSession, events: LoadingEvents) {
    this.bodies = new TabBodies(cdp, events);
    this.#cdp = cdp;
  }

  static async of(page: Page, events: LoadingEvents): Promise<Loading> {
    const cdp = await page.context().newCDPSession(page);
    const loading = new Loading(cdp, events);
    const { targetInfo } = await cdp.send('Target.getTargetInfo');
    loading.topFrameId = targetInfo.targetId;
    loading.contextId = targetInfo.browserContextId;
    events.frame(targetInfo.targetId, true);
    loading.#listen(targetInfo.targetId, events);
    page.on('close', () => events.frameGone(targetInfo.targetId));
    page.on('close', () => loading.bodies.abandon());
    await Promise.all([cdp.send('Page.enable'), loading.bodies.start()]);
    return loading;
  }

  get isBusy(): boolean {
    for (const [frameId, until] of this.#busy) if (until < performance.now()) this.#busy.delete(frameId);
    return this.#busy.size > 0;
  }

  /** It has to be this DevTools session: closing another one would stop the browser from keeping bodies. */
  assets(known: Set<string>): Promise<Asset[]> {
    return assetsOf(this.#cdp, known);
  }

  /** Resolves at the next event, or shortly. */
  async tick(): Promise<void> {
    let timer: NodeJS.Timeout | undefined;
    await new Promise<void>((resolve) => ([this.#wake, timer] = [resolve, setTimeout(resolve, 25)]));
    clearTimeout(timer);
  }

  #listen(topId: string, events: LoadingEvents): void {
    const cdp = this.#cdp;
    const busy = this.#busy;
    const ended = ({ frameId }: { frameId: string }): void => {
      busy.delete(frameId);
      this.#wake?.();
    };
    const started = ({ frameId }: { frameId: string }): void => {
      busy.set(frameId, Number.POSITIVE_INFINITY);
      this.navigations++;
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
  }
}
