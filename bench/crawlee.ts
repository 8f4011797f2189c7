// One job by deepcrawl's two engines and by Crawlee's three crawlers: 1,000 detail pages behind a form, four at a time.
import { findBrowser } from '../src/session/browser/executable.js';
import { PEER_ENV, installCrawlee } from './whole/peer.js';
import { harvest, read, rounded, startMeasured, type Measured } from './whole/process.js';
import { startSite } from './whole/site.js';

const PEERS = ['playwright', 'adaptive', 'cheerio'];
const folder = installCrawlee();

const site = await startSite({ offices: 20, each: 50, pageSize: 20 });
const results = new Map<string, Measured>();
for (const engine of ['auto', 'browser'])
  results.set(engine, await harvest(engine, site.template({ concurrency: 4 }), site.records, ['--engine', engine]));
const browser = (await findBrowser(false))?.executablePath;
for (const peer of PEERS) {
  const args = [`${folder}dist/job.js`, peer, `${site.url}/`, `${peer}.jsonl`, ...(browser ? [browser] : [])];
  results.set(peer, await startMeasured(args, PEER_ENV).done);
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
