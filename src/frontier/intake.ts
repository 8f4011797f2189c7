import type { Link } from '../model/finding.js';
import type { Bounds } from './bounds.js';
import type { History } from './history.js';
import { canonical } from './identity.js';
import { UNSEEN, type Standing, type Visit } from './orders/order.js';
import type { Entry, Lane, Queue } from './queue.js';
import type { Ranking } from './ranking.js';
import type { Turns } from './turns.js';

/** Servers commonly refuse longer request lines, and a path that grows with every link ends here. */
const MAX_URL_LENGTH = 8000;

export interface IntakeParts {
  bounds: Bounds;
  queue: Queue;
  history: History;
  ranking: Ranking;
  turns: Turns;
  maxDepth: number;
  /** Under `revisit: adaptive`, what fetching a page again is worth; nothing for a page that is new. */
  gainOf: (url: string) => number | undefined;
}

/** Lets addresses into the queue, once each. */
export class Intake {
  /** How many pages the crawl has found within its limits, fetched or not. */
  found = 0;
  readonly #parts: IntakeParts;

  constructor(parts: IntakeParts) {
    this.#parts = parts;
  }

  /** The links that stay on the crawl's hosts, spelled canonically, the first for each address but the page's own. */
  tidy(source: string, links: Link[]): Link[] {
    const kept = new Map<string, Link>();
    for (const link of links) {
      const url = canonical(link.url);
      if (!url || url.href === source || !this.#parts.bounds.hasHost(url)) continue;
      // A picture often links to the same place as the headline after it.
      if (!kept.get(url.href)?.text) kept.set(url.href, { ...link, url: url.href });
    }
    return [...kept.values()];
  }

  /** Queues an address without asking the order, unless it is there already. */
  add(kind: Entry['kind'], url: URL, lane: Lane, depth: number, standing: Standing = UNSEEN): Entry {
    const { queue, turns, maxDepth } = this.#parts;
    const known = queue.find(kind, url.href);
    if (known) return known;
    const state = kind === 'page' && depth > maxDepth ? 'far' : 'waiting';
    const { priority, votes, carry } = standing;
    const entry = queue.add({ kind, url: url.href, host: url.hostname, lane, state, depth, priority, votes, carry });
    if (state === 'waiting') turns.wake(entry);
    if (state === 'waiting' && kind === 'page') this.found++;
    return entry;
  }

  /** Queues the links of a page. Those of a stored page are followed at once, since it may not be fetched again. */
  follow(source: Entry, page: Visit): void {
    const { history, ranking } = this.#parts;
    const stored = this.#admitLinks(source, page);
    for (const entry of stored) {
      const copy = ranking.visit(entry, history.page(entry.url)!);
      for (const further of this.#admitLinks(entry, copy)) stored.push(further);
    }
  }

  /** Whether a link may be followed, as far as its address tells. */
  allows(url: URL): boolean {
    const { bounds, queue } = this.#parts;
    if (!bounds.hasHost(url) || !bounds.hasPath(url)) return false;
    if (bounds.isOthers(url)) {
      queue.warn(`Links to ${url.hostname} were not followed: another shard crawls that host from its own start.`);
      return false;
    }
    if (url.href.length <= MAX_URL_LENGTH) return true;
    queue.warn(`Links on ${url.host} that are longer than ${MAX_URL_LENGTH} characters were not followed.`);
    return false;
  }

  /** Takes in a shorter way to an address. Under `maxDepth`, that can bring pages behind it within reach. */
  shorten(first: Entry, firstDepth: number): void {
    const { queue, turns, maxDepth } = this.#parts;
    const work: [Entry, number][] = [[first, firstDepth]];
    for (const [{ id, depth: known }, depth] of work) {
      if (depth >= known) continue;
      const entry = queue.get(id);
      if (depth >= entry.depth) continue;
      queue.setDepth(id, depth);
      if (maxDepth === Infinity) continue;
      if (entry.state === 'far' && depth <= maxDepth) {
        queue.setState(id, 'waiting');
        turns.wake(entry);
        this.found++;
      }
      for (const target of queue.targets(id)) work.push([queue.get(target), depth + Number(entry.state !== 'moved')]);
    }
  }

  /** Gives the stored pages that it has newly queued. */
  #admitLinks(source: Entry, page: Visit): Entry[] {
    const { queue, ranking, gainOf } = this.#parts;
    const depth = source.kind === 'sitemap' ? 1 : source.depth + 1;
    const judge = ranking.judge(page);
    const targets: number[] = [];
    const stored: Entry[] = [];
    for (const link of ranking.prunes(source, page) ? [] : page.links) {
      let entry = queue.find('page', link.url);
      if (entry) {
        if (entry.lane === 'link' && (entry.state === 'waiting' || entry.state === 'far')) {
          queue.setStanding(entry.id, judge(link, entry));
        }
        this.shorten(entry, depth);
      } else {
        const url = new URL(link.url);
        if (!this.allows(url)) continue;
        const gain = gainOf(link.url);
        if (gain === undefined) entry = this.add('page', url, 'link', depth, judge(link, UNSEEN));
        else entry = this.add('page', url, 'known', depth, { ...UNSEEN, priority: gain });
        if (entry.lane === 'known' && entry.state === 'waiting') stored.push(entry);
      }
      targets.push(entry.id);
    }
    queue.setTargets(source.id, targets);
    return stored;
  }
}
