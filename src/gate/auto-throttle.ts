const MOST_EASE_MS = 30_000;
const MOST_KINDS = 200;

interface Latency {
  usual: number;
  recent: number;
}

/** A long last part of a path names a record, and a short one a script. */
const kindOf = ({ pathname }: URL): string => pathname.replace(/(?<=.\/)[^/]{16,}$/, '').replace(/[^/]*\d[^/]*/g, '0');

/** How much slower than its allowed rate a host is asked, going by its errors and its latency. */
export class AutoThrottle {
  easeMs = 0;
  /** For each kind of request, since a search is rightly slower than a detail page. */
  readonly #latencies = new Map<string, Latency>();
  #lastFailed = '';

  /** One address that keeps failing is broken, as is a kind that has never worked. Neither says anything of the load. */
  failed(url: URL, intervalMs: number): void {
    if (url.href !== this.#lastFailed && this.#latencies.has(kindOf(url))) this.#slowDown(1.5, intervalMs / 2);
    this.#lastFailed = url.href;
  }

  throttled(intervalMs: number): void {
    this.#slowDown(2, intervalMs);
  }

  answered(url: URL, latencyMs: number): void {
    const kind = kindOf(url);
    const latency = this.#latencies.get(kind) ?? { usual: latencyMs, recent: latencyMs };
    if (this.#latencies.size < MOST_KINDS) this.#latencies.set(kind, latency);
    latency.recent += (latencyMs - latency.recent) * 0.3;
    latency.usual += (latencyMs - latency.usual) * (latencyMs < latency.usual ? 0.3 : 0.02);
    const excess = latency.recent - latency.usual;
    const isStrained = latencyMs > 2 * latency.usual && excess > Math.max(latency.usual, 400);
    this.easeMs = isStrained
      ? Math.min(Math.max(this.easeMs, excess), MOST_EASE_MS)
      : Math.max(this.easeMs * 0.85 - 1, 0);
  }

  #slowDown(factor: number, leastMs: number): void {
    this.easeMs = Math.min(Math.max(this.easeMs * factor, leastMs, 100), MOST_EASE_MS);
  }
}
