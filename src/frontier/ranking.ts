import type { Crawl } from '../template/template.js';
import { loadGraph } from './graph.js';
import type { PageHistory, PageCopy } from './history.js';
import { chooseOrder } from './orders/choose.js';
import { UNSEEN, type Judge, type Order, type QueuePosition, type VisitedPage } from './orders/order.js';
import type { QueueEntry, Queue } from './queue.js';
import { termsOfPage, TopicScorer } from './topic.js';

/** An order learns from this much of a crawl. Past that it keeps what it has learned, which bounds time and memory. */
const STUDIED = { pages: 1000, links: 60_000 };

/** Reviews come as the crawl grows by this factor, so that all of them together cost a few times the last. */
const GROWTH = 1.15;

/** Runs a crawl's order: tells it of pages, and lets it review the queue now and then. */
export class Ranking {
  readonly #crawl: Crawl;
  readonly #queue: Queue;
  readonly #history: PageHistory;
  #topic: TopicScorer | undefined;
  #order: Order;
  #nextReview = 0;
  #isTrained = false;

  constructor(crawl: Crawl, queue: Queue, history: PageHistory) {
    this.#crawl = crawl;
    this.#queue = queue;
    this.#history = history;
    this.#topic = crawl.topic && new TopicScorer(crawl.topic.keywords, []);
    this.#order = chooseOrder(crawl.order, this.#topic);
  }

  get hasTopic(): boolean {
    return this.#topic !== undefined;
  }

  /** Completes the topic, once the examples are in, and tells the order of what is queued already. */
  adopt(examples: URL[]): void {
    const pages = examples.flatMap((url) => this.#example(url) ?? []);
    this.#topic = this.#crawl.topic && new TopicScorer(this.#crawl.topic.keywords, pages);
    this.#order = chooseOrder(this.#crawl.order, this.#topic);
    if (this.#order.recall) for (const { url } of this.#queue.entries()) this.#order.recall(url);
  }

  visit(entry: QueueEntry, page: Pick<PageCopy, 'title' | 'text' | 'links'>): VisitedPage {
    const terms = this.#topic ? termsOfPage(page) : new Map<string, number>();
    const similarity = Math.round((this.#topic?.relevance(terms) ?? 0) * 1000) / 1000;
    const relevance = entry.lane === 'example' ? 1 : similarity;
    return {
      url: entry.url,
      depth: entry.depth,
      text: page.text ?? '',
      links: page.links,
      standing: entry,
      terms,
      relevance,
    };
  }

  /** The relevance that the page's record states. */
  stated(page: VisitedPage): number | undefined {
    return this.hasTopic ? page.relevance : undefined;
  }

  /** Whether `minRelevance` drops the page's record. */
  drops(page: VisitedPage): boolean {
    return page.relevance < (this.#crawl.topic?.minRelevance ?? 0);
  }

  /** Whether its links are left unfollowed. A start page's never are, or a crawl could not begin off its topic. */
  prunes(entry: QueueEntry, page: VisitedPage): boolean {
    return entry.kind === 'page' && entry.depth > 0 && this.drops(page);
  }

  /** Gives the standing that each link of the page leaves its address in. */
  judge(page: VisitedPage): (...args: Parameters<Judge>) => QueuePosition {
    const judge = this.#order.judge(page);
    return (link, before) => ({ carry: 0, ...judge(link, before), votes: before.votes + 1 });
  }

  review(pagesRead: number): void {
    if (pagesRead < this.#nextReview) return;
    this.#nextReview = Math.floor(pagesRead * GROWTH) + 1;
    if (this.#order.study && !this.#isTrained) this.#study();
    if (!this.#order.rank) return;
    const graph = loadGraph(this.#queue);
    this.#order.rank(graph).forEach((priority, node) => {
      if (graph.waiting[node]) this.#queue.setPriority(graph.first + node, priority);
    });
  }

  #example({ href }: URL): PageCopy | undefined {
    let entry = this.#queue.find('page', href);
    if (entry?.state === 'moved') entry = this.#queue.get(this.#queue.targets(entry.id)[0]!);
    const page = entry?.state === 'done' ? this.#history.page(entry.url) : undefined;
    if (page && page.status < 300 && page.text) return page;
    if (entry) this.#queue.warn(`The example ${href} gave no text, so the topic does without it.`);
    return undefined;
  }

  #study(): void {
    const entries = this.#queue.visited(STUDIED.pages + 1);
    const pages: VisitedPage[] = [];
    let links = 0;
    for (const entry of entries.slice(0, STUDIED.pages)) {
      if (links > STUDIED.links) break;
      pages.push(this.visit(entry, this.#history.page(entry.url)!));
      links += pages.at(-1)!.links.length;
    }
    this.#order.study?.(pages);
    // Judging only some pages again would lose the votes of the rest.
    this.#isTrained = pages.length < entries.length;
    if (!this.#isTrained) this.#judgeAgain(pages.filter((page, at) => !this.prunes(entries[at]!, page)));
  }

  #judgeAgain(pages: VisitedPage[]): void {
    const waiting = new Map<string, { id: number; standing: QueuePosition } | null>();
    for (const page of pages) {
      const judge = this.judge(page);
      for (const link of page.links) {
        if (!waiting.has(link.url)) {
          const entry = this.#queue.find('page', link.url);
          waiting.set(
            link.url,
            entry?.state === 'waiting' && entry.lane === 'link' ? { id: entry.id, standing: UNSEEN } : null,
          );
        }
        const target = waiting.get(link.url);
        if (target) target.standing = judge(link, target.standing);
      }
    }
    for (const target of waiting.values()) if (target) this.#queue.setStanding(target.id, target.standing);
  }
}
