import type { Database, Statement } from 'better-sqlite3';
import type { QueuePosition } from './orders/order.js';

/** `known` holds the pages of earlier runs that `revisit: adaptive` may or may not fetch again. */
export const LANES = ['example', 'start', 'sitemap', 'form', 'link', 'known'] as const;
export type Lane = (typeof LANES)[number];

/**
 * - `far`: beyond `maxDepth`, unless a shorter way to it turns up.
 * - `done`: answered. `moved`: redirected to its one target. `skipped`: ruled out by robots.txt or the scope.
 */
export type State = 'far' | 'waiting' | 'open' | 'done' | 'moved' | 'skipped' | 'failed';

export interface QueueEntry extends QueuePosition {
  id: number;
  kind: 'page' | 'sitemap' | 'form';
  url: string;
  host: string;
  lane: Lane;
  state: State;
  depth: number;
}

export interface Ending {
  status?: number;
  relevance?: number;
  /** The depth that its record states, if it gave one. */
  recordDepth?: number;
  /** Why the address is a gap. */
  problem?: string;
}

type FullEntry = QueueEntry & { relevance: number | null; recordDepth: number | null; targets: string | null };

const ENTRY = 'id, kind, url, host, lane, state, depth, priority, votes, carry';

/** The addresses of one run and the links between them. They stay in SQLite, so memory does not grow with them. */
export class Queue {
  readonly #db: Database;
  readonly #run: number;
  readonly #statements = new Map<string, Statement>();

  constructor(db: Database, run: number) {
    this.#db = db;
    this.#run = run;
  }

