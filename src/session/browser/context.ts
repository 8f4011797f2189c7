import { setMaxListeners } from 'node:events';
import { createReadStream, existsSync } from 'node:fs';
import { stat } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import type { BrowserContext, Download, Page as BrowserPage, Request } from 'playwright';
import {
  NonRetryableError,
  DisallowedError,
  ProxyError,
  RetryableError,
  connectionError,
  isBug,
} from '../../model/errors.js';
import type { Route } from '../../gate/routes.js';
import { MOST_DOWNLOAD_BYTES, MOST_PAGE_BYTES, tooLarge } from '../../gate/transport.js';
import { debug } from '../../model/debug.js';
import { Halt, messageOf } from '../../model/halt.js';
import type { SessionEnvironment } from '../environment.js';
import { Cookies } from '../http/cookies.js';
import { StaleSessionError } from '../../model/errors.js';
import type { TabBodies } from './bodies.js';
import type { ContextOwner } from './chromium.js';
import type { Owner } from './interceptor.js';
import { Loading } from './loading.js';
import { Operation, type ActionOptions, type RequestFilter } from './operation.js';
import { saveTrace } from './trace.js';

const STEPS_KEPT = 60;

let sessionCount = 0;

export interface BrowserWindow {
  page: BrowserPage;
  loading: Loading;
}

/** A session's browser context: its cookies, its proxy, and the one operation that it is busy with. */
export class SessionContext implements ContextOwner {
  contextId?: string;
  readonly frames = new Map<string, boolean>();
  readonly cookies = new Cookies();
  /** What was tried lately, for the report of a failure. */
  readonly steps: string[] = [];
  /** That of the task being served. */
  signal = new AbortController().signal;
  /** Whether each document's raw body is kept in its exchange. */
  keepsDocuments = false;
  /** Whether a file that the next actions bring is kept. */
  wantsFile = false;
  /** For the next actions. The bodies of their documents are kept while it is set. */
  filter?: RequestFilter;
  /** The first tab's, which later tabs start with, as they would if a link there had opened them. */
  sessionStorage?: [origin: string, items: [string, string][]];
  readonly #environment: SessionEnvironment;
  readonly #route: Route;
  readonly #name = `session ${++sessionCount}`;
  /** Each aborts when its frame's document is gone. */
  readonly #documents = new Map<string, AbortController>();
  /** Those of its tab, for each frame. */
  readonly #bodies = new Map<string, TabBodies>();
  #opened?: Promise<BrowserContext>;
  #operation?: Operation;
  #inFront?: BrowserPage;
  #isOpeningWindow = false;

  constructor(environment: SessionEnvironment, route: Route) {
    this.#environment = environment;
    this.#route = route;
  }

  get isHeaded(): boolean {
    return this.#environment.headed;
  }

