import { expect, test } from '@playwright/test';
import fc from 'fast-check';
import { HOME, crawlDatabase, pageAt, seeded, type Web } from '../../bench/crawl/drive.js';
import { Frontier } from '../../src/frontier/frontier.js';
import { crawlFacts } from '../../src/store/crawl-facts.js';
import { loadTemplate } from '../../src/template/load.js';
import { LINK_ORDERS } from '../../src/template/template.js';
import { crawl, prose, webOf } from './support.js';

test('follows links within its hosts and globs, each page once', async () => {
  const links = [
    '/guide/a',
    '/guide/a#b',
    '/guide/print/a',
    '/guidebook',
    '/guide/é',
    '/guide/.x',
    'http://other.test/guide/b',
  ];
  const { asked, limited } = await crawl(
    { include: ['/guide/**'], exclude: ['**/print/**', '/guide/é'] },
    { '/': links },
  );
  expect(asked).toEqual(['/', '/guide/a', '/guide/.x']);
  expect(limited).toBe(false);
});

test('maxPages is a limit only if it cuts something off, and a skipped page costs none of it', async () => {
  const site = webOf({ '/': ['/secret', '/a', '/b'] });
  const web: Web = (task) =>
    task.url.endsWith('secret') ? { kind: 'skipped', url: task.url, reason: 'robots' } : site(task);
  expect(await crawl({ maxPages: 3 }, web)).toMatchObject({ paths: ['/', '/a', '/b'], limited: false, gaps: [] });
  expect(await crawl({ maxPages: 2 }, web)).toMatchObject({ paths: ['/', '/a'], limited: true });
});

test('a failed page is a gap, and so is a dead start, but a dead link is a record', async () => {
  const site = webOf({ '/': ['/broken', '/gone'] });
  const run = await crawl({}, (task) =>
    task.url.endsWith('broken') ? { kind: 'failed', reason: 'timed out' } : site(task),
  );
  expect(run.gaps).toMatchObject([{ query: `${HOME}/broken`, reason: 'timed out' }]);
  expect(run.records['/gone']).toMatchObject({ status: 404, depth: 1 });
  expect((await crawl({}, {})).gaps).toMatchObject([{ reason: 'the start page answered 404' }]);
});

test('a redirect gives one record, under the address where it ends, and is among the facts', async () => {
  const db = crawlDatabase();
  const site = {
    '/': ['/old', '/older', '/new', '/out', '/gone'],
    '/old': { url: '/new' },
    '/older': { url: '/new' },
    '/out': { url: '/private/x' },
    '/new': { links: ['/gone'], searchForms: 2 },
  };
  const { paths } = await crawl({ exclude: ['/private/**'] }, site, { db, concurrency: 3 });
  expect(paths).toEqual(['/', '/gone', '/new']);
  expect(crawlFacts(db, 1)).toEqual({
    deadLinks: [{ url: `${HOME}/gone`, status: 404, heldBy: [`${HOME}/`, `${HOME}/new`] }],
    redirects: [
      { from: `${HOME}/old`, to: `${HOME}/new` },
      { from: `${HOME}/older`, to: `${HOME}/new` },
      { from: `${HOME}/out`, to: `${HOME}/private/x` },
    ],
    searchForms: [{ url: `${HOME}/new`, count: 2 }],
  });
});

test('sitemaps add orphans at depth 1, and endless indexes are a gap', async () => {
  const web: Web = ({ kind, url }) => {
    if (kind === 'page') return pageAt(url, []);
    return { kind, pages: [`${HOME}/orphan`, 'http://other.test/'], sitemaps: [`${url}x`, 'http://cdn.test/map.xml'] };
  };
  const run = await crawl({ sitemaps: true }, web);
  expect(run.records).toMatchObject({ '/': { depth: 0 }, '/orphan': { depth: 1 } });
  expect(run.paths).toHaveLength(2);
  expect(run.gaps).toMatchObject([{ reason: expect.stringContaining('nested more than 5 deep') }]);
  expect(run.warnings).toEqual([expect.stringContaining('cdn.test')]);
});

