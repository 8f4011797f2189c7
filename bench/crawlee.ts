// One job by deepcrawl's two engines and by Crawlee's three crawlers: 1,000 detail pages behind a form, four at a time.
import { execSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { findBrowser } from '../src/session/browser/executable.js';
import { harvest, read, rounded, startMeasured, type Measured } from './whole/process.js';
import { startSite } from './whole/site.js';

const PEERS = ['playwright', 'adaptive', 'cheerio'];
const folder = fileURLToPath(new URL('bench/crawlee/', import.meta.resolve('deepcrawl/package.json')));
execSync('npm install --no-package-lock --no-audit --no-fund --ignore-scripts && npx tsc -p .', {
  cwd: folder,
  stdio: 'ignore',
});

const site = await startSite({ offices: 20, each: 50, pageSize: 20 });
const results = new Map<string, Measured>();
for (const engine of ['auto', 'browser'])
  results.set(engine, await harvest(engine, site.template({ concurrency: 4 }), site.records, ['--engine', engine]));
const browser = (await findBrowser(false))?.executablePath;
for (const peer of PEERS) {
  const args = [`${folder}dist/job.js`, peer, `${site.url}/`, `${peer}.jsonl`, ...(browser ? [browser] : [])];
  results.set(peer, await startMeasured(args, { CRAWLEE_PERSIST_STORAGE: '0', CRAWLEE_LOG_LEVEL: 'ERROR' }).done);
}
site.close();

const recordsOf = (name: string): string => read(`${name}.jsonl`).trim().split('\n').sort().join('\n');
const odd = [...results.keys()].find((name) => recordsOf(name) !== recordsOf('browser'));
if (odd) throw new Error(`the records of ${odd} differ from the browser's`);
console.table(
  [...results].map(([name, { seconds, cpuSeconds, memory }]) => ({
    crawler: PEERS.includes(name) ? `Crawlee ${name}` : `deepcrawl ${name}`,
    seconds: rounded(seconds),
    'CPU s': rounded(cpuSeconds),
    'peak MB': Math.round(Math.max(...memory)),
    ...Object.fromEntries(PEERS.map((peer) => [`× ${peer}`, rounded(results.get(peer)!.seconds / seconds, 2)])),
  })),
);
