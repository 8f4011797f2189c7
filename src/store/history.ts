import type { Database } from 'better-sqlite3';
import type { Fields } from '../model/record.js';
import type { Changes } from '../model/summary.js';
import { withoutUnreadText } from './crawl-facts.js';
import { BY_KEY, parsed } from './gathered.js';
import { lastRun, type RunRow } from './runs.js';

export interface Change {
  change: keyof Changes;
  fields: Fields;
  /** What a changed record was before. */
  earlier?: Fields;
}

export interface Remembered {
  fields: Fields;
  firstSeen: string;
  lastSeen: string;
}

/** Whether a stored record lies in the ranges that the run asked for; undefined if that cannot be told. */
export type WindowTest = (fields: Fields) => boolean | undefined;

/** How many records of the last good run lie in this run's ranges. */
export interface Baseline {
  /** Those that do not show their date count too. */
  possibly: number;
  /** Only those that the same template has surely asked for again. */
  surely: number;
}

const NOT_GATHERED = 'NOT EXISTS (SELECT 1 FROM gathered WHERE run = :run AND key = records.key)';

/** A field that an edit of the template has added or dropped is no change in the record. */
function differs(earlier: string, later: string): number {
  const old = withoutUnreadText(JSON.parse(earlier) as Fields);
  const now = JSON.parse(later) as Fields;
  return Number(
    Object.keys(now).some((name) => name in old && JSON.stringify(old[name]) !== JSON.stringify(now[name])),
  );
}

/** One run beside what the good runs of its scope have held. */
export class History {
  readonly #db: Database;
  readonly #run: RunRow;
  readonly #ids: { run: number; scope: string };

  constructor(db: Database, run: RunRow) {
    this.#db = db;
    this.#run = run;
    this.#ids = { run: run.id, scope: run.scope };
  }

  /** What the last good run held that this one could have found again. Nothing if there is no such run. */
  baseline(window: WindowTest): Baseline | undefined {
    const last = lastRun(this.#db, this.#run.scope, 'good');
    if (!last) return undefined;
    const isSameTemplate = last.fingerprint.split(' ')[0] === this.#run.fingerprint.split(' ')[0];
    const isUnmoved = last.window === this.#run.window;
    const baseline = { possibly: 0, surely: 0 };
    const rows = this.#db
      .prepare<[string, number], string>('SELECT fields FROM records WHERE +scope = ? AND last_run = ?')
      .pluck();
    for (const fields of parsed(rows.iterate(last.scope, last.id))) {
      const isInWindow = window(fields);
      if (isInWindow !== false) baseline.possibly++;
      if (isSameTemplate && (isInWindow ?? isUnmoved)) baseline.surely++;
    }
    return baseline;
  }

  /** For each of these fields, how many records had a value in it before, and now have none. */
  blanked(names: string[]): Map<string, number> {
    const counts = new Map<string, number>();
    const pairs = this.#db.prepare<object, [string, string]>(`SELECT old.fields, now.fields FROM gathered now
      JOIN records old ON old.scope = :scope AND old.key = now.key
      WHERE now.run = :run AND now.flaws IS NULL AND old.fields != now.fields`);
    for (const pair of pairs.raw().iterate(this.#ids)) {
      const [old, now] = parsed(pair);
      const lost = names.filter((name) => now![name] === null && (old![name] ?? null) !== null);
      for (const name of lost) counts.set(name, (counts.get(name) ?? 0) + 1);
    }
    return counts;
  }

  /** Works out and notes what has changed. Removals are sought only given the run's `window`, which says that it is complete. */
  compare(window?: WindowTest): Changes {
    const db = this.#db;
    db.function('differs', (earlier, later) => differs(earlier as string, later as string));
    // With no date to go by, a record is in the window only if that begins where it did when the record was last seen.
    db.function('was_asked', (fields, isUnmoved) =>
      Number(window?.(JSON.parse(fields as string) as Fields) ?? isUnmoved),
    );
    db.prepare('DELETE FROM changes WHERE run = :run').run({ run: this.#run.id });
    db.prepare(`INSERT INTO changes
      SELECT :run, now.key, iif(old.key IS NULL, 'added', 'changed'), old.fields
      FROM gathered now LEFT JOIN records old ON old.scope = :scope AND old.key = now.key AND old.removed_run IS NULL
      WHERE now.run = :run AND (old.key IS NULL OR (now.flaws IS NULL AND old.fields != now.fields AND differs(old.fields, now.fields)))`).run(
      this.#ids,
    );
    if (window) {
      db.prepare(`INSERT INTO changes SELECT :run, key, 'removed', fields FROM records
        WHERE scope = :scope AND removed_run IS NULL AND ${NOT_GATHERED}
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
    this.#db
      .prepare(`INSERT INTO records SELECT :scope, key, :run, :run, NULL, fields FROM gathered WHERE run = :run AND flaws IS NULL
        ON CONFLICT DO UPDATE SET last_run = :run, removed_run = NULL, fields = excluded.fields`)
      .run(this.#ids);
    this.#db
      .prepare(`INSERT INTO records SELECT :scope, key, :run, :run, NULL, fields FROM gathered INDEXED BY gathered_flawed WHERE run = :run AND flaws IS NOT NULL
        ON CONFLICT DO UPDATE SET last_run = :run, removed_run = NULL`)
      .run(this.#ids);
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

  /** This run's records and all that earlier ones have held, by key. */
  *withEarlier(): Generator<Fields> {
    const sql = `SELECT fields FROM (SELECT key, fields FROM gathered WHERE run = :run
      UNION ALL SELECT key, fields FROM records WHERE scope = :scope AND ${NOT_GATHERED}) ORDER BY ${BY_KEY}`;
    yield* parsed(this.#db.prepare<object, string>(sql).pluck().iterate(this.#ids));
  }

  /** Every record of the good runs, with the days of the first and the last that held it. */
  *remembered(): Generator<Remembered> {
    const sql = `SELECT fields, first.started_at AS first, last.started_at AS last FROM records
      JOIN runs first ON first.id = first_run JOIN runs last ON last.id = last_run WHERE records.scope = ? ORDER BY ${BY_KEY}`;
    for (const row of this.#db
      .prepare<[string], { fields: string; first: number; last: number }>(sql)
      .iterate(this.#run.scope)) {
      yield {
        fields: JSON.parse(row.fields) as Fields,
        firstSeen: new Date(row.first).toISOString(),
        lastSeen: new Date(row.last).toISOString(),
      };
    }
  }

  *changes(): Generator<Change> {
    const sql = `SELECT change, earlier, coalesce(
        (SELECT fields FROM gathered WHERE run = :run AND key = changes.key),
        (SELECT fields FROM records WHERE scope = :scope AND key = changes.key)) AS fields
      FROM changes WHERE run = :run ORDER BY ${BY_KEY}`;
    for (const { change, earlier, fields } of this.#db
      .prepare<object, { change: keyof Changes; earlier: string; fields: string }>(sql)
      .iterate(this.#ids)) {
      yield {
        change,
        fields: JSON.parse(fields) as Fields,
        earlier: change === 'changed' ? (JSON.parse(earlier) as Fields) : undefined,
      };
    }
  }
}
