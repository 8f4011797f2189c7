import type { Finding } from '../../src/model/finding.js';
import type { Account, Shard } from '../../src/model/source.js';
import type { Task } from '../../src/model/task.js';
import type { PastTask, PlanHints } from '../../src/plan/hints.js';
import { Planner } from '../../src/plan/planner.js';
import type { Form, Template } from '../../src/template/template.js';
import { answer } from './site.js';
import type { Site } from './site.js';

export const TODAY = '2024-06-15';

export function templateOf(form: Partial<Form>, site?: Site): Template {
  const { capping = 'declared', cap } = site ?? {};
  return {
    name: 'simulated',
    places: {},
    start: ['https://example.org/'],
    locale: 'en-US',
    timezone: 'UTC',
    vars: {},
    before: [],
    form: { fields: [], after: [], split: [], ...form },
    tables: {},
    results: {
      rows: 'tr',
      key: ['id'],
      fields: {},
      ...(site?.totals && { total: { source: { kind: 'row' }, many: false, download: false, optional: true } }),
      ...(capping === 'declared' && { cap }),
      ...(capping === 'refuses' && { capped: '.too-many' }),
    },
    pages: { kind: 'detect' },
    details: [],
    pace: { intervalMs: 0, concurrency: 2, timeoutMs: 60_000, retries: 0 },
    skip: [],
    robots: 'obey',
    hosts: [],
    proxies: [],
    headers: {},
    expect: { records: {}, filled: {}, maxGaps: 0 },
    output: [],
    keep: 'run',
  };
}

export interface DriveOptions {
  concurrency?: number;
  /** Picks which open task ends next; the oldest by default. */
  random?: () => number;
  shard?: Shard;
  today?: string;
  hints?: PlanHints;
  /** Findings by task id that are given at once, and count as no query. */
  known?: Map<string, Finding>;
  /** Replaces the site's answer to a task. */
  intercept?: (task: Task) => Finding | undefined;
  /** Ends the run early. */
  until?: (held: Set<string>, queries: number) => boolean;
}

export interface Outcome extends Account {
  planner: Planner;
  held: Set<string>;
  /** Audits are apart from the other tasks, and count as no query. */
  tasks: Task[];
  auditTasks: Task[];
  /** Every task, in the order of issue. */
  ledger: PastTask[];
  queries: number;
  pages: number;
  /** Milliseconds spent in the planner. */
  planningMs: number;
  /** The mean number of tasks open at once. */
  parallelism: number;
}

/** More tasks than any simulated site needs: the planner would never end. */
const RUNAWAY = 200_000;

const isAudit = (task: Task): boolean => task.kind === 'query' && task.isAudit === true;

/** Runs the planner against a site, as the coordinator does. */
export function drive(template: Template, site: Site, options: DriveOptions = {}): Outcome {
  const { concurrency = 2, random = (): number => 0, shard, today = TODAY, hints, known, intercept, until } = options;
  const planner = new Planner(template, { today, shard, hints });
  const ledger = new Map<Task, Finding | undefined>();
  const held = new Set<string>();
  const tasks: Task[] = [];
  const auditTasks: Task[] = [];
  const open: Task[] = [];
  let [queries, pages, planningMs, busy] = [0, 0, 0, 0];
  function timed<Result>(work: () => Result): Result {
    const started = performance.now();
    const result = work();
    planningMs += performance.now() - started;
    return result;
  }
  while (!until?.(held, queries)) {
    while (open.length < concurrency) {
      const task = timed(() => planner.next());
      if (!task) break;
      const earlier = known?.get(task.id);
      ledger.set(task, earlier);
      if (earlier) {
        planner.learn(task, earlier);
        continue;
      }
      open.push(task);
      if ((isAudit(task) ? auditTasks : tasks).push(task) > RUNAWAY) throw new Error('the planner does not end');
    }
    busy += open.length;
    const [task] = open.splice(Math.floor(random() * open.length), 1);
    if (!task) break;
    const finding = intercept?.(task) ?? answer(site, task);
    ledger.set(task, finding);
    if (finding.kind === 'query' && !isAudit(task)) {
      queries += 1;
      pages += finding.pages;
      for (const { key } of finding.seen) held.add(key);
    }
    timed(() => planner.learn(task, finding));
  }
  return {
    ...planner.account(),
    planner,
    held,
    tasks,
    auditTasks,
    ledger: [...ledger].map(([task, finding]) => ({ task, finding })),
    queries,
    pages,
    planningMs,
    parallelism: busy / tasks.length,
  };
}

/** A seeded source of numbers in [0, 1). */
export function seeded(seed: number): () => number {
  let state = ((Math.imul(seed + 1, 2_654_435_761) >>> 0) % 2_147_483_646) + 1;
  return () => (state = (state * 48_271) % 2_147_483_647) / 2_147_483_647;
}
