import { Retries } from '../harvest/retry.js';
import type { OpenSite } from '../harvest/site.js';
import {
  DisallowedError,
  NonRetryableError,
  RetryableError,
  StaleSessionError,
  TemplateMismatchError,
} from '../model/errors.js';
import { Halt, messageOf } from '../model/halt.js';
import type { Page, Patience } from '../model/page.js';

const MOST_WAITS = 5;

/** The page that an action left, and why the action could not be done if it could not. */
export interface Attempted {
  page: Page;
  problem?: string;
}

export function isOfSite(error: unknown): error is Error {
  return [RetryableError, NonRetryableError, StaleSessionError, TemplateMismatchError].some(
    (kind) => error instanceof kind,
  );
}

function throwIfRefusal(cause: unknown): never {
  if (cause instanceof DisallowedError)
    throw new Halt('blocked', `${cause.url} may not be requested: ${cause.message}`, { cause });
  const isRefusal = cause instanceof RetryableError && (cause.status === 403 || cause.status === 429);
  throw isRefusal ? new Halt('blocked', cause.message, { cause }) : cause;
}

/** How `init` waits for an action and tries it again. A failure is an answer too, and only a refusal ends the visit. */
export class Attempts {
  /** The page that the last action to succeed has left. */
  last!: Page;
  readonly #site: OpenSite;
  readonly #notice: (message: string) => void;
  /** The page keeps a timer going that brings nothing, so waiting for it to end would cost each query its deadline. */
  #hasEndlessTimer = false;

  constructor(site: OpenSite, notice: (message: string) => void) {
    this.#site = site;
    this.#notice = notice;
  }

  async attempt(action: () => Promise<Page>): Promise<Attempted> {
    try {
      this.last = await this.settled(await action().catch(throwIfRefusal));
      return { page: this.last, problem: this.last.file && 'the site answered with a file' };
    } catch (error) {
      if (!isOfSite(error)) throw error;
      return { page: { ...(this.#site.session.mainTab.page ?? this.last), exchanges: [] }, problem: messageOf(error) };
    }
  }

  /** Status 500 may be the site's answer to a bad query, and a visitor who is turned away does not insist. */
  retrying(action: () => Promise<Page>): Promise<Page> {
    let since = performance.now();
    const isWorthRetry = ({ status, message }: RetryableError): boolean => {
      // An action that has used up its deadline would only do so again.
      const isQuick = performance.now() - since < this.#site.template.pace.timeoutMs;
      const isWorth = status !== 500 && status !== 403 && isQuick;
      if (isWorth) this.#notice(message);
      return isWorth;
    };
    const timed = (): Promise<Page> => {
      since = performance.now();
      return action();
    };
    return new Retries(this.#site, { isWorthRetry }).run(timed).catch(throwIfRefusal);
  }

  async settled(first: Page): Promise<Page> {
    let page = first;
    for (let waits = 0; waits < MOST_WAITS; waits++) {
      const later = await this.waitForChange(page, 'brief');
      if (!later) break;
      page = later;
    }
    return page;
  }

  async waitForChange(page: Page, patience: Patience): Promise<Page | undefined> {
    if (this.#hasEndlessTimer) return undefined;
    const since = performance.now();
    const later = await this.#site.session.waitForChange(page, patience);
    const waitedMs = performance.now() - since;
    this.#hasEndlessTimer = !later && waitedMs > this.#site.template.pace.timeoutMs / 2;
    if (this.#hasEndlessTimer)
      this.#notice(
        `waited ${Math.round(waitedMs / 1000)} s for a timer of the page, which brought nothing; it is not waited for again`,
      );
    return later;
  }
}
