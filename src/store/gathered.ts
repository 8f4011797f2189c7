import type { Database, Statement } from 'better-sqlite3';
import type { Fields, HarvestedRecord } from '../model/record.js';
import type { Sources } from '../model/sources.js';
import type { KeyConflict } from './conflicts.js';
import { differenceOf, fromJson, mends, seenAt, storedOf } from './gathered-row.js';
import type { GatheredRow, Origin, StoredRecord } from './gathered-row.js';

/** Keys are JSON arrays. Taking their parts out sorts numbers as numbers. */
export const BY_KEY = 'key ->> 0, key ->> 1, key ->> 2, key';

export function* parsed(rows: Iterable<string>): Generator<Fields> {
  for (const row of rows) yield JSON.parse(row) as Fields;
}

/** The flaw of a record that is being asked for again, until a new copy replaces it. */
export const NOT_SHOWN_AGAIN = 'its row changed during the run, and was not shown again';

/** The records of one run. */
export class Gathered {
  count: number;
  readonly #db: Database;
  readonly #run: number;
  readonly #find: Statement<[number, string], GatheredRow>;
  readonly #statements: Record<'insert' | 'update' | 'remove' | 'removeFlawed', Statement>;
  readonly #held: Statement<{ run: number; id: string }, string>;

  constructor(db: Database, run: number) {
    this.#db = db;
    this.#run = run;
    this.count = db.prepare<[number], number>('SELECT count(*) FROM gathered WHERE run = ?').pluck().get(run)!;
    this.#find = db.prepare('SELECT * FROM gathered WHERE run = ? AND key = ?');
    this.#held = db
      .prepare<
        { run: number; id: string },
        string
      >(`SELECT key FROM gathered WHERE run = :run AND key = :id AND flaws IS NULL
        UNION ALL SELECT key FROM gathered WHERE run = :run AND row_id = :id AND flaws IS NULL`)
      .pluck();
    this.#statements = {
      insert: db.prepare(
        `INSERT OR IGNORE INTO gathered (run, key, row_id, task, rank, flaws, fields, reading, reuse, seen_at, sources)
          VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
      ),
      update: db.prepare('UPDATE gathered SET rank = ?, fields = ?, sources = coalesce(?, sources) WHERE id = ?'),
      remove: db.prepare('DELETE FROM gathered WHERE id = ?'),
      removeFlawed: db.prepare(
        'DELETE FROM gathered INDEXED BY gathered_rows WHERE run = ? AND row_id = ? AND flaws IS NOT NULL',
      ),
    };
  }

  /**
   * Stores a record once, however often it comes. A whole copy replaces one with flaws. If the stored copy disagrees
   * with this one, it stays, and the conflict is given back.
   */
  put(record: HarvestedRecord, origin: Origin): KeyConflict | undefined {
    const { key, fields, flaws, isRepeat } = record;
    const { insert, update, remove, removeFlawed } = this.#statements;
    const rowId = record.rowId === key ? undefined : record.rowId;
    if (rowId) this.count -= removeFlawed.run(this.#run, rowId).changes;
    const add = (): number =>
      insert.run(
        this.#run,
        key,
        rowId,
        origin.task,
        origin.rank,
        flaws && JSON.stringify(flaws),
        JSON.stringify(fields),
        origin.reading,
        record.reuse,
        seenAt(record),
        record.sources && JSON.stringify(record.sources),
      ).changes;
    if (!isRepeat && add() > 0) {
      this.count++;
      return undefined;
    }

    const old = this.#find.get(this.#run, key);
    if (!old) return undefined;
    const stored = JSON.parse(old.fields) as Fields;
    const difference = old.flaws?.includes(NOT_SHOWN_AGAIN) ? undefined : differenceOf(stored, record);
    if (difference) return { key, tasks: [...new Set([old.task, origin.task])], difference };
    if (flaws && !mends(old, flaws)) return undefined;
    if (old.flaws && !isRepeat) {
      // Under a new id, so that a reader who follows the run comes to it.
      remove.run(old.id);
      add();
      return undefined;
    }
    const isEarlier = origin.rank === '' || origin.rank < old.rank;
    const inputs = Object.entries(fields).filter(([name]) => origin.inputs.includes(name));
    const earlier = isRepeat ? { ...stored, ...Object.fromEntries(inputs) } : fields;
    const kept = { ...(isEarlier ? earlier : stored) };
    // A row that was cut off lacks values that another copy has.
    for (const name of record.comparable ?? []) kept[name] ??= fields[name] ?? stored[name] ?? null;
    const text = JSON.stringify(kept);
    const sources = isRepeat ? { ...fromJson<Sources>(old.sources), ...record.sources } : record.sources;
    if (isEarlier) update.run(origin.rank, text, sources && JSON.stringify(sources), old.id);
    else if (text !== old.fields) update.run(old.rank, text, null, old.id);
    return undefined;
  }

  /** Removes a record, unless it came from another task. */
  withdraw(key: string, task: string): void {
    const old = this.#find.get(this.#run, key);
    if (old?.task === task) this.count -= this.#statements.remove.run(old.id).changes;
  }

  /** Adds a flaw to the record with this row id or key. */
  addFlaw(rowId: string, flaw: string): void {
    for (const column of ['key', 'row_id']) {
      this.#db
        .prepare(
          `UPDATE gathered SET flaws = json_insert(coalesce(flaws, '[]'), '$[#]', ?),
            sources = json_set(coalesce(sources, '{}'), '$.hasLateFlaw', json('true'))
            WHERE run = ? AND ${column} = ?`,
        )
        .run(flaw, this.#run, rowId);
    }
  }

  held(rowIds: string[]): Map<string, string> {
    return new Map(
      rowIds.flatMap((id) => this.#held.all({ run: this.#run, id }).map((key): [string, string] => [id, key])),
    );
  }

  /** Each row id, or key, that `held` would know. */
  allHeld(): [rowId: string, key: string][] {
    return this.#db
      .prepare<[number], [string, string]>(
        'SELECT coalesce(row_id, key), key FROM gathered WHERE run = ? AND flaws IS NULL',
      )
      .raw()
      .all(this.#run);
  }

  flawed(): StoredRecord[] {
    const sql = 'SELECT * FROM gathered INDEXED BY gathered_flawed WHERE run = ? AND flaws IS NOT NULL ORDER BY key';
    return this.#db.prepare<[number], GatheredRow>(sql).all(this.#run).map(storedOf);
  }

  /** Gives a record other values, and perhaps another key or more flaws. */
  amend(id: number, { key, fields, flaws }: HarvestedRecord): void {
    this.#db
      .prepare('UPDATE OR IGNORE gathered SET key = ?, fields = ?, flaws = ? WHERE id = ?')
      .run(key, JSON.stringify(fields), flaws && JSON.stringify(flaws), id);
  }

  /** The refusals that led up to a block were of the visitor and not of their records, so they count as plain failures. */
  forgetLatestRefusals(sideBySide: number): void {
    const lastWhole = 'SELECT coalesce(max(id), 0) FROM gathered WHERE +run = :run AND flaws IS NULL';
    this.#db
      .prepare(`UPDATE gathered SET sources = json_remove(sources, '$.refusals')
        WHERE run = :run AND flaws IS NOT NULL AND id > (${lastWhole}) - :sideBySide`)
      .run({ run: this.#run, sideBySide });
  }

  remove(id: number): void {
    this.count -= this.#statements.remove.run(id).changes;
  }

  /** How many records there are of each kind of reuse. */
  reused(): Partial<Record<NonNullable<HarvestedRecord['reuse']>, number>> {
    const sql = 'SELECT reuse, count(*) FROM gathered WHERE +run = ? AND reuse IS NOT NULL GROUP BY reuse';
    return Object.fromEntries(this.#db.prepare<[number], [string, number]>(sql).raw().all(this.#run));
  }

  /** Removes the records that were only kept under an allowed gap. */
  dropKept(): void {
    this.count -= this.#db.prepare("DELETE FROM gathered WHERE +run = ? AND reuse = 'kept'").run(this.#run).changes;
  }

  /** How many records each task has given. */
  countsByTask(): Map<string, number> {
    const sql = 'SELECT task, count(*) FROM gathered WHERE +run = ? GROUP BY task';
    return new Map(this.#db.prepare<[number], [string, number]>(sql).raw().all(this.#run));
  }

  /** Whether the archive has the pages of its records. So it does if there are none. */
  hasPages(): boolean {
    const sql = `SELECT 1 FROM gathered WHERE run = ? AND instr(sources, '"digest":')`;
    return this.count === 0 || this.#db.prepare(sql).get(this.#run) !== undefined;
  }

  /** Whether some record's addresses have been shown to work in any session. */
  hasIndependentAddresses(): boolean {
    const sql = "SELECT 1 FROM gathered WHERE run = ? AND sources ->> 'addresses' = 'independent'";
    return this.#db.prepare(sql).get(this.#run) !== undefined;
  }

  /** In the order of their keys. */
  *sorted(): Generator<Fields> {
    yield* parsed(
      this.#db
        .prepare<[number], string>(`SELECT fields FROM gathered WHERE run = ? ORDER BY ${BY_KEY}`)
        .pluck()
        .iterate(this.#run),
    );
  }

  /** Some of those that were stored after the one with this id, in that order. */
  after(id: number, flawed: boolean): { id: number; fields: Fields }[] {
    const sql =
      'SELECT id, fields FROM gathered WHERE id > ? AND +run = ? AND (flaws IS NOT NULL) = ? ORDER BY id LIMIT 500';
    const rows = this.#db.prepare<number[], { id: number; fields: string }>(sql).all(id, this.#run, Number(flawed));
    return rows.map((row) => ({ id: row.id, fields: JSON.parse(row.fields) as Fields }));
  }

  /** How many records have a value in each of these fields. */
  filled(names: string[]): Map<string, number> {
    const counts = names.map(() => "total(coalesce(fields -> ?, 'null') NOT IN ('null', '[]'))");
    const select = this.#db.prepare<unknown[], number[]>(`SELECT ${counts.join(', ')} FROM gathered WHERE +run = ?`);
    const row = select.raw().get(...names.map((name) => `$.${JSON.stringify(name)}`), this.#run)!;
    return new Map(names.map((name, at) => [name, row[at]!]));
  }

  /** Every record, some at a time, so that the store may be written to meanwhile. */
  *all(): Generator<StoredRecord> {
    const next = this.#db.prepare<number[], GatheredRow>(
      'SELECT * FROM gathered WHERE id > ? AND +run = ? ORDER BY id LIMIT 500',
    );
    for (let rows = next.all(0, this.#run); rows.length > 0; rows = next.all(rows.at(-1)!.id, this.#run))
      yield* rows.map(storedOf);
  }

  /** Some records from all over the run. */
  spread(count: number): StoredRecord[] {
    const ids = this.#db.prepare<[number], number>('SELECT id FROM gathered WHERE run = ?').pluck().all(this.#run);
    const step = Math.max(1, ids.length / count);
    const byId = this.#db.prepare<[number], GatheredRow>('SELECT * FROM gathered WHERE id = ?');
    return Array.from({ length: Math.min(count, ids.length) }, (_, at) =>
      storedOf(byId.get(ids[Math.floor(at * step)]!)!),
    );
  }

  /** Takes every record out of the run, those of one page of results together. Call this within a transaction. */
  *takeOut(): Generator<StoredRecord> {
    const db = this.#db;
    db.exec('CREATE TEMP TABLE taken AS SELECT * FROM gathered WHERE 0');
    db.prepare("INSERT INTO taken SELECT * FROM gathered WHERE run = ? ORDER BY sources ->> '$.list.digest', id").run(
      this.#run,
    );
    db.prepare('DELETE FROM gathered WHERE run = ?').run(this.#run);
    this.count = 0;
    const next = db.prepare<[number], GatheredRow & { place: number }>(
      'SELECT rowid AS place, * FROM taken WHERE rowid > ? LIMIT 500',
    );
    for (let rows = next.all(0); rows.length > 0; rows = next.all(rows.at(-1)!.place)) yield* rows.map(storedOf);
    db.exec('DROP TABLE taken');
  }

  has(key: string): boolean {
    return this.#find.get(this.#run, key) !== undefined;
  }
}
