import type { QueueEntry, Lane, Queue } from './queue.js';

/** Spreads the open tasks over the hosts, since each host has a pace of its own. */
export class Turns {
  readonly #queue: Queue;
  readonly #byPriority: boolean;
  /** For each lane, the hosts that may have something waiting; the one that has waited longest comes first. */
  readonly #hosts: Record<Lane, Set<string>> = {
    example: new Set(),
    start: new Set(),
    sitemap: new Set(),
    form: new Set(),
    link: new Set(),
    known: new Set(),
  };
  #open: QueueEntry[] = [];
  readonly #closed = new Set<string>();

  /** Among the least busy hosts, `byPriority` picks the one with the best link; otherwise they take turns. */
  constructor(queue: Queue, byPriority: boolean) {
    this.#queue = queue;
    this.#byPriority = byPriority;
  }

  /** Whether a task is open, in one lane or in any. */
  isBusy(lane?: Lane): boolean {
    return this.#open.some((entry) => lane === undefined || entry.lane === lane);
  }

  /** Notes that an address is waiting. */
  wake({ lane, host }: Pick<QueueEntry, 'lane' | 'host'>): void {
    this.#hosts[lane].add(host);
  }

  close(host: string): void {
    this.#closed.add(host);
  }

  /** Whether anything is waiting in a lane, even on a closed host. */
  has(lane: Lane): boolean {
    for (const host of this.#hosts[lane]) if (this.#head(lane, host)) return true;
    return false;
  }

  take(lane: Lane): QueueEntry | undefined {
    const entry = this.#choose(lane);
    if (!entry) return undefined;
    this.#hosts[lane].delete(entry.host);
    this.#hosts[lane].add(entry.host);
    this.#open.push(entry);
    this.#queue.setState(entry.id, 'open');
    return entry;
  }

  release({ id }: QueueEntry): void {
    this.#open = this.#open.filter((entry) => entry.id !== id);
  }

  #choose(lane: Lane): QueueEntry | undefined {
    const compare = this.#byPriority || lane === 'known';
    let best: QueueEntry | undefined;
    for (const host of this.#hosts[lane]) {
      if (this.#closed.has(host)) continue;
      const busier = best ? this.#load(host) - this.#load(best.host) : -1;
      if (busier > 0 || (busier === 0 && !compare)) continue;
      const head = this.#head(lane, host);
      if (head && (!best || busier < 0 || head.priority > best.priority)) best = head;
      if (best && !compare && this.#load(best.host) === 0) break;
    }
    return best;
  }

  #head(lane: Lane, host: string): QueueEntry | undefined {
    const head = this.#queue.head(lane, host);
    if (!head) this.#hosts[lane].delete(host);
    return head;
  }

  #load(host: string): number {
    return this.#open.reduce((count, entry) => count + Number(entry.host === host), 0);
  }
}