  /** Brings a tab to the front when the work moves to it, and not at each step, which would keep taking the focus. */
  async show(page: BrowserPage | undefined): Promise<void> {
    if (this.isHeaded && page !== this.#inFront) await page?.bringToFront();
    this.#inFront = page;
  }

  /** Gives a person who is watching the time to see a step. */
  async slowDown(): Promise<void> {
    const { slowMoMs } = this.#environment;
    if (slowMoMs > 0) await this.#operation?.withoutDeadline(sleep(slowMoMs, undefined, { signal: this.signal }));
  }

  get endlessPaths(): Set<string> {
    return this.#environment.chromium.endlessPaths;
  }

  isWanted(url: string): boolean {
    return this.#environment.chromium.rules.isWanted(url);
  }

  get browserContext(): Promise<BrowserContext> {
    this.#opened ??= this.#open().catch((error: unknown) => {
      this.#opened = undefined;
      throw error instanceof Halt || isBug(error)
        ? error
        : new RetryableError(`the browser closed: ${messageOf(error).split('\n')[0]}`, { cause: error });
    });
    return this.#opened;
  }

  owner(frameId: string, isTopFrame: boolean): Owner {
    if (!this.#documents.has(frameId)) {
      this.#documents.set(frameId, new AbortController());
      setMaxListeners(0, this.#documents.get(frameId)!.signal);
    }
    const { signal } = this.#documents.get(frameId)!;
    const isNewWindow = isTopFrame && !this.frames.has(frameId);
    return {
      route: this.#route,
      operation: this.#operation,
      signal,
      isTopFrame,
      isNewWindow,
      bodies: this.#bodies.get(frameId),
    };
  }

  note(step: string): void {
    debug(this.#name, () => this.#environment.secrets.redact(step));
    if (this.steps.push(step) > STEPS_KEPT) this.steps.shift();
  }

  async begin(description: string, options: ActionOptions): Promise<Operation> {
    this.signal.throwIfAborted();
    this.note(description);
    await this.browserContext;
    let keeps: ActionOptions['keeps'];
    if (this.#environment.capture) keeps = 'data';
    else if (this.keepsDocuments || this.filter) keeps = 'pages';
    if (keeps) for (const bodies of this.#bodies.values()) bodies.keep();
    const operation = new Operation(description, this.#environment.template.pace.timeoutMs, {
      keeps,
      wantsFile: this.wantsFile,
      filter: this.filter,
      ...options,
    });
    await this.guard(operation, async () => this.cookies.handTo(await this.browserContext));
    return (this.#operation = operation);
  }

  /** Runs browser calls under an operation's deadline. A crash of the page or the browser becomes a RetryableError. */
  async guard<T>(operation: Operation, work: () => Promise<T>, graceMs = 0): Promise<T> {
    try {
      return await operation.guard(work(), this.signal, graceMs);
    } catch (error) {
      this.signal.throwIfAborted();
      if (isBug(error)) throw error;
      if (
        [RetryableError, NonRetryableError, DisallowedError, ProxyError, Halt, StaleSessionError].some(
          (kind) => error instanceof kind,
        )
      )
        throw error;
      throw new RetryableError(`${operation.description} failed: ${messageOf(error).split('\n')[0]}`, { cause: error });
    }
  }

  async newWindow(): Promise<BrowserWindow> {
    this.#isOpeningWindow = true;
    const page = await (await this.browserContext).newPage().finally(() => (this.#isOpeningWindow = false));
    if (this.sessionStorage) {
      const restore = ([origin, items]: [string, [string, string][]]): void => {
        if (location.origin === origin && sessionStorage.length === 0)
          for (const item of items) sessionStorage.setItem(...item);
      };
      await page.addInitScript(restore, this.sessionStorage);
    }
    return this.#watch(page);
  }

  /** Takes on a window that a page opened. */
  async adopt(page: BrowserPage): Promise<BrowserWindow> {
    const window = await this.#watch(page);
    await page.waitForLoadState('domcontentloaded');
    await page.waitForLoadState('load', { timeout: 5000 }).catch(() => undefined);
    return window;
  }

  async close(): Promise<void> {
    for (const document of this.#documents.values()) document.abort();
    const context = await this.#opened?.catch(() => undefined);
    const { chromium, traceDir, secrets } = this.#environment;
    if (context && traceDir) await saveTrace(context, (await chromium.rawTraces())!, traceDir, secrets);
    await context?.close().catch(() => undefined);
  }

  async #watch(page: BrowserPage): Promise<BrowserWindow> {
    const loading: Loading = await Loading.of(page, {
      frame: (frameId, isTop) => {
        this.frames.set(frameId, isTop);
        if (!isTop) this.#bodies.set(frameId, loading.bodies);
      },
      frameGone: (frameId) => {
        if (this.frames.get(frameId) === false) this.#bodies.delete(frameId);
        this.#documents.get(frameId)?.abort();
        this.#documents.delete(frameId);
        this.frames.delete(frameId);
      },
      windowOpened: () => this.#operation && this.#operation.windowsAwaited++,
      mostBytes: () => (this.#operation?.options.wantsFile ? MOST_DOWNLOAD_BYTES : MOST_PAGE_BYTES),
      tooLarge: (error) => this.#operation?.fail(error),
    });
    this.contextId = loading.contextId;
    if (this.#operation?.options.keeps) loading.bodies.keep();
    this.#bodies.set(loading.topFrameId, loading.bodies);
    page.on('close', () => {
      for (const [frameId, bodies] of this.#bodies) if (bodies === loading.bodies) this.#bodies.delete(frameId);
    });
    return { page, loading };
  }

  async #open(): Promise<BrowserContext> {
    const { chromium, signInFile, traceDir, secrets, template } = this.#environment;
    const context = await chromium.newContext(this, {
      proxy: this.#route.server ? { server: this.#route.server } : undefined,
      storageState: template.login && signInFile && existsSync(signInFile) ? signInFile : undefined,
    });
    context.on('close', () => {
      this.#opened = undefined;
      this.#operation?.fail(new RetryableError('the browser closed'));
    });
    context.on('page', (page) => {
      if (!this.#isOpeningWindow) this.#operation?.windows.push(page);
      page.on('crash', () => this.#operation?.fail(new RetryableError(`the page crashed at ${page.url()}`)));
      page.on('download', (download) => void this.#onDownload(download).catch(() => undefined));
    });
    context.on('dialog', (dialog) => {
      this.#operation?.dialogs.push(dialog.message());
      dialog.accept().catch(() => undefined);
    });
    context.on('response', (response) => chromium.rules.noteResponse(response, this.#operation));
    context.on('response', (response) => void this.cookies.observe(response).catch(() => undefined));
    context.on('requestfailed', (request) => this.#onFailed(request));
    // A screenshot cannot be redacted.
    if (traceDir) await context.tracing.start({ snapshots: true, screenshots: !secrets.exist });
    return context;
  }

  /** A request that the browser itself saw fail: refused, reset or cut short. */
  #onFailed(request: Request): void {
    const operation = this.#operation;
    const url = request.url().replace(/#.*/s, '');
    const isScript = request.resourceType() === 'script';
    const kind = isScript ? 'data' : operation?.exchanges.findLast((exchange) => exchange.request.url === url)?.kind;
    const code = request.failure()?.errorText.replace('net::', '') ?? '';
    if (!kind || !/^https?:/.test(url) || /ERR_ABORTED|ERR_BLOCKED|ERR_HTTP_RESPONSE_CODE_FAILURE/.test(code)) return;
    this.#environment.chromium.rules.report(connectionError(url, code), url, kind, operation);
  }

  /** Files that a script makes never pass the interceptor. */
  async #onDownload(download: Download): Promise<void> {
    const operation = this.#operation;
    if (!operation?.options.wantsFile) return download.cancel();
    operation.isSavingFile = true;
    await this.#saveDownload(download, operation).finally(() => (operation.isSavingFile = false));
  }

  async #saveDownload(download: Download, operation: Operation): Promise<void> {
    const path = await download.path();
    if ((await stat(path)).size > MOST_DOWNLOAD_BYTES)
      return operation.fail(tooLarge(download.url(), MOST_DOWNLOAD_BYTES));
    const headers = { 'content-disposition': `attachment; filename="${download.suggestedFilename()}"` };
    operation.file = {
      url: download.url(),
      status: 200,
      headers,
      ...(await this.#environment.gate.spool.take(createReadStream(path))),
    };
    await download.delete();
  }
}
