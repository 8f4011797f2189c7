import { setTimeout as sleep } from 'node:timers/promises';
import type { Page as BrowserPage } from 'playwright';
import { RetryableError } from '../../model/errors.js';
import type { Reply } from '../../model/http.js';
import type { Validators } from '../../model/task.js';
import type { Exchange, Page } from '../../model/page.js';
import { SeenResponses } from './responses.js';

/** Has a say in the requests of a page before the gate sees them. */
export interface RequestFilter {
  /** Gives nothing if the request is to be sent. `earlier` are the action's requests so far, or none for polling. */
  answer(exchange: Exchange, earlier: Exchange[]): Reply | 'refuse' | undefined;
  /** Takes the body of a request that a document made as it loaded. A stream's never comes. */
  keep?(exchange: Exchange, body: Promise<Buffer | undefined>): void;
}

export interface ActionOptions {
  /** It follows a link, so its redirects must stay in scope. */
  follows?: boolean;
  /** It loads an address, where other operations act on a page. */
  opens?: boolean;
  /** A window that it opens is closed again. */
  ignoresWindows?: boolean;
  validators?: Validators;
  wantsFile?: boolean;
  /** As in a visit. */
  keepsFile?: (head: Omit<Reply, 'body'>) => boolean;
  /** A new document for the tab is fetched and kept from it, so that the tab goes on showing what it does. */
  divertsDocument?: boolean;
  /** Keeps the raw bodies of pages, and with `data` of JSON responses too. */
  keeps?: 'pages' | 'data';
  /** The page's request is answered with this reply, which is already in hand. */
  answer?: Reply;
  filter?: RequestFilter;
}

/** One action in the browser: its deadline, the requests that it set off, and what went wrong. */
export class Operation {
  readonly options: ActionOptions;
  readonly exchanges: Exchange[] = [];
  readonly dialogs: string[] = [];
  /** Documents that were asked for and have not begun to arrive. */
  readonly awaited = new Set<Exchange>();
  readonly responses = new SeenResponses();
  failure?: Page['failure'];
  disallowed?: Page['disallowed'];
  file?: Reply;
  /** A script has made a file, which is being saved. */
  isSavingFile = false;
  divertedDocument?: Reply;
  /** Windows that a page has asked to open, and those that have opened. */
  windowsAwaited = 0;
  readonly windows: BrowserPage[] = [];
  hasEmptyWindow = false;
  /** When the page first came to rest; 0 until then. */
  settledAtMs = 0;
  readonly description: string;
  readonly #timeoutMs: number;
  readonly #failed: Promise<never>;
  #reject!: (error: unknown) => void;
  #spentMs = 0;
  #runningSince: number | undefined = performance.now();
  #holds = 0;
  #hasFailed = false;

  constructor(description: string, timeoutMs: number, options: ActionOptions = {}) {
    this.description = description;
    this.#timeoutMs = timeoutMs;
    this.options = options;
    this.#failed = new Promise((_, reject) => (this.#reject = reject));
    this.#failed.catch(() => undefined);
  }

  /** The time used, without waits for the rate. */
  get elapsedMs(): number {
    return this.#spentMs + (this.#runningSince === undefined ? 0 : performance.now() - this.#runningSince);
  }

  get remainingMs(): number {
    return this.#timeoutMs - this.elapsedMs;
  }

  /** Whether a document or a file is on its way. Nothing is once the action has failed. */
  get isReceiving(): boolean {
    return !this.#hasFailed && (this.awaited.size > 0 || this.isSavingFile);
  }

  /** Stops the clock while `wait` lasts. */
  async withoutDeadline<T>(wait: Promise<T>): Promise<T> {
    if (this.#holds++ === 0) {
      this.#spentMs = this.elapsedMs;
      this.#runningSince = undefined;
    }
    try {
      return await wait;
    } finally {
      if (--this.#holds === 0) this.#runningSince = performance.now();
    }
  }

  /** Gives up on a window whose page may not be asked for. */
  dropWindow(exchange: Exchange): void {
    this.exchanges.splice(this.exchanges.indexOf(exchange), 1);
    this.windowsAwaited--;
    this.hasEmptyWindow = true;
  }

  /** Makes whatever is waiting on this operation throw. */
  fail(error: unknown): void {
    this.#hasFailed = true;
    this.#reject(error);
  }

  /** Playwright's calls can hang on a busy page, so every one goes through here. */
  async guard<T>(work: Promise<T>, signal: AbortSignal, graceMs = 0): Promise<T> {
    const over = new AbortController();
    const abort = (): void => this.fail(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener('abort', abort);
    const deadline = async (): Promise<never> => {
      while (this.remainingMs + graceMs > 0) await sleep(Math.max(this.remainingMs + graceMs, 50), undefined, over);
      throw new RetryableError(`${this.description} did not finish within ${this.#timeoutMs / 1000} s`);
    };
    try {
      return await Promise.race([this.#failed, work, deadline()]);
    } finally {
      over.abort(null);
      signal.removeEventListener('abort', abort);
    }
  }
}
