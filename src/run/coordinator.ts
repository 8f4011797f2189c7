import { setMaxListeners } from 'node:events';
import PQueue from 'p-queue';
import { Frontier } from '../frontier/frontier.js';
import type { TaskContext, TaskRunner } from '../harvest/contract.js';
import type { Batch, Finding, HaltFinding } from '../model/finding.js';
import { describeError } from '../model/errors.js';
import type { HaltStatus } from '../model/halt.js';
import type { Fields, HarvestedRecord } from '../model/record.js';
import type { Progress } from '../model/summary.js';
import { describeTask, type Task } from '../model/task.js';
import type { Origin } from '../store/gathered.js';
import { lastRun } from '../store/runs.js';
import { Backlog, type Assignment } from './backlog.js';
import { bestTotal } from './best-total.js';
import { addTraffic, originsOf, saveDownload, saveEvidence } from './keeping.js';
import type { Observer, RunOptions } from './options.js';
import type { Prepared } from './prepare.js';
import type { RunState } from './run-state.js';

const REPORT_EVERY_MS = 250;
const MOST_EVIDENCE = 50;
/** A site that fails this many queries in a row is down or has changed, and is spared the rest. */
const MOST_FAILURES_IN_A_ROW = 50;

/** Why a run stopped before its work was done. */
export interface Stop {
  status: HaltStatus | 'interrupted' | 'limited' | 'incomplete';
  reason?: string;
}

/** Hands tasks from the planner or frontier to a runner, and commits what comes back. */
export class Coordinator {
  readonly #runState: RunState;
  readonly #backlog: Backlog;
  readonly #prepared: Prepared;
  readonly #runner: TaskRunner;
  readonly #options: RunOptions;
  readonly #observer: Observer;
  readonly #originOf: (task: Task) => Origin;
  readonly #queue = new PQueue();
  readonly #stopping = new AbortController();
  readonly #began = performance.now();
  /** How many records the same template gave in its last good run. */
  readonly #lastCount: number | undefined;
  #stop: Stop | undefined;
  /** In a crawl of several hosts, one that refuses stops only itself. */
  #refusal: Stop | undefined;
  #failures = { all: 0, inARow: 0 };
  #progressAt: number;
  #nextTickAt = 0;

  constructor(runState: RunState, prepared: Prepared, runner: TaskRunner, options: RunOptions, observer: Observer) {
    this.#runState = runState;
    this.#backlog = new Backlog(runState);
    this.#prepared = prepared;
    this.#runner = runner;
    this.#options = options;
    this.#observer = observer;
    this.#originOf = originsOf(prepared.template);
    this.#progressAt = runState.run.progressAt;
    const last = lastRun(runState.db, runState.run.scope, 'good');
    this.#lastCount = last?.fingerprint === runState.run.fingerprint ? last.summary?.records : undefined;
    setMaxListeners(0, this.#stopping.signal);
  }

  /** Works until every task has ended, or until something stops the run. */
  async work(): Promise<Stop | undefined> {
    const { signal } = this.#options;
    const interrupt = (): void => this.#halt({ status: 'interrupted' });
    if (signal?.aborted) interrupt();
    signal?.addEventListener('abort', interrupt);
    const pulse = (): void => {
      this.#guarded(() => this.#report());
      this.#guarded(() => this.#fill());
    };
    const timer = setInterval(pulse, REPORT_EVERY_MS);
    this.#queue.on('next', () => this.#guarded(() => this.#fill()));
    pulse();
    while (this.#queue.pending > 0) await this.#queue.onIdle();
    clearInterval(timer);
    signal?.removeEventListener('abort', interrupt);
    this.#nextTickAt = 0;
    this.#guarded(() => this.#report());
    return this.#stop ?? this.#refusal;
  }

  #halt(stop: Stop): void {
    if (!this.#stop || stop.status === 'interrupted') this.#stop = stop;
    this.#stopping.abort();
  }

  /** A fault of the store or the disk ends the run, and leaves it to be resumed. */
  #guarded(work: () => unknown): void {
    try {
      work();
    } catch (error) {
      this.#halt({ status: 'failed', reason: describeError(error) });
    }
  }

  /** Each result changes what is best to ask next, so a task is drawn only when it can start at once. */
  #fill(): void {
    const { login } = this.#prepared.template;
    const capacity = login && !login.parallel ? 1 : this.#runner.capacity;
    this.#queue.concurrency = capacity;
    for (let open = this.#queue.pending + this.#queue.size; !this.#stop && open < capacity; open++) {
      const assignment = this.#backlog.next(open === 0);
      if (!assignment) return;
      void this.#queue.add(() => this.#perform(assignment));
    }
  }

