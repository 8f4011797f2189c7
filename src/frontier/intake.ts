import type { Link } from '../model/finding.js';
import type { CrawlBounds } from './bounds.js';
import type { FormProgress } from './forms.js';
import { REDIRECT, type PageHistory } from './history.js';
import { canonical } from './identity.js';
import { UNSEEN, type QueuePosition, type VisitedPage } from './orders/order.js';
import type { QueueEntry, Lane, Queue } from './queue.js';
import type { Ranking } from './ranking.js';
import type { Turns } from './turns.js';

/** Servers commonly refuse longer request lines, and a path that grows with every link ends here. */
const MAX_URL_LENGTH = 8000;

export interface IntakeParts {
  bounds: CrawlBounds;
  queue: Queue;
  history: PageHistory;
  ranking: Ranking;
  turns: Turns;
  forms: FormProgress;
  maxDepth: number;
  maxForms: number;
  /** Under `revisit: adaptive`, what fetching a page again is worth; nothing for a page that is new. */
  gainOf: (url: string) => number | undefined;
}

export const TOO_MANY_FORMS = 'Some search forms were not sent; `forms.maxForms` allows more.';

/** Lets addresses into the queue, once each. */
export class Intake {
  /** How many pages the crawl has found within its limits, fetched or not. */
  found = 0;
  readonly #parts: IntakeParts;
  /** Stored pages that have been queued, and whose stored links have not. */
  #stored: QueueEntry[] = [];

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

  /** Whether a link may be followed, as far as its address tells. */
  allows(url: URL): boolean {
    const { bounds, queue } = this.#parts;
    if (!bounds.hasHost(url) || !bounds.passesGlobs(url)) return false;
    if (bounds.isOthers(url)) {
      queue.leaveToOthers(url.href);
      queue.warn(`Links to ${url.hostname} were not followed: another shard crawls that host from its own start.`);
      return false;
    }
    if (url.href.length <= MAX_URL_LENGTH) return true;
    queue.warn(`Links on ${url.host} that are longer than ${MAX_URL_LENGTH} characters were not followed.`);
    return false;
  }

  /** Queues an address in `lane`, unless it is in the queue already. */
  add(kind: QueueEntry['kind'], url: URL, lane: Lane, depth: number, standing: QueuePosition = UNSEEN): QueueEntry {
    const known = this.#parts.queue.find(kind, url.href);
    if (!known) return this.#insert(kind, url, lane, depth, standing);
    if (kind === 'page') this.#shorten(known, depth);
    return known;
  }

  /** Queues a page in `lane`, or among the stored pages if `adaptive` is to decide about it. */
  addPage(url: URL, lane: Lane, depth: number, standing: QueuePosition = UNSEEN): QueueEntry {
    const gain = this.#parts.gainOf(url.href);
    if (gain === undefined) return this.add('page', url, lane, depth, standing);
    return this.add('page', url, 'known', depth, { ...UNSEEN, priority: gain });
  }

  /** Queues the links of a page and its `forms`, of a sitemap, or of one more step through a form. */
  follow(source: QueueEntry, page: VisitedPage, forms: string[] = []): void {
    const { queue, ranking } = this.#parts;
    const depth = { page: source.depth + 1, sitemap: 1, form: source.depth }[source.kind];
    const judge = ranking.judge(page);
    const isPruned = ranking.prunes(source, page);
    const targets = source.kind === 'form' ? queue.targets(source.id) : [];
    for (const form of isPruned ? [] : forms) targets.push(...this.#addForm(form, source));
    for (const link of isPruned ? [] : page.links) {
      const known = queue.find('page', link.url);
      if (known) {
        const isUnread = known.state === 'waiting' || known.state === 'far';
        if (isUnread && known.lane === 'link') queue.setStanding(known.id, judge(link, known));
        this.#shorten(known, depth);
        targets.push(known.id);
      } else {
        const url = new URL(link.url);
        if (this.allows(url)) targets.push(this.addPage(url, 'link', depth, judge(link, UNSEEN)).id);
      }
    }
    queue.setTargets(source.id, source.kind === 'form' ? [...new Set(targets)] : targets);
  }

  /** Follows the links of the stored pages that have been queued, since those pages may not be fetched again. */
  followStored(): void {
    const { queue, history, ranking } = this.#parts;
    for (const { id } of this.#stored) {
      const entry = queue.get(id);
      if (entry.state !== 'waiting') continue;
      const page = history.page(entry.url)!;
      if (page.status !== REDIRECT) this.follow(entry, ranking.visit(entry, page), page.forms);
      else {
        const url = new URL(page.links[0]!.url);
        if (entry.depth === 0 || this.allows(url)) queue.setTargets(id, [this.addPage(url, 'link', entry.depth).id]);
      }
    }
    this.#stored = [];
  }

  /** Gives the form's id, unless it is sent off the crawl's hosts or to an address that `exclude` names. */
  #addForm(address: string, page: QueueEntry): number[] {
    const { bounds, queue, forms, maxForms } = this.#parts;
    const url = new URL(address);
    if (maxForms === 0 || !bounds.hasHost(url) || bounds.isOthers(url) || bounds.excludes(url)) return [];
    const known = queue.find('form', url.href);
    if (known) {
      this.#shorten(known, page.depth + 1);
      return [known.id];
    }
    if (forms.count >= maxForms) {
      queue.warn(TOO_MANY_FORMS);
      return [];
    }
    const entry = this.#insert('form', url, 'form', page.depth + 1, UNSEEN);
    forms.add(entry, page.url);
    return [entry.id];
  }

  #insert(
    kind: QueueEntry['kind'],
    url: URL,
    lane: Lane,
    depth: number,
    { priority, votes, carry }: QueuePosition,
  ): QueueEntry {
    const state = kind !== 'sitemap' && depth > this.#parts.maxDepth ? 'far' : 'waiting';
    const entry = this.#parts.queue.add({
      kind,
      url: url.href,
      host: url.hostname,
      lane,
      state,
      depth,
      priority,
      votes,
      carry,
    });
    if (state === 'waiting') this.#wake(entry);
    return entry;
  }

  #wake(entry: QueueEntry): void {
    this.#parts.turns.wake(entry);
    if (entry.kind === 'page') this.found++;
    if (entry.lane === 'known') this.#stored.push(entry);
  }

  /** Takes in a way to an address that may be shorter. Under `maxDepth`, that can bring pages behind it within reach. */
  #shorten(first: QueueEntry, firstDepth: number): void {
    if (firstDepth >= first.depth) return;
    const { queue, maxDepth } = this.#parts;
    const work = [{ id: first.id, depth: firstDepth }];
    for (const { id, depth } of work) {
      const entry = queue.get(id);
      if (depth >= entry.depth) continue;
      queue.setDepth(id, depth);
      if (maxDepth === Infinity) continue;
      if (entry.state === 'far' && depth <= maxDepth) {
        queue.setState(id, 'waiting');
        this.#wake(entry);
      }
      const step = entry.state === 'moved' || entry.kind === 'form' ? 0 : 1;
      for (const target of queue.targets(id)) work.push({ id: target, depth: depth + step });
    }
  }
}
