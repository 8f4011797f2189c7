import { expect, test } from '@playwright/test';
import { load } from 'cheerio';
import fc from 'fast-check';
import { MOST_COUNTED, profileFields } from '../../src/output/report/field-profile.js';
import { html, link } from '../../src/output/report/html.js';
import { percent } from '../../src/output/report/parts.js';
import { landmarks } from '../../src/output/report/range-axis.js';

const SEEDED = { seed: 1, numRuns: 200 };

test('any text comes back from an attribute and an element as it went in', () => {
  const pieces = fc.constantFrom('<', '>', '"', "'", '&', '&amp;', '</p>', '<!--', ' ', '\n', 'a', '${x}', '中');
  const property = fc.property(fc.string({ unit: pieces }), (text) => {
    const $ = load(String(html`<p title="${text}">${[text, html`<b>${text}</b>`]}</p>`));
    expect([$('p').attr('title'), $('p').text(), $('body *').length]).toEqual([text, text + text, 2]);
  });
  fc.assert(property, SEEDED);
});

test('only http and https addresses become links, and without their passwords', () => {
  const href = (text) => load(String(link(text)))('a').attr('href');
  for (const text of [
    'javascript:alert(1)',
    'data:text/html,x',
    'file:///x',
    '//example.org',
    'http://',
    'https://a b',
  ])
    expect(href(text)).toBeUndefined();
  expect(href('HTTPS://me:word@example.org/"x')).toBe('https://example.org/%22x');
});

test('the commonest values are counted exactly, though they come after very many others', () => {
  const rare = Array.from({ length: 20 * MOST_COUNTED }, (_, at) => `rare ${at}`);
  const values = [...rare, ...rare.flatMap((text, at) => (at % 50 === 0 ? ['a', 'b', 'a', null] : `${text}!`))];
  const profile = profileFields(() => values.map((value) => ({ value }))).get('value');
  expect(profile.commonest()).toEqual([
    ['a', 800],
    ['b', 400],
  ]);
  expect(profile.filled).toBe(values.length - 400);
  expect(profile.distinct).toBeLessThanOrEqual(MOST_COUNTED);
});

test('long texts that begin alike are told apart, and a list counts by its items', () => {
  const long = 'x'.repeat(300);
  const records = [
    { text: `${long}a`, tags: ['red', 'blue'] },
    { text: `${long}b`, tags: ['red'] },
    { text: `${long}b`, tags: [] },
  ];
  const profiles = profileFields(() => records);
  expect(profiles.get('text').commonest()).toEqual([2, 1].map((count) => [`${'x'.repeat(200)}…`, count]));
  expect([profiles.get('tags').filled, profiles.get('tags').commonest()]).toEqual([
    2,
    [
      ['red', 2],
      ['blue', 1],
    ],
  ]);
});

test('a share is never rounded to all or to none', () => {
  expect([0, 0.0001, 0.5, 0.9999, 1].map(percent)).toEqual(['0%', '<1%', '50%', '99%', '100%']);
});

test('any range of dates or numbers gets a few landmarks within it', () => {
  const width = fc.integer({ min: 1, max: 21 }).map((power) => 2 ** power);
  const property = fc.property(fc.integer({ min: -1e6, max: 1e6 }), width, (from, hours) => {
    for (const [unit, step] of [
      ['date', 3_600_000],
      ['number', 0.25],
    ]) {
      const [lo, hi] = [from * step, (from + hours) * step];
      const places = landmarks(lo, hi, { unit }).map(([place]) => place);
      expect(places.length).toBeGreaterThan(0);
      expect(places.length).toBeLessThan(10);
      expect(places.filter((place) => place < lo || place > hi)).toEqual([]);
    }
  });
  fc.assert(property, SEEDED);
});
