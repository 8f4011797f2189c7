import { existsSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import PQueue from 'p-queue';
import { MemoryHostLimits } from '../gate/host-limits.js';
import { UsageError, messageOf } from '../model/halt.js';
import type { Summary } from '../model/summary.js';
import { checkNames, tablePath } from '../output/postgres/names.js';
import { tableOf } from '../output/table.js';
import { STDOUT, filesOf, isDatabase, isFile, isShareable, isSqlite } from '../output/targets.js';
import type { Writer } from '../output/writer.js';
import { fieldsOf, hasDownload } from '../template/template.js';
import { defaultOutput, forVariant, variantsOf, type Variant, type VariantOptions } from '../template/variants.js';
import { checkChangeTargets } from './change-targets.js';
import { execute, runnerFor } from './execute.js';
import { blankSummary } from './summary.js';
import type { Observer, RunOptions, TemplateInput } from './options.js';
import { prepare, type Prepared } from './prepare.js';
import { endedInThisRound } from './standing.js';

/** Each has a browser of its own, unless workers do the harvesting. */
const RUNS_AT_ONCE = { local: 4, queued: 64 };

export interface BatchOptions extends RunOptions, VariantOptions {}

async function prepareRun(variant: Variant<TemplateInput>, options: RunOptions): Promise<Prepared> {
  const { input, vars, ofRow } = variant;
  const first = await prepare(input, { ...options, vars });
  const isDefault = !options.out && String(first.template.output) === `out/${first.template.name}.jsonl`;
  return ofRow && isDefault ? prepare(input, { ...options, vars, out: [defaultOutput(variant, '.jsonl')] }) : first;
}

function checkModes(options: RunOptions): void {
  const excluded = {
    offline: ['retry', 'fresh', 'limit', 'queue', 'headed', 'trace'],
    retry: ['fresh', 'limit'],
  } as const;
  for (const mode of ['offline', 'retry'] as const) {
    const other = options[mode] && excluded[mode].find((name) => options[name]);
    if (other) throw new UsageError(`--${mode} cannot be used with --${other}`);
  }
}

function checkNumbers({ limit, shard, forMs }: RunOptions): void {
  if (forMs !== undefined && !(forMs > 0)) throw new UsageError(`forMs must be above 0, not ${forMs}`);
  const isCount = (value: number): boolean => Number.isInteger(value) && value >= 1;
  if (limit !== undefined && !isCount(limit))
    throw new UsageError(`limit must be a whole number of at least 1, not ${limit}`);
  if (shard && !(isCount(shard.index) && isCount(shard.count) && shard.index <= shard.count)) {
    throw new UsageError(
      `a shard's index runs from 1 to its count, and ${shard.index}/${shard.count} is no such shard`,
    );
  }
}

/** Refuses runs that would overwrite each other's records or history, and outputs that cannot be written. */
function checkApart(runs: Prepared[], { out, shard }: RunOptions): void {
  const taken = new Set<string>();
  const savers = new Map<string, Writer>();
  const claim = (what: string, refusal: string): void => {
    if (taken.size === taken.add(what).size) throw new UsageError(refusal);
  };
  for (const { template, targets, filesDir } of runs) {
    const { name, isNamedByVars } = template;
    const table = tableOf(template, () => []);
    const remedy = isNamedByVars ? 'Put the variables in which they differ in `name`' : 'Give one another `name`';
    claim(`state ${table.writer!.id}`, `two runs are called ${name}, and would share one history. ${remedy}`);
    const advice = "Put ${name} or a variable in the output's name, as in 'out/${name}.csv'";
    for (const target of new Set(shard && !out ? [] : targets)) {
      for (const path of isSqlite(target) ? [] : filesOf(table, target).filter(isFile))
        claim(resolve(path), `two runs would write ${path}. ${advice}`);
      if (isFile(target) && existsSync(target) && statSync(target).isDirectory())
        throw new UsageError(`the output ${target} is a folder`);
      if (isDatabase(target)) checkNames(table, target);
      if (isDatabase(target) && !isShareable(table, target))
        claim(
          `${target} ${tablePath(table, target).join('.')}`,
          `two runs would replace the same table, since ${name} has no \`key\``,
        );
    }
    if (!Object.values(fieldsOf(template)).some(hasDownload)) continue;
    const saver = savers.get(resolve(filesDir)) ?? table.writer!;
    savers.set(resolve(filesDir), saver);
    if (saver.register !== table.writer!.register && saver.site !== table.writer!.site)
      throw new UsageError(
        `runs of two sites would save their files in ${filesDir}. Put an output with \${name} in it first`,
      );
  }
}

/** Among several runs, a notice says which it is about. */
function labelled(observer: Observer, label: string): Observer {
  return {
    progress: (progress) => observer.progress(progress),
    notice: (message) => observer.notice(`${label}: ${message}`),
    storing: (folder, run) => observer.storing?.(folder, run),
  };
}

/**
 * Runs several templates, or one for each row of a file. All are checked before any request. They share one budget for
 * each host: those on different hosts run side by side, and the others in turn.
 */
export async function runAll(inputs: TemplateInput[], options: BatchOptions, observer: Observer): Promise<Summary[]> {
  const pauseAt = options.forMs === undefined ? undefined : Date.now() + options.forMs;
  checkNumbers(options);
  checkModes(options);
  const runs: Prepared[] = [];
  for (const variant of variantsOf(inputs, options))
    runs.push(await forVariant(variant, () => prepareRun(variant, options)));
  checkApart(runs, options);
  checkChangeTargets(runs, options);
  const starters = options.offline ? [] : await Promise.all(runs.map((prepared) => runnerFor(prepared, options)));

  const common = { hostLimits: new MemoryHostLimits(), askedHosts: new Set<string>(), pauseAt };
  const usesStdout = runs.some(({ targets, changeTargets }) => [...targets, ...changeTargets].includes(STDOUT));
  const queue = new PQueue({
    concurrency: options.headed || usesStdout ? 1 : RUNS_AT_ONCE[options.queue ? 'queued' : 'local'],
  });
  const start = (prepared: Prepared, at: number, own: Observer): Promise<Summary> =>
    execute(prepared, starters[at], options, own, common).catch((error: unknown) => {
      // The others may be at work by now, and must not be stopped for it.
      if (runs.length === 1) throw error;
      return { ...blankSummary(prepared, Date.now()), reason: messageOf(error) };
    });
  const waiting = endedInThisRound(runs, options);
  const lastWith = new Map<string, Promise<unknown>>();
  return Promise.all(
    runs.map((prepared, at) => {
      const { name, start: addresses } = prepared.template;
      const shared = [`state ${name}`, ...addresses.map((url) => `host ${URL.parse(url)?.hostname ?? url}`)];
      const before = Promise.all(shared.map(async (each) => lastWith.get(each)));
      const own = runs.length > 1 ? labelled(observer, prepared.label) : observer;
      if (waiting[at]) own.notice('It ended in an earlier job, and waits for the runs that were paused.');
      if (waiting[at]) return Promise.resolve(waiting[at]);
      const summary = before.then(() => queue.add(() => start(prepared, at, own)));
      for (const each of shared) lastWith.set(each, summary);
      return summary;
    }),
  );
}
