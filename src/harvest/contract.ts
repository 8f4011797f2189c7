import type { Batch, Finding, HaltFinding } from '../model/finding.js';
import type { EarlierCopy } from '../model/sources.js';
import type { Traffic } from '../model/summary.js';
import type { Task } from '../model/task.js';

/** A task's only ties to its run. */
export interface TaskContext {
  signal: AbortSignal;
  /** The key of each of these rows that the run already holds without flaws, and whose details need not be fetched. */
  held(rowIds: string[]): Promise<Map<string, string>>;
  /** What earlier runs knew of these rows. */
  earlier?(rowIds: string[]): Promise<Map<string, EarlierCopy>>;
  deliver(batch: Batch): Promise<void>;
  /** The task's large downloads. A harvester removes each once it is delivered, and the rest when the task ends. */
  spooled?: Set<string>;
}

/** Runs tasks, here or on workers. `harvest` rejects only when its signal aborts. */
export interface TaskRunner {
  /** How many tasks it can work on at once. */
  readonly capacity: number;
  harvest(task: Task, context: TaskContext): Promise<Finding | HaltFinding>;
  /** What was sent since the last call. */
  takeTraffic(): Traffic;
  /** For each kind of step, whether plain HTTP took it over, or why not. */
  shortCuts(): Record<string, string>;
  close(): Promise<void>;
}
