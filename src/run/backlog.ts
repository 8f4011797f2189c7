import type { FailedFinding, Finding } from '../model/finding.js';
import type { RecordTask, Task } from '../model/task.js';
import { withoutNumber } from '../read/identity.js';
import { Ledger } from '../store/ledger.js';
import { lastRun } from '../store/runs.js';
import type { Template } from '../template/template.js';
import { ClosingPass } from './closing-pass.js';
import type { RunState } from './run-state.js';

/** Record tasks are read from the store this many at a time. */
const READ_AHEAD = 100;

/** A task, and whether its finding is for the planner. A query that is asked again only for its records has had one. */
export interface Assignment {
  task: Task;
  isPlanned: boolean;
  /** How it ended before the run was planned again. Then it needs no request. */
  answer?: Finding;
  /** How it failed, if this is its last try. */
  failure?: FailedFinding;
}

/**
 * Says which task a run does next: waiting records, then what the planner asks. When nothing else is left, each task that
 * has failed gets a last try, and then comes the closing pass.
 */
export class Backlog {
  readonly #state: RunState;
  readonly #earlierLedger: Ledger | undefined;
  readonly #closingPass: ClosingPass;
  readonly #asksForAll: boolean;
  /** The rows whose record tasks are under way. */
  readonly #openRows = new Set<string>();
  /** The queries that have given a record with flaws in this process. */
  readonly #triedQueries = new Set<string>();
  /** The planner has yet to hear of these. */
  readonly #failed: Assignment[] = [];
  #repeats: Assignment[] = [];
  #waiting: RecordTask[] = [];
  #mayHaveWaiting = true;
  #phase: 'planned' | 'closing' | 'rechecking' | 'done' = 'planned';

  constructor(state: RunState, template: Template, asksForAll = false) {
    this.#state = state;
    this.#closingPass = new ClosingPass(state, template);
    this.#asksForAll = asksForAll;
    const earlier = lastRun(state.db, state.run.scope, 'good', 'finished');
    this.#earlierLedger = earlier && new Ledger(state.db, earlier.id);
  }

  /** `isIdle` says that no task is under way. */
  next(isIdle: boolean): Assignment | undefined {
    const assignment = this.#repeats.pop() ?? this.#nextRecord() ?? this.#nextPlanned();
    if (assignment || !isIdle || this.#phase === 'done') return assignment;
    if (this.#failed.length > 0) {
      this.#repeats = this.#failed.splice(0).reverse();
    } else if (this.#phase === 'planned') {
      this.#repeat(this.#closingPass.begin(this.#triedQueries, this.#asksForAll));
      this.#phase = 'closing';
    } else if (this.#phase === 'closing') {
      this.#repeat(this.#closingPass.recheckNewConflicts());
      this.#phase = 'rechecking';
    } else {
      this.#closingPass.end();
      this.#phase = 'done';
    }
    return this.next(isIdle);
  }

  noteDeferred(): void {
    this.#mayHaveWaiting = true;
  }

  noteFlawedRecord(task: Task, key: string): void {
    this.#closingPass.noteStillFlawed(key);
    this.#triedQueries.add(task.kind === 'record' ? task.parent : task.id);
  }

  /** Keeps a failure from the planner, until its task has had a last try. */
  holdBack(task: Task, failure: FailedFinding): void {
    this.#failed.push({ task: { ...task, isLastTry: true }, isPlanned: true, failure });
  }

  /** The failures that are still held back, for a run that stops before their last tries. */
  takeFailures(): Assignment[] {
    return [...this.#failed.splice(0), ...this.#repeats.splice(0)].filter(({ failure }) => failure);
  }

  /** Takes in how a task ended that was not the planner's. */
  end(task: Task, finding: Finding): void {
    if (task.kind !== 'record') return this.#closingPass.taskEnded(task, finding);
    const { run, deferred, gathered } = this.#state;
    if (finding.kind === 'failed') {
      const { rowId, row, list, parent, settings } = task;
      const record = { key: withoutNumber(rowId), rowId, fields: row.fields, flaws: [finding.reason] };
      const origin = { task: parent, rank: '', inputs: [], reading: run.reading };
      gathered.put({ ...record, sources: { settings, list, row, addresses: 'independent' } }, origin);
      this.noteFlawedRecord(task, record.key);
    }
    deferred.remove(task);
    this.#openRows.delete(task.rowId);
    this.#mayHaveWaiting = true;
  }

  #repeat(tasks: Task[]): void {
    this.#repeats = tasks.map((task) => ({ task, isPlanned: false })).reverse();
  }

  #nextPlanned(): Assignment | undefined {
    const { reopened, source, ledger } = this.#state;
    const old = reopened.shift();
    const task = old ?? source.next();
    if (!task) return undefined;
    if (!old) ledger.issue(task);
    const hadRows = task.kind === 'query' && this.#earlierLedger?.hadRows(task.id);
    return { task: hadRows ? { ...task, hadRows } : task, isPlanned: true, answer: ledger.answer(task.id) };
  }

  /** Two queries may have handed over the same row, and the second task waits so as not to fetch it too. */
  #nextRecord(): Assignment | undefined {
    const isFree = ({ rowId }: RecordTask): boolean => !this.#openRows.has(rowId);
    if (!this.#waiting.some(isFree) && this.#mayHaveWaiting) {
      this.#waiting = this.#state.deferred.first(READ_AHEAD + this.#openRows.size).filter(isFree);
      this.#mayHaveWaiting = this.#waiting.length > 0;
    }
    const at = this.#waiting.findIndex(isFree);
    const [task] = at < 0 ? [] : this.#waiting.splice(at, 1);
    if (task) this.#openRows.add(task.rowId);
    return task && { task, isPlanned: false };
  }
}
