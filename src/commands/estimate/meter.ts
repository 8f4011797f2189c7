import { MemoryHostLimits, type Claim } from '../../gate/host-limits.js';
import { median, type Cost } from './cost.js';

/** Paces requests as in a run, and counts them. */
export class Meter extends MemoryHostLimits {
  /** For each host, the pause that followed each of its requests. */
  readonly #intervalsMs = new Map<string, number[]>();
  #requests: Cost['requests'] = {};
  #since = performance.now();

  override async claim(host: string, intervalMs: number): Promise<Claim> {
    const claim = await super.claim(host, intervalMs);
    if ('waitMs' in claim && claim.waitMs === 0) {
      this.#requests[host] = (this.#requests[host] ?? 0) + 1;
      this.#intervalsMs.set(host, [...(this.#intervalsMs.get(host) ?? []), intervalMs]);
    }
    return claim;
  }

  get requests(): number {
    return [...this.#intervalsMs.values()].flat().length;
  }

  /** The cost since the last call. */
  take(): Cost {
    const now = performance.now();
    const cost = { requests: this.#requests, seconds: (now - this.#since) / 1000 };
    this.#requests = {};
    this.#since = now;
    return cost;
  }

  /** The usual pause between a host's requests. The first, for robots.txt, went out before any Crawl-delay was known. */
  intervalSeconds(host: string): number {
    const intervals = this.#intervalsMs.get(host) ?? [];
    return median(intervals.length > 1 ? intervals.slice(1) : intervals) / 1000;
  }
}
