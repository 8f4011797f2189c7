import type { Database, Statement } from 'better-sqlite3';
import type { Fields, HarvestedRecord } from '../model/record.js';
import type { Changes } from '../model/summary.js';
import { Comparison } from './comparison.js';
import { copyOf, type Copy, type CopyRow } from './copies.js';
import { parsed } from './gathered.js';
import { lastRun, runsWithOnlyGaps, type RunRow } from './runs.js';

/** Whether a stored record lies in the ranges that the run asked for; undefined if that cannot be told. */
export type WindowTest = (fields: Fields) => boolean | undefined;

/** How many records of the last good run lie in this run's ranges. */
export interface Baseline {
  /** Those that do not show their date count too. */
  possibly: number;
  /** Only those that this run has surely asked for again. */
  surely: number;
}

const NOT_GATHERED = 'NOT EXISTS (SELECT 1 FROM gathered WHERE run = :run AND key = records.key)';

/** One run beside what the good runs of its scope have held. */
export class History {
  readonly #db: Database;
  readonly #run: RunRow;
  readonly #ids: { run: number; scope: string };
  #restate: Statement | undefined;
  #keysByLink: Map<string, string> | undefined;

  constructor(db: Database, run: RunRow) {
    this.#db = db;
    this.#run = run;
    this.#ids = { run: run.id, scope: run.scope };
  }

