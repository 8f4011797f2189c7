import { setTimeout as sleep } from 'node:timers/promises';
import { Halt } from '../model/halt.js';
import type { HostLimits } from './host-limits.js';

/** While other requests wait, a page's polling gets one slot in this many. */
const POLL_TURN = 5;
/** The limits are read at least this often, to see a block that came during a pause. */
const LONGEST_NAP_MS = 1000;

interface Waiter {
  isPoll: boolean;
  go(): void;
  fail(error: unknown): void;
}

/** The requests that wait for one host. Each host has its own, so a slow one holds up no other. */
export class HostQueue {
  readonly #host: string;
  readonly #hostLimits: HostLimits;
  readonly #intervalMs: () => number;
  readonly #waiters = new Set<Waiter>();
  #sincePoll = 0;
  #serving = false;

  constructor(host: string, hostLimits: HostLimits, intervalMs: () => number) {
    this.#host = host;
    this.#hostLimits = hostLimits;
    this.#intervalMs = intervalMs;
  }

  /** Resolves when the request may go out. */
  turn(signal: AbortSignal, isPoll = false): Promise<void> {
    signal.throwIfAborted();
    let waiter: Waiter;
    const abort = (): void => this.#release(waiter, signal.reason);
    signal.addEventListener('abort', abort);
    return new Promise<void>((go, fail) => {
      waiter = { isPoll, go, fail };
      this.#waiters.add(waiter);
      if (!this.#serving) void this.#serve();
    }).finally(() => signal.removeEventListener('abort', abort));
  }

  #release(waiter: Waiter | undefined, error?: unknown): void {
    if (!waiter || !this.#waiters.delete(waiter)) return;
    if (error === undefined) waiter.go();
    else waiter.fail(error);
  }

  async #serve(): Promise<void> {
    this.#serving = true;
    try {
      while (this.#waiters.size > 0) {
        const claim = await this.#hostLimits.claim(this.#host, this.#intervalMs());
        if ('blocked' in claim) throw new Halt('blocked', claim.blocked);
        if (claim.waitMs > 0) await sleep(Math.min(claim.waitMs, LONGEST_NAP_MS));
        else this.#release(this.#nextWaiter());
      }
    } catch (error) {
      for (const waiter of this.#waiters) this.#release(waiter, error);
    }
    this.#serving = false;
  }

  #nextWaiter(): Waiter | undefined {
    const all = [...this.#waiters];
    const pollsTurn = this.#sincePoll >= POLL_TURN - 1;
    const waiter = all.find(({ isPoll }) => isPoll === pollsTurn) ?? all[0];
    this.#sincePoll = waiter?.isPoll ? 0 : this.#sincePoll + 1;
    return waiter;
  }
}
