import { Harvester, type HarvesterOptions } from '../../harvest/harvester.js';
import type { Batch, Finding, QueryFinding } from '../../model/finding.js';
import { Halt } from '../../model/halt.js';
import { describeTask, type QueryTask, type RecordTask, type Setting, type Task } from '../../model/task.js';
import { digest, plain } from '../../plan/dispatcher.js';
import { requestsOf, sumOf, type Cost } from './cost.js';
import type { Meter } from './meter.js';

/** How many pages of a query are read where no total tells its size, and of one query to see what a page costs. */
const MOST_PAGES = 3;
/** How many records are read with their details and files. */
const MOST_RECORDS = 9;
/** Records that were left to tasks of their own are read until they have taken this many requests. */
const MOST_RECORD_REQUESTS = 12;
const LEAST_TIMED_QUERIES = 3;

export interface Query {
  start: string;
  settings: Setting[];
}

/** Asks the site for small parts of a run, and notes what each step costs. */
export class Sampler {
  /** Each in the order taken. The very first step also pays for robots.txt, the browser's start and any sign-in. */
  readonly costs = {
    opening: undefined as Cost | undefined,
    listings: [] as Cost[],
    queries: [] as Cost[],
    pages: [] as Cost[],
    recordsInList: [] as Cost[],
    recordsAlone: [] as Cost[],
  };
  readonly findings: QueryFinding[] = [];
  /** The rows of the longest page that had another after it. */
  pageSize: number | undefined;
  readonly #harvester: Harvester;
  readonly #meter: Meter;
  readonly #signal: AbortSignal;
  readonly #hasTotal: boolean;
  readonly #listings = new Map<string, string[]>();
  readonly #deferred: RecordTask[] = [];
  #lastQuery: Query | undefined;
  #recordsTaken = 0;
  /** The rows of each page of the query under way. */
  #pages: number[] = [];

  constructor(options: HarvesterOptions, meter: Meter, signal = new AbortController().signal) {
    this.#harvester = new Harvester({ ...options, onSampledPage: (rows) => this.#notePage(rows) });
    this.#meter = meter;
    this.#signal = signal;
    this.#hasTotal = options.secrets.template.results?.total !== undefined;
  }

  /** The real options of a field. */
  async options({ start, settings }: Query, field: string, except: string[]): Promise<string[]> {
    const id = digest([start, settings, field]);
    if (!this.#listings.has(id)) {
      const finding = await this.#ask({ kind: 'options', id, start, settings, field });
      this.#note(this.costs.listings);
      this.#listings.set(id, finding.kind === 'options' ? [...new Set(finding.options)] : []);
    }
    const unwanted = new Set(except.map(plain));
    return this.#listings.get(id)!.filter((option) => !unwanted.has(plain(option)));
  }

  /** Reads the beginning of a query. */
  async query(query: Query): Promise<QueryFinding> {
    const statesTotals = this.#hasTotal && this.findings.some(({ total }) => total);
    const needsPages = !statesTotals || this.costs.pages.length === 0;
    const pages = needsPages ? MOST_PAGES : 1;
    const finding = await this.#read(query, { pages, records: Math.max(0, MOST_RECORDS - this.#recordsTaken) });
    this.#lastQuery = query;
    this.findings.push(finding);
    return finding;
  }

  /** The first page of a query that a run would not ask. None if the site refuses it. */
  async audit({ start, settings }: Query): Promise<QueryFinding | undefined> {
    const id = digest([start, settings]);
    const finding = await this.#harvest({ kind: 'query', id, start, settings, whenCapped: 'stop', isAudit: true });
    return finding.kind === 'query' ? finding : undefined;
  }

  /** One page of a link crawl. */
  async page(url: string): Promise<Cost> {
    await this.#ask({ kind: 'page', id: url, url, depth: 0 });
    return this.#meter.take();
  }

  /** The first query also paid for the way in, so a run of many must see what one costs after that. */
  async timeQueries(): Promise<void> {
    for (let more = LEAST_TIMED_QUERIES - this.costs.queries.length; more > 0 && this.#lastQuery; more -= 1)
      await this.#read(this.#lastQuery, { pages: 1, records: 0 });
  }

  /** Reads some of the records that queries have left to tasks of their own. */
  async readDeferred(): Promise<void> {
    const { recordsAlone } = this.costs;
    for (const task of this.#deferred.splice(0)) {
      if (sumOf(recordsAlone.map(requestsOf)) >= MOST_RECORD_REQUESTS) return;
      await this.#harvest(task);
      recordsAlone.push(this.#meter.take());
    }
  }

  close(): Promise<void> {
    return this.#harvester.close();
  }

  async #read({ start, settings }: Query, sample: QueryTask['sample']): Promise<QueryFinding> {
    const id = digest([start, settings]);
    this.#pages = [];
    const finding = await this.#ask({ kind: 'query', id, start, settings, whenCapped: 'read', sample });
    // A search that goes straight to its record has no list, and so has paid for the record too.
    if (this.#pages.length === 0) this.#note(this.costs.queries);
    return finding as QueryFinding;
  }

  async #ask(task: Task): Promise<Finding> {
    const finding = await this.#harvest(task);
    if ('reason' in finding)
      throw new Halt('failed', `no estimate, since ${describeTask(task)} failed: ${finding.reason}`);
    return finding;
  }

  async #harvest(task: Task): Promise<Finding> {
    this.#meter.take();
    const finding = await this.#harvester.harvest(task, {
      signal: this.#signal,
      held: async () => new Map(),
      deliver: async (batch) => {
        if (task.kind === 'query') this.#noteRecords(batch);
      },
    });
    if (finding.kind === 'halt') throw new Halt(finding.status, finding.reason);
    return finding;
  }

  #notePage(rows: number): void {
    const previous = this.#pages.at(-1);
    if (previous !== undefined) this.pageSize = Math.max(this.pageSize ?? 0, previous);
    this.#note(previous === undefined ? this.costs.queries : this.costs.pages);
    this.#pages.push(rows);
  }

  /** A record that takes requests is delivered as soon as it has been read. */
  #noteRecords({ records, deferred = [] }: Batch): void {
    if (this.#pages.length === 0) return;
    this.#recordsTaken += records.length + deferred.length;
    this.#deferred.push(...deferred);
    if (records.length === 1) this.#note(this.costs.recordsInList);
  }

  #note(costs: Cost[]): void {
    const cost = this.#meter.take();
    if (this.costs.opening) costs.push(cost);
    else this.costs.opening = cost;
  }
}
