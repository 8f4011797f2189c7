import { backOff } from '../gate/back-off.js';
import { RetryableError } from '../model/errors.js';
import type { Job } from './job.js';

/** The gate has already waited as long as the site asked, so these cost no retry until there are this many. */
const MOST_THROTTLES = 5;

export const isRefusal = (error: unknown): error is RetryableError =>
  error instanceof RetryableError && (error.status === 403 || error.status === 429);

/** Counts the setbacks of one piece of work. */
export class Retries {
  /** Whether the next try should keep to the browser. A refusal is never a reason to change engine. */
  careful = false;
  readonly #job: Job;
  #failures = 0;
  #throttles = 0;

  constructor(job: Job) {
    this.#job = job;
  }

  /** Work that gets further each time deserves its retries anew. */
  progressed(): void {
    this.#failures = this.#throttles = 0;
  }

  /** Waits for the next try, or throws if there is to be none. */
  async after(error: unknown): Promise<void> {
    if (!(error instanceof RetryableError)) throw error;
    const { gate, route, template, context } = this.#job;
    await gate.checkProxy(route, error);
    if (error.status === 403) await gate.noteForbidden(error.url!);
    const isThrottle = error.status === 429 || error.status === 503;
    this.careful ||= !isThrottle && !isRefusal(error);
    if (isThrottle && ++this.#throttles <= MOST_THROTTLES) return;
    if (error.status === 429)
      throw await gate.block(error.url!, `${error.message}, and still does after ${MOST_THROTTLES} pauses`);
    if (isThrottle || ++this.#failures > template.pace.retries) throw error;
    await backOff(this.#failures, context.signal);
  }
}

export async function retrying<T>(job: Job, attempt: (careful: boolean) => Promise<T>): Promise<T> {
  const retries = new Retries(job);
  for (;;) {
    try {
      return await attempt(retries.careful);
    } catch (error) {
      await retries.after(error);
    }
  }
}
