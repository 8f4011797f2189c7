import type { Database } from 'better-sqlite3';
import type { Finding, PageFinding, SitemapFinding } from '../model/finding.js';
import { recordKey, type Fields, type Harvested } from '../model/record.js';
import type { Account, Outlook, TaskSource } from '../model/source.js';
import type { PageTask, SitemapTask, Task } from '../model/task.js';
import type { Crawl, Template } from '../template/template.js';
import { Bounds } from './bounds.js';
import { freshnessGain } from './freshness.js';
import { loadGraph, pageRank } from './graph.js';
import { History, type Page } from './history.js';
import { canonical } from './identity.js';
import { Intake } from './intake.js';
import { Queue, type Entry, type Lane } from './queue.js';
import { Ranking } from './ranking.js';
import { enterRun, saveRanks, type CrawlRun } from './runs.js';
import { settle } from './settle.js';
import { Turns } from './turns.js';

const MAX_SITEMAP_NESTING = 5;

/** Decides which address a link crawl fetches next, and makes its records. All its state is in SQLite. */
export class Frontier implements TaskSource {
  readonly #db: Database;
  readonly #scope: string;
  readonly #crawl: Crawl;
  readonly #maxPages: number;
  /** False if the template has `results`, whose records the harvester delivers. */
  readonly #makesRecords: boolean;
  readonly #examples: URL[];
  readonly #bounds: Bounds;
  readonly #queue: Queue;
  readonly #history: History;
  readonly #ranking: Ranking;
  readonly #turns: Turns;
  readonly #intake: Intake;
  /** Page tasks handed out, less those that were skipped. */
  #spent = 0;
  #topicReady = false;

