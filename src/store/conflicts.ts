import type { Database } from 'better-sqlite3';

/** Two rows with one key that disagree. Either the record has changed, or the key is shared by different records. */
export interface KeyConflict {
  key: string;
  /** The queries that showed them. */
  tasks: string[];
  /** How they differ, in words. */
  difference: string;
  /** Its queries are being asked again. */
  isRechecking?: boolean;
}

/** The open conflicts of one run. They are kept among its notes. */
export class KeyConflicts {
  readonly #db: Database;
  readonly #run: number;

  constructor(db: Database, run: number) {
    this.#db = db;
    this.#run = run;
  }

  put({ key, ...rest }: KeyConflict): void {
    this.#db
      .prepare("INSERT OR REPLACE INTO notes VALUES (?, 'conflict', ?, ?)")
      .run(this.#run, key, JSON.stringify(rest));
  }

  remove(key: string): void {
    this.#db.prepare("DELETE FROM notes WHERE run = ? AND kind = 'conflict' AND text = ?").run(this.#run, key);
  }

  all(): KeyConflict[] {
    return this.#db
      .prepare<[number], { text: string; reason: string }>(
        "SELECT text, reason FROM notes WHERE run = ? AND kind = 'conflict' ORDER BY text",
      )
      .all(this.#run)
      .map(({ text, reason }) => ({ ...(JSON.parse(reason) as KeyConflict), key: text }));
  }
}
