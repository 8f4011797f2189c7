import type pg from 'pg';
import type { Fields } from '../../model/record.js';
import { quoted } from '../sql.js';
import type { Table } from '../table.js';

/** What the writer `$1` has written before, and not in this transaction. */
const STALE = 'owner.writer = $1 AND owner.written <> txid_current()';

/**
 * Notes, in a table beside the records, which writer put each row and column there. Several templates, or one with
 * several sets of variables, may share a table, so each removes only what it wrote and no other still holds. The notes
 * are in the database, since a state may be lost, or have missed a run.
 */
export class Owners {
  readonly #client: pg.Client;
  readonly #target: string;
  readonly #owners: string;
  readonly #table: Table;
  readonly #key: string;

  constructor(client: pg.Client, target: string, owners: string, table: Table) {
    this.#client = client;
    this.#target = target;
    this.#owners = owners;
    this.#table = table;
    this.#key = table.key.map(quoted).join(', ');
  }

  /** Gives whether this writer has noted anything before. */
  async open(isTargetNew: boolean): Promise<boolean> {
    await this.#client.query(`CREATE TABLE IF NOT EXISTS ${this.#owners}
      (writer text, kind text, item jsonb, written bigint NOT NULL, PRIMARY KEY (writer, kind, item))`);
    if (isTargetNew) await this.#client.query(`DELETE FROM ${this.#owners}`);
    const { rows } = await this.#run(`SELECT 1 FROM ${this.#owners} WHERE writer = $1 LIMIT 1`);
    return rows.length > 0;
  }

  /** Notes these rows and their columns as the writer's: of this transaction, or of an `earlier` one. */
  async claim(rows: Fields[], when: 'now' | 'earlier'): Promise<void> {
    const { key, columns } = this.#table;
    const names = new Set(when === 'now' ? Object.keys(columns) : rows.flatMap((row) => Object.keys(row)));
    const keys = rows.map((row) => this.#keyOf(row));
    for (const [kind, items] of Object.entries({ column: [...names], row: key.length > 0 ? keys : [] })) {
      await this.#run(
        `INSERT INTO ${this.#owners}
          SELECT DISTINCT $1, $2, value, ${when === 'now' ? 'txid_current()' : 0} FROM jsonb_array_elements($3)
          ON CONFLICT (writer, kind, item) DO UPDATE SET written = excluded.written`,
        kind,
        JSON.stringify(items),
      );
    }
  }

  /** Notes which register and site the writer reads. */
  async noteOrigin(): Promise<void> {
    const { register, site } = this.#table.writer ?? {};
    await this.#run(`DELETE FROM ${this.#owners} WHERE writer = $1 AND kind = 'origin'`);
    await this.#run(`INSERT INTO ${this.#owners} VALUES ($1, 'origin', $2, 0)`, JSON.stringify({ register, site }));
  }

  /** The keys under which these rows would replace different values that a writer of another register holds. */
  async clashes(rows: Fields[]): Promise<{ key: string; isSameSite: boolean }[]> {
    const { key, columns, writer } = this.#table;
    if (!writer || key.length === 0) return [];
    const { rows: strangers } = await this.#run<{ writer: string; site: string }>(
      `SELECT writer, item ->> 'site' AS site FROM ${this.#owners}
        WHERE kind = 'origin' AND writer <> $1 AND item ->> 'register' <> $2`,
      writer.register,
    );
    if (strangers.length === 0) return [];
    const { rows: found } = await this.#client.query<{ key: string; writer: string }>(
      `SELECT noted.item::text AS key, noted.writer
        FROM jsonb_array_elements($1) given, jsonb_populate_record(NULL::${this.#target}, given.value -> 'row') incoming,
          ${this.#target} stored, ${this.#owners} noted
        WHERE ${key.map((name) => `stored.${quoted(name)} = incoming.${quoted(name)}`).join(' AND ')}
          AND noted.writer = ANY ($2) AND noted.kind = 'row' AND noted.item = given.value -> 'key'
          AND EXISTS (SELECT 1 FROM ${this.#owners} own, unnest($3::text[]) name
            WHERE own.writer = noted.writer AND own.kind = 'column' AND own.item = to_jsonb(name)
              AND to_jsonb(stored) -> name IS DISTINCT FROM to_jsonb(incoming) -> name)`,
      [
        JSON.stringify(rows.map((row) => ({ row, key: this.#keyOf(row) }))),
        strangers.map((each) => each.writer),
        Object.keys(columns),
      ],
    );
    const sites = new Map(strangers.map((each) => [each.writer, each.site]));
    return found.map((each) => ({ key: each.key, isSameSite: sites.get(each.writer) === writer.site }));
  }

  async removeStaleRows(): Promise<void> {
    if (!this.#key) return;
    await this.#run(`DELETE FROM ${this.#target} WHERE (${this.#key}) IN
      (${this.#keysWhere(STALE)} EXCEPT ${this.#keysWhere(`NOT (${STALE})`)})`);
    await this.#run(`DELETE FROM ${this.#owners} owner WHERE kind = 'row' AND ${STALE}`);
  }

  async removeStaleColumns(): Promise<void> {
    const { rows } = await this.#run<{ item: string }>(`SELECT item FROM ${this.#owners} owner
      WHERE kind = 'column' GROUP BY item HAVING bool_and(${STALE})`);
    for (const { item } of rows)
      await this.#client.query(`ALTER TABLE ${this.#target} DROP COLUMN IF EXISTS ${quoted(item)}`);
    await this.#run(`DELETE FROM ${this.#owners} owner WHERE kind = 'column' AND ${STALE}`);
  }

  /** How many rows no writer has noted. */
  async countStrayRows(): Promise<number> {
    if (!this.#key) return 0;
    const { rows } = await this.#client.query<{ count: string }>(
      `SELECT count(*) FROM (SELECT ${this.#key} FROM ${this.#target} EXCEPT ${this.#keysWhere('true')}) stray`,
    );
    return Number(rows[0]!.count);
  }

  #keyOf(row: Fields): Fields {
    return Object.fromEntries(this.#table.key.map((name) => [name, row[name] ?? null]));
  }

  /** The noted keys, in the types that their columns have now. */
  #keysWhere(condition: string): string {
    const key = this.#table.key.map((name) => `typed.${quoted(name)}`).join(', ');
    return `SELECT ${key} FROM (SELECT item FROM ${this.#owners} owner WHERE kind = 'row' AND ${condition}) noted,
      jsonb_populate_record(NULL::${this.#target}, noted.item) typed`;
  }

  #run<Row extends pg.QueryResultRow>(sql: string, ...values: string[]): Promise<pg.QueryResult<Row>> {
    return this.#client.query<Row>(sql, [this.#table.writer?.id ?? this.#table.name, ...values]);
  }
}
