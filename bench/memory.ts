// The memory of Node and Chromium together over 5,000 pages in the browser.
import { harvest } from './whole/process.js';
import { startSite } from './whole/site.js';

const site = await startSite({ offices: 50, each: 100, pageSize: 20 });
const { memory, seconds } = await harvest('memory', site.template({ concurrency: 4 }), site.records, [
  '--engine',
  'browser',
]);
site.close();
const fifth = (at: number): number[] => memory.slice((at * memory.length) / 5, ((at + 1) * memory.length) / 5);
console.log(`${site.arrivals.length} pages, four at a time, in ${Math.round(seconds)} s`);
console.table([0, 1, 2, 3, 4].map((at) => ({ fifth: at + 1, 'peak PSS (MB)': Math.round(Math.max(...fifth(at))) })));
