import type { Database, Statement } from 'better-sqlite3';
import type { RecordTask } from '../model/task.js';

const PAGE = 500;

/** The record tasks that a run has yet to do. Each stays in `tasks` only until it has ended, and is no part of the ledger. */
export class DeferredRecords {
  readonly #run: number;
  readonly #add: Statement;
  readonly #remove: Statement;
  readonly #count: Statement<[number], number>;
  readonly #first: Statement<[number, string, number], string>;

  constructor(db: Database, run: number) {
    this.#run = run;
    this.#add = db.prepare("INSERT OR REPLACE INTO tasks (run, id, kind, issued, task) VALUES (?, ?, 'record', 0, ?)");
    this.#remove = db.prepare('DELETE FROM tasks WHERE run = ? AND id = ?');
    // Their ids all begin with "record ", so the index finds them.
    this.#count = db
      .prepare<[number], number>("SELECT count(*) FROM tasks WHERE run = ? AND id > 'record ' AND id < 'record!'")
      .pluck();
    this.#first = db
      .prepare<[number, string, number], string>(
        "SELECT task FROM tasks WHERE run = ? AND id > ? AND id < 'record!' AND kind = 'record' ORDER BY id LIMIT ?",
      )
      .pluck();
  }

  add(task: RecordTask): void {
    this.#add.run(this.#run, task.id, JSON.stringify(task));
  }

  remove({ id }: RecordTask): void {
    this.#remove.run(this.#run, id);
  }

  count(): number {
    return this.#count.get(this.#run)!;
  }

  /** All of them, some at a time, so that each may be replaced or removed meanwhile. */
  *all(): Generator<RecordTask> {
    for (let after = 'record ', tasks = this.first(PAGE, after); tasks.length > 0; tasks = this.first(PAGE, after)) {
      after = tasks.at(-1)!.id;
      yield* tasks;
    }
  }

  first(count: number, after = 'record '): RecordTask[] {
    return this.#first.all(this.#run, after, count).map((task) => JSON.parse(task) as RecordTask);
  }
}
