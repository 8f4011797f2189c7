import type { Finding } from '../model/finding.js';
import type { TaskSource } from '../model/source.js';
import type { Task } from '../model/task.js';
import { Frontier } from '../frontier/frontier.js';
import { hintsToRepeat, type PlanHints } from '../plan/hints.js';
import { Planner } from '../plan/planner.js';
import { reopenFailedPages } from '../store/crawl-facts.js';
import type { Ledger } from '../store/ledger.js';
import { partOfRun, savePartOfRun } from '../store/runs.js';
import type { Template } from '../template/template.js';
import type { RunOptions } from './options.js';
import type { RunTables } from './run-tables.js';

/** What a run is to ask next, and the tasks that were under way when it was stopped. */
export interface Planning {
  source: TaskSource;
  reopened: Task[];
}

/** Takes a planner through the steps in the ledger. Gives the tasks left open, or nothing if it now plans otherwise. */
function replay(planner: Planner, ledger: Ledger): Task[] | undefined {
  const open = new Map<string, Task>();
  for (const step of ledger.steps()) {
    const { id } = step.task;
    const task = step.finding ? open.get(id) : planner.next();
    if (task?.id !== id) return undefined;
    if (step.finding) planner.learn(task, step.finding);
    if (step.finding) open.delete(id);
    else open.set(id, task);
  }
  return [...open.values()];
}

/**
 * Has a run planned again from the start. Every finding stands, and is given back with no request, but for failures
 * and for the queries that `gapTasks` name, with their parts.
 */
function replan({ db, run, ledger }: RunTables, template: Template, gapTasks: string[]): void {
  const doubted = new Set(gapTasks);
  const stands = (task: Task, finding: Finding): boolean => {
    if (task.kind === 'query' && task.parent && doubted.has(task.parent)) doubted.add(task.id);
    const isAudit = task.kind === 'query' && task.isAudit;
    return finding.kind !== 'failed' && !isAudit && !doubted.has(task.id);
  };
  db.transaction(() => {
    savePartOfRun(db, run, 'hints', hintsToRepeat(template, run.today, ledger.entries()));
    ledger.replan(stands);
  })();
}

/** Opens again the queries or pages that have failed, and the queries of any further `gaps`. */
export function reopenFailures(tables: RunTables, template: Template, gaps: { task?: string }[] = []): void {
  const tasks = gaps.flatMap(({ task }) => task ?? []);
  if (template.crawl) reopenFailedPages(tables.db, tables.run.id);
  else replan(tables, template, tasks);
}

export function planningOf(tables: RunTables, template: Template, { shard }: RunOptions): Planning {
  const { db, run, ledger } = tables;
  if (template.crawl) return { source: new Frontier(db, template, { ...run, shard }), reopened: [] };
  const hints = partOfRun(db, run, 'hints') as PlanHints | undefined;
  const source = new Planner(template, { today: run.today, shard, hints });
  const reopened = replay(source, ledger);
  if (reopened) return { source, reopened };
  replan(tables, template, []);
  return planningOf(tables, template, { shard });
}
