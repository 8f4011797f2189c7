import { createHash } from 'node:crypto';
import type { Database, Statement } from 'better-sqlite3';
import type { Batch, Capture, Finding, Skip } from '../model/finding.js';
import type { Traffic } from '../model/summary.js';
import type { Task } from '../model/task.js';

const MOST_WARNINGS = 200;

export interface LedgerEntry {
  task: Task;
  /** None while the task is open. */
  finding: Finding | undefined;
  evidence: string | undefined;
}

export interface Tick {
  at: number;
  records: number;
  requests: number;
}

interface TaskRow {
  task: string;
  finding: string | null;
  evidence: string | null;
}

const entryOf = ({ task, finding, evidence }: TaskRow): LedgerEntry => ({
  task: JSON.parse(task) as Task,
  finding: finding ? (JSON.parse(finding) as Finding) : undefined,
  evidence: evidence ?? undefined,
});

/** A page's text and links are the frontier's to keep, and a failure's evidence has a folder of its own. */
function brief(finding: Finding): Finding {
  if (finding.kind === 'page') return { ...finding, text: null, links: [] };
  if (finding.kind === 'form') return { ...finding, links: [], state: undefined };
  if (finding.kind === 'sitemap') return { ...finding, pages: [] };
  return finding.kind === 'failed' ? { kind: 'failed', reason: finding.reason } : finding;
}

/** What one run has asked and what came of it. */
export class Ledger {
  /** Queries, or a crawl's pages, that have ended. */
  queries: number;
  readonly #db: Database;
  readonly #run: number;
  readonly #statements: Record<'issue' | 'end' | 'note' | 'capture' | 'progress' | 'hadRows' | 'answer', Statement>;
  #step: number;
  #warnings: number;

