import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Summary } from '../../src/index.js';

export const CLI = fileURLToPath(new URL('../../src/cli/main.js', import.meta.url));
const TICKS_A_SECOND = 100;

/** A folder for a benchmark's files, which goes when the benchmark ends. */
export const SCRATCH = mkdtempSync(join(tmpdir(), 'deepcrawl-bench-'));
process.on('exit', () => rmSync(SCRATCH, { recursive: true, force: true, maxRetries: 5 }));

export interface Measured {
  code: number | null;
  seconds: number;
  /** Of the process and all that it started, as last sampled. */
  cpuSeconds: number;
  /** Of the process alone. */
  ownCpuSeconds: number;
  /** The proportional set size of them all, once a second, in MB. */
  memory: number[];
  /** The most that the process itself ever held, in MB. */
  ownPeak: number;
}

function procFile(pid: number | string, name: string): string {
  try {
    return readFileSync(`/proc/${pid}/${name}`, 'utf8');
  } catch {
    return '';
  }
}

function family(pid: number): { pid: number; ticks: number }[] {
  const all = readdirSync('/proc')
    .filter(Number)
    .map((each) => {
      const stat = procFile(each, 'stat').split(') ').at(-1)!.split(' ');
      return { pid: Number(each), parent: Number(stat[1]), ticks: Number(stat[11]) + Number(stat[12]) };
    });
  const found = all.filter((each) => each.pid === pid);
  for (const member of found) found.push(...all.filter(({ parent }) => parent === member.pid));
  return found;
}

const megabytes = (text: string, name: string): number =>
  Number(new RegExp(`^${name}:\\s+(\\d+)`, 'm').exec(text)?.[1] ?? 0) / 1024;

/** The system takes tens of milliseconds over this. The site is served by this process, and must not wait for it. */
async function memoryOf(members: { pid: number }[]): Promise<number> {
  let sum = 0;
  for (const { pid } of members)
    sum += megabytes(await readFile(`/proc/${pid}/smaps_rollup`, 'utf8').catch(() => ''), 'Pss');
  return sum;
}

/** Starts Node in the scratch folder, and samples it from Linux's /proc until it ends. */
export function startMeasured(
  args: string[],
  env: Record<string, string> = {},
): { child: ChildProcess; done: Promise<Measured> } {
  const began = performance.now();
  const child = spawn(process.execPath, args, {
    cwd: SCRATCH,
    env: { ...process.env, TMPDIR: SCRATCH, ...env },
    stdio: 'ignore',
  });
  const [ticks, memory] = [new Map<number, number>(), [] as number[]];
  let [ownPeak, samples] = [0, 0];
  const timer = setInterval(() => {
    const members = family(child.pid!);
    for (const member of members) ticks.set(member.pid, member.ticks);
    ownPeak = Math.max(ownPeak, megabytes(procFile(child.pid!, 'status'), 'VmHWM'));
    if (++samples % 4 === 0) void memoryOf(members).then((sum) => memory.push(sum));
  }, 250);
  const done = once(child, 'exit').then(([code]): Measured => {
    clearInterval(timer);
    const cpuSeconds = [...ticks.values()].reduce((sum, each) => sum + each, 0) / TICKS_A_SECOND;
    const ownCpuSeconds = (ticks.get(child.pid!) ?? 0) / TICKS_A_SECOND;
    const seconds = (performance.now() - began) / 1000;
    return { code: code as number | null, seconds, cpuSeconds, ownCpuSeconds, memory, ownPeak };
  });
  return { child, done };
}

/** The command line that runs a template under `name`, with its output in `NAME.jsonl` unless `args` names another. */
export function runArgs(name: string, template: object, args: string[] = []): string[] {
  writeFileSync(join(SCRATCH, `${name}.yaml`), JSON.stringify(template));
  return [
    CLI,
    'run',
    `${name}.yaml`,
    '--summary',
    `${name}.json`,
    ...(args.includes('--out') ? [] : ['--out', `${name}.jsonl`]),
    ...args,
  ];
}

export const read = (name: string): string => readFileSync(join(SCRATCH, name), 'utf8');

/** Runs a template, which must end as complete with this many records. */
export async function harvest(
  name: string,
  template: object,
  records: number,
  args?: string[],
): Promise<Measured & { summary: Summary }> {
  const measured = await startMeasured(runArgs(name, template, args)).done;
  const summary = JSON.parse(read(`${name}.json`)) as Summary;
  if (summary.status !== 'complete' || summary.records !== records)
    throw new Error(`${name} ended otherwise than expected: ${JSON.stringify(summary)}`);
  return { ...measured, summary };
}

export const rounded = (value: number, digits = 1): number => Number(value.toFixed(digits));
