import type { Task } from '../model/task.js';

/** A piece of the plan. Jobs form a tree that holds only the work under way. */
export interface Job {
  /** `spare` means that nothing else can start, so a task that costs a little extra is welcome. */
  next(spare: boolean): Task | undefined;
  /** Acts on the findings that have arrived, and tells whether the job has ended. */
  advance(): boolean;
  /** The share that is done, 0 to 1. */
  progress(): number;
}

/** Work written as plain steps: each `yield` waits until that job has ended. */
export type Plan<Result = void> = Generator<Job, Result, void>;

/** Runs a plan's jobs one after another. */
export class Sequence implements Job {
  readonly #plan: Plan<unknown>;
  #step: IteratorResult<Job, unknown>;

  constructor(plan: Plan<unknown>) {
    this.#plan = plan;
    this.#step = plan.next();
    this.advance();
  }

  next(spare: boolean): Task | undefined {
    return this.#step.done ? undefined : this.#step.value.next(spare);
  }

  advance(): boolean {
    while (!this.#step.done && this.#step.value.advance()) this.#step = this.#plan.next();
    return this.#step.done === true;
  }

  progress(): number {
    return this.#step.done ? 1 : this.#step.value.progress();
  }
}

/** Hands out plans one at a time, so that each is chosen as late as possible. */
export interface Supply {
  /** Whether any is left, as far as the findings so far show. */
  more(): boolean;
  /** None if the next one had better wait for a finding. */
  take(spare: boolean): Plan<unknown> | undefined;
  /** The share that is done, given how many plans have ended, counting those under way by their progress. */
  progress(ended: number): number;
}

/** Runs a supply's plans side by side. Older ones go first, so that their keys can soon be forgotten. */
export class Parallel implements Job {
  readonly #supply: Supply;
  #active: Job[] = [];
  #started = 0;

  constructor(supply: Supply) {
    this.#supply = supply;
  }

  next(spare: boolean): Task | undefined {
    for (const job of this.#active) {
      const task = job.next(spare);
      if (task) return task;
    }
    while (this.#supply.more()) {
      const plan = this.#supply.take(spare);
      if (!plan) break;
      const job = new Sequence(plan);
      const task = job.next(spare);
      this.#started += 1;
      if (task || !job.advance()) this.#active.push(job);
      if (task) return task;
    }
    return undefined;
  }

  advance(): boolean {
    this.#active = this.#active.filter((job) => !job.advance());
    return this.#active.length === 0 && !this.#supply.more();
  }

  progress(): number {
    const ended = this.#active.reduce((sum, job) => sum - 1 + job.progress(), this.#started);
    return Math.min(1, this.#supply.progress(ended));
  }
}

/** Runs `plan(0)` to `plan(count - 1)` side by side, for as long as `wanted` holds. */
export function times(count: number, plan: (index: number) => Plan<unknown>, wanted = (): boolean => true): Job {
  let index = 0;
  return new Parallel({
    more: () => index < count && wanted(),
    take: () => plan(index++),
    progress: (ended) => ended / Math.max(1, count),
  });
}
