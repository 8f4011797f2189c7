import Sqlite, { type Database } from 'better-sqlite3';
import type { Fields } from '../model/record.js';
import { words } from '../text/words.js';
import { indexable, SEPARATOR, wordingOf } from './search-text.js';

export interface Searchable {
  fields: Fields;
  /** PageRank, with a mean of 1; null for a record that has no links. */
  rank: number | null;
}

/** A stretch of a snippet. */
export interface Excerpt {
  text: string;
  matches: boolean;
}

export interface Hit {
  fields: Fields;
  score: number;
  /** The record's title and its first address, or empty. */
  title: string;
  address: string;
  snippet: Excerpt[];
}

/** Links settle near ties and no more: a page with 100 times the mean rank gains a quarter. */
const RANK_POWER = 0.05;
const DUPLICATE_FACTOR = 0.8;
const SNIPPET_WORDS = 32;
const MARK = '\u0002';
const UNMARK = '\u0003';

/** Spellings are offered for words of an alphabet only. */
export const SPELLABLE = /^[\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}]{3,30}$/u;

const SCHEMA = `
  DROP TABLE IF EXISTS edition; DROP TABLE IF EXISTS records; DROP TABLE IF EXISTS texts; DROP TABLE IF EXISTS spellings;
  CREATE TABLE edition (name TEXT NOT NULL);
  CREATE TABLE records (id INTEGER PRIMARY KEY, boost REAL NOT NULL, fields TEXT NOT NULL);
  CREATE VIRTUAL TABLE texts USING fts5(
    title, body, addresses, tokenize = "porter unicode61 remove_diacritics 2 categories 'L* N* Co M*'"
  );
  CREATE TABLE spellings (word TEXT NOT NULL, count INTEGER NOT NULL);`;

/**
 * A full-text index of records. It has a database of its own, so that building it never holds up a run that is writing
 * to the store.
 */
export class SearchIndex {
  readonly #db: Database;

  /** Builds the index from `records`, unless the file already holds this `edition` of them. */
  constructor(file: string, edition: string, records: () => Iterable<Searchable>) {
    this.#db = new Sqlite(file, { timeout: 600_000 });
    if (this.#edition() !== edition) this.#db.transaction(() => this.#build(edition, records())).immediate();
  }

  get size(): number {
    return this.#db.prepare<[], number>('SELECT coalesce(max(id), 0) FROM records').pluck().get()!;
  }

  /** The best records for an FTS5 query, by BM25 with a title counting double. */
  find(match: string, limit: number): Hit[] {
    const best = this.#db.prepare<[string, number], { id: number; score: number }>(
      `SELECT id, -bm25(texts, 2, 1, 0.5) * boost AS score FROM texts JOIN records ON id = texts.rowid
       WHERE texts MATCH ? ORDER BY score DESC, id LIMIT ?`,
    );
    const show = this.#db.prepare<[string, bigint], { fields: string; snippet: string }>(
      `SELECT fields, snippet(texts, 1, '${MARK}', '${UNMARK}', '…', ${SNIPPET_WORDS}) AS snippet
       FROM texts JOIN records ON id = texts.rowid WHERE texts MATCH ? AND texts.rowid = ?`,
    );
    return best.all(match, limit).map(({ id, score }) => {
      const { fields, snippet } = show.get(match, BigInt(id))!;
      const record = JSON.parse(fields) as Fields;
      const { title, addresses } = wordingOf(record);
      return { fields: record, score, title, address: addresses.split(' ')[0]!, snippet: excerpts(snippet) };
    });
  }

  count(match: string): number {
    return this.#db.prepare<[string], number>('SELECT count(*) FROM texts WHERE texts MATCH ?').pluck().get(match)!;
  }

  /** The words of about this length, the commonest first. */
  spellings(shortest: number, longest: number): IterableIterator<string> {
    return this.#db
      .prepare<[number, number], string>(
        'SELECT word FROM spellings WHERE length(word) BETWEEN ? AND ? ORDER BY count DESC',
      )
      .pluck()
      .iterate(shortest, longest);
  }

  close(): void {
    this.#db.close();
  }

  #edition(): string | undefined {
    const isBuilt = this.#db.prepare(`SELECT 1 FROM sqlite_schema WHERE name = 'edition'`).get();
    return isBuilt ? this.#db.prepare<[], string>('SELECT name FROM edition').pluck().get() : undefined;
  }

  #build(edition: string, records: Iterable<Searchable>): void {
    this.#db.exec(SCHEMA);
    const addRecord = this.#db.prepare('INSERT INTO records (boost, fields) VALUES (?, ?)');
    const addText = this.#db.prepare('INSERT INTO texts (rowid, title, body, addresses) VALUES (?, ?, ?, ?)');
    const counts = new Map<string, number>();
    for (const { fields, rank } of records) {
      const boost = (rank ?? 1) ** RANK_POWER * (fields.duplicateOf ? DUPLICATE_FACTOR : 1);
      const { lastInsertRowid } = addRecord.run(boost, JSON.stringify(fields));
      const { title, body, addresses } = wordingOf(fields);
      addText.run(BigInt(lastInsertRowid), indexable(title), indexable(body), indexable(addresses));
      for (const word of new Set(words(`${title} ${body}`.replace(/\p{sc=Han}+/gu, ' ')))) {
        if (SPELLABLE.test(word)) counts.set(word, (counts.get(word) ?? 0) + 1);
      }
    }
    const addSpelling = this.#db.prepare('INSERT INTO spellings VALUES (?, ?)');
    for (const [word, count] of counts) addSpelling.run(word, count);
    this.#db.prepare('INSERT INTO edition VALUES (?)').run(edition);
  }
}

function excerpts(snippet: string): Excerpt[] {
  const stretches = snippet
    .replaceAll(SEPARATOR, '')
    .replaceAll(UNMARK + MARK, '')
    .replaceAll(UNMARK, MARK)
    .split(MARK);
  return stretches.map((text, at) => ({ text, matches: at % 2 === 1 })).filter(({ text }) => text !== '');
}
