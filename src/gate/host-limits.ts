export type Claim = { waitMs: number } | { blocked: string };

/** Each host's slots, pauses and blocks, shared by everything that may ask it: in one process, or over a fleet. */
export interface HostLimits {
  /** Takes the host's next slot if it is due (`waitMs` 0), and puts the one after it `intervalMs` later. */
  claim(host: string, intervalMs: number): Promise<Claim>;
  pause(host: string, ms: number): Promise<void>;
  /** A pause that the site itself has asked for, which later runs must also keep to. */
  retryAfter(host: string, ms: number): Promise<void>;
  block(host: string, reason: string): Promise<void>;
}

/** A longer pause is not waited out, and stops the host. */
export const LONGEST_PAUSE_MS = 30 * 60_000;

/** Timers fire a little late. A slot taken within this share of an interval keeps to the schedule, so no rate is lost. */
export const LATENESS = 0.05;

export class MemoryHostLimits implements HostLimits {
  readonly #nextAt = new Map<string, number>();
  readonly #blocks = new Map<string, string>();

  async claim(host: string, intervalMs: number): Promise<Claim> {
    const blocked = this.#blocks.get(host);
    if (blocked) return { blocked };
    const now = performance.now();
    const due = this.#nextAt.get(host) ?? Number.NEGATIVE_INFINITY;
    if (now < due) return { waitMs: due - now };
    this.#nextAt.set(host, (now - due <= intervalMs * LATENESS ? due : now) + intervalMs);
    return { waitMs: 0 };
  }

  async pause(host: string, ms: number): Promise<void> {
    this.#nextAt.set(host, Math.max(this.#nextAt.get(host) ?? 0, performance.now() + ms));
  }

  retryAfter(host: string, ms: number): Promise<void> {
    return this.pause(host, ms);
  }

  async block(host: string, reason: string): Promise<void> {
    if (!this.#blocks.has(host)) this.#blocks.set(host, reason);
  }
}
