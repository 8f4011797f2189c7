import type { Database } from 'better-sqlite3';
import type { Shard } from '../model/source.js';
import { Queue } from './queue.js';

export interface CrawlRun {
  id: number;
  /** Runs with the same variables share a scope, and so their history. */
  scope: string;
  startedAt: number;
  shard?: Shard;
}

/** Makes `run` its scope's current crawl, if it is not yet, and gives the time since the crawl before it. */
export function enterRun(db: Database, { id, scope, startedAt }: CrawlRun): number {
  const last = db
    .prepare<[string], { run: number; startedAt: number; periodMs: number }>(
      'SELECT run, started_at AS startedAt, period_ms AS periodMs FROM crawl_runs WHERE scope = ?',
    )
    .get(scope);
  if (last?.run === id) return last.periodMs;
  if (last) new Queue(db, last.run).drop();
  const periodMs = Math.max(1, startedAt - (last?.startedAt ?? startedAt));
  db.prepare('INSERT OR REPLACE INTO crawl_runs VALUES (?, ?, ?, ?, 0)').run(scope, id, startedAt, periodMs);
  return periodMs;
}

/** Keeps the PageRank of a finished crawl's pages, for `search`. */
export function saveRanks(db: Database, scope: string, ranks: [url: string, rank: number][]): void {
  const mean = ranks.reduce((sum, [, rank]) => sum + rank, 0) / ranks.length;
  db.prepare('DELETE FROM crawl_ranks WHERE scope = ?').run(scope);
  const insert = db.prepare('INSERT INTO crawl_ranks VALUES (?, ?, ?)');
  for (const [url, rank] of ranks) insert.run(scope, url, rank / mean);
}