  find(kind: QueueEntry['kind'], url: string): QueueEntry | undefined {
    return this.#sql<QueueEntry>(`SELECT ${ENTRY} FROM crawl_queue WHERE run = $run AND kind = ? AND url = ?`).get(
      kind,
      url,
    );
  }

  get(id: number): QueueEntry {
    return this.#sql<QueueEntry>(`SELECT ${ENTRY} FROM crawl_queue WHERE id = ?`).get(id)!;
  }

  add(entry: Omit<QueueEntry, 'id'>): QueueEntry {
    const { lastInsertRowid } = this.#sql(
      `INSERT INTO crawl_queue (run, kind, url, host, lane, state, depth, priority, votes, carry)
       VALUES ($run, :kind, :url, :host, :lane, :state, :depth, :priority, :votes, :carry)`,
    ).run(entry);
    return { ...entry, id: Number(lastInsertRowid) };
  }

  /** The best waiting address of a host. Of equals, the one that was found first. */
  head(lane: Lane, host: string): QueueEntry | undefined {
    return this.#sql<QueueEntry>(
      `SELECT ${ENTRY} FROM crawl_queue INDEXED BY crawl_waiting
       WHERE run = $run AND lane = ? AND host = ? AND state = 'waiting' ORDER BY priority DESC, id LIMIT 1`,
    ).get(lane, host);
  }

  setState(id: number, state: State, { status, relevance, recordDepth, problem }: Ending = {}): void {
    const update = this.#sql(
      'UPDATE crawl_queue SET state = ?, status = ?, relevance = ?, record_depth = ?, problem = ? WHERE id = ?',
    );
    update.run(state, status, relevance, recordDepth, problem, id);
  }

  setDepth(id: number, depth: number): void {
    this.#sql('UPDATE crawl_queue SET depth = ? WHERE id = ?').run(depth, id);
  }

  setStanding(id: number, { priority, votes, carry }: QueuePosition): void {
    const update = this.#sql('UPDATE crawl_queue SET priority = ?, votes = ?, carry = ? WHERE id = ?');
    update.run(priority, votes, carry, id);
  }

  setPriority(id: number, priority: number): void {
    this.#sql(`UPDATE crawl_queue SET priority = ? WHERE id = ? AND lane = 'link'`).run(priority, id);
  }

  setTargets(id: number, targets: number[]): void {
    this.#sql('INSERT OR REPLACE INTO crawl_links VALUES (?, ?)').run(id, JSON.stringify(targets));
  }

  targets(id: number): number[] {
    const row = this.#sql<{ targets: string }>('SELECT targets FROM crawl_links WHERE source = ?').get(id);
    return row ? (JSON.parse(row.targets) as number[]) : [];
  }

  /** Counts one fetch against `maxPages`. */
  spend(): void {
    this.#sql('UPDATE crawl_runs SET spent = spent + 1 WHERE run = $run').run();
  }

  spent(): number {
    return this.#sql<{ spent: number }>('SELECT spent FROM crawl_runs WHERE run = $run').get()!.spent;
  }

  /** Puts back what was open when the run was stopped. */
  reopen(): void {
    this.#sql(`UPDATE crawl_queue SET state = 'waiting' WHERE run = $run AND state = 'open'`).run();
  }

  census(): (Pick<QueueEntry, 'kind' | 'lane' | 'host' | 'state'> & { count: number })[] {
    return this.#sql<ReturnType<Queue['census']>[number]>(
      'SELECT kind, lane, host, state, count(*) AS count FROM crawl_queue WHERE run = $run GROUP BY 1, 2, 3, 4',
    ).all();
  }

  /** The pages that have been read, up to `limit`, in the order that they were found. */
  visited(limit: number): QueueEntry[] {
    return this.#sql<QueueEntry>(
      `SELECT ${ENTRY} FROM crawl_queue WHERE +run = $run AND kind = 'page' AND status < 300 ORDER BY id LIMIT ?`,
    ).all(limit);
  }

  /** Every address, in the order found. Nothing can be written until the iterator is finished. */
  entries(): IterableIterator<FullEntry> {
    return this.#sql<FullEntry>(
      `SELECT ${ENTRY}, relevance, record_depth AS recordDepth, targets FROM crawl_queue LEFT JOIN crawl_links ON source = id
       WHERE +run = $run ORDER BY id`,
    ).iterate();
  }

  /** The lowest id, and how many ids there are from it to the highest. */
  span(): { first: number; size: number } {
    return this.#sql<{ first: number; size: number }>(
      `SELECT coalesce(min(id), 0) AS first, coalesce(max(id) - min(id) + 1, 0) AS size
       FROM crawl_queue WHERE run = $run`,
    ).get()!;
  }

  problems(): (QueueEntry & { problem: string })[] {
    return this.#sql<QueueEntry & { problem: string }>(
      `SELECT ${ENTRY}, problem FROM crawl_queue WHERE run = $run AND problem IS NOT NULL ORDER BY url`,
    ).all();
  }

  warn(message: string): void {
    this.#sql('INSERT OR IGNORE INTO crawl_warnings VALUES ($run, ?)').run(message);
  }

  leaveToOthers(url: string): void {
    this.#sql('INSERT OR IGNORE INTO crawl_elsewhere VALUES ($run, ?)').run(url);
  }

  warnings(): string[] {
    const select = this.#sql<{ message: string }>('SELECT message FROM crawl_warnings WHERE run = $run');
    return select.all().map(({ message }) => message);
  }

  drop(): void {
    this.#sql('DELETE FROM crawl_links WHERE source IN (SELECT id FROM crawl_queue WHERE run = $run)').run();
    this.#sql('DELETE FROM crawl_queue WHERE run = $run').run();
    this.#sql('DELETE FROM crawl_forms WHERE run = $run').run();
    this.#sql('DELETE FROM crawl_elsewhere WHERE run = $run').run();
    this.#sql('DELETE FROM crawl_warnings WHERE run = $run').run();
  }

  /** Prepares a statement once, with `$run` filled in. */
  #sql<Row>(source: string): Statement<unknown[], Row> {
    let statement = this.#statements.get(source);
    if (!statement) {
      statement = this.#db.prepare(source.replaceAll('$run', String(this.#run)));
      this.#statements.set(source, statement);
    }
    return statement as Statement<unknown[], Row>;
  }
}
