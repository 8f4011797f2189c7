import type { Database } from 'better-sqlite3';
import type { Validators } from '../model/task.js';

/** The address of each page that the last run to end kept for a WARC file, with the validators of that copy. */
export function capturedPages(db: Database, scope: string): Map<string, Validators> {
  const rows = db.prepare<[string], { url: string; etag: string | null; lastModified: string | null }>(
    `SELECT head ->> 'url' AS url, head ->> '$.headers.etag' AS etag, head ->> '$.headers."last-modified"' AS lastModified
     FROM captures WHERE run = (SELECT max(id) FROM runs WHERE scope = ? AND state IN ('finished', 'good'))
     AND head ->> 'status' < 300 ORDER BY rowid`,
  );
  const captured = new Map<string, Validators>();
  for (const { url, etag, lastModified } of rows.iterate(scope))
    captured.set(url, { etag: etag || undefined, lastModified: lastModified || undefined });
  return captured;
}
