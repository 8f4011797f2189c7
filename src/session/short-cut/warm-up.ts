import { setTimeout as sleep } from 'node:timers/promises';
import type { Template } from '../../template/template.js';
import { PROOFS_NEEDED, type ProofStatus } from './proof.js';

/** At a slower pace the site sets the speed, and a session that waited would only leave turns unused. */
const SLOWEST_INTERVAL_MS = 20;
const MOST_WAIT_MS = 3000;
/** No proof is coming once the browser has had nothing to do for this long. */
const IDLE_MS = 100;
const LOOK_EVERY_MS = 10;

/**
 * A browser context and its tabs cost as much as hundreds of pages by plain HTTP. On a site that sets no cookie, a
 * session needs none once its steps are proven, so the first sessions make the proofs and the others wait for them.
 */
export class WarmUp {
  #hasCookies: boolean;
  readonly #isWorthWaiting: boolean;
  readonly #provers = new Set<object>();
  #stepsUnderWay = 0;
  #lastStepAt = performance.now();
  #deadline: number | undefined;

  constructor({ login, before, pace }: Template) {
    this.#hasCookies = login !== undefined || before.length > 0;
    this.#isWorthWaiting = pace.intervalMs <= SLOWEST_INTERVAL_MS;
  }

  /** Whether the browser may have left a session with something that later requests need. */
  get hasCookies(): boolean {
    return this.#hasCookies;
  }

  /** Does a step in the browser. `countCookies` tells how many its session then has. */
  async inBrowser<T>(session: object, step: () => Promise<T>, countCookies: () => Promise<number>): Promise<T> {
    this.#enlist(session);
    this.#stepsUnderWay++;
    try {
      const result = await step();
      if (!this.#hasCookies && (await countCookies()) > 0) this.#hasCookies = true;
      return result;
    } finally {
      this.#stepsUnderWay--;
      this.#lastStepAt = performance.now();
    }
  }

  /** Holds up a session that has no browser yet, for as long as others may be about to prove these steps. */
  async waitFor(proofs: ProofStatus[], session: object, signal: AbortSignal): Promise<void> {
    this.#enlist(session);
    if (this.#provers.has(session) || !this.#isWorthWaiting) return;
    while (!proofs.some(({ isOff }) => isOff) && proofs.some(({ isPending }) => isPending) && this.#mayProve())
      await sleep(LOOK_EVERY_MS, undefined, { signal });
  }

  #enlist(session: object): void {
    if (this.#provers.size >= PROOFS_NEEDED) return;
    this.#provers.add(session);
    this.#lastStepAt = performance.now();
  }

  #mayProve(): boolean {
    const now = performance.now();
    this.#deadline ??= now + MOST_WAIT_MS;
    const isAtWork = this.#stepsUnderWay > 0 || now - this.#lastStepAt < IDLE_MS;
    return isAtWork && now < this.#deadline && !this.#hasCookies;
  }
}
