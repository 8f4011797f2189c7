import { dirname, join } from 'node:path';
import type { Database } from 'better-sqlite3';
import type { Fields } from '../model/record.js';
import { VERSION } from '../model/version.js';
import { loadTemplate, type LoadOptions } from '../template/load.js';
import { lastRun, type RunRow } from './runs.js';
import { nothingStored, scopeOf, withStored } from './scope.js';
import { relatedTerms, respell } from './search-hints.js';
import { SearchIndex, type Hit, type Searchable } from './search-index.js';
import { parseQuery } from './search-query.js';
import { isDeadLink } from './search-text.js';

export interface SearchOptions extends LoadOptions {
  state?: string;
  /** The most hits to give; 10 by default. */
  limit?: number;
}

export interface SearchResult {
  /** The best first. */
  hits: Hit[];
  /** How many records match in all. */
  total: number;
  /** What was left out of the query, and why. */
  notes: string[];
  /** The query with its unknown words respelled, if it has any. */
  didYouMean: string | null;
  /** Words to widen the query with. */
  related: string[];
}

/** The last run's records, whatever its verdict, and the earlier ones that are not known to be gone. */
const RECORDS = `
  SELECT fields, rank FROM (
    SELECT key, fields FROM gathered WHERE run = :run
    UNION ALL
    SELECT key, fields FROM records WHERE scope = :scope AND (removed_run IS NULL OR :keepsAll)
      AND NOT EXISTS (SELECT 1 FROM gathered WHERE run = :run AND key = records.key)
  ) LEFT JOIN crawl_ranks ON scope = :scope AND url = key ->> 0`;

function* recordsOf(db: Database, { id, scope }: RunRow, keepsAll: boolean): Generator<Searchable> {
  const select = db.prepare<object, { fields: string; rank: number | null }>(RECORDS);
  for (const row of select.iterate({ run: id, scope, keepsAll: Number(keepsAll) })) {
    const fields = JSON.parse(row.fields) as Fields;
    if (!isDeadLink(fields)) yield { fields, rank: row.rank };
  }
}

/** Searches what a template's runs have stored. The first search after a run builds the index. */
export async function search(input: string | object, query: string, options: SearchOptions): Promise<SearchResult> {
  const template = await loadTemplate(input, options);
  const { match, notes } = parseQuery(query);
  return withStored(template, options.state, (db) => {
    const run = lastRun(db, scopeOf(template, db), 'good', 'finished');
    if (!run) throw nothingStored(template, options.state);
    const file = join(dirname(db.name), `search-${run.scope}.sqlite`);
    const edition = [VERSION, run.id, run.startedAt, template.keep].join(' ');
    const index = new SearchIndex(file, edition, () => recordsOf(db, run, template.keep === 'all'));
    try {
      const hits = index.find(match, options.limit ?? 10);
      const related = relatedTerms(index, query, hits);
      return { hits, total: index.count(match), notes, didYouMean: respell(index, query), related };
    } finally {
      index.close();
    }
  });
}
