import type { Database, Statement } from 'better-sqlite3';
import type { CrawlFormFinding, FormEnding } from '../model/finding.js';
import type { CrawlFormTask } from '../model/task.js';
import type { QueueEntry } from './queue.js';

/** How far each form of a run has been gone through. A form is an entry of the queue, which waits again after each step. */
export class FormProgress {
  readonly #run: number;
  readonly #add: Statement<[id: number, run: number, page: string]>;
  readonly #get: Statement<[id: number], { page: string; state: string | null }>;
  readonly #step: Statement;
  readonly #count: Statement<[run: number], number>;
  readonly #partial: Statement<[run: number], { page: string; note: string; ending: FormEnding['kind'] }>;

  constructor(db: Database, run: number) {
    this.#run = run;
    this.#add = db.prepare('INSERT INTO crawl_forms (id, run, page) VALUES (?, ?, ?)');
    this.#get = db.prepare('SELECT page, state FROM crawl_forms WHERE id = ?');
    this.#step = db.prepare(
      'UPDATE crawl_forms SET queries = queries + ?, state = ?, ending = ?, note = ? WHERE id = ?',
    );
    this.#count = db.prepare<[number], number>('SELECT count(*) FROM crawl_forms WHERE run = ?').pluck();
    this.#partial = db.prepare(
      "SELECT page, note, ending FROM crawl_forms WHERE run = ? AND ending IN ('partial', 'nothing') ORDER BY page, id",
    );
  }

  get count(): number {
    return this.#count.get(this.#run)!;
  }

  /** `page` is where the form is opened. */
  add({ id }: QueueEntry, page: string): void {
    this.#add.run(id, this.#run, page);
  }

  taskOf({ id, url }: QueueEntry): Omit<CrawlFormTask, 'id'> {
    const { page, state } = this.#get.get(id)!;
    return { kind: 'form', url: page, form: url, ...(state !== null && { state }) };
  }

  step({ id }: QueueEntry, { queries, state, ending }: Omit<CrawlFormFinding, 'kind' | 'links'>): void {
    this.#step.run(queries, state, ending?.kind, ending?.note, id);
  }

  /** A warning for each form that did not give everything, and whether any is known to have more. */
  shortfalls(): { warnings: string[]; hasMore: boolean } {
    const forms = this.#partial.all(this.#run);
    const warnings = forms.map(
      ({ page, note, ending }) =>
        `The search form on ${page} ${ending === 'partial' ? 'was read in part' : 'led nowhere'}. ${note}.`,
    );
    return { warnings, hasMore: forms.some(({ ending }) => ending === 'partial') };
  }
}
