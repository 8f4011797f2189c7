import type { Database } from 'better-sqlite3';
import type { FormEnding } from '../model/finding.js';
import type { Fields, Value } from '../model/record.js';

export interface DeadLink {
  url: string;
  status: number;
  /** The pages and sitemaps that name it, or the addresses that redirect to it. */
  heldBy: string[];
}

/** A search form that a crawl went through. */
export interface SentForm {
  page: string;
  /** Where it is sent, and after the # the names of its fields. */
  form: string;
  queries: number;
  /** The addresses in scope that its results link to. */
  links: number;
  /** Those of them that no page or sitemap links to. */
  onlyHere: number;
  /** Null while it is under way. */
  ending: FormEnding['kind'] | null;
  note: string | null;
}

/** What a link crawl found out about a site, beyond its records. */
export interface CrawlFacts {
  deadLinks: DeadLink[];
  redirects: { from: string; to: string }[];
  searchForms: { url: string; count: number }[];
}

const DEAD_LINKS = `
  WITH holders AS (
    SELECT dead.id, json_group_array(holder.url ORDER BY holder.url) AS urls
    FROM crawl_queue holder
    CROSS JOIN crawl_links ON source = holder.id
    CROSS JOIN json_each(targets) target
    CROSS JOIN crawl_queue dead ON dead.id = target.value
    WHERE holder.run = :run AND dead.status >= 400
    GROUP BY dead.id
  )
  SELECT url, status, coalesce(urls, '[]') AS heldBy
  FROM crawl_queue LEFT JOIN holders USING (id)
  WHERE run = :run AND status >= 400 ORDER BY url`;

const REDIRECTS = `
  SELECT moved.url AS "from", landing.url AS "to"
  FROM crawl_queue moved
  JOIN crawl_links ON source = moved.id
  JOIN crawl_queue landing ON landing.id = targets ->> 0
  WHERE moved.run = :run AND moved.state = 'moved' ORDER BY moved.url`;

const SEARCH_FORMS = `
  SELECT url, search_forms AS count
  FROM crawl_runs JOIN crawl_queue USING (run) JOIN crawl_pages USING (scope, url)
  WHERE run = :run AND kind = 'page' AND crawl_queue.status IS NOT NULL AND search_forms > 0 ORDER BY url`;

/** The facts of a run, which are kept until the next run with the same variables starts. */
export function crawlFacts(db: Database, runId: number): CrawlFacts {
  const rows = <TaskRow>(sql: string): TaskRow[] => db.prepare<{ run: number }, TaskRow>(sql).all({ run: runId });
  const dead = rows<{ url: string; status: number; heldBy: string }>(DEAD_LINKS);
  return {
    deadLinks: dead.map((link) => ({ ...link, heldBy: JSON.parse(link.heldBy) as string[] })),
    redirects: rows(REDIRECTS),
    searchForms: rows(SEARCH_FORMS),
  };
}

const SENT_FORMS = `
  WITH linked AS MATERIALIZED (
    SELECT DISTINCT target.value AS id FROM crawl_queue holder
    CROSS JOIN crawl_links ON source = holder.id CROSS JOIN json_each(targets) target
    WHERE holder.run = :run AND holder.kind != 'form'
  )
  SELECT page, url AS form, queries, json_array_length(coalesce(targets, '[]')) AS links,
    (SELECT count(*) FROM json_each(targets) WHERE value NOT IN linked) AS onlyHere,
    iif(problem IS NULL, ending, 'failed') AS ending, coalesce(problem, note) AS note
  FROM crawl_forms JOIN crawl_queue USING (id, run) LEFT JOIN crawl_links ON source = id
  WHERE run = :run AND crawl_queue.state != 'far' ORDER BY page, url`;

export function sentForms(db: Database, run: number): SentForm[] {
  return db.prepare<{ run: number }, SentForm>(SENT_FORMS).all({ run });
}

/** The links that a shard left to the others. */
export function linksLeftToOthers(db: Database, run: number): string[] {
  return db.prepare<[number], string>('SELECT url FROM crawl_elsewhere WHERE run = ?').pluck().all(run);
}

export function hasComeAcross(db: Database, run: number): (url: string) => boolean {
  const find = db.prepare("SELECT 1 FROM crawl_queue WHERE run = ? AND kind = 'page' AND url = ?");
  return (url) => find.get(run, url) !== undefined;
}

export const isCrawledPage = (fields: Fields): boolean => 'duplicateOf' in fields && 'searchForms' in fields;

const withoutSymbolLines = (text: Value | undefined): string =>
  typeof text === 'string' ? text.replace(/^[^\p{L}\p{N}\n]*(?:\n|$)/gmu, '').trim() : '';

/**
 * The fields of an earlier record that can be compared with a later one. A page of stored format 1, which has no content
 * type, says nothing of a file's text, and its own text may hold the signs on a listing's Copy button.
 */
export function comparableFields(earlier: Fields, later: Fields): Fields {
  if (!isCrawledPage(earlier) || 'contentType' in earlier) return earlier;
  const { text, ...others } = earlier;
  if (text !== null) return withoutSymbolLines(text) === withoutSymbolLines(later.text) ? others : earlier;
  const { duplicateOf: _d, relevance: _r, ...rest } = others;
  return rest;
}

/** Puts the addresses that failed back in a crawl's queue. They are not counted against `maxPages` a second time. */
export function reopenFailedPages(db: Database, run: number): void {
  const failed = "run = :run AND state = 'failed'";
  const pages = `SELECT count(*) FROM crawl_queue WHERE ${failed} AND kind = 'page'`;
  db.prepare(`UPDATE crawl_runs SET spent = max(0, spent - (${pages})) WHERE run = :run`).run({ run });
  db.prepare(`UPDATE crawl_queue SET state = 'waiting', problem = NULL WHERE ${failed}`).run({ run });
}
