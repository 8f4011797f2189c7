import type { Database, Statement } from 'better-sqlite3';
import type { CrawlFormFinding, FormEnding } from '../model/finding.js';
import type { CrawlFormTask } from '../model/task.js';
import { LONGEST_OUTAGE_MS } from './history.js';
import type { QueueEntry } from './queue.js';
import type { CrawlRun } from './runs.js';

/** How far each form of a run has been gone through. A form is an entry of the queue, which waits again after each step. */
export class FormProgress {
  readonly #run: CrawlRun;
  readonly #add: Statement<[id: number, run: number, page: string]>;
  readonly #get: Statement<[id: number], { page: string; state: string | null }>;
  readonly #step: Statement;
  readonly #count: Statement<[run: number], number>;
  readonly #partial: Statement<[run: number], { page: string; note: string; ending: FormEnding['kind'] }>;
  readonly #noteLinks: Statement<[scope: string, form: string, at: number]>;
  readonly #gaveLinks: Statement<[scope: string, form: string, since: number]>;

  constructor(db: Database, run: CrawlRun) {
    this.#run = run;
    this.#add = db.prepare('INSERT INTO crawl_forms (id, run, page) VALUES (?, ?, ?)');
    this.#get = db.prepare('SELECT page, state FROM crawl_forms WHERE id = ?');
    this.#step = db.prepare(
      'UPDATE crawl_forms SET queries = queries + ?, state = ?, ending = ?, note = ? WHERE id = ?',
    );
    this.#noteLinks = db.prepare('INSERT OR REPLACE INTO crawl_form_history VALUES (?, ?, ?)');
    this.#gaveLinks = db.prepare('SELECT 1 FROM crawl_form_history WHERE scope = ? AND form = ? AND last_at > ?');
    this.#count = db.prepare<[number], number>('SELECT count(*) FROM crawl_forms WHERE run = ?').pluck();
    this.#partial = db.prepare(
      "SELECT page, note, ending FROM crawl_forms WHERE run = ? AND ending IN ('partial', 'nothing') ORDER BY page, id",
    );
  }

  get count(): number {
    return this.#count.get(this.#run.id)!;
  }

  /** `page` is where the form is opened. */
  add({ id }: QueueEntry, page: string): void {
    this.#add.run(id, this.#run.id, page);
  }

  taskOf({ id, url }: QueueEntry): Omit<CrawlFormTask, 'id'> {
    const { page, state } = this.#get.get(id)!;
    return { kind: 'form', url: page, form: url, ...(state !== null && { state }) };
  }

  /** Gives how the form has ended, if it has. One that leads nowhere has failed if it gave links in recent weeks. */
  step({ id, url }: QueueEntry, finding: CrawlFormFinding): FormEnding | undefined {
    const { scope, startedAt } = this.#run;
    let { ending } = finding;
    if (ending?.kind === 'nothing' && this.#gaveLinks.get(scope, url, startedAt - LONGEST_OUTAGE_MS))
      ending = { kind: 'failed', note: `It gave links in an earlier run, and now leads nowhere. ${ending.note}` };
    else if (finding.links.length > 0 && ending?.kind !== 'nothing') this.#noteLinks.run(scope, url, startedAt);
    this.#step.run(finding.queries, finding.state, ending?.kind, ending?.note, id);
    return ending;
  }

  /** A warning for each form that did not give everything, and whether any is known to have more. */
  shortfalls(): { warnings: string[]; hasMore: boolean } {
    const forms = this.#partial.all(this.#run.id);
    const warnings = forms.map(
      ({ page, note, ending }) =>
        `The search form on ${page} ${ending === 'partial' ? 'was read in part' : 'led nowhere'}. ${note}.`,
    );
    return { warnings, hasMore: forms.some(({ ending }) => ending === 'partial') };
  }
}
