import { createHash } from 'node:crypto';
import type { Finding } from '../model/finding.js';
import type { Gap } from '../model/source.js';
import { describeTask } from '../model/task.js';
import type { OptionsTask, QueryTask, Setting, Task } from '../model/task.js';
import type { Job, Plan } from './job.js';

/** One task, written when its turn comes. Several plans may wait for the same one. */
export class Errand<Kind extends Task> implements Job {
  readonly #write: () => Kind;
  task: Kind | undefined;
  finding: Finding | undefined;

  constructor(write: () => Kind) {
    this.#write = write;
  }

  next(): Task | undefined {
    if (this.task) return undefined;
    this.task = this.#write();
    return this.task;
  }

  advance(): boolean {
    return this.finding !== undefined;
  }

  progress(): number {
    return 0;
  }
}

export function digest(value: unknown): string {
  return createHash('sha256').update(JSON.stringify(value)).digest('hex').slice(0, 16);
}

/** Options and names match whatever their case and spacing. */
export function plain(text: string): string {
  return text.toLowerCase().replace(/\s+/g, '');
}

/** Names the tasks that go out, routes their findings back, and keeps what no later finding can undo. */
export class Desk {
  readonly gaps: Gap[] = [];
  readonly warnings = new Set<string>();
  unverified = 0;
  readonly #open = new Map<string, Errand<Task>>();
  readonly #listings = new Map<string, Errand<OptionsTask>>();
  readonly #queryIds = new Set<string>();
  readonly #tentativeIds = new Set<string>();

  get idle(): boolean {
    return this.#open.size === 0;
  }

  query(write: () => Omit<QueryTask, 'id' | 'kind'>, tentative = false): Errand<QueryTask> {
    return this.#errand(() => {
      const query = write();
      let id = digest(['query', query.start, query.settings]);
      // A second reading is a task of its own.
      if (this.#queryIds.has(id)) id = digest([id, this.#queryIds.size]);
      this.#queryIds.add(id);
      if (tentative) this.#tentativeIds.add(id);
      return { kind: 'query', id, ...query };
    });
  }

  /** The options of `field`, asked once for each state of the form; none if the task failed. */
  *options(start: string, settings: Setting[], field: string, except: string[]): Plan<string[] | undefined> {
    const id = digest(['options', start, settings, field]);
    const errand = this.#listings.get(id) ?? this.#errand(() => ({ kind: 'options', id, start, settings, field }));
    this.#listings.set(id, errand);
    yield errand;
    if (errand.finding?.kind !== 'options') return undefined;
    const unwanted = new Set(except.map(plain));
    return [...new Set(errand.finding.options)].filter((option) => !unwanted.has(plain(option)));
  }

  deliver(task: Task, finding: Finding): void {
    const errand = this.#open.get(task.id);
    if (!errand) return;
    this.#open.delete(task.id);
    errand.finding = finding;
    if (!('reason' in finding)) return;
    const query = describeTask(task);
    if (this.#tentativeIds.has(task.id))
      this.warnings.add(`The site did not take the trial query ${query}: ${finding.reason}`);
    else this.gaps.push({ query, reason: finding.reason, task: task.id });
  }

  #errand<Kind extends Task>(write: () => Kind): Errand<Kind> {
    const errand: Errand<Kind> = new Errand(() => {
      const task = write();
      this.#open.set(task.id, errand);
      return task;
    });
    return errand;
  }
}
