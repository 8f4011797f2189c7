import { existsSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import PQueue from 'p-queue';
import { MemoryHostLimits } from '../gate/host-limits.js';
import { UsageError } from '../model/halt.js';
import type { Summary } from '../model/summary.js';
import { checkNames } from '../output/postgres/names.js';
import { tableOf } from '../output/table.js';
import { filesOf, isDatabase, isFile } from '../output/targets.js';
import { scopeOf } from '../store/scope.js';
import { variablesOf } from '../template/load.js';
import { keyOf } from '../template/template.js';
import { readVarsFile } from '../template/vars-file.js';
import { execute, runnerFor } from './execute.js';
import type { Observer, RunOptions, TemplateInput } from './options.js';
import { prepare, type Prepared } from './prepare.js';

/** Each has a browser of its own, unless workers do the harvesting. */
const RUNS_AT_ONCE = { local: 4, queued: 64 };

export interface BatchOptions extends RunOptions {
  /** A CSV or .xlsx file with a column for each variable: one run for each row. */
  varsFile?: string;
}

async function prepareRuns(
  input: TemplateInput,
  { varsFile, ...options }: BatchOptions,
  others: TemplateInput[],
): Promise<Prepared[]> {
  const isAlone = others.length === 0;
  const names = variablesOf(input);
  // Among several templates, each takes the variables that it knows.
  const given = Object.fromEntries(
    Object.entries(options.vars ?? {}).filter(([name]) => isAlone || names.includes(name)),
  );
  if (!varsFile) return [await prepare(input, { ...options, vars: given })];
  if (names.length === 0) throw new UsageError(`${varsFile}  the template has no variable for these rows to set`);
  const ofOthers = others.flatMap(variablesOf).filter((name) => !names.includes(name));
  const listed = readVarsFile(varsFile, names, [...Object.keys(given), ...ofOthers]);
  const rows = [...new Map(listed.map((row) => [JSON.stringify(row), row])).values()];
  if (rows.length === 0) throw new UsageError(`${varsFile}  the file has no rows, so nothing would be run`);
  const runs: Prepared[] = [];
  for (const row of rows) {
    const vars = { ...given, ...row };
    const first = await prepare(input, { ...options, vars });
    const isDefault = !options.out && String(first.template.output) === `out/${first.template.name}.jsonl`;
    const out = [
      `out/\${name}-${Object.keys(row)
        .filter((name) => row[name])
        .map((name) => `\${${name}}`)
        .join('-')}.jsonl`,
    ];
    runs.push(isDefault ? await prepare(input, { ...options, vars, out }) : first);
  }
  return runs;
}

function checkNumbers({ limit, shard }: RunOptions): void {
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
  const claim = (what: string, refusal: string): void => {
    if (taken.size === taken.add(what).size) throw new UsageError(refusal);
  };
  for (const { template, targets } of runs) {
    const { name } = template;
    const table = tableOf(template, () => []);
    claim(
      `state ${name} ${scopeOf(template)}`,
      `two templates are called ${name}, and would share one history. Give one another \`name\``,
    );
    for (const target of new Set(shard && !out ? [] : targets)) {
      const advice = "Put ${name} or a variable in the output's name, as in 'out/${name}.csv'";
      for (const path of filesOf(table, target).filter(isFile))
        claim(resolve(path), `two runs would write ${path}. ${advice}`);
      if (isFile(target) && existsSync(target) && statSync(target).isDirectory())
        throw new UsageError(`the output ${target} is a folder`);
      if (isDatabase(target)) checkNames(table, target);
      // Rows with no key are replaced, and not merged.
      if (isDatabase(target) && keyOf(template).length === 0)
        claim(`${target} ${name}`, `two runs would replace the same table, since ${name} has no \`key\``);
    }
  }
}

/**
 * Runs several templates, or one for each row of a file. All are checked before any request. They share one budget for
 * each host: those on different hosts run side by side, and the others in turn.
 */
export async function runAll(inputs: TemplateInput[], options: BatchOptions, observer: Observer): Promise<Summary[]> {
  checkNumbers(options);
  const runs: Prepared[] = [];
  for (const [at, input] of inputs.entries())
    runs.push(...(await prepareRuns(input, options, inputs.toSpliced(at, 1))));
  const unused =
    inputs.length > 1 &&
    Object.keys(options.vars ?? {}).find((name) => runs.every(({ template }) => !(name in template.vars)));
  if (unused) throw new UsageError(`none of the templates has a variable called "${unused}"`);
  checkApart(runs, options);
  const starters = await Promise.all(runs.map((prepared) => runnerFor(prepared, options)));

  const common = { hostLimits: new MemoryHostLimits(), askedHosts: new Set<string>() };
  const queue = new PQueue({
    concurrency: options.headed || options.out?.includes('-') ? 1 : RUNS_AT_ONCE[options.queue ? 'queued' : 'local'],
  });
  const lastWith = new Map<string, Promise<unknown>>();
  return Promise.all(
    runs.map((prepared, at) => {
      const { name, start } = prepared.template;
      const shared = [`state ${name}`, ...start.map((url) => `host ${URL.parse(url)?.hostname ?? url}`)];
      const before = Promise.all(shared.map(async (each) => lastWith.get(each)));
      const summary = before.then(() => queue.add(() => execute(prepared, starters[at]!, options, observer, common)));
      for (const each of shared) lastWith.set(each, summary);
      return summary;
    }),
  );
}
