import { createHash } from 'node:crypto';
import type { Finding, QueryFinding } from '../model/finding.js';
import type { Gap } from '../model/source.js';
import { describeTask } from '../model/task.js';
import type { OptionsTask, QueryTask, Setting, Task } from '../model/task.js';
import { TextSet } from '../tables/text-set.js';
import type { Job, Plan } from './job.js';

/** One task, written when its turn comes. Several plans may wait for the same one. */
export class PendingTask<Kind extends Task> implements Job {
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

/** The id of a query's first reading. */
export function firstQueryId({ isAudit, start, settings }: Omit<QueryTask, 'id' | 'kind'>): string {
  return digest([isAudit ? 'audit' : 'query', start, settings]);
}

/** Options and names match whatever their case and spacing. */
export function plain(text: string): string {
  return text.toLowerCase().replace(/\s+/g, '');
}

export interface Options {
  wanted: string[];
  /** Those that the template's `except` leaves out. */
  excepted: string[];
}

/** Names the tasks that go out, routes their findings back, and keeps what no later finding can undo. */
export class Dispatcher {
  readonly gaps: Gap[] = [];
  readonly warnings = new Set<string>();
  /** Gaps that are none if the site ever states a total above `count`. */
  readonly gapsUnlessCountsPast: { gap: Gap; count: number }[] = [];
  unverified = 0;
  /** How many audits the site has answered. */
  audits = 0;
  hasSeenTotal = false;
  readonly #open = new Map<string, PendingTask<Task>>();
  readonly #listings = new Map<string, PendingTask<OptionsTask>>();
  readonly #queryIds = new TextSet();
  readonly #tentativeIds = new Set<string>();
  readonly #earlierReadings: Record<string, string[]>;

  /** `earlierReadings` are the ids that further readings had in a run that is being repeated. */
  constructor(earlierReadings: Record<string, string[]> = {}) {
    this.#earlierReadings = earlierReadings;
  }

  get idle(): boolean {
    return this.#open.size === 0;
  }

  query(write: () => Omit<QueryTask, 'id' | 'kind'>, tentative = false): PendingTask<QueryTask> {
    return this.#pending(() => {
      const query = write();
      const id = this.#unusedId(firstQueryId(query));
      this.#queryIds.add(id);
      if (tentative) this.#tentativeIds.add(id);
      return { kind: 'query', id, ...query };
    });
  }

  /** Reads the first page of a query only to check others. A site that refuses it has only given no evidence. */
  *audit(start: string, settings: Setting[]): Plan<QueryFinding | undefined> {
    const pending = this.query(() => ({ start, settings, whenCapped: 'stop', isAudit: true }));
    yield pending;
    if (pending.finding?.kind !== 'query') return undefined;
    this.audits += 1;
    return pending.finding;
  }

  /** The options of `field`, asked once for each state of the form; none if the task failed. */
  *options(start: string, settings: Setting[], field: string, except: string[]): Plan<Options | undefined> {
    const id = digest(['options', start, settings, field]);
    const pending = this.#listings.get(id) ?? this.#pending(() => ({ kind: 'options', id, start, settings, field }));
    this.#listings.set(id, pending);
    yield pending;
    if (pending.finding?.kind !== 'options') return undefined;
    const unwanted = new Set(except.map(plain));
    const all = [...new Set(pending.finding.options)];
    const isUnwanted = (option: string): boolean => unwanted.has(plain(option));
    return { wanted: all.filter((option) => !isUnwanted(option)), excepted: all.filter(isUnwanted) };
  }

  deliver(task: Task, finding: Finding): void {
    const pending = this.#open.get(task.id);
    if (!pending) return;
    this.#open.delete(task.id);
    pending.finding = finding;
    this.hasSeenTotal ||= finding.kind === 'query' && finding.total !== null;
    if (!('reason' in finding) || (task.kind === 'query' && task.isAudit)) return;
    const query = describeTask(task);
    if (this.#tentativeIds.has(task.id))
      this.warnings.add(`The site did not take the trial query ${query}: ${finding.reason}`);
    else this.gaps.push({ query, reason: finding.reason, task: task.id });
  }

  /** A second reading is a task of its own. */
  #unusedId(firstId: string): string {
    const used = this.#queryIds;
    let id = [firstId, ...(this.#earlierReadings[firstId] ?? [])].find((known) => !used.has(known));
    for (let count = used.size; id === undefined || used.has(id); count += 1) id = digest([firstId, count]);
    return id;
  }

  #pending<Kind extends Task>(write: () => Kind): PendingTask<Kind> {
    const pending: PendingTask<Kind> = new PendingTask(() => {
      const task = write();
      this.#open.set(task.id, pending);
      return task;
    });
    return pending;
  }
}
