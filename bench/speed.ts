// How well deepcrawl uses the rate and the site, how it scales, and how quickly it starts.
import { spawnSync } from 'node:child_process';
import { CLI, SCRATCH, harvest, read, rounded } from './whole/process.js';
import { startSite } from './whole/site.js';

const FOUR = { concurrency: 4 };
const figures: Record<string, number> = {};

// So many answers of one round length would be taken for a cap.
const json = await startSite({ offices: 250, each: 79, pageSize: 20 });
const [auto, browser] = [
  await harvest('auto', json.template(FOUR, 'json'), json.records),
  await harvest('browser', json.template(FOUR, 'json'), json.records, ['--engine', 'browser']),
];
if (read('auto.jsonl') !== read('browser.jsonl')) throw new Error('the engines disagree on the JSON site');
Object.assign(figures, {
  '1,000 JSON pages, browser (s)': rounded(browser.seconds),
  '1,000 JSON pages, auto (s)': rounded(auto.seconds),
  'JSON: auto × browser': rounded(browser.seconds / auto.seconds),
});
json.close();

const slow = await startSite({ offices: 32, each: 12, pageSize: 12, latencyMs: 200 });
await harvest('paced', slow.template({ ...FOUR, rate: '10/s' }), slow.records);
figures['share of 10/s used (%)'] = rounded(
  ((slow.arrivals.length - 1) * 10_000) / (slow.arrivals.at(-1)! - slow.arrivals[0]!),
);
slow.close();

for (const offices of [20, 200]) {
  const site = await startSite({ offices, each: 50, pageSize: 20 });
  const { seconds } = await harvest(`pages${offices}`, site.template(FOUR), site.records);
  figures[`${site.records} detail pages (s)`] = rounded(seconds);
  figures[`${site.records} detail pages: requests × fewest`] = rounded(site.arrivals.length / site.fewest, 3);
  site.close();
}

for (const args of [['--help'], ['check', 'paced.yaml']]) {
  const times = Array.from({ length: 9 }, () => {
    const began = performance.now();
    if (spawnSync(process.execPath, [CLI, ...args], { cwd: SCRATCH }).status !== 0)
      throw new Error(`${args[0]} failed`);
    return (performance.now() - began) / 1000;
  });
  figures[`${args[0]}, median of 9 (s)`] = rounded(times.sort((a, b) => a - b)[4]!, 2);
}
console.table(figures);
