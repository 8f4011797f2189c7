import { debug } from '../model/debug.js';
import { NonRetryableError, RetryableError, StaleSessionError, TemplateMismatchError } from '../model/errors.js';
import { Halt, messageOf } from '../model/halt.js';
import { describeDoubt, type Doubt } from '../read/checks/check.js';
import type { TaskScope } from './scope.js';

/** The gate has already waited as long as the site asked, so 429 and 503 cost no retry until there are this many. */
const MOST_THROTTLES = 5;
const MOST_RESTARTS = 3;
/** A doubt that would be a gap is put to the site this many more times. */
const MOST_DOUBTS = 2;

/** A check has failed. */
class DoubtError extends Error {
  readonly doubt: Doubt;

  constructor(doubt: Doubt) {
    super(describeDoubt(doubt));
    this.doubt = doubt;
  }
}

const isRefusal = (error: unknown): error is RetryableError =>
  error instanceof RetryableError && (error.status === 403 || error.status === 429);

export interface RetryOptions {
  /**
   * The work is a whole task, so before each further try the session is reset. Without this it is one request, and a
   * stale session is left to the task.
   */
  isWholeTask?: boolean;
  /** A count that goes up as the work gets further. Work that does so deserves its retries anew. */
  progress?: () => number;
  /** Which errors are worth another try. Default: all that may pass. */
  isWorthRetry?: (error: RetryableError) => boolean;
}

/** The one retry policy: what each kind of error costs, how long to wait, and when to give up. */
export class Retries {
  /** Whether the next try should carry nothing over. A refusal is never a reason for that, since it could change the engine. */
  isFresh = false;
  readonly #scope: TaskScope;
  readonly #options: RetryOptions;
  readonly #raised = new Set<string>();
  #counts = { failures: 0, throttles: 0, restarts: 0, doubts: 0 };

  constructor(scope: TaskScope, options: RetryOptions = {}) {
    this.#scope = scope;
    this.#options = options;
  }

  hasRaised(check: string): boolean {
    return this.#raised.has(check);
  }

  /** Makes the work start again, unless each doubt has come before and is one to accept then. */
  raise(doubts: Doubt[]): void {
    const open = doubts.filter(({ check, ifRepeated }) => ifRepeated === 'gap' || !this.#raised.has(check));
    for (const { check } of open) this.#raised.add(check);
    const gravest = open.find(({ ifRepeated }) => ifRepeated === 'gap') ?? (this.#scope.isSample ? undefined : open[0]);
    if (gravest) throw new DoubtError(gravest);
  }

  /** Does the work until it succeeds, or throws its last error. */
  async run<T>(attempt: () => Promise<T>): Promise<T> {
    const { progress = () => 0, isWholeTask } = this.#options;
    for (;;) {
      const reached = progress();
      try {
        return await attempt();
      } catch (error) {
        if (progress() > reached) this.#counts = { failures: 0, throttles: 0, restarts: 0, doubts: 0 };
        await this.#waitAfter(isWholeTask ? this.#explainMismatch(error) : error);
        debug('retry', () => this.#scope.secrets.redact(messageOf(error)));
        if (isWholeTask) await this.#scope.session.reset();
      }
    }
  }

  /** The same, for work whose first try was of another kind and has failed. */
  async runAfter<T>(error: unknown, attempt: () => Promise<T>): Promise<T> {
    await this.#waitAfter(error);
    return this.run(attempt);
  }

  /** Returns when the next try may start, and throws if there is to be none. */
  async #waitAfter(error: unknown): Promise<void> {
    if (error instanceof DoubtError) return this.#afterDoubt(error);
    if (error instanceof RetryableError) return this.#afterFailure(error);
    if (!(error instanceof StaleSessionError) || !this.#options.isWholeTask) throw error;
    if (++this.#counts.restarts > MOST_RESTARTS)
      throw new NonRetryableError(`${error.message}, ${MOST_RESTARTS + 1} times in a row`, { cause: error });
    this.isFresh = true;
  }

  async #afterDoubt(error: DoubtError): Promise<void> {
    const { isTrial, isLastTry, context } = this.#scope;
    this.isFresh = true;
    if (error.doubt.ifRepeated === 'accept') return;
    if (isTrial || isLastTry || ++this.#counts.doubts > MOST_DOUBTS)
      throw new NonRetryableError(error.message, { cause: error });
    await this.#scope.backOff(this.#counts.doubts, context.signal);
  }

  async #afterFailure(error: RetryableError): Promise<void> {
    const { gate, route, template, context, isTrial, isLastTry } = this.#scope;
    const { isWholeTask, isWorthRetry = () => true } = this.#options;
    const { status, url, message } = error;
    await gate.checkProxy(route, error);
    const isThrottle = status === 429 || status === 503;
    if (isThrottle && ++this.#counts.throttles <= MOST_THROTTLES) return;
    if (status === 429) throw await gate.block(url!, `${message}, and still does after ${MOST_THROTTLES} pauses`);
    if (isTrial) throw error;
    if (status === 403) await gate.noteForbidden(url!);

    const retries = isLastTry ? 0 : template.pace.retries;
    const isSpent = isThrottle || !isWorthRetry(error) || ++this.#counts.failures > retries;
    // One forbidden record or link is a gap or a dead link. A forbidden search is the site's answer.
    if (isSpent && status === 403 && isWholeTask && !template.crawl)
      throw await gate.block(url!, `${message}, each time that it was asked`);
    if (isSpent) throw error;
    this.isFresh ||= !isRefusal(error);
    await this.#scope.backOff(this.#counts.failures, context.signal);
  }

  /** A form that never fitted stops the run. One that has, or an option that the site itself had listed, costs one query. */
  #explainMismatch(cause: unknown): unknown {
    if (!(cause instanceof TemplateMismatchError)) return cause;
    const { template, habits, isTrial } = this.#scope;
    const { message, field, option } = cause;
    const domain = template.form?.fields.find(({ name }) => name === field)?.domain;
    const wasListedBySite = domain ? domain.kind === 'options' : habits.hasFilledForm;
    if (isTrial || (option !== undefined && wasListedBySite)) return new NonRetryableError(message, { cause });
    if (option === undefined && habits.hasFilledForm) return new RetryableError(message, { cause });
    const section = template.before.length > 0 && !field ? 'before' : 'form';
    const place = template.places[`form.fields.${field}`] ?? template.places[section];
    return new Halt('unexpected', `${place}  ${message}`, { cause });
  }
}