  async #perform({ task, isPlanned }: Assignment): Promise<void> {
    const context: TaskContext = {
      signal: this.#stopping.signal,
      held: async (rowIds) => this.#runState.gathered.held(rowIds),
      deliver: async (batch) => {
        if (!this.#stop) this.#guarded(() => this.#commit(task, batch));
        if (batch.deferred?.length) this.#guarded(() => this.#fill());
        this.#stopping.signal.throwIfAborted();
      },
    };
    try {
      const finding = await (this.#repeatIfHeld(task) ?? this.#runner.harvest(task, context));
      if (finding.kind === 'halt') this.#takeHalt(task, finding);
      else if (this.#stop) return;
      else if (isPlanned) this.#takeFinding(task, finding);
      else this.#backlog.end(task, finding);
    } catch (error) {
      if (!this.#stop) this.#halt({ status: 'failed', reason: describeError(error) });
    }
  }

  /** A row whose record another task has read since needs no request. */
  #repeatIfHeld(task: Task): Promise<Finding> | undefined {
    if (task.kind !== 'record') return undefined;
    const { rowId, row, comparable } = task;
    const key = this.#runState.gathered.held([rowId]).get(rowId);
    if (key === undefined) return undefined;
    this.#commit(task, { records: [{ key, fields: row.fields, isRepeat: true, comparable }] });
    return Promise.resolve({ kind: 'record', hasFailed: false });
  }

  #commit(task: Task, batch: Batch): void {
    const { db, ledger, gathered, source } = this.#runState;
    if (batch.total && task.kind === 'query') source.hearTotal?.(task, batch.total);
    db.transaction(() => {
      this.#store(task, batch.records);
      this.#backlog.defer(batch.deferred ?? []);
      for (const key of batch.withdrawn ?? []) gathered.withdraw(key, task.id);
      for (const { rowId, flaw } of batch.lateFlaws ?? []) gathered.addFlaw(rowId, flaw);
      ledger.note(batch);
    })();
  }

  #store(task: Task, records: Iterable<HarvestedRecord>, isKept?: (fields: Fields) => boolean): void {
    const { gathered, conflicts } = this.#runState;
    const origin = this.#originOf(task);
    const { limit = Number.POSITIVE_INFINITY } = this.#options;
    for (const record of records) {
      if (gathered.count >= limit) break;
      if (isKept && !isKept(record.fields)) continue;
      for (const download of record.downloads ?? []) saveDownload(this.#prepared.filesDir, download);
      const conflict = gathered.put(record, origin);
      if (conflict) conflicts.put(conflict);
      this.#progressAt = Date.now();
    }
    if (gathered.count >= limit) this.#halt({ status: 'limited' });
  }

  #takeFinding(task: Task, finding: Finding): void {
    const { db, ledger, source } = this.#runState;
    // An audit that fails has only given no evidence.
    const isFailure = finding.kind === 'failed' && !(task.kind === 'query' && task.isAudit);
    this.#failures = { all: this.#failures.all + Number(isFailure), inARow: isFailure ? this.#failures.inARow + 1 : 0 };
    const evidence =
      isFailure && finding.evidence && this.#failures.all <= MOST_EVIDENCE
        ? saveEvidence(db.name, finding.evidence, finding.reason)
        : undefined;
    const filter = this.#prepared.hooks?.filter;
    db.transaction(() => {
      ledger.end(task, finding, evidence);
      this.#store(task, source.learn(task, finding), filter);
    })();
    this.#progressAt = Date.now();
    if (this.#failures.inARow >= MOST_FAILURES_IN_A_ROW && task.kind !== 'page') {
      this.#halt({
        status: 'incomplete',
        reason: `not asked, since ${MOST_FAILURES_IN_A_ROW} queries in a row had failed`,
      });
    }
  }

  #takeHalt(task: Task, { status, reason, evidence }: HaltFinding): void {
    const { db, ledger, source } = this.#runState;
    if (this.#stop) return;
    const folder = evidence && saveEvidence(db.name, evidence, `${describeTask(task)}: ${reason}`);
    if (folder) ledger.end(task, undefined, folder);
    const stop = { status, reason: folder ? `${reason}\n  Screenshot, page and steps: ${folder}` : reason };
    if (status !== 'blocked' || !(source instanceof Frontier) || !('url' in task)) return this.#halt(stop);
    source.closeHost(new URL(task.url).hostname);
    this.#refusal ??= stop;
  }

  #report(): void {
    const { run, ledger, gathered } = this.#runState;
    const elapsedMs = performance.now() - this.#began;
    run.traffic = addTraffic(run.traffic, this.#runner.takeTraffic());
    const records = gathered.count;
    const { requests } = run.traffic;
    ledger.progress(run.traffic, this.#progressAt);
    if (elapsedMs >= this.#nextTickAt) {
      ledger.tick({ at: Date.now(), records, requests });
      // Ever wider, so that a run of days has no more ticks than a chart can use.
      this.#nextTickAt = elapsedMs + Math.max(REPORT_EVERY_MS * 0.9, elapsedMs / 100);
    }
    const { template, label } = this.#prepared;
    this.#observer.progress({
      name: template.name,
      label,
      queries: ledger.queries,
      records,
      requests,
      gaps: this.#failures.all,
      seconds: elapsedMs / 1000,
      ...this.#outlook(),
    });
  }

  #outlook(): Pick<Progress, 'expectedRecords' | 'expectedIs' | 'done'> {
    const { gathered, deferred, source } = this.#runState;
    const { limit = Number.POSITIVE_INFINITY } = this.#options;
    const records = gathered.count;
    const promised = source.promised?.();
    const isFiltered = this.#prepared.hooks?.filter !== undefined;
    const known =
      promised &&
      bestTotal({ promised, records, waiting: () => deferred.count(), lastTime: this.#lastCount, isFiltered });
    if (!known?.count) return { done: source.outlook().done };
    const { count, precision } = known.count > limit ? { count: limit, precision: 'exact' as const } : known;
    return { expectedRecords: count, expectedIs: precision, done: precision === 'over' ? undefined : records / count };
  }
}
