import { setMaxListeners } from 'node:events';
import PQueue from 'p-queue';
import { Frontier } from '../frontier/frontier.js';
import type { TaskContext, TaskRunner } from '../harvest/contract.js';
import type { Batch, FailedFinding, Finding, HaltFinding } from '../model/finding.js';
import { describeError } from '../model/errors.js';
import { describeTask, type Task } from '../model/task.js';
import { Backlog, type Assignment } from './backlog.js';
import type { Carrier } from './carrier.js';
import { RECORDS_TO_JUDGE, fieldsEmptySoFar } from './empty-fields.js';
import { Intake } from './intake.js';
import { saveEvidence } from './keeping.js';
import { Meter, REPORT_EVERY_MS } from './meter.js';
import type { Observer, RunOptions } from './options.js';
import type { Prepared } from './prepare.js';
import type { RunState } from './run-state.js';
import { MOST_FAILED_QUERIES, SiteHealth } from './site-health.js';
import type { Stop } from './verdict.js';

const MOST_EVIDENCE = 50;

/** What a coordinator works with. */
export interface CoordinatorParts {
  state: RunState;
  prepared: Prepared;
  runner: TaskRunner;
  carrier: Carrier;
  options: RunOptions;
  observer: Observer;
  /** The time at which the run pauses. */
  pauseAt?: number;
}

/** Hands tasks from the planner or frontier to a runner, and commits what comes back. */
export class Coordinator {
  readonly #parts: CoordinatorParts;
  readonly #runState: RunState;
  readonly #backlog: Backlog;
  readonly #intake: Intake;
  readonly #health: SiteHealth;
  readonly #queue = new PQueue();
  readonly #stopping = new AbortController();
  readonly #meter: Meter;
  #stop: Stop | undefined;
  /** In a crawl of several hosts, one that refuses stops only itself. */
  #refusal: Stop | undefined;
  #judgeFieldsAt = RECORDS_TO_JUDGE;

