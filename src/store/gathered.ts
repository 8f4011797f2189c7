import type { Database, Statement } from 'better-sqlite3';
import type { Fields, HarvestedRecord } from '../model/record.js';
import type { KeyConflict } from './conflicts.js';

/** Keys are JSON arrays. Taking their parts out sorts numbers as numbers. */
export const BY_KEY = 'key ->> 0, key ->> 1, key ->> 2, key';

/** Where some records come from. */
export interface Origin {
  task: string;
  /** If two tasks give one record, the copy of the lower rank is kept. With no rank, the later copy is. */
  rank: string;
  /** The fields that only repeat what the query put in the form. */
  inputs: string[];
}

export interface Flawed {
  key: string;
  task: string;
  flaws: string[];
}

export function* parsed(rows: Iterable<string>): Generator<Fields> {
  for (const row of rows) yield JSON.parse(row) as Fields;
}

/** The flaw of a record that is being asked for again, until a new copy replaces it. */
export const NOT_SHOWN_AGAIN = 'its row changed during the run, and was not shown again';

function differenceOf(stored: Fields, { fields, comparable = [] }: HarvestedRecord): string | undefined {
  const shown = (from: Fields, name: string): string => JSON.stringify(from[name] ?? null);
  const differing = comparable.find((name) => {
    const values = [shown(stored, name), shown(fields, name)];
    // A blank in a row may be filled from its detail page.
    return values[0] !== values[1] && !values.some((value) => value === 'null' || value === '[]');
  });
  return (
    differing &&
    `${differing} is ${shown(stored, differing).slice(0, 80)} in one and ${shown(fields, differing).slice(0, 80)} in the other`
  );
}

/** The records of one run. */
export class Gathered {
  count: number;
  readonly #db: Database;
  readonly #run: number;
  readonly #find: Statement<
    [number, string],
    { id: number; task: string; rank: string; flaws: string | null; fields: string }
  >;
  readonly #statements: Record<'insert' | 'update' | 'remove' | 'removeFlawed', Statement>;
  readonly #held: Statement<{ run: number; id: string }, string>;

  constructor(db: Database, run: number) {
    this.#db = db;
    this.#run = run;
    this.count = db.prepare<[number], number>('SELECT count(*) FROM gathered WHERE run = ?').pluck().get(run)!;
    this.#find = db.prepare('SELECT id, task, rank, flaws, fields FROM gathered WHERE run = ? AND key = ?');
    this.#held = db
      .prepare<
        { run: number; id: string },
        string
      >(`SELECT key FROM gathered WHERE run = :run AND key = :id AND flaws IS NULL
        UNION ALL SELECT key FROM gathered WHERE run = :run AND row_id = :id AND flaws IS NULL`)
      .pluck();
    this.#statements = {
      insert: db.prepare(
        'INSERT OR IGNORE INTO gathered (run, key, row_id, task, rank, flaws, fields) VALUES (?, ?, ?, ?, ?, ?, ?)',
      ),
      update: db.prepare('UPDATE gathered SET rank = ?, fields = ? WHERE id = ?'),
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
    if (flaws) return undefined;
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
    if (isEarlier || text !== old.fields) update.run(isEarlier ? origin.rank : old.rank, text, old.id);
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
          `UPDATE gathered SET flaws = json_insert(coalesce(flaws, '[]'), '$[#]', ?) WHERE run = ? AND ${column} = ?`,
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

  flawed(): Flawed[] {
    const sql =
      'SELECT key, task, flaws FROM gathered INDEXED BY gathered_flawed WHERE run = ? AND flaws IS NOT NULL ORDER BY key';
    const rows = this.#db.prepare<[number], Record<keyof Flawed, string>>(sql).all(this.#run);
    return rows.map((row) => ({ ...row, flaws: JSON.parse(row.flaws) as string[] }));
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

  /** Every record with its origin, for another run to take in. */
  *withOrigins(): Generator<[HarvestedRecord, Omit<Origin, 'inputs'>]> {
    type TaskRow = { key: string; task: string; rank: string; flaws: string | null; fields: string };
    for (const { key, task, rank, flaws, fields } of this.#db
      .prepare<[number], TaskRow>('SELECT * FROM gathered WHERE run = ?')
      .iterate(this.#run)) {
      yield [
        { key, fields: JSON.parse(fields) as Fields, flaws: flaws ? (JSON.parse(flaws) as string[]) : undefined },
        { task, rank },
      ];
    }
  }
}
