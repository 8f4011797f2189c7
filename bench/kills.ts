// Kills a run a hundred times at random moments, and compares each run that ends with a clean one.
import { harvest, read, runArgs, startMeasured } from './whole/process.js';
import { startSite } from './whole/site.js';

const KILLS = 100;
const site = await startSite({ offices: 12, each: 25, pageSize: 10, latencyMs: 10 });
const template = site.template({ concurrency: 2 });
const clean = await harvest('clean', template, site.records);

let [kills, finished, wrong] = [0, 0, 0];
site.arrivals.length = 0;
for (let isOpen = false; kills < KILLS || isOpen;) {
  const { child, done } = startMeasured(runArgs('killed', template));
  // Any moment of a clean run's length, so that start-up and the writing of outputs are hit too.
  const timer =
    kills < KILLS ? setTimeout(() => child.kill('SIGKILL'), Math.random() * clean.seconds * 1000) : undefined;
  const { code } = await done;
  clearTimeout(timer);
  isOpen = code === null;
  if (isOpen) kills++;
  else finished++;
  if (!isOpen && (code !== 0 || read('killed.jsonl') !== read('clean.jsonl'))) wrong++;
}
site.close();
console.table({
  kills,
  'runs finished': finished,
  'runs that differ from the clean one': wrong,
  'further requests for each kill': Math.round((site.arrivals.length - finished * clean.summary.requests) / kills),
});
if (wrong > 0) process.exitCode = 1;