test('of near-duplicates, the one nearest to the start is the original', async () => {
  const story = prose('story');
  const site = {
    '/': ['/print', '/story', '/other', '/empty', '/void'],
    '/print': ['/print/story'],
    '/print/story': { text: `${story} Printed on 3 March.` },
    '/story': { text: story },
    '/other': { text: prose('other') },
    '/empty': { text: '' },
    '/void': { text: '' },
  };
  const { records } = await crawl({ order: 'depth' }, site);
  const copies = Object.values(records).filter((record) => record.duplicateOf);
  expect(copies).toMatchObject([{ url: `${HOME}/print/story`, duplicateOf: `${HOME}/story` }]);
});

test('records do not depend on the order, on which task ends first, or on a kill', async () => {
  const node = fc.record({ links: fc.array(fc.nat(14), { maxLength: 4 }), text: fc.nat(8), moved: fc.nat(6) });
  const property = fc.asyncProperty(
    fc.array(node, { minLength: 12, maxLength: 12 }),
    fc.constantFrom(...LINK_ORDERS, undefined),
    fc.option(fc.integer({ min: 1, max: 4 }), { nil: undefined }),
    fc.nat(12),
    async (nodes, order, maxDepth, killAfter) => {
      const path = (number: number) => (number === 0 ? '/' : `/${number}`);
      const site = Object.fromEntries(
        nodes.map(({ links, text, moved }, at) => [
          path(at),
          moved === 0 ? { url: path(at + 1) } : { links: links.map(path), text: prose(String(text), 20) },
        ]),
      );
      const limit = maxDepth && { maxDepth };
      const plain = await crawl({ order: 'breadth', ...limit }, site);
      const options = { db: crawlDatabase(), concurrency: 4, random: seeded(String(killAfter)) };
      const killed = await crawl({ ...(order && { order }), ...limit }, site, { ...options, killAfter });
      const resumed = await crawl({ ...(order && { order }), ...limit }, site, options);
      expect({ ...killed.records, ...resumed.records }).toEqual(plain.records);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 250 });
});

test('a resumed crawl asks again only for what was open, and keeps to maxPages', async () => {
  const site = { '/': ['/a', '/b', '/c', '/d', '/e'] };
  const db = crawlDatabase();
  expect((await crawl({ maxPages: 4 }, site, { db, concurrency: 2, killAfter: 2 })).asked).toEqual(['/', '/a', '/b']);
  expect((await crawl({ maxPages: 4 }, site, { db, concurrency: 2 })).asked).toEqual(['/b', '/c']);
});

test('open tasks are spread over hosts, and a closed host gets no more', async () => {
  const start = ['a', 'b'].flatMap((host) => [1, 2, 3].map((page) => `http://${host}.test/${page}`));
  const frontier = new Frontier(crawlDatabase(), await loadTemplate({ start, crawl: {} }), {
    id: 1,
    scope: '',
    startedAt: 0,
  });
  expect([frontier.next()?.url, frontier.next()?.url]).toEqual(['http://a.test/1', 'http://b.test/1']);
  frontier.closeHost('a.test');
  expect([1, 2, 3].map(() => frontier.next()?.url)).toEqual(['http://b.test/2', 'http://b.test/3', undefined]);
});

test('shards divide the hosts, and say so when a link crosses over', async () => {
  const template = await loadTemplate({ start: ['http://a.test/', 'http://b.test/'], crawl: {} });
  const shard = { index: 2, count: 2 };
  const frontier = new Frontier(crawlDatabase(), template, { id: 1, scope: '', startedAt: 0, shard });
  const task = frontier.next()!;
  frontier.learn(task, pageAt(task.url, ['http://a.test/page']));
  expect([task.url, frontier.next()]).toEqual(['http://b.test/', undefined]);
  expect(frontier.account().warnings).toEqual([expect.stringContaining('a.test')]);
});
