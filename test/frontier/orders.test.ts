import { expect, test } from '@playwright/test';
import { HOME, crawlDatabase, drive, pageAt, type Web } from '../../bench/crawl/drive.js';
import { topicalWeb } from '../../bench/crawl/topical-web.js';
import { loadTemplate } from '../../src/template/load.js';
import { TOPIC_ORDERS } from '../../src/template/template.js';
import { crawl, pathOf, prose } from './support.js';

const SITE = {
  '/': ['/x/y/a', '/b', '/c'],
  '/x/y/a': ['/a1', '/shared'],
  '/b': ['/b1', '/b2', '/b3', '/b4', '/shared'],
};

for (const [order, first] of Object.entries({
  breadth: ['/x/y/a', '/b', '/c', '/a1'],
  depth: ['/x/y/a', '/a1', '/shared', '/b'],
  backlinks: ['/x/y/a', '/b', '/shared', '/c'],
  forwardlinks: ['/x/y/a', '/b', '/shared', '/b1'],
  location: ['/b', '/c', '/b1', '/b2'],
  pagerank: ['/x/y/a', '/a1', '/shared', '/b'],
  hits: ['/x/y/a', '/b', '/shared', '/b1'],
})) {
  test(`${order} takes pages in its own order`, async () => {
    expect((await crawl({ order, maxPages: 5 }, SITE)).asked).toEqual(['/', ...first]);
  });
}

const TRAPS: Record<string, (path: string) => { links: string[]; text: string }> = {
  '/calendar/2024-01': (path) => {
    const [year, month] = path.match(/\d+/g)!.map(Number);
    const shifted = (by: number) => `/calendar/${new Date(Date.UTC(year!, month! - 1 + by)).toISOString().slice(0, 7)}`;
    const days = Array.from({ length: 28 }, (_, day) => `${shifted(0)}-${day + 1}`);
    return { links: [shifted(-1), ...days, shifted(1)], text: `Nothing is planned for ${path}` };
  },
  '/files/': () => ({ links: ['docs/', 'media/', 'shared/'], text: 'This folder is empty.' }),
  '/shop?all': (path) => ({
    links: 'abcdefgh'.split('').map((filter) => `${path}&${filter}=1`),
    text: prose(path, 20),
  }),
  '/wander/on': (path) => ({ links: prose(path, 8).split(' '), text: prose(path, 20) }),
};

for (const [entrance, trap] of Object.entries(TRAPS)) {
  test(`with no order, the trap at ${entrance} cannot starve a long archive`, async () => {
    const web: Web = ({ url }) => {
      const path = pathOf(url);
      const number = Number(/^\/archive\/(\d+)$/.exec(path)?.[1]);
      const stories = [1, 2, 3, 4, 5].map((nth) => `/item/${number * 10 + nth}`);
      const text = prose(path, 20);
      if (number <= 20) return pageAt(url, [entrance, ...stories, `/archive/${Math.min(20, number + 1)}`], { text });
      if (path === '/' || path.startsWith('/item/')) return pageAt(url, [entrance, '/archive/1'], { text });
      return pageAt(url, trap(path).links, { text: trap(path).text });
    };
    const { paths } = await crawl({ maxPages: 300 }, web);
    expect(paths.filter((path) => path.startsWith('/item/'))).toHaveLength(100);
  });
}

test.describe('with a topic', () => {
  const site = topicalWeb(3000);
  const topic = { keywords: site.keywords(7), examples: [site.address(7, 100)] };
  const templateFor = (order?: string) =>
    loadTemplate({ start: site.address(2, 100), crawl: { ...(order && { order }), maxPages: 120, topic } });
  const harvest = (asked: string[]) => asked.filter((url) => site.topicOf(url) === 7).length;
  const harvestOf = async (order?: string) => harvest(drive(await templateFor(order), site.web).asked);

  for (const order of TOPIC_ORDERS) {
    test(`${order} harvests more than breadth`, async () => {
      expect(await harvestOf(order)).toBeGreaterThan(await harvestOf('breadth'));
    });
  }

  test('the default order stays on topic after a kill', async () => {
    const db = crawlDatabase();
    drive(await templateFor(), site.web, { db, killAfter: 30 });
    const { asked } = drive(await templateFor(), site.web, { db });
    expect(harvest(asked) / asked.length).toBeGreaterThan(0.5);
  });

  test('minRelevance drops pages and prunes their links, but not those of the start', async () => {
    const pages = {
      '/': { links: ['/fire', '/food'], text: '首页' },
      '/fire': { links: ['/more'], text: '这座火山在去年喷发了。' },
      '/more': { text: '火山口很深。火山很高。' },
      '/food': { links: ['/hidden'], text: '火锅和山药都很好吃。' },
    };
    const run = await crawl({ topic: { keywords: ['火山'], minRelevance: 0.1 } }, pages);
    expect(run.paths).toEqual(['/fire', '/more']);
    expect(run.asked).not.toContain('/hidden');
  });

  test('examples come first and define relevance, and a dead one is a warning', async () => {
    const pages = {
      '/': { links: ['/near', '/far'], text: 'Welcome' },
      '/example': { text: 'Volcanoes pour lava and ash.' },
      '/near': { text: 'The ash of a volcano.' },
      '/far': { text: 'The price of a loaf.' },
    };
    const run = await crawl({ topic: { examples: [`${HOME}/example`, `${HOME}/gone`] } }, pages, { concurrency: 4 });
    expect(run.asked.slice(0, 2)).toEqual(['/example', '/gone']);
    expect(run.records).toMatchObject({
      '/example': { relevance: 1 },
      '/near': { relevance: 0.707 },
      '/far': { relevance: 0 },
    });
    expect(run.warnings).toEqual([expect.stringContaining('/gone')]);
  });
});
