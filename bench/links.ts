// A crawl of 2,000 static pages, four at a time, in processor time beside Crawlee's Cheerio crawler. PAGES sets another size.
import { startManual } from './crawl/manual.js';
import { PEER_ENV, installCrawlee } from './whole/peer.js';
import { harvest, read, rounded, startMeasured, type Measured } from './whole/process.js';

const pages = Number(process.env.PAGES ?? 2000);
const folder = installCrawlee();
const site = await startManual(pages);
const template = { start: site.url, crawl: {}, pace: { rate: 'unlimited', concurrency: 4 } };

const peer = await startMeasured([`${folder}dist/links.js`, site.url, 'cheerio.jsonl'], PEER_ENV).done;
const results = new Map<string, Measured>([['Crawlee Cheerio', peer]]);
for (const engine of ['http', 'auto']) {
  const measured = await harvest(engine, template, pages, ['--engine', engine]);
  results.set(`deepcrawl ${engine}`, measured);
  console.log(`${engine}:`, measured.summary.shortCuts);
}
site.close();

if (read('cheerio.jsonl').split('\n').length !== pages) throw new Error('Crawlee did not read every page');
if (read('http.jsonl') !== read('auto.jsonl')) throw new Error('the records of the two engines differ');
console.table(
  [...results].map(([crawler, { seconds, cpuSeconds, memory }]) => ({
    crawler,
    seconds: rounded(seconds),
    'CPU s': rounded(cpuSeconds),
    'peak MB': Math.round(Math.max(...memory)),
    '× the CPU of Cheerio': rounded(cpuSeconds / peer.cpuSeconds, 2),
  })),
);