  /** With the id of an unfinished run, it carries on with that run. */
  constructor(db: Database, template: Template, run: CrawlRun) {
    const crawl = template.crawl!;
    const periodMs = db.transaction(enterRun)(db, run);
    this.#db = db;
    this.#scope = run.scope;
    this.#crawl = crawl;
    this.#maxPages = crawl.maxPages ?? Infinity;
    this.#makesRecords = !template.results;
    this.#examples = crawl.topic?.examples.flatMap((address) => canonical(address) ?? []) ?? [];
    this.#bounds = new Bounds(template, crawl, run.shard);
    this.#queue = new Queue(db, run.id);
    this.#history = new History(db, run.scope, run.startedAt);
    this.#ranking = new Ranking(crawl, this.#queue, this.#history);
    this.#turns = new Turns(this.#queue, crawl.topic !== undefined);
    const adapts = crawl.revisit === 'adaptive' && this.#makesRecords && crawl.maxPages !== undefined;
    this.#intake = new Intake({
      bounds: this.#bounds,
      queue: this.#queue,
      history: this.#history,
      ranking: this.#ranking,
      turns: this.#turns,
      maxDepth: crawl.maxDepth ?? Infinity,
      gainOf: (url) => {
        const trace = adapts ? this.#history.trace(url) : undefined;
        return trace && freshnessGain(trace, run.startedAt, periodMs);
      },
    });
    db.transaction(() => this.#begin())();
  }

  next(): PageTask | SitemapTask | undefined {
    if (this.#spent >= this.#maxPages) return undefined;
    for (const lane of this.#lanes()) {
      const entry = this.#turns.take(lane);
      if (!entry) continue;
      const { kind, url, depth } = entry;
      if (kind === 'sitemap') return { kind, id: `sitemap ${url}`, url };
      this.#spent++;
      const conditional = this.#crawl.revisit !== 'all' && this.#makesRecords;
      const trace = conditional ? this.#history.trace(url) : undefined;
      const validators = trace && trace.status < 300 ? trace.validators : {};
      return { kind, id: url, url, depth, ...((validators.etag || validators.lastModified) && { validators }) };
    }
    return undefined;
  }

  /**
   * Gives the page's record. The crawl's last task also gives each record whose `depth` or `duplicateOf` has turned out
   * otherwise, to replace the earlier one, and those of the stored pages that were not fetched again.
   */
  learn(task: Task, finding: Finding): Harvested[] {
    if (task.kind !== 'page' && task.kind !== 'sitemap') throw new Error(`a crawl has no ${task.kind} tasks`);
    const entry = this.#queue.find(task.kind, task.url)!;
    this.#turns.release(entry);
    if (task.kind === 'page' && finding.kind === 'skipped') this.#spent--;
    else if (task.kind === 'page') this.#queue.spend();

    // It is no longer open if a redirect from elsewhere has brought the page in the meantime.
    const records = entry.state === 'open' ? this.#takeIn(entry, finding) : [];
    this.#completeTopic();
    const isOver = !this.#turns.busy && (this.#spent >= this.#maxPages || !this.#hasWaiting());
    if (isOver) return records.concat(this.#settle());
    if (this.#topicReady) this.#ranking.review(this.#spent);
    return records;
  }

  /** Hands out no more tasks for a host that has refused. They stay waiting, for a run that resumes this one. */
  closeHost(host: string): void {
    this.#turns.close(host);
  }

  outlook(): Outlook {
    return { done: Math.min(1, this.#spent / Math.max(1, Math.min(this.#maxPages, this.#intake.found))) };
  }

  account(): Account {
    const gaps = this.#queue.problems().map(({ kind, url, problem }) => {
      return { query: url, reason: problem, task: kind === 'page' ? url : `sitemap ${url}` };
    });
    const limited = this.#spent >= this.#maxPages && this.#hasWaiting();
    return { gaps, warnings: this.#queue.warnings(), unverified: 0, limited };
  }

  #begin(): void {
    this.#queue.reopen();
    this.#spent = this.#queue.spent();
    for (const group of this.#queue.census()) {
      if (group.state === 'waiting') this.#turns.wake(group);
      if (group.kind === 'page' && group.state !== 'far') this.#intake.found += group.count;
    }
    const { starts } = this.#bounds;
    if (starts.length > 0) for (const url of this.#examples) this.#intake.add('page', url, 'example', 0);
    for (const url of starts) {
      this.#intake.add('page', url, 'start', 0);
      if (this.#crawl.sitemaps) this.#intake.add('sitemap', new URL('/robots.txt', url), 'sitemap', 0);
    }
    if (this.#crawl.revisit !== 'all' && !this.#makesRecords) {
      this.#queue.warn(`revisit: ${this.#crawl.revisit} has no effect together with results: every page is read.`);
    }
    this.#completeTopic();
  }

  /** In the order that they are served. */
  #lanes(): Lane[] {
    if (!this.#topicReady) return ['example'];
    // New and stored pages share the budget evenly, so that an endless supply of new ones cannot end all revisits.
    const pages: Lane[] = this.#spent % 2 === 1 ? ['link', 'known'] : ['known', 'link'];
    return this.#intake.found > this.#maxPages && this.#spent > 1
      ? ['start', ...pages, 'sitemap']
      : ['start', 'sitemap', ...pages];
  }

  #hasWaiting(): boolean {
    return (['example', 'start', 'sitemap', 'link', 'known'] as const).some((lane) => this.#turns.has(lane));
  }

  /** Nothing else is fetched until the examples are in, so that every page is measured against the same topic. */
  #completeTopic(): void {
    if (this.#topicReady || this.#turns.busy || this.#turns.has('example')) return;
    const pages = this.#examples.flatMap((url) => {
      let entry = this.#queue.find('page', url.href);
      if (entry?.state === 'moved') entry = this.#queue.get(this.#queue.targets(entry.id)[0]!);
      const page = entry?.state === 'done' ? this.#history.page(entry.url) : undefined;
      if (page && page.status < 300 && page.text) return page;
      if (entry) this.#queue.warn(`The example ${url.href} gave no text, so the topic does without it.`);
      return [];
    });
    this.#ranking.adopt(pages);
    this.#ranking.recall();
    this.#topicReady = true;
  }

  #takeIn(entry: Entry, finding: Finding): Harvested[] {
    if (finding.kind === 'page') return this.#takePage(entry, finding);
    if (finding.kind === 'sitemap') this.#takeSitemap(entry, finding);
    if (finding.kind === 'failed') this.#queue.setState(entry.id, 'failed', { problem: finding.reason });
    if (finding.kind === 'skipped') {
      this.#queue.setState(entry.id, 'skipped', entry.lane === 'start' ? { problem: finding.reason } : {});
    }
    return [];
  }

  #takeSitemap(entry: Entry, { pages, sitemaps }: SitemapFinding): void {
    const tooDeep = sitemaps.length > 0 && entry.depth >= MAX_SITEMAP_NESTING;
    const problem = `sitemap indexes are nested more than ${MAX_SITEMAP_NESTING} deep`;
    this.#queue.setState(entry.id, 'done', tooDeep ? { problem } : {});
    for (const url of tooDeep ? [] : sitemaps.flatMap((address) => canonical(address) ?? [])) {
      if (this.#bounds.hasHost(url)) this.#intake.add('sitemap', url, 'sitemap', entry.depth + 1);
      else this.#queue.warn(`The sitemaps on ${url.hostname} were not read. To read them, add that name to hosts.`);
    }
    const listed = pages.map((url, block) => ({ url, text: '', context: '', block }));
    const links = this.#intake.tidy('', listed);
    this.#intake.follow(entry, this.#ranking.visit({ ...entry, depth: 0 }, { title: null, text: null, links }));
  }

  #takePage(asked: Entry, finding: PageFinding): Harvested[] {
    const entry = this.#land(asked, canonical(finding.url) ?? new URL(asked.url));
    if (!entry) return [];
    const page = this.#keep(entry, finding);
    if (!page) return [];
    const visit = this.#ranking.visit(entry, page);
    const url = new URL(entry.url);
    const isOwn = entry.lane !== 'example' || (this.#bounds.hasHost(url) && !this.#bounds.isOthers(url));
    const gives = isOwn && !this.#ranking.drops(visit);
    const isDeadEnd = entry.lane === 'start' && page.status >= 400 && this.#bounds.starts.length === 1;
    this.#queue.setState(entry.id, 'done', {
      status: page.status,
      relevance: visit.relevance,
      ...(gives && { recordDepth: entry.depth }),
      ...(isDeadEnd && { problem: `the start page answered ${page.status}` }),
    });
    this.#intake.follow(entry, visit);
    return gives && this.#makesRecords ? [this.#record(entry, page, visit.relevance, null)] : [];
  }

  /** The entry that a fetched page belongs to, after redirects; none if it is out of bounds or already read. */
  #land(asked: Entry, url: URL): Entry | undefined {
    if (url.href === asked.url) return asked;
    const isSeed = asked.lane === 'start' || asked.lane === 'example';
    const landing = this.#intake.add('page', url, isSeed ? asked.lane : 'link', asked.depth, asked);
    this.#intake.shorten(landing, asked.depth);
    this.#queue.setState(asked.id, 'moved');
    this.#queue.setTargets(asked.id, [landing.id]);
    this.#history.forget(asked.url);
    if (landing.state === 'done') return undefined;
    if (isSeed || landing.lane === 'start' || this.#intake.allows(url)) return this.#queue.get(landing.id);
    this.#queue.setState(landing.id, 'skipped');
    return undefined;
  }

  /** Stores what was fetched, and gives the page as it now stands. */
  #keep(entry: Entry, finding: PageFinding): Page | undefined {
    if (finding.status === 304) {
      const stored = this.#history.page(entry.url);
      if (stored) this.#history.confirm(entry.url);
      else this.#queue.setState(entry.id, 'failed', { problem: 'the site answered 304, but no copy is stored' });
      return stored;
    }
    let links = finding.status < 300 ? this.#intake.tidy(entry.url, finding.links) : [];
    // Only a topic reads the words of a link, and they would take more room than the pages do.
    if (!this.#crawl.topic) links = links.map((link) => ({ ...link, text: '', context: '' }));
    const page = { ...finding, links };
    this.#history.save(entry.url, page, finding.validators);
    return page;
  }

  #settle(): Harvested[] {
    const graph = loadGraph(this.#queue);
    const pages = settle(this.#queue, this.#history, graph);
    const ranks = pageRank(graph);
    saveRanks(
      this.#db,
      this.#scope,
      pages.map(({ id, url }) => [url, ranks[id - graph.first]!]),
    );
    if (!this.#makesRecords) return [];
    return pages.flatMap((settled) => {
      if (settled.depth === settled.recordDepth && settled.duplicateOf === null) return [];
      const page = this.#history.page(settled.url)!;
      const visit = this.#ranking.visit(this.#queue.get(settled.id), page);
      return this.#ranking.drops(visit) ? [] : this.#record(settled, page, visit.relevance, settled.duplicateOf);
    });
  }

  #record(
    { url, depth }: Pick<Entry, 'url' | 'depth'>,
    page: Page,
    relevance: number,
    duplicateOf: string | null,
  ): Harvested {
    const { status, title, text, searchForms } = page;
    const fields: Fields = { url, status, title, text, depth, searchForms, duplicateOf };
    if (this.#crawl.topic) fields.relevance = relevance;
    return { key: recordKey(fields, ['url']), fields };
  }
}
