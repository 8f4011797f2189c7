import { setTimeout as sleep } from 'node:timers/promises';
import type { Element } from 'domhandler';
import type { Frame, Page as BrowserPage } from 'playwright';
import { childElements, closest } from '../../dom/tree.js';
import type { Popup } from '../../forms/driver.js';
import { NonRetryableError, RetryableError, connectionError } from '../../model/errors.js';
import type { Reply } from '../../model/http.js';
import { messageOf } from '../../model/halt.js';
import type { Exchange, Patience, Page } from '../../model/page.js';
import type { Asset } from './assets.js';
import { capture, type LiveSnapshot } from './capture.js';
import type { SessionContext, BrowserWindow } from './context.js';
import type { ActionOptions, Operation } from './operation.js';
import { Step } from './step.js';
import { perform, type Effect, type Gesture } from './injected/actions.js';
import type { Activity, Watch } from './injected/watch.js';

/** A page grows by megabytes with each navigation, so it is replaced after this many. */
const NAVIGATIONS_A_PAGE = 40;
const POPUP_WITHIN_MS = 3000;
const LOOK_EVERY_MS = 40;
const LOOK_WITHIN_MS = 10_000;
/** How long a page with nothing under way is given to show that it was not done after all. */
const GRACE_MS = { brief: 0, long: 1000, channels: 2000 };
const NAVIGATED = /context was destroyed|detached|Cannot find context|navigat|does not belong|adopt element/i;

export interface GotoOptions extends ActionOptions {
  referer?: string;
  /** For a page that may hold a request open for ever: after this long, that request is never waited for again. */
  endlessAfterMs?: number;
}

/** A browser tab and the windows that it opened. Each action ends in a page: what the window on top then shows. */
export class Tab {
  /** The last page, which is the only one whose elements can be acted on. */
  page: Page | undefined;
  readonly #context: SessionContext;
  #windows: BrowserWindow[] = [];
  /** It stays set after an action that failed, whose page may be hung or still loading. */
  #isBusy = false;
  #capture: LiveSnapshot | undefined;
  #operation: Operation | undefined;
  #step = new Step();

  constructor(context: SessionContext) {
    this.#context = context;
  }

  get browserPage(): BrowserPage | undefined {
    return this.#top?.page;
  }

  get popups(): Popup[] {
    return this.#capture?.popups ?? [];
  }

  /** The requests of all the actions of this step. */
  get exchanges(): Exchange[] {
    return this.#step.exchanges;
  }

  get windows(): number {
    return this.#windows.length;
  }

  /** What the last action has brought in place of a page, so far. */
  get file(): Reply | undefined {
    return this.#operation?.file;
  }

  /** Whether a document or a file of the last action is on its way. */
  get isReceiving(): boolean {
    return this.#operation?.isReceiving ?? false;
  }

  /** The document that the last action asked for and, under `divertsDocument`, did not get. */
  get divertedDocument(): Reply | undefined {
    return this.#operation?.divertedDocument;
  }

