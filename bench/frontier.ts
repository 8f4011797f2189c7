// Memory, and the cost of taking the next address, as a million of them pile up in the frontier.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Frontier } from '../src/frontier/frontier.js';
import { loadTemplate } from '../src/template/load.js';
import { scramble } from '../src/text/hash.js';
import { crawlDatabase, pageAt } from './crawl/drive.js';

const LINKS_A_PAGE = 200;
const HOSTS = Array.from({ length: 10 }, (_, number) => `http://host${number}.test`);

const folder = mkdtempSync(join(tmpdir(), 'deepcrawl-bench-'));
const db = crawlDatabase(join(folder, 'frontier.sqlite'));
db.pragma('journal_mode = WAL');
db.pragma('synchronous = NORMAL');
const frontier = new Frontier(db, await loadTemplate({ start: HOSTS, crawl: {} }), { id: 1, scope: '', startedAt: 0 });

let queued = 0;
function newLink(): string {
  const name = scramble(++queued);
  return `${HOSTS[name % HOSTS.length]}/section-${name % 97}/story-${name.toString(36)}.html`;
}

const rows: Record<string, Record<string, number>> = {};
for (const mark of [10_000, 100_000, 1_000_000]) {
  const [from, began] = [queued, performance.now()];
  const takings: number[] = [];
  while (queued < mark) {
    const before = performance.now();
    const task = frontier.next()!;
    takings.push(performance.now() - before);
    db.transaction(() => frontier.learn(task, pageAt(task.url, Array.from({ length: LINKS_A_PAGE }, newLink))))();
  }
  rows[`${mark.toLocaleString('en-US')} addresses`] = {
    'µs to take the next (median)': Math.round(1000 * takings.sort((a, b) => a - b)[takings.length >> 1]!),
    'µs to queue a link': Math.round((1000 * (performance.now() - began)) / (queued - from)),
    'peak memory (MB)': Math.round(process.resourceUsage().maxRSS / 1024),
  };
}
console.table(rows);
db.close();
rmSync(folder, { recursive: true });
