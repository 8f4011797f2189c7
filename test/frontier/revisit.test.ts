import { expect, test } from '@playwright/test';
import { DAY_MS, HOME, crawlDatabase, pageAt, type Web } from '../../bench/crawl/drive.js';
import { changeRate, freshnessGain } from '../../src/frontier/freshness.js';
import { crawl, pathOf, webOf } from './support.js';

test('a 304 keeps the stored record and its links, and `all` never asks for one', async () => {
  const site = webOf({ '/': { links: ['/a'], text: 'Home', validators: { etag: '"1"' } }, '/a': { text: 'A' } });
  const unchanged: string[] = [];
  const web: Web = (task) => {
    if (task.kind !== 'page' || task.validators?.etag !== '"1"') return site(task);
    unchanged.push(pathOf(task.url));
    return pageAt(task.url, [], { status: 304 });
  };
  const db = crawlDatabase();
  const first = await crawl({ revisit: 'changed' }, web, { db });
  expect((await crawl({ revisit: 'changed' }, web, { db, run: 2 })).records).toEqual(first.records);
  await crawl({ revisit: 'all' }, web, { db, run: 3 });
  expect(unchanged).toEqual(['/']);
});

test('adaptive spends its budget on pages that change, and keeps the records of the rest', async () => {
  const paths = Array.from({ length: 40 }, (_, number) => `/${number}`);
  const busy = ['/11', '/32'];
  const siteOn = (day: number) => ({
    '/': paths,
    ...Object.fromEntries(paths.map((path) => [path, { text: `${path} ${busy.includes(path) ? day : ''}` }])),
  });
  const db = crawlDatabase();
  for (let run = 1; run <= 8; run++) await crawl({ revisit: 'adaptive' }, siteOn(run), { db, run });
  const last = await crawl({ revisit: 'adaptive', maxPages: 3 }, siteOn(9), { db, run: 9 });
  expect(last.asked).toEqual(['/', ...busy]);
  expect(last.records).toEqual((await crawl({}, siteOn(9))).records);
  expect(last.limited).toBe(true);
});

test('adaptive finds new pages, and lets go of those that are no longer linked', async () => {
  const db = crawlDatabase();
  await crawl({}, { '/': ['/hub', '/kept', '/also'], '/hub': ['/old'] }, { db });
  const run = await crawl({ revisit: 'adaptive', maxPages: 2 }, { '/': ['/kept', '/also', '/new'] }, { db, run: 2 });
  expect(run.asked).toEqual(['/', '/new']);
  expect(run.paths).toEqual(['/', '/also', '/kept', '/new']);
});

test('the change rate allows for changes that fell between two visits', () => {
  const daily = { firstAt: 0, lastAt: 1000 * DAY_MS, revisits: 1000, changes: 632 };
  expect(changeRate(daily, DAY_MS) * DAY_MS).toBeCloseTo(1, 2);
});

test('a page that never changes gets its turn in the end', () => {
  const seen = { firstAt: 0, lastAt: 20 * DAY_MS, revisits: 20 };
  const restless = freshnessGain({ ...seen, changes: 20 }, 21 * DAY_MS, DAY_MS);
  expect(freshnessGain({ ...seen, changes: 0 }, 22 * DAY_MS, DAY_MS)).toBeLessThan(restless);
  expect(freshnessGain({ ...seen, changes: 0 }, 40 * DAY_MS, DAY_MS)).toBeGreaterThan(restless);
});

test('adaptive keeps the pages behind a redirect, a sitemap or a start that it has no room to fetch', async () => {
  const site = webOf({ '/': ['/a', '/dir'], '/dir': { url: '/dir/' }, '/dir/': ['/dir/leaf'], '/two': ['/b'] });
  const web: Web = (task) =>
    task.kind === 'page' ? site(task) : { kind: 'sitemap', pages: [`${HOME}/orphan`], sitemaps: [] };
  const options = { db: crawlDatabase(), concurrency: 3, more: { start: [`${HOME}/`, `${HOME}/two`] } };
  const whole = await crawl({ sitemaps: true }, web, options);
  const run = await crawl({ sitemaps: true, revisit: 'adaptive', maxPages: 1 }, web, { ...options, run: 2 });
  expect(run.asked).toEqual(['/robots.txt', '/']);
  expect(run.records).toEqual(whole.records);
});
