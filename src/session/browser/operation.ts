import { setTimeout as sleep } from 'node:timers/promises';
import type { Page } from 'playwright';
import { RetryableError, type DisallowedError } from '../../model/errors.js';
import type { Reply } from '../../model/http.js';
import type { Validators } from '../../model/task.js';
import type { Exchange } from '../session.js';

export interface Intent {
  /** It follows a link, so its redirects must stay in scope. */
  follows?: boolean;
  /** It loads an address, where other operations act on a page. */
  opens?: boolean;
  validators?: Validators;
  wantsFile?: boolean;
  /** Keeps the raw bodies of pages, and with `data` of JSON responses too. */
  keeps?: 'pages' | 'data';
  /** The page's request is answered with this reply, which is already in hand. */
  answer?: Reply;
}

/** One action in the browser: its deadline, the requests that it set off, and what went wrong. */
export class Operation {
  readonly intent: Intent;
  readonly exchanges: Exchange[] = [];
  readonly dialogs: string[] = [];
  /** Documents that were asked for and have not begun to arrive. */
  readonly awaited = new Set<Exchange>();
  trouble?: RetryableError;
  disallowed?: DisallowedError;
  file?: Reply;
  /** Windows that a page has asked to open, and those that have opened. */
  windowsAwaited = 0;
  readonly windows: Page[] = [];
  hasEmptyWindow = false;
  /** When the page first came to rest; 0 until then. */
  settledAtMs = 0;
  readonly description: string;
  readonly #timeoutMs: number;
  readonly #failure: Promise<never>;
  #reject!: (error: unknown) => void;
  #spentMs = 0;
  #runningSince: number | undefined = performance.now();
  #holds = 0;

  constructor(description: string, timeoutMs: number, intent: Intent = {}) {
    this.description = description;
    this.#timeoutMs = timeoutMs;
    this.intent = intent;
    this.#failure = new Promise((_, reject) => (this.#reject = reject));
    this.#failure.catch(() => undefined);
  }

  /** The time used, without waits for the rate. */
  get elapsedMs(): number {
    return this.#spentMs + (this.#runningSince === undefined ? 0 : performance.now() - this.#runningSince);
  }

  get remainingMs(): number {
    return this.#timeoutMs - this.elapsedMs;
  }

  /** Stops the clock while `wait` lasts. */
  async offTheClock<T>(wait: Promise<T>): Promise<T> {
    if (this.#holds++ === 0) [this.#spentMs, this.#runningSince] = [this.elapsedMs, undefined];
    try {
      return await wait;
    } finally {
      if (--this.#holds === 0) this.#runningSince = performance.now();
    }
  }

  /** Gives up on a window whose page may not be asked for. */
  forgoWindow(exchange: Exchange): void {
    this.exchanges.splice(this.exchanges.indexOf(exchange), 1);
    this.windowsAwaited--;
    this.hasEmptyWindow = true;
  }

  /** Makes whatever is waiting on this operation throw. */
  fail(error: unknown): void {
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
      return await Promise.race([this.#failure, work, deadline()]);
    } finally {
      over.abort(null);
      signal.removeEventListener('abort', abort);
    }
  }
}
