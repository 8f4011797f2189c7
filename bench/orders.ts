// What each order gets for a small budget, on a generated site of 10,000 pages in twenty topics.
import { loadTemplate } from '../src/template/load.js';
import { LINK_ORDERS, TOPIC_ORDERS } from '../src/template/template.js';
import { drive } from './crawl/drive.js';
import { topicalWeb } from './crawl/topical-web.js';

const SIZE = 10_000;
const BUDGET = 400;
const TOPICS = [3, 8, 14];

const site = topicalWeb(SIZE);
const byBacklinks = [...site.backlinks].sort((a, b) => b[1] - a[1]);
const hundredBest = new Set(byBacklinks.slice(0, 100).map(([url]) => url));

const rows: Record<string, Record<string, number>> = {};
for (const order of [...LINK_ORDERS, ...TOPIC_ORDERS]) {
  let [onTopic, important] = [0, 0];
  const began = performance.now();
  for (const topic of TOPICS) {
    const template = await loadTemplate({
      start: site.address(topic + 1, 300),
      crawl: {
        order,
        maxPages: BUDGET,
        topic: { keywords: site.keywords(topic), examples: [site.address(topic, 200)] },
      },
    });
    const { asked } = drive(template, site.web, { concurrency: 2 });
    onTopic += asked.filter((url) => site.topicOf(url) === topic).length;
    important += asked.filter((url) => hundredBest.has(url)).length;
  }
  const pages = TOPICS.length * BUDGET;
  rows[order] = {
    'harvest rate': Number((onTopic / pages).toFixed(2)),
    'of the 100 most linked': Math.round(important / TOPICS.length),
    'ms a page': Number(((performance.now() - began) / pages).toFixed(1)),
  };
}
console.table(rows);
