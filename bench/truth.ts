// Whether `complete` can be believed: generated sites, each run once in health and once with a fault.
import { once } from 'node:events';
import { availableParallelism } from 'node:os';
import { Worker, isMainThread, parentPort, workerData } from 'node:worker_threads';
import { claimsSuccess, isFalseSuccess, simulatePair, type SimulatedRun } from './simulator/simulate.js';
import { whyUntraceable } from './simulator/untraceable.js';

const SITES = 10_000;
/** The sample in the unit tests starts at 0, so these are other sites. */
const FIRST_SEED = 100_000;
const FALSE_COMPLETE = 'FALSE COMPLETE';

function outcomeOf(run: SimulatedRun): string {
  const { fault, summary } = run;
  if (isFalseSuccess(run)) {
    const reason = whyUntraceable(run);
    return reason ? `exit 0 with wrong records, and no trace: ${reason}` : FALSE_COMPLETE;
  }
  if (claimsSuccess(run)) return 'complete, with the true records';
  if (!fault) return 'FALSE ALARM';
  const isPassing = !fault.isLasting && !fault.kind.startsWith('site');
  return `${summary.status}, after a fault that ${isPassing ? 'passed' : 'stayed'}`;
}

async function simulateShare({ index, count }: { index: number; count: number }): Promise<[string, number][]> {
  const outcomes: [string, number][] = [];
  for (let seed = FIRST_SEED + index; seed < FIRST_SEED + SITES; seed += count) {
    const { healthy, faulty } = await simulatePair(seed);
    outcomes.push([`healthy: ${outcomeOf(healthy)}`, seed], [`faulty: ${outcomeOf(faulty)}`, seed]);
  }
  return outcomes;
}

async function report(): Promise<void> {
  const count = availableParallelism();
  const workers = Array.from(
    { length: count },
    (_, index) => new Worker(new URL(import.meta.url), { workerData: { index, count } }),
  );
  const shares = await Promise.all(workers.map((worker) => once(worker, 'message')));
  const seeds = new Map<string, number[]>();
  for (const [outcome, seed] of shares.flat(2) as [string, number][])
    seeds.set(outcome, [...(seeds.get(outcome) ?? []), seed]);
  const rows = [...seeds].map(([outcome, all]) => ({
    outcome,
    runs: all.length,
    'first seeds': all.slice(0, outcome.includes('FALSE') ? 20 : 3).join(' '),
  }));
  console.table(rows.sort((a, b) => a.outcome.localeCompare(b.outcome)));
  if (rows.some(({ outcome }) => outcome.endsWith(FALSE_COMPLETE))) process.exitCode = 1;
}

if (isMainThread) await report();
else parentPort!.postMessage(await simulateShare(workerData as { index: number; count: number }));