  constructor(db: Database, run: number) {
    this.#db = db;
    this.#run = run;
    const count = (sql: string): number => db.prepare<[number], number | null>(sql).pluck().get(run) ?? 0;
    this.#step = count('SELECT max(max(issued, coalesce(ended, 0))) FROM tasks WHERE run = ?');
    this.#warnings = count("SELECT count(*) FROM notes WHERE run = ? AND kind = 'warning'");
    this.queries = count(
      "SELECT count(*) FROM tasks WHERE run = ? AND kind IN ('query', 'page') AND ended IS NOT NULL AND task ->> 'isAudit' IS NULL",
    );
    this.#statements = {
      issue: db.prepare('INSERT OR REPLACE INTO tasks (run, id, kind, issued, task) VALUES (?, ?, ?, ?, ?)'),
      end: db.prepare('UPDATE tasks SET ended = ?, finding = ?, evidence = ? WHERE run = ? AND id = ?'),
      note: db.prepare('INSERT OR IGNORE INTO notes VALUES (?, ?, ?, ?)'),
      capture: db.prepare('INSERT OR IGNORE INTO captures VALUES (?, ?, ?, ?)'),
      hadRows: db.prepare("SELECT 1 FROM tasks WHERE run = ? AND id = ? AND finding ->> 'rows' > 0"),
      answer: db.prepare('SELECT finding FROM answers WHERE run = ? AND id = ?').pluck(),
      progress: db.prepare('UPDATE runs SET progress_at = ?, traffic = ?, worked_ms = ? WHERE id = ?'),
    };
  }

  issue(task: Task): void {
    this.#statements.issue.run(this.#run, task.id, task.kind, ++this.#step, JSON.stringify(task));
  }

  /** Without a finding the task stays open, and only its evidence is noted. */
  end(task: Task, finding: Finding | undefined, evidence?: string): void {
    this.#statements.end.run(
      finding ? ++this.#step : null,
      finding ? JSON.stringify(brief(finding)) : null,
      evidence ?? null,
      this.#run,
      task.id,
    );
    const isCounted = task.kind === 'page' || (task.kind === 'query' && !task.isAudit);
    if (finding && isCounted) this.queries++;
    if (finding?.kind === 'skipped') this.note({ skipped: [finding] });
  }

  note({ warnings = [], skipped = [], captures = [] }: Omit<Batch, 'records'>): void {
    const { note, capture } = this.#statements;
    for (const warning of warnings) {
      const text =
        this.#warnings < MOST_WARNINGS ? warning : `there are further warnings, beyond these ${MOST_WARNINGS}`;
      this.#warnings += note.run(this.#run, 'warning', text, null).changes;
    }
    for (const { url, reason } of skipped) note.run(this.#run, 'skipped', url, reason);
    for (const { bodyBase64, ...head } of captures) {
      const digest = createHash('sha256').update(`${head.method} ${head.url} ${bodyBase64}`).digest('base64');
      capture.run(this.#run, digest, JSON.stringify(head), Buffer.from(bodyBase64, 'base64'));
    }
  }

  progress(traffic: Traffic, at: number, workedMs = 0): void {
    this.#statements.progress.run(at, JSON.stringify(traffic), Math.round(workedMs), this.#run);
  }

  tick({ at, records, requests }: Tick): void {
    this.#db.prepare('INSERT INTO ticks VALUES (?, ?, ?, ?)').run(this.#run, at, records, requests);
  }

  ticks(): Tick[] {
    return this.#db
      .prepare<[number], Tick>('SELECT at, records, requests FROM ticks WHERE run = ? ORDER BY at')
      .all(this.#run);
  }

  /** Every task, in the order that they were issued. */
  *entries(): Generator<LedgerEntry> {
    for (const row of this.#db
      .prepare<[number], TaskRow>(
        "SELECT task, finding, evidence FROM tasks WHERE run = ? AND kind != 'record' ORDER BY issued",
      )
      .iterate(this.#run))
      yield entryOf(row);
  }

  /** The planner's steps in their order: a task without its finding when it was issued, and with it when it ended. */
  *steps(): Generator<LedgerEntry> {
    const sql = `SELECT issued AS step, task, NULL AS finding, evidence FROM tasks WHERE run = :run AND kind != 'record'
      UNION ALL SELECT ended, task, finding, evidence FROM tasks WHERE run = :run AND ended IS NOT NULL ORDER BY step`;
    for (const row of this.#db.prepare<{ run: number }, TaskRow>(sql).iterate({ run: this.#run })) yield entryOf(row);
  }

  entry(id: string): LedgerEntry | undefined {
    const row = this.#db
      .prepare<[number, string], TaskRow>('SELECT task, finding, evidence FROM tasks WHERE run = ? AND id = ?')
      .get(this.#run, id);
    return row && entryOf(row);
  }

  /** Whether a query had rows in this run. */
  hadRows(id: string): boolean {
    return this.#statements.hadRows.get(this.#run, id) !== undefined;
  }

  /** Empties the ledger so that the run is planned again. The findings that `stands` accepts are kept as answers. */
  replan(stands: (task: Task, finding: Finding) => boolean): void {
    const db = this.#db;
    const ids = [];
    for (const { task, finding } of this.entries()) if (finding && stands(task, finding)) ids.push(task.id);
    const ofRun = "run = :run AND kind != 'record'";
    const run = { run: this.#run };
    db.prepare(
      `DELETE FROM answers WHERE run = :run AND id IN (SELECT id FROM tasks WHERE ${ofRun} AND ended IS NOT NULL)`,
    ).run(run);
    const keep = db.prepare('INSERT INTO answers SELECT run, id, finding FROM tasks WHERE run = ? AND id = ?');
    for (const id of ids) keep.run(this.#run, id);
    db.prepare(`DELETE FROM tasks WHERE ${ofRun}`).run(run);
    this.queries = 0;
  }

  /** How a task ended before the run was planned again, if that still stands. */
  answer(id: string): Finding | undefined {
    const finding = this.#statements.answer.get(this.#run, id) as string | undefined;
    return finding === undefined ? undefined : (JSON.parse(finding) as Finding);
  }

  /** Whether the site has answered any query or page. */
  hasAnswer(): boolean {
    const sql = `SELECT 1 FROM tasks WHERE run = :run AND finding ->> 'kind' IN ('query', 'page')
      UNION ALL SELECT 1 FROM answers WHERE run = :run AND finding ->> 'kind' = 'query'`;
    return this.#db.prepare(sql).get({ run: this.#run }) !== undefined;
  }

  /** The first or the last query or page that has given records, to tell by whether the site is up. */
  provenTask(which: 'first' | 'last'): Task | undefined {
    const sql = `SELECT task FROM tasks WHERE run = :run AND task ->> 'isAudit' IS NULL
      AND (finding ->> 'rows' > 0 OR finding ->> 'status' = 200 OR id = (SELECT task FROM gathered WHERE run = :run LIMIT 1))
      ORDER BY issued ${which === 'first' ? 'ASC' : 'DESC'} LIMIT 1`;
    const task = this.#db.prepare<object, string>(sql).pluck().get({ run: this.#run });
    return task === undefined ? undefined : (JSON.parse(task) as Task);
  }

  /** Forgets the warnings about the values of these fields. */
  dropWarningsAbout(fields: string[]): void {
    const drop = this.#db.prepare("DELETE FROM notes WHERE run = ? AND kind = 'warning' AND instr(text, ?) = 1");
    for (const start of fields.flatMap((name) => [`${name}: `, `${name}.`]))
      this.#warnings -= drop.run(this.#run, start).changes;
  }

  warnings(): string[] {
    return this.#db
      .prepare<[number], string>("SELECT text FROM notes WHERE run = ? AND kind = 'warning' ORDER BY rowid")
      .pluck()
      .all(this.#run);
  }

  skipped(): Skip[] {
    return this.#db
      .prepare<[number], Skip>("SELECT text AS url, reason FROM notes WHERE run = ? AND kind = 'skipped' ORDER BY text")
      .all(this.#run);
  }

  *captures(): Generator<Omit<Capture, 'bodyBase64'> & { body: Buffer }> {
    const rows = this.#db.prepare<[number], { head: string; body: Buffer }>(
      'SELECT head, body FROM captures WHERE run = ? ORDER BY rowid',
    );
    for (const { head, body } of rows.iterate(this.#run)) yield { ...(JSON.parse(head) as Capture), body };
  }
}
