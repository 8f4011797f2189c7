import type { Database } from 'better-sqlite3';
import { lastRun, type RunRow } from './runs.js';

type Run = Pick<RunRow, 'id' | 'scope'>;

/** The page that a capture belongs to. One of format 1 does not say, and stands for itself. */
const PAGE = "coalesce(head ->> 'page', head ->> 'url')";

/** Only the last run to end keeps its captures. */
const earlierRun = (db: Database, { scope }: Run): number | undefined => lastRun(db, scope, 'finished', 'good')?.id;

/**
 * Copies the earlier run's captures of these pages into this run, with the redirects and data behind each. A page that
 * this run has captured keeps its own. It must come before `endRun`, and may be repeated. Gives the addresses that neither run has.
 */
export function carryCaptures(db: Database, run: Run, addresses: Iterable<string>): string[] {
  const heads = db.prepare<[number | undefined], { id: number; url: string; page: string }>(
    `SELECT rowid AS id, head ->> 'url' AS url, ${PAGE} AS page FROM captures WHERE run = ? ORDER BY rowid`,
  );
  const wanted = new Set(addresses);
  for (const { url } of heads.iterate(run.id)) wanted.delete(url);

  const earlier = heads.all(earlierRun(db, run));
  const pages = new Set(earlier.filter(({ url }) => wanted.has(url)).map(({ page }) => page));
  const copy = db.prepare('INSERT OR IGNORE INTO captures SELECT ?, digest, head, body FROM captures WHERE rowid = ?');
  db.transaction(() => {
    for (const { id, url } of earlier.filter(({ page }) => pages.has(page))) {
      copy.run(run.id, id);
      wanted.delete(url);
    }
  })();
  return [...wanted];
}

/** Carries the pages of a link crawl that answered 304 or were not asked for. Gives how many of them were never captured. */
export function carryCrawledPages(db: Database, run: Run): number {
  const addresses = db
    .prepare<{ run: number }, string>(
      `SELECT finding ->> 'url' FROM tasks WHERE run = :run AND finding ->> 'status' = 304
       UNION SELECT queue.url FROM crawl_queue AS queue JOIN gathered ON gathered.run = :run AND key = json_array(queue.url)
       WHERE queue.run = :run AND kind = 'page' AND state = 'waiting' AND fields ->> 'text' IS NOT NULL`,
    )
    .pluck();
  return carryCaptures(db, run, addresses.all({ run: run.id })).length;
}

export function hasEarlierCaptures(db: Database, run: Run): boolean {
  return db.prepare('SELECT 1 FROM captures WHERE run = ?').get(earlierRun(db, run)) !== undefined;
}

/** Carries the detail pages that answered 304, or whose records were carried. Gives how many were never captured. */
export function carryDetailPages(db: Database, run: Run): number {
  const addresses = db
    .prepare<[number], string>(
      `SELECT DISTINCT page.value ->> 'url' FROM gathered, json_each(sources, '$.details') AS page
       WHERE run = ? AND sources -> 'row' IS NOT NULL AND (reuse = 'carried' OR page.value -> 'validators' IS NOT NULL)
         AND page.value ->> 'askedBy' LIKE 'http%'`,
    )
    .pluck();
  return carryCaptures(db, run, addresses.all(run.id)).length;
}
