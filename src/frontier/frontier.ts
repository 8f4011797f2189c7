import type { Database } from 'better-sqlite3';
import type { Finding } from '../model/finding.js';
import type { HarvestedRecord } from '../model/record.js';
import type { Account, Outlook, TaskSource } from '../model/source.js';
import { describeTask } from '../model/task.js';
import type { CrawlFormTask, PageTask, SitemapTask, Task, Validators } from '../model/task.js';
import type { Crawl, Template } from '../template/template.js';
import { Arrivals } from './arrivals.js';
import { CrawlBounds } from './bounds.js';
import { capturedPages } from './captured.js';
import { FormProgress } from './forms.js';
import { freshnessGain } from './freshness.js';
import { loadGraph, pageRank } from './graph.js';
import { PageHistory } from './history.js';
import { canonical } from './identity.js';
import { Intake, TOO_MANY_FORMS } from './intake.js';
import { pageRecord } from './page-record.js';
import { LANES, Queue, type QueueEntry, type Lane } from './queue.js';
import { Ranking } from './ranking.js';
import { enterRun, saveRanks, type CrawlRun } from './runs.js';
import { settle, type Settled } from './settle.js';
import { Turns } from './turns.js';

/** With this many more pages queued than `maxPages` allows, further sitemaps are not worth their requests. */
const AMPLE_SURPLUS = 50_000;

/** More than any page can gain by being fresh. */
const OUTDATED_GAIN = 1e9;

function taskId({ kind, url }: QueueEntry): string {
  return kind === 'page' ? url : `${kind} ${url}`;
}

function readingOf({ markdown, forms }: Crawl): string {
  return (markdown ? 'markdown' : 'text') + (forms ? ' and forms' : '');
}

/** Decides which address a link crawl fetches next, and makes its records. All its state is in SQLite. */
export class Frontier implements TaskSource {
  readonly #db: Database;
  readonly #scope: string;
  readonly #crawl: Crawl;
  readonly #maxPages: number;
  /** False if the template has `results`, whose records the harvester delivers. */
  readonly #makesRecords: boolean;
  /** Whether stored pages stand in for those that `maxPages` leaves no room to fetch. */
  readonly #adapts: boolean;
  readonly #examples: URL[];
  readonly #bounds: CrawlBounds;
  readonly #queue: Queue;
  readonly #history: PageHistory;
  readonly #ranking: Ranking;
  readonly #turns: Turns;
  readonly #forms: FormProgress;
  readonly #intake: Intake;
  readonly #arrivals: Arrivals;
  /** The pages that the last run kept for a WARC file. */
  readonly #captured: Map<string, Validators>;
  /** PageCopy tasks handed out, less those that were skipped. */
  #spent = 0;
  #underWay = false;

