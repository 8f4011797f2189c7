import type { Finding } from '../model/finding.js';
import type { RecordTask, Task } from '../model/task.js';
import { withoutNumber } from '../read/identity.js';
import { NOT_SHOWN_AGAIN } from '../store/gathered.js';
import { Ledger } from '../store/ledger.js';
import { lastRun } from '../store/runs.js';
import type { RunState } from './run-state.js';

/** Record tasks are read from the store this many at a time. */
const READ_AHEAD = 100;
/** Once this many of a query's record tasks have failed, its addresses may have expired, so it is asked again for new ones. */
const FAILURES_TO_ASK_AGAIN = 3;
/** Conflicts in more queries than this are no changes of the moment, and are not put to the site again. */
const MOST_RECHECKED_QUERIES = 20;

/** A task, and whether its finding is for the planner. A query that is asked again only for its records has had one. */
export interface Assignment {
  task: Task;
  isPlanned: boolean;
}

/** Says which task a run does next: unfinished work, then waiting records, then what the planner asks, then a closing pass. */
export class Backlog {
  readonly #state: RunState;
  readonly #earlierLedger: Ledger | undefined;
  readonly #repeats: Task[];
  /** The rows whose record tasks are under way. */
  readonly #openRows = new Set<string>();
  readonly #failuresByQuery = new Map<string, number>();
  readonly #failedRepeats = new Set<string>();
  #waiting: RecordTask[] = [];
  #mayHaveWaiting = true;
  #phase: 'planned' | 'closing' | 'done' = 'planned';

  constructor(state: RunState) {
    this.#state = state;
    this.#repeats = [...state.queriesToMend];
    const earlier = lastRun(state.db, state.run.scope, 'good', 'finished');
    this.#earlierLedger = earlier && new Ledger(state.db, earlier.id);
  }

  /** `isIdle` says that no task is under way. */
  next(isIdle: boolean): Assignment | undefined {
    const repeat = this.#repeats.shift();
    if (repeat) return { task: repeat.kind === 'query' ? { ...repeat, keepsRecords: true } : repeat, isPlanned: false };
    const record = this.#nextRecord();
    if (record) return { task: record, isPlanned: false };
    const task = this.#nextPlanned();
    if (task) return { task, isPlanned: true };
    if (!isIdle || this.#phase === 'done') return undefined;
    if (this.#phase === 'planned') this.#beginClosingPass();
    else this.#endClosingPass();
    return this.next(isIdle);
  }

  /** Call this within the transaction of the batch that brought them. */
  defer(tasks: RecordTask[]): void {
    for (const task of tasks) this.#state.deferred.add(task);
    this.#mayHaveWaiting ||= tasks.length > 0;
  }

  /** Takes in how a task ended that was not the planner's. */
  end(task: Task, finding: Finding): void {
    if (task.kind !== 'record') {
      if (finding.kind === 'failed') this.#failedRepeats.add(task.id);
      return;
    }
    const { deferred, gathered } = this.#state;
    if (finding.kind === 'failed') {
      const { rowId, row, parent } = task;
      const key = withoutNumber(rowId);
      gathered.put({ key, rowId, fields: row.fields, flaws: [finding.reason] }, { task: parent, rank: '', inputs: [] });
    }
    if (finding.kind !== 'record' || finding.hasFailed)
      this.#failuresByQuery.set(task.parent, (this.#failuresByQuery.get(task.parent) ?? 0) + 1);
    deferred.remove(task);
    this.#openRows.delete(task.rowId);
    this.#mayHaveWaiting = true;
  }

  #nextPlanned(): Task | undefined {
    const { reopened, source, ledger } = this.#state;
    const old = reopened.shift();
    const task = old ?? source.next();
    if (task && !old) ledger.issue(task);
    return task?.kind === 'query' && this.#earlierLedger?.hadRows(task.id) ? { ...task, hadRows: true } : task;
  }

  /** Two queries may have handed over the same row, and the second task waits so as not to fetch it too. */
  #nextRecord(): RecordTask | undefined {
    const isFree = ({ rowId }: RecordTask): boolean => !this.#openRows.has(rowId);
    if (!this.#waiting.some(isFree) && this.#mayHaveWaiting) {
      this.#waiting = this.#state.deferred.first(READ_AHEAD + this.#openRows.size).filter(isFree);
      this.#mayHaveWaiting = this.#waiting.length > 0;
    }
    const at = this.#waiting.findIndex(isFree);
    const [task] = at < 0 ? [] : this.#waiting.splice(at, 1);
    if (task) this.#openRows.add(task.rowId);
    return task;
  }

  /** Asks conflicting queries again. If the record was merely edited they now agree, and if two records share a key they still differ. */
  #beginClosingPass(): void {
    const { db, conflicts, gathered, ledger } = this.#state;
    const ids = new Set(
      [...this.#failuresByQuery].flatMap(([id, failures]) => (failures >= FAILURES_TO_ASK_AGAIN ? id : [])),
    );
    const open = conflicts.all();
    const conflicting = new Set(open.flatMap(({ tasks }) => tasks));
    if (conflicting.size <= MOST_RECHECKED_QUERIES) {
      db.transaction(() => {
        for (const conflict of open) {
          conflicts.put({ ...conflict, isRechecking: true });
          gathered.addFlaw(conflict.key, NOT_SHOWN_AGAIN);
        }
      })();
      for (const id of conflicting) ids.add(id);
    }
    this.#repeats.push(...[...ids].flatMap((id) => ledger.entry(id)?.task ?? []));
    this.#phase = 'closing';
  }

  #endClosingPass(): void {
    const { conflicts } = this.#state;
    for (const { key, tasks, isRechecking } of conflicts.all()) {
      if (isRechecking && !tasks.some((id) => this.#failedRepeats.has(id))) conflicts.remove(key);
    }
    this.#phase = 'done';
  }
}