  constructor(parts: CoordinatorParts) {
    const { state, prepared, runner, carrier, options } = parts;
    this.#parts = parts;
    this.#runState = state;
    this.#backlog = new Backlog(state, prepared.template, options.retry);
    this.#intake = new Intake(state, prepared, carrier, options.limit);
    this.#health = new SiteHealth(state.ledger, runner, this.#stopping.signal);
    this.#meter = new Meter(state, prepared, options.limit);
    setMaxListeners(0, this.#stopping.signal);
  }

  /** Works until every task has ended, or until something stops the run. */
  async work(): Promise<Stop | undefined> {
    const { options, pauseAt = Infinity } = this.#parts;
    const { signal } = options;
    const interrupt = (): void => this.#halt({ status: 'interrupted' });
    if (signal?.aborted) interrupt();
    signal?.addEventListener('abort', interrupt);
    const pulse = (): void => {
      if (Date.now() >= pauseAt) this.#halt({ status: 'paused' });
      this.#guarded(() => this.#report());
      this.#guarded(() => this.#fill());
    };
    const timer = setInterval(pulse, REPORT_EVERY_MS);
    this.#queue.on('next', () => this.#guarded(() => this.#fill()));
    pulse();
    while (this.#queue.pending > 0) await this.#queue.onIdle();
    clearInterval(timer);
    if (this.#health.isInDoubt && !this.#stop) await this.#haltIfDown().catch(() => undefined);
    if (this.#stop?.status === 'incomplete') this.#guarded(() => this.#giveUpFailures());
    signal?.removeEventListener('abort', interrupt);
    this.#guarded(() => this.#report(true));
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
    const { prepared, runner } = this.#parts;
    const { login } = prepared.template;
    const capacity = login && !login.parallel ? 1 : runner.capacity;
    this.#queue.concurrency = capacity;
    for (let open = this.#queue.pending + this.#queue.size; !this.#stop && open < capacity; open++) {
      const assignment = this.#backlog.next(open === 0);
      if (!assignment) return;
      void this.#queue.add(() => this.#perform(assignment));
    }
  }

  async #perform(assignment: Assignment): Promise<void> {
    const { task, answer } = assignment;
    try {
      const finding = answer ?? (await this.#repeatIfHeld(task)) ?? (await this.#harvest(task));
      if (finding.kind === 'halt') this.#takeHalt(task, finding);
      else if (!this.#stop) this.#takeFinding(assignment, finding);
      if (this.#health.isTestDue && !this.#stop) await this.#haltIfDown('not asked, since the site is down');
    } catch (error) {
      if (!this.#stop) this.#halt({ status: 'failed', reason: describeError(error) });
    }
  }

  async #harvest(task: Task): Promise<Finding | HaltFinding> {
    const { runner, carrier } = this.#parts;
    const context: TaskContext = {
      signal: this.#stopping.signal,
      held: async (rowIds) => this.#runState.gathered.held(rowIds),
      earlier: (rowIds) => carrier.earlier(rowIds),
      deliver: async (batch) => {
        if (!this.#stop) await this.#commit(task, batch);
        this.#stopping.signal.throwIfAborted();
      },
    };
    const finding = await runner.harvest(task, context);
    if (finding.kind !== 'halt') this.#health.note(task, finding);
    return finding;
  }

  /** A row whose record another task has read since needs no request. */
  async #repeatIfHeld(task: Task): Promise<Finding | undefined> {
    if (task.kind !== 'record') return undefined;
    const { rowId, row, comparable, settings } = task;
    const key = this.#runState.gathered.held([rowId]).get(rowId);
    if (key === undefined) return undefined;
    const repeat = { key, fields: row.fields, isRepeat: true, comparable, sources: { settings } };
    await this.#commit(task, { records: [repeat] });
    return { kind: 'record', hasFailed: false };
  }

  async #commit(task: Task, batch: Batch): Promise<void> {
    await this.#intake
      .takeBatch(task, batch)
      .catch((error: unknown) => this.#halt({ status: 'failed', reason: describeError(error) }));
    for (const { key, flaws } of batch.records) if (flaws) this.#backlog.noteFlawedRecord(task, key);
    if (batch.records.some(({ flaws, isRepeat }) => !flaws && !isRepeat)) this.#meter.noteProgress();
    this.#guarded(() => this.#judgeRecords());
    if (!batch.deferred?.length) return;
    this.#backlog.noteDeferred();
    this.#guarded(() => this.#fill());
  }

  #judgeRecords(): void {
    const { count } = this.#runState.gathered;
    if (this.#intake.hasHitLimit) return this.#halt({ status: 'limited' });
    if (count < this.#judgeFieldsAt || this.#parts.options.shard) return;
    const empty = fieldsEmptySoFar(this.#runState, this.#parts.prepared.template);
    this.#judgeFieldsAt = empty ? Infinity : count * 2;
    if (empty?.length) this.#halt({ status: 'unexpected', emptyFields: empty });
  }

  #takeFinding({ task, isPlanned, answer, failure }: Assignment, finding: Finding): void {
    if (!isPlanned) return this.#backlog.end(task, finding);
    const isAudit = task.kind === 'query' && task.isAudit;
    if (finding.kind !== 'failed' || isAudit) {
      if (failure) this.#health.failedQueries--;
      this.#intake.takeFinding(task, finding);
      if (!answer) this.#meter.noteProgress();
      return this.#judgeRecords();
    }
    const brief = this.#health.failedQueries <= MOST_EVIDENCE ? finding : { ...finding, evidence: undefined };
    if (failure || finding.isRejected) this.#takeFailure(task, failure ?? brief);
    else this.#backlog.holdBack(task, brief);
    const unasked = `not asked, since ${MOST_FAILED_QUERIES} queries in a row had failed`;
    if (this.#health.hasChanged) this.#halt({ status: 'incomplete', unasked });
  }

  #takeFailure(task: Task, failure: FailedFinding): void {
    const { evidence, reason } = failure;
    this.#intake.takeFinding(task, failure, evidence && saveEvidence(this.#runState.db.name, evidence, reason));
  }

  #giveUpFailures(): void {
    for (const { task, failure } of this.#backlog.takeFailures()) this.#takeFailure(task, failure!);
  }

  async #haltIfDown(unasked?: string): Promise<void> {
    const why = await this.#health.reasonToBeDown();
    const reason = `the site seems to be down, since a page that had worked fails too: ${why}`;
    if (why) this.#halt({ status: 'incomplete', isSiteDown: true, reason, unasked });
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

  #report(isLast = false): void {
    const { runner, observer } = this.#parts;
    observer.progress(this.#meter.read(runner.takeTraffic(), this.#health.failedQueries, isLast));
  }
}