  get #top(): BrowserWindow | undefined {
    return this.#windows.findLast(({ page }) => !page.isClosed());
  }

  /** From here on, pages no longer carry the replies, failures and dialogs of earlier actions. */
  beginStep(): void {
    this.#step = new Step();
  }

  async goto(url: string, options: GotoOptions = {}): Promise<Page> {
    const isBroken = this.#isBusy;
    this.beginStep();
    return this.act(`opening ${url}`, { ...options, opens: true }, async (operation) => {
      const isDueForRenewal = (this.#windows[0]?.loading.navigations ?? 0) > 2 * NAVIGATIONS_A_PAGE;
      await this.closeWindows(isDueForRenewal || isBroken || this.#windows[0]?.page.isClosed() ? 0 : 1);
      const { page } = (this.#windows[0] ??= await this.#context.newWindow());
      // Going to another fragment of the same page would load nothing.
      if (url.includes('#')) await page.goto('about:blank');
      await page.goto(url, { waitUntil: 'commit', referer: options.referer }).catch((error: unknown) => {
        const code = /net::(\w+)/.exec(messageOf(error))?.[1];
        const isAnswered =
          operation.file ??
          (code === 'ERR_HTTP_RESPONSE_CODE_FAILURE' || /interrupted by another/.test(messageOf(error)));
        if (!isAnswered) throw code ? connectionError(url, code, error) : error;
      });
      if (options.endlessAfterMs)
        void this.#noteEndlessRequests(operation, options.endlessAfterMs).catch(() => undefined);
    });
  }

  click(element: Element, description: string, options: ActionOptions = {}): Promise<Page> {
    return this.act(description, options, async () => {
      await this.highlight([element]);
      await this.pressOn(element, description, { mayBeUndone: options.divertsDocument });
    });
  }

  /** The click itself, as a part of an action. */
  async pressOn(
    element: Element,
    description: string,
    how: { mayBeUndone?: boolean; within?: number } = {},
  ): Promise<void> {
    const byMouse = this.frameOf(element) === this.browserPage?.mainFrame();
    const effect = await this.gesture(element, { kind: 'click', byMouse, ...how });
    if (effect.kind === 'invalid')
      throw new NonRetryableError(`the browser refuses to submit the form. ${effect.message}`);
    if (effect.kind === 'gone') throw new RetryableError(`the page changed while ${description}`);
    if (effect.kind === 'point') await this.browserPage!.mouse.click(effect.x, effect.y);
  }

  /** Takes back what a click has written into the page's forms, since the page was not replaced after all. */
  async undoClick(): Promise<void> {
    await this.#context.guard(this.#operation!, () =>
      this.browserPage!.evaluate(perform, [0, { kind: 'undo' }] as [number, Gesture]),
    );
  }

  async goBack(): Promise<void> {
    await this.browserPage!.evaluate(perform, [0, { kind: 'back' }] as [number, Gesture]);
  }

  /** Marks the start of an action that touches no particular element. */
  async beginAction(): Promise<void> {
    await this.browserPage!.evaluate(perform, [0, { kind: 'begin' }] as [number, Gesture]);
  }

  async gesture(element: Element, gesture: Gesture): Promise<Effect> {
    const handle = this.#capture?.handleOf(element);
    return handle ? this.gestureIn(handle.frame, gesture, handle.at) : { kind: 'gone' };
  }

  frameOf(element: Element): Frame | undefined {
    return this.#capture?.handleOf(element)?.frame;
  }

  /** Asks the page something, with a deadline. Nothing is set off. */
  look<T>(question: () => Promise<T>): Promise<T> {
    return this.#context.guard(this.#operation!, question, Math.max(0, -this.#operation!.remainingMs) + LOOK_WITHIN_MS);
  }

  assets(known: Set<string>): Promise<Asset[]> {
    return this.look(async () => this.#top?.loading.assets(known) ?? []);
  }

  gestureIn(frame: Frame, gesture: Gesture, at = 0): Promise<Effect> {
    return frame.evaluate(perform, [at, gesture] as [number, Gesture]).catch((error: unknown): Effect => {
      if (NAVIGATED.test(messageOf(error))) return { kind: 'done' };
      throw error;
    });
  }

  /** The numbers by which a gesture names further elements of the same frame. */
  numbersOf(elements: Element[]): number[] {
    return elements.flatMap((element) => this.#capture?.handleOf(element)?.at ?? []);
  }

  /** A caption's value may have been gathered from several nodes. In the page, it is then those, or the box around its text. */
  #drawnAs(element: Element): Element[] {
    const isDrawn = (each: Element): boolean => this.frameOf(each) !== undefined;
    const parts = isDrawn(element) ? [] : childElements(element).filter(isDrawn);
    return parts.length > 0 ? parts : [closest(element, isDrawn) ?? []].flat();
  }

  async highlight(elements: Element[]): Promise<void> {
    const drawn = this.#context.isHeaded ? elements.flatMap((element) => this.#drawnAs(element)) : [];
    for (const frame of new Set(drawn.map((element) => this.frameOf(element)))) {
      const [first, ...others] = drawn.filter((element) => this.frameOf(element) === frame);
      await this.gesture(first!, { kind: 'outline', others: this.numbersOf(others) });
    }
    await this.#context.slowDown();
  }

  /** Does something, waits for what that set off, and gives the page. */
  async act(
    description: string,
    options: ActionOptions,
    action: (operation: Operation) => Promise<unknown>,
  ): Promise<Page> {
    const operation = (this.#operation = await this.#context.begin(description, options));
    this.#isBusy = true;
    const page = await this.#context.guard(operation, async () => {
      await this.#context.show(this.browserPage);
      await action(operation);
      return this.#settle(operation);
    });
    this.#isBusy = false;
    if (options.opens) await this.#context.slowDown();
    return page;
  }

  async waitForChange(patience: Patience): Promise<Page | undefined> {
    const operation = this.#operation;
    if (!operation || !this.#top) return undefined;
    const { page, loading } = this.#top;
    const activity = async (): Promise<Activity[]> => {
      const frames = page.frames().filter((frame) => frame.url() !== '');
      const read = (): Activity | undefined =>
        (Reflect.get(window, Symbol.for('deepcrawl.watch')) as Watch | undefined)?.activity();
      return (await Promise.all(frames.map((frame) => frame.evaluate(read).catch(() => undefined)))).flatMap(
        (each) => each ?? [],
      );
    };
    const sum = (all: Activity[], name: keyof Activity): number => all.reduce((total, each) => total + each[name], 0);
    const { navigations } = loading;
    const exchanges = operation.exchanges.length;
    const watching = async (): Promise<Page | undefined> => {
      for (let idleSince = performance.now(); operation.remainingMs > LOOK_EVERY_MS; await sleep(LOOK_EVERY_MS)) {
        const now = await activity();
        const isNews = loading.navigations !== navigations || operation.exchanges.length !== exchanges;
        const isBusy = sum(now, patience === 'long' ? 'alive' : 'slow') > 0 || operation.awaited.size > 0;
        if (isBusy) idleSince = performance.now();
        // A page that only ticks, as a clock does, would keep a brief wait going for ever.
        const isInTime = isBusy || operation.elapsedMs - operation.settledAtMs < GRACE_MS.channels;
        if (isNews || (isInTime && sum(now, 'version') !== this.#capture?.version))
          return this.#settle(operation, false);
        const isUntraced = sum(now, 'channels') > 0 && exchanges === 0;
        if (performance.now() - idleSince >= (isUntraced ? GRACE_MS.channels : GRACE_MS[patience]) && !isBusy) break;
      }
      return undefined;
    };
    return this.#context.guard(operation, watching, GRACE_MS.channels);
  }

  /** Copies the page again, as a part of the last action. */
  refresh(): Promise<Page> {
    return this.look(() => this.#settle(this.#operation!, false));
  }

  /** Closes all but the first `keep` windows. */
  async closeWindows(keep: number): Promise<void> {
    const closing = this.#windows.splice(keep);
    if (keep === 0) this.page = undefined;
    await Promise.all(closing.map(async ({ page }) => page.close().catch(() => undefined)));
  }

  async #noteEndlessRequests(operation: Operation, endlessAfterMs: number): Promise<void> {
    while (
      operation.elapsedMs < endlessAfterMs &&
      operation.settledAtMs === 0 &&
      !this.browserPage?.isClosed() &&
      this.#operation === operation
    ) {
      await sleep(250, undefined, { ref: false });
    }
    if (operation.settledAtMs > 0 || this.#operation !== operation) return;
    const open = await this.browserPage?.evaluate(() =>
      (Reflect.get(window, Symbol.for('deepcrawl.watch')) as Watch).release(),
    );
    for (const path of open ?? []) this.#context.endlessPaths.add(path);
  }

  async #settle(operation: Operation, isFirst = true): Promise<Page> {
    for (;;) {
      if (operation !== this.#operation) throw new RetryableError('another action has taken the page');
      await this.#takePopups(operation);
      if (!this.#top) throw new RetryableError('the window was closed');
      const { page, loading } = this.#top;
      while (loading.isBusy || operation.awaited.size > 0) {
        if (page.isClosed()) break;
        await loading.tick();
      }
      if (page.isClosed()) {
        operation.awaited.clear();
        continue;
      }
      const navigations = loading.navigations;
      const captured = await capture(page.mainFrame(), [...this.#context.endlessPaths]).catch((error: unknown) => {
        if (NAVIGATED.test(messageOf(error)) || page.isClosed()) return undefined;
        throw error;
      });
      const isMoving =
        loading.navigations !== navigations ||
        operation.awaited.size + operation.windowsAwaited + operation.windows.length > 0;
      if (!captured || isMoving) continue;
      if (isFirst) operation.settledAtMs = operation.elapsedMs;
      for (const path of captured.longPolls) this.#context.endlessPaths.add(path);
      this.#capture = captured;
      const shown = this.#step.pageOf(captured, operation, (url) => this.#context.isWanted(url));
      const isPopup = this.#top !== this.#windows[0];
      this.page = { ...shown, isPopup, ...(await operation.responses.inspect()) };
      return this.page;
    }
  }

  /** A window that a click opens is where the answer is. One that a page opens by itself is an advertisement. */
  async #takePopups(operation: Operation): Promise<void> {
    for (let waitedMs = 0; operation.windowsAwaited > operation.windows.length; waitedMs += LOOK_EVERY_MS) {
      if (operation.awaited.size > 0) waitedMs = 0;
      if (operation.file || waitedMs > POPUP_WITHIN_MS) break;
      await sleep(LOOK_EVERY_MS);
    }
    operation.windowsAwaited = 0;
    for (const page of operation.windows.splice(0)) {
      const isEmpty = operation.hasEmptyWindow && !/^https?:/.test(page.url());
      const { opens, ignoresWindows } = operation.options;
      if (opens || ignoresWindows || operation.file || isEmpty) await page.close();
      else if (!page.isClosed()) this.#windows.push(await this.#context.adopt(page));
    }
  }
}
