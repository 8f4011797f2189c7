import type { Harvester } from '../harvest/harvester.js';
import type { Finding, HaltFinding } from '../model/finding.js';
import type { Fields } from '../model/record.js';
import type { Task } from '../model/task.js';
import { Planner } from '../plan/planner.js';
import type { Template } from '../template/template.js';
import { todayIn } from './prepare.js';

/** A first query that finds nothing shows nothing of the fields, so a few more are tried. */
const MOST_QUERIES = 3;

/** The first few records of a template, as a run would read them. */
export interface Sample {
  records: Fields[];
  flaws: string[];
  warnings: string[];
  /** The last task that was asked, and how it ended unless enough records came first. */
  task?: Task;
  finding?: Finding | HaltFinding;
}

export interface SampleOptions {
  size: number;
  signal?: AbortSignal;
  /** The query to ask, in place of those that the planner would. */
  first?: Task;
  onTask?(): void;
}

/** Harvests until a few records are in. It stores nothing. */
export async function takeSample(harvester: Harvester, template: Template, options: SampleOptions): Promise<Sample> {
  const sample: Sample = { records: [], flaws: [], warnings: [] };
  const enough = new AbortController();
  const signal = AbortSignal.any([enough.signal, ...(options.signal ? [options.signal] : [])]);
  const ask = (task: Task): Promise<Finding | HaltFinding | undefined> =>
    harvester
      .harvest(task, {
        signal,
        held: async () => new Map(),
        async deliver({ records, warnings = [] }) {
          sample.warnings.push(...warnings);
          for (const { fields, flaws = [] } of records
            .filter(({ isRepeat }) => !isRepeat)
            .slice(0, options.size - sample.records.length)) {
            sample.records.push(fields);
            sample.flaws.push(...flaws);
          }
          if (sample.records.length >= options.size) enough.abort();
          signal.throwIfAborted();
        },
      })
      .catch(() => options.signal?.throwIfAborted() as undefined);

  const url = template.start[0]!;
  const only: Task | undefined = template.crawl ? { kind: 'page', id: url, url, depth: 0 } : options.first;
  const planner = only ? undefined : new Planner(template, { today: todayIn(template) });
  let queries = 0;
  for (let task = only ?? planner?.next(); task && queries < MOST_QUERIES; task = planner?.next()) {
    if (task.kind === 'query' && task.isAudit) break;
    options.onTask?.();
    const finding = await ask(task);
    Object.assign(sample, { task, finding });
    if (!finding || 'reason' in finding || sample.records.length > 0) break;
    if (task.kind === 'query') queries++;
    planner?.learn(task, finding);
  }
  return sample;
}
