import { compressUsingDict, createCCtx, createDCtx, decompressUsingDict, init } from '@bokuweb/zstd-wasm';
import type { Database, Statement } from 'better-sqlite3';
import type { Batch } from '../model/finding.js';
import type { ArchiveReader, ArchivedPage, FieldDigests, ProofPair } from '../model/sources.js';
import { readingById } from './readings.js';

await init();
const COMPRESSOR = createCCtx();
const DECOMPRESSOR = createDCtx();
const LEVEL = 3;
const NO_DICTIONARY = Buffer.alloc(0);
/** A dictionary is read anew for each page, so a longer one would cost more time than it saves room. */
const LONGEST_BASE = 500_000;
const MOST_BASES_IN_MEMORY = 20;

/** The texts that name a page or a proof, wherever sources are stored. */
const SOURCES = `SELECT sources FROM gathered WHERE sources IS NOT NULL
  UNION ALL SELECT sources FROM records WHERE sources IS NOT NULL
  UNION ALL SELECT task FROM tasks WHERE kind = 'record'
  UNION ALL SELECT sources FROM changes WHERE sources IS NOT NULL AND :keepsVersions`;

/**
 * Pages, each stored once by its content. A site's pages share their menus and scripts, so the first of each kind
 * serves as the dictionary for the others.
 */
export class Archive implements ArchiveReader {
  readonly #db: Database;
  readonly #has: Statement<[string]>;
  readonly #add: Statement;
  readonly #find: Statement<[string], { base: string | null; body: Buffer }>;
  readonly #baseOfKind = new Map<string, { digest: string; bytes: Buffer }>();
  readonly #bases = new Map<string, Uint8Array>();

  constructor(db: Database) {
    this.#db = db;
    this.#has = db.prepare('SELECT 1 FROM pages WHERE digest = ?');
    this.#add = db.prepare('INSERT OR IGNORE INTO pages VALUES (?, ?, ?)');
    this.#find = db.prepare('SELECT base, body FROM pages WHERE digest = ?');
  }

  /** `reading` is that of the template which the proofs were compared for. */
  put({ pages = [], proofs = [] }: Pick<Batch, 'pages' | 'proofs'>, reading: string): void {
    for (const page of pages) if (!this.#has.get(page.digest)) this.#putPage(page);
    for (const pair of proofs)
      this.#db
        .prepare('INSERT OR IGNORE INTO proofs VALUES (:proof, :reading, :url, :sent, :drawn)')
        .run({ ...pair, reading });
  }

  content(digest: string): string | undefined {
    const bytes = this.#bytes(digest);
    return bytes && Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString();
  }

  proof(name: string): { pairs: ProofPair[]; fields: FieldDigests } {
    const pairs = this.#db
      .prepare<[string], ProofPair & { reading: string }>('SELECT * FROM proofs WHERE proof = ? ORDER BY rowid')
      .all(name);
    return { pairs, fields: readingById(this.#db, pairs[0]?.reading)?.fields ?? {} };
  }

  /** Copies all of another state's archive. */
  takeIn(other: Database): void {
    for (const table of ['pages', 'proofs', 'readings']) {
      const select = other.prepare<[], unknown[]>(`SELECT * FROM ${table}`).raw();
      const slots = select.columns().map(() => '?');
      const insert = this.#db.prepare(`INSERT OR IGNORE INTO ${table} VALUES (${slots.join()})`);
      for (const row of select.iterate()) insert.run(row);
    }
  }

  /** Drops the pages that no record comes from any longer. With `keepsVersions`, those of its earlier versions stay. */
  prune(keepsVersions: boolean): void {
    const db = this.#db;
    db.exec('CREATE TEMP TABLE used (name TEXT PRIMARY KEY) WITHOUT ROWID');
    const ofLists = `SELECT DISTINCT json_extract(sources, '$.list.digest', '$.list.proof') AS names FROM (${SOURCES})`;
    const ofDetails = `SELECT json_extract(page.value, '$.digest', '$.proof') AS names
      FROM (${SOURCES}), json_each(sources, '$.details') AS page WHERE instr(sources, '"details":')`;
    for (const pages of [ofLists, ofDetails])
      db.prepare(`INSERT OR IGNORE INTO used SELECT value FROM (${pages}), json_each(names)`).run({
        keepsVersions: Number(keepsVersions),
      });
    db.exec(`DELETE FROM proofs WHERE proof NOT IN used;
      INSERT OR IGNORE INTO used SELECT sent FROM proofs UNION SELECT drawn FROM proofs;
      INSERT OR IGNORE INTO used SELECT DISTINCT base FROM pages WHERE base IS NOT NULL AND digest IN used;
      DELETE FROM pages WHERE digest NOT IN used;
      DROP TABLE used`);
    this.#baseOfKind.clear();
  }

  #putPage({ digest, kind, content }: ArchivedPage): void {
    const bytes = Buffer.from(content);
    const known = this.#baseOfKind.get(kind);
    // A transaction that failed may have taken the base with it.
    const base = known && this.#has.get(known.digest) ? known : undefined;
    const body = compressUsingDict(COMPRESSOR, bytes, base?.bytes ?? NO_DICTIONARY, LEVEL);
    this.#add.run(digest, base?.digest ?? null, body);
    if (!base && bytes.length <= LONGEST_BASE) this.#baseOfKind.set(kind, { digest, bytes });
  }

  #bytes(digest: string): Uint8Array | undefined {
    const row = this.#find.get(digest);
    const dictionary = row?.base ? this.#base(row.base) : NO_DICTIONARY;
    return row && dictionary && decompressUsingDict(DECOMPRESSOR, row.body, dictionary);
  }

  #base(digest: string): Uint8Array | undefined {
    const bytes = this.#bases.get(digest) ?? this.#bytes(digest);
    if (this.#bases.size >= MOST_BASES_IN_MEMORY) this.#bases.clear();
    if (bytes) this.#bases.set(digest, bytes);
    return bytes;
  }
}