  /** With the id of an unfinished run, it carries on with that run. */
  constructor(db: Database, template: Template, run: CrawlRun) {
    const crawl = template.crawl!;
    const periodMs = db.transaction(enterRun)(db, run);
    this.#db = db;
    this.#scope = run.scope;
    this.#crawl = crawl;
    this.#maxPages = crawl.maxPages ?? Infinity;
    this.#makesRecords = !template.results;
    this.#adapts = crawl.revisit === 'adaptive' && this.#makesRecords && crawl.maxPages !== undefined;
    this.#examples = crawl.topic?.examples.flatMap((address) => canonical(address) ?? []) ?? [];
    this.#captured = capturedPages(db, run.scope);

    const bounds = (this.#bounds = new CrawlBounds(template, crawl, run.shard));
    const queue = (this.#queue = new Queue(db, run.id));
    const history = (this.#history = new PageHistory(db, run.scope, run.startedAt, readingOf(crawl)));
    const ranking = (this.#ranking = new Ranking(crawl, queue, history));
    const turns = (this.#turns = new Turns(queue, ranking.hasTopic));
    const gainOf = (url: string): number | undefined => {
      const trace = this.#adapts ? history.trace(url) : undefined;
      const isLackedByWarc = trace?.simhash && this.#captured.size > 0 && !this.#captured.has(url);
      return trace?.isOutdated || isLackedByWarc
        ? OUTDATED_GAIN
        : trace && freshnessGain(trace, run.startedAt, periodMs);
    };
    const forms = (this.#forms = new FormProgress(db, run));
    const limits = { maxDepth: crawl.maxDepth ?? Infinity, maxForms: crawl.forms ? crawl.forms.maxForms : 0 };
    this.#intake = new Intake({ bounds, queue, history, ranking, turns, forms, gainOf, ...limits });
    this.#arrivals = new Arrivals({ bounds, queue, history, ranking, forms, turns, intake: this.#intake });
    db.transaction(() => this.#begin())();
  }

  next(): PageTask | SitemapTask | CrawlFormTask | undefined {
    if (this.#spent >= this.#maxPages) return undefined;
    for (const lane of this.#lanes()) {
      const entry = this.#turns.take(lane);
      if (!entry) continue;
      const { kind, url, depth } = entry;
      if (kind === 'sitemap') return { kind, id: taskId(entry), url };
      if (kind === 'form') return { ...this.#forms.taskOf(entry), id: taskId(entry) };
      this.#spent++;
      const trace = this.#crawl.revisit !== 'all' && this.#makesRecords ? this.#history.trace(url) : undefined;
      const validators = trace && trace.status < 300 && !trace.isOutdated ? trace.validators : {};
      const task = { kind, id: taskId(entry), url, depth };
      if (!validators.etag && !validators.lastModified) return task;
      const copy = this.#captured.get(url);
      const isCaptured = copy?.etag === validators.etag && copy?.lastModified === validators.lastModified;
      return { ...task, validators, ...(isCaptured && { isCaptured }) };
    }
    return undefined;
  }

  /**
   * Gives the page's record. The crawl's last task also gives each record whose `depth` or `duplicateOf` has turned out
   * otherwise, to replace the earlier one, and those of the stored pages that were not fetched again.
   */
  learn(task: Task, finding: Finding): Iterable<HarvestedRecord> {
    if (!('url' in task)) throw new Error(`a crawl has no ${task.kind} tasks`);
    const entry = this.#queue.find(task.kind, task.kind === 'form' ? task.form : task.url)!;
    this.#turns.release(entry);
    if (task.kind === 'page' && finding.kind === 'skipped') this.#spent--;
    else if (task.kind === 'page') this.#queue.spend();

    // It is no longer open if a redirect from elsewhere has brought the page in the meantime.
    const record = entry.state === 'open' ? this.#arrivals.take(entry, finding) : undefined;
    const records = record && this.#makesRecords ? [record] : [];
    this.#getUnderWay();
    this.#intake.followStored();
    const isOver = !this.#turns.isBusy() && (this.#spent >= this.#maxPages || !this.#hasWaiting());
    if (isOver) return this.#closingRecords(records, this.#settle());
    if (this.#underWay) this.#ranking.review(this.#spent);
    return records;
  }

  /** Hands out no more tasks for a host name that has refused. They stay waiting, for a run that resumes this one. */
  closeHost(host: string): void {
    this.#turns.close(host);
  }

  outlook(): Outlook {
    return { done: Math.min(1, this.#spent / Math.max(1, Math.min(this.#maxPages, this.#intake.found))) };
  }

  account(): Account {
    const gaps = this.#queue.problems().map((entry) => ({
      query: entry.kind === 'form' ? describeTask({ ...this.#forms.taskOf(entry), id: '' }) : entry.url,
      reason: entry.problem,
      task: taskId(entry),
    }));
    const forms = this.#forms.shortfalls();
    const warnings = [...this.#queue.warnings(), ...forms.warnings];
    const hasUnreadForms = forms.hasMore || warnings.includes(TOO_MANY_FORMS);
    const limited = hasUnreadForms || (this.#spent >= this.#maxPages && this.#hasWaiting());
    return {
      gaps,
      warnings,
      unverified: 0,
      basis: 'every link in scope was followed',
      limited,
    };
  }

  #begin(): void {
    this.#queue.reopen();
    this.#spent = this.#queue.spent();
    for (const group of this.#queue.census()) {
      if (group.state === 'waiting') this.#turns.wake(group);
      if (group.kind === 'page' && group.state !== 'far') this.#intake.found += group.count;
    }
    if (this.#crawl.revisit !== 'all' && !this.#makesRecords) {
      this.#queue.warn(`revisit: ${this.#crawl.revisit} has no effect together with results: every page is read.`);
    }
    if (this.#bounds.starts.length > 0) for (const url of this.#examples) this.#intake.add('page', url, 'example', 0);
    this.#getUnderWay();
    this.#intake.followStored();
  }

  /** Queues the starts once the examples are in, so that every page is measured against the same topic. */
  #getUnderWay(): void {
    if (this.#underWay || this.#turns.isBusy() || this.#turns.has('example')) return;
    this.#underWay = true;
    this.#ranking.adopt(this.#examples);
    const { starts } = this.#bounds;
    for (const url of starts) {
      // A lone start is always fetched, since all else hangs on it. A list of them may be longer than `maxPages`.
      if (starts.length === 1) this.#intake.add('page', url, 'start', 0);
      else this.#intake.addPage(url, 'start', 0);
      if (this.#crawl.sitemaps) this.#intake.add('sitemap', new URL('/robots.txt', url), 'sitemap', 0);
    }
  }

  /** In the order that they are served. */
  #lanes(): Lane[] {
    if (!this.#underWay) return ['example'];
    if (!this.#adapts) {
      const isAmple = this.#intake.found > this.#maxPages + AMPLE_SURPLUS;
      return isAmple ? ['start', 'link', 'sitemap', 'form'] : ['start', 'sitemap', 'form', 'link'];
    }
    // The stored pages that only a sitemap names must be in before the budget is shared out.
    if (this.#turns.isBusy('sitemap') || this.#turns.has('sitemap')) return ['sitemap'];
    // New and stored pages share it evenly, so that an endless supply of new ones cannot end all revisits.
    return this.#spent % 2 === 1 ? ['start', 'form', 'link', 'known'] : ['start', 'form', 'known', 'link'];
  }

  #hasWaiting(): boolean {
    return LANES.some((lane) => this.#turns.has(lane));
  }

  #settle(): Settled[] {
    const graph = loadGraph(this.#queue);
    const pages = settle(this.#queue, this.#history, graph);
    const ranks = pageRank(graph);
    saveRanks(
      this.#db,
      this.#scope,
      pages.map(({ id, url }) => [url, ranks[id - graph.first]!]),
    );
    return this.#makesRecords ? pages : [];
  }

  /** One at a time, since they may hold the text of every stored page. */
  *#closingRecords(last: HarvestedRecord[], pages: Settled[]): Generator<HarvestedRecord> {
    yield* last;
    for (const settled of pages) {
      if (settled.depth === settled.recordDepth && settled.duplicateOf === null) continue;
      const page = this.#history.page(settled.url)!;
      const visit = this.#ranking.visit(this.#queue.get(settled.id), page);
      if (!this.#ranking.drops(visit)) yield pageRecord(settled, page, this.#ranking.stated(visit));
    }
  }
}
