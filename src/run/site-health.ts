import type { TaskContext, TaskRunner } from '../harvest/contract.js';
import type { Finding } from '../model/finding.js';
import type { Task } from '../model/task.js';
import type { Ledger } from '../store/ledger.js';

/** After this many failures in a row, the run finds out whether the site is down. */
const FAILURES_TO_TEST = 10;
/** A site that is up and fails this many queries in a row has changed, and is spared the rest. */
export const MOST_FAILED_QUERIES = 50;

const nothing = async (): Promise<Map<string, never>> => new Map<string, never>();

/** Tells a site that is down from one on which some queries or records fail. */
export class SiteHealth {
  /** How many of the planner's tasks have failed. */
  failedQueries = 0;
  readonly #ledger: Ledger;
  readonly #runner: TaskRunner;
  readonly #signal: AbortSignal;
  #inARow = { tasks: 0, queries: 0 };

  constructor(ledger: Ledger, runner: TaskRunner, signal: AbortSignal) {
    this.#ledger = ledger;
    this.#runner = runner;
    this.#signal = signal;
  }

  get hasChanged(): boolean {
    return this.#inARow.queries >= MOST_FAILED_QUERIES;
  }

  get isTestDue(): boolean {
    return this.#inARow.tasks >= FAILURES_TO_TEST;
  }

  /** Whether nothing has worked since the latest failure. */
  get isInDoubt(): boolean {
    return this.#inARow.tasks > 0;
  }

  note(task: Task, finding: Finding): void {
    // An audit that fails has only given no evidence.
    if (task.kind === 'query' && task.isAudit) return;
    const hasFailed = finding.kind === 'failed' || (finding.kind === 'record' && finding.hasFailed);
    const isQuery = task.kind === 'query' || task.kind === 'options';
    if (!hasFailed) this.#inARow = { tasks: 0, queries: task.kind === 'record' ? this.#inARow.queries : 0 };
    if (!hasFailed || task.isLastTry) return;
    // A site that turns a query down is up.
    this.#inARow.tasks = finding.kind === 'failed' && finding.isRejected ? 0 : this.#inARow.tasks + 1;
    if (isQuery) this.#inARow.queries++;
    if (task.kind !== 'record') this.failedQueries++;
  }

  /** Asks for up to two pages that have worked in this run. Gives the reason if both now fail. */
  async reasonToBeDown(): Promise<string | undefined> {
    this.#inARow.tasks = 0;
    const reason = await this.#failureOf(this.#ledger.provenTask('last'));
    return reason && this.#failureOf(this.#ledger.provenTask('first'));
  }

  async #failureOf(proven: Task | undefined): Promise<string | undefined> {
    if (proven?.kind !== 'query' && proven?.kind !== 'page') return undefined;
    const task: Task =
      proven.kind === 'query'
        ? { ...proven, isAudit: true, whenCapped: 'stop' }
        : { ...proven, validators: undefined, isLastTry: true };
    const context: TaskContext = { signal: this.#signal, held: nothing, deliver: async () => undefined };
    const finding = await this.#runner.harvest(task, context);
    if ('reason' in finding) return finding.reason.split('\n')[0];
    if (finding.kind === 'query') return finding.rows > 0 || finding.total?.count ? undefined : 'it shows no rows';
    return finding.kind === 'page' && finding.status >= 400 ? `it answers ${finding.status}` : undefined;
  }
}
