import { setMaxListeners } from 'node:events';
import { expect, test } from '@playwright/test';
import fc from 'fast-check';
import { retryAfterMs } from '../../src/gate/gate.js';
import { MemoryHostLimits } from '../../src/gate/host-limits.js';
import { HostQueue } from '../../src/gate/host-queue.js';
import { parseRobots } from '../../src/gate/robots.js';
import { AutoThrottle } from '../../src/gate/auto-throttle.js';

const against = (text, path) => parseRobots(Buffer.from(text)).ruleAgainst(new URL(path, 'http://127.0.0.1'));

test("deepcrawl's own groups replace those for everyone, and the longest rule wins", () => {
  const text =
    '\uFEFFUser-agent: *\nDisallow: /\n\nUser-Agent: other\nuser-agent: DeepCrawl/2\nDisallow: /a # note\nAllow: /a/b\nDisallow: /*.pdf$\rDisallow: /ツ';
  expect(['/', '/a', '/a/b', '/x.pdf', '/x.pdf?y', '/%E3%83%84', '/%61'].map((path) => against(text, path))).toEqual([
    undefined,
    'Disallow: /a',
    undefined,
    'Disallow: /*.pdf$',
    undefined,
    'Disallow: /ツ',
    'Disallow: /a',
  ]);
});

test('a wildcard rule matches just what the same regular expression does', () => {
  const text = (units) => fc.string({ unit: fc.constantFrom(...units), maxLength: 7 });
  fc.assert(
    fc.property(text(['a', 'b', '*']), fc.boolean(), text(['a', 'b']), (rule, anchored, path) => {
      const pattern = `/${rule}${anchored ? '$' : ''}`;
      const expected = new RegExp(`^${pattern.replaceAll('*', '.*')}`).test(`/${path}`);
      expect(against(`User-agent: *\nDisallow: ${pattern}`, `/${path}`) !== undefined).toBe(expected);
    }),
    { seed: 1, numRuns: 2000 },
  );
});

test('Crawl-delay and sitemaps are read', () => {
  const robots = parseRobots(Buffer.from('Sitemap: http://127.0.0.1/s.xml\nUser-agent: *\nCrawl-delay: 2.5'));
  expect(robots).toMatchObject({ crawlDelayMs: 2500, sitemaps: ['http://127.0.0.1/s.xml'] });
});

test('a Crawl-delay is for the agents named just before it', () => {
  const delay = (text) =>
    parseRobots(Buffer.from(text.replaceAll('A ', 'User-agent: ').replaceAll('D ', 'Crawl-delay: '))).crawlDelayMs;
  expect(
    ['A deepcrawl\nD 5\nA *\nD 1', 'A *\nD 10\nA other\nD 1', 'A other\nD 600\nA *\nDisallow: /x'].map(delay),
  ).toEqual([5000, 10_000, 0]);
});

test("Retry-After is seconds, or a date by the site's clock", () => {
  expect(retryAfterMs({ headers: { 'retry-after': '7' } })).toBe(7000);
  expect(
    retryAfterMs({
      headers: { 'retry-after': 'Mon, 01 Jan 2001 00:01:00 GMT', date: 'Mon, 01 Jan 2001 00:00:00 GMT' },
    }),
  ).toBe(60_000);
  expect(retryAfterMs({ headers: { 'retry-after': 'soon' } })).toBeUndefined();
});

test('the pace eases off when latency or errors rise, and recovers', () => {
  const throttle = new AutoThrottle();
  const answer = (count, path, ms) =>
    Array.from({ length: count }, () => throttle.answered(new URL(path, 'http://127.0.0.1'), ms));
  answer(5, '/item/1', 100);
  answer(5, '/search', 3000);
  expect(throttle.easeMs).toBe(0);
  answer(3, '/item/2', 3000);
  expect(throttle.easeMs).toBeGreaterThan(1000);
  answer(1, '/item/3', 100);
  expect(throttle.easeMs).toBeGreaterThan(500);
  answer(50, '/item/3', 100);
  expect(throttle.easeMs).toBe(0);
  for (const path of ['/item/1', '/item/2', '/item/2', '/never?a', '/never?b'])
    throttle.failed(new URL(path, 'http://127.0.0.1'), 1000);
  expect(throttle.easeMs).toBe(750);
});

test('polling gets one slot in five, and a paused or blocked host holds up no other', async () => {
  const book = new MemoryHostLimits();
  const { signal } = new AbortController();
  setMaxListeners(0, signal);
  const leaving = new AbortController();
  await book.pause('paused', 60_000);
  const stuck = new HostQueue('paused', book, () => 0).turn(leaving.signal).catch(() => 'left');

  const queue = new HostQueue('busy', book, () => 1);
  const order = [];
  const kinds = ['P', 'P', 'P', ...Array.from({ length: 8 }, () => 'w')];
  await Promise.all(kinds.map((kind) => queue.turn(signal, kind === 'P').then(() => order.push(kind))));
  expect(order.join('')).toBe('wwwwPwwwwPP');

  leaving.abort();
  expect(await stuck).toBe('left');
  await book.block('busy', 'it said no');
  await expect(queue.turn(signal)).rejects.toThrow('it said no');
});