  /** What the last good run held that this one could have found again. Nothing if there is no such run. */
  baseline(window: WindowTest): Baseline | undefined {
    const last = lastRun(this.#db, this.#run.scope, 'good');
    if (!last) return this.#baselineWithGaps();
    const { asking, fingerprint } = this.#run;
    // Format 1 tells only whether the whole template is the same.
    const asksTheSame = last.asking
      ? JSON.stringify(last.asking) === JSON.stringify(asking)
      : last.fingerprint.split(' ')[0] === fingerprint.split(' ')[0];
    const isUnmoved = last.window === this.#run.window;
    const baseline = { possibly: 0, surely: 0 };
    const rows = this.#db
      .prepare<[string, number], string>('SELECT fields FROM records WHERE +scope = ? AND last_run = ?')
      .pluck();
    for (const fields of parsed(rows.iterate(last.scope, last.id))) {
      const isInWindow = window(fields);
      if (isInWindow !== false) baseline.possibly++;
      if (asksTheSame && (isInWindow ?? isUnmoved)) baseline.surely++;
    }
    return baseline;
  }

  /** Before the first good run, one that had only gaps shows how many records there are at least. */
  #baselineWithGaps(): Baseline | undefined {
    const { scope, asking, window } = this.#run;
    const [last] = runsWithOnlyGaps(this.#db, scope);
    const isAlike = last?.window === window && JSON.stringify(last.asking) === JSON.stringify(asking);
    return isAlike ? { possibly: last.summary!.records, surely: last.summary!.records } : undefined;
  }

  /** For each of these fields, how many records had a value in it before, and now have none. An edit of the field excuses that. */
  blanked(names: string[]): Map<string, number> {
    const counts = new Map<string, number>();
    const pairs = this.#db.prepare<object, string[]>(`SELECT old.reading, old.fields, now.fields FROM gathered now
      JOIN records old ON old.scope = :scope AND old.key = now.key
      WHERE now.run = :run AND now.flaws IS NULL AND old.fields != now.fields`);
    const comparison = new Comparison(this.#db);
    for (const [reading, ...pair] of pairs.raw().iterate(this.#ids)) {
      const [old, now] = parsed(pair);
      const edited = comparison.editedFields(reading!, this.#run.reading);
      const lost = names.filter(
        (name) => now![name] === null && (old![name] ?? null) !== null && !edited.includes(name),
      );
      for (const name of lost) counts.set(name, (counts.get(name) ?? 0) + 1);
    }
    return counts;
  }

  /** Works out and notes what has changed. Removals are sought only given the run's `window`, which says that its lists were read whole. */
  compare(window?: WindowTest): Changes {
    const db = this.#db;
    const comparison = new Comparison(db);
    const copy = ([fields, reading, sources]: unknown[]): Copy => copyOf({ fields, reading, sources } as CopyRow);
    db.function('changed_values', { varargs: true }, (...columns) => {
      const later = copy(columns.slice(3));
      const names = comparison.changedFields(copy(columns), later);
      return names.length > 0
        ? JSON.stringify(Object.fromEntries(names.map((name) => [name, later.fields[name]])))
        : null;
    });
    // With no date to go by, a record is in the window only if that begins where it did when the record was last seen.
    db.function('was_asked', (fields, isUnmoved) =>
      Number(window?.(JSON.parse(fields as string) as Fields) ?? isUnmoved),
    );
    db.prepare('DELETE FROM changes WHERE run = :run').run({ run: this.#run.id });
    db.prepare(`INSERT INTO changes (run, key, change, earlier, sources, reading, later)
      SELECT :run, now.key, iif(old.key IS NULL, 'added', 'changed'), old.fields, old.sources, old.reading,
        iif(now.flaws IS NULL AND old.fields != now.fields,
          changed_values(old.fields, old.reading, old.sources, now.fields, now.reading, now.sources), NULL) AS later
      FROM gathered now LEFT JOIN records old ON old.scope = :scope AND old.key = now.key AND old.removed_run IS NULL
      WHERE now.run = :run AND ((old.key IS NULL AND now.sources ->> 'lacksKey' IS NULL) OR later IS NOT NULL)`).run(
      this.#ids,
    );
    if (window) {
      db.prepare(`INSERT INTO changes (run, key, change, earlier, sources, reading)
        SELECT :run, key, 'removed', fields, sources, reading FROM records
        WHERE scope = :scope AND removed_run IS NULL AND ${NOT_GATHERED}
          AND NOT EXISTS (SELECT 1 FROM gathered WHERE run = :run AND row_id = records.row_id AND flaws IS NOT NULL)
          AND was_asked(fields, (SELECT window = :window FROM runs WHERE id = last_run))`).run({
        ...this.#ids,
        window: this.#run.window,
      });
    }
    const counts = db
      .prepare<[number], [string, number]>('SELECT change, count(*) FROM changes WHERE run = ? GROUP BY change')
      .raw()
      .all(this.#run.id);
    return { added: 0, changed: 0, removed: 0, ...Object.fromEntries(counts) };
  }

  /** Takes a good run into the history. A copy with flaws does not replace what is known. */
  promote(): void {
    const insert = (reading: string): string => `INSERT INTO records
      (scope, key, first_run, last_run, fields, row_id, reading, first_at, seen_at, sources)
      SELECT :scope, key, :run, :run, fields, row_id, ${reading}, coalesce(seen_at, :began), seen_at, sources FROM gathered`;
    const ids = { ...this.#ids, began: this.#run.startedAt };
    this.#db
      .prepare(`${insert('reading')} WHERE run = :run AND flaws IS NULL AND reuse IS NOT 'kept'
        ON CONFLICT DO UPDATE SET last_run = :run, removed_run = NULL, fields = excluded.fields, row_id = excluded.row_id,
          reading = excluded.reading, seen_at = coalesce(excluded.seen_at, seen_at), sources = coalesce(excluded.sources, sources)`)
      .run(ids);
    this.#db
      .prepare(`${insert('NULL')} INDEXED BY gathered_flawed WHERE run = :run AND flaws IS NOT NULL
        AND (sources ->> 'lacksKey' IS NULL OR key IN (SELECT key FROM records WHERE scope = :scope))
        ON CONFLICT DO UPDATE SET last_run = :run, removed_run = NULL`)
      .run(ids);
    this.#db
      .prepare(
        "UPDATE records SET removed_run = :run WHERE scope = :scope AND key IN (SELECT key FROM changes WHERE run = :run AND change = 'removed')",
      )
      .run(this.#ids);
    this.#db
      .prepare(
        "DELETE FROM changes WHERE run IN (SELECT id FROM runs WHERE scope = :scope AND id < :run AND state != 'good')",
      )
      .run(this.#ids);
  }

  /** The stored records that were read otherwise than this run's, each with this run's copy if it has one. */
  *readOtherwise(): Generator<{ old: Copy; now: Copy | undefined }> {
    const next = this.#db.prepare<object, CopyRow & { place: number }>(`SELECT rowid AS place, * FROM records
      WHERE rowid > :after AND +scope = :scope AND reading != :reading AND sources IS NOT NULL ORDER BY rowid LIMIT 500`);
    const find = this.#db.prepare<unknown[], CopyRow>(
      'SELECT * FROM gathered WHERE run = ? AND key = ? AND flaws IS NULL',
    );
    const { id, scope, reading } = this.#run;
    const after = (place: number): (CopyRow & { place: number })[] => next.all({ after: place, scope, reading });
    for (let rows = after(0); rows.length > 0; rows = after(rows.at(-1)!.place)) {
      for (const row of rows) {
        const now = find.get(id, row.key);
        yield { old: copyOf(row), now: now && copyOf(now) };
      }
    }
  }

  /** Replaces a stored record by what this run's template makes of the same pages. Its changes follow its key. */
  restate(key: string, restated: Pick<HarvestedRecord, 'key' | 'rowId' | 'fields' | 'sources'>): void {
    const { scope, reading } = this.#run;
    const update = (this.#restate ??= this.#db.prepare(`UPDATE OR IGNORE records
      SET key = ?, row_id = ?, fields = ?, sources = ?, reading = ? WHERE scope = ? AND key = ?`));
    const rowId = restated.rowId === restated.key ? null : restated.rowId;
    const texts = [restated.fields, restated.sources].map((part) => JSON.stringify(part));
    const { changes } = update.run(restated.key, rowId, ...texts, reading, scope, key);
    if (changes === 0 || restated.key === key) return;
    this.#db
      .prepare('UPDATE OR IGNORE changes SET key = ? WHERE key = ? AND run IN (SELECT id FROM runs WHERE scope = ?)')
      .run(restated.key, key, scope);
  }

  has(key: string): boolean {
    return (
      this.#db.prepare('SELECT 1 FROM records WHERE scope = ? AND key = ?').get(this.#run.scope, key) !== undefined
    );
  }

  /** The last good copy of a record, by its key, its row's id or its address. */
  lastGood({ key: ownKey, rowId, sources }: HarvestedRecord): Copy | undefined {
    // A row that shows no key has another id once it changes, but it still leads to the same page.
    const link = sources?.lacksKey && sources.addresses ? sources.row?.links[0]?.url : undefined;
    const key = (link && this.#unseenKeyAt(link)) ?? ownKey;
    const row = this.#db
      .prepare<object, CopyRow>(`SELECT * FROM records WHERE scope = :scope AND key = :key AND removed_run IS NULL
        UNION ALL SELECT * FROM records WHERE scope = :scope AND row_id = :rowId AND removed_run IS NULL`)
      .get({ scope: this.#run.scope, key, rowId: rowId ?? null });
    return row && copyOf(row);
  }

  /** The key of the only record at an address, if this run has not come to that record. */
  #unseenKeyAt(link: string): string | undefined {
    const sql = `SELECT sources ->> '$.row.links[0].url' AS link, key FROM records
      WHERE scope = :scope AND removed_run IS NULL AND ${NOT_GATHERED} GROUP BY link HAVING count(*) = 1`;
    this.#keysByLink ??= new Map(this.#db.prepare<object, [string, string]>(sql).raw().all(this.#ids));
    return this.#keysByLink.get(link);
  }

  /** The records that this run has not come to, and that are not known to be gone. */
  unseen(): Copy[] {
    const sql = `SELECT * FROM records WHERE scope = :scope AND removed_run IS NULL AND ${NOT_GATHERED}`;
    return this.#db.prepare<object, CopyRow>(sql).all(this.#ids).map(copyOf);
  }
}
