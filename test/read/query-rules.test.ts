import { expect, test } from '@playwright/test';
import { newHabits } from '../../src/read/checks/habits.js';
import { judgeQuery, mayLackPager, reachesCap } from '../../src/read/checks/query.js';

/** Each page is a string, with one character for each row. `total` may differ from page to page. */
function reading(pages, { total = null, precision = 'exact', ending = 'no more pages', objection, ...more } = {}) {
  const keys = pages.flatMap((page) => page.split(''));
  const totalOn = (at) => (total === null ? null : { count: [total].flat()[at] ?? total, precision });
  return {
    pages: pages.map((page, at) => ({
      url: '',
      signature: page,
      newRows: page.length,
      total: totalOn(at),
      keptFields: [],
    })),
    keys,
    hasRepeats: new Set(keys).size < keys.length,
    isCapped: false,
    ending: { kind: ending, objection, pages: 'pages: { next: a }' },
    ...more,
  };
}

const twice = (each) => [each, each];
const habitsWith = (more) => ({ ...newHabits({ details: [] }), longestPage: 3, fullPages: new Set([3]), ...more });
const COUNTED = { results: { key: ['id'], total: {} } };
const DEAD_MORE = { ending: 'no new rows', objection: 'More brought nothing' };

for (const [name, readings, verdict, more] of [
  ['rows that meet the total', [reading(['abc', 'd'], { total: 4 })], 'whole'],
  ['no total and no pager', [reading(['abc', 'd'])], 'whole'],
  ['a cap', [reading(['abc'], { total: 3, isCapped: true })], 'capped'],
  ['too few rows', [reading(['abc'], { total: 5 })], 'ask again'],
  ['too few rows twice', twice(reading(['abc'], { total: 5 })), 'short'],
  ['too few rows, then all', [reading(['abc'], { total: 4 }), reading(['abc', 'd'], { total: 4 })], 'whole'],
  ['far fewer rows than an estimate', twice(reading(['abc'], { total: 9, precision: 'about' })), 'short'],
  ['nearly as many rows as an estimate', [reading(['abc', 'de'], { total: 6, precision: 'about' })], 'whole'],
  ['just as many rows as "4+"', twice(reading(['abc', 'd'], { total: 4, precision: 'over' })), 'short'],
  ['a total that falls, and is met', [reading(['abc', 'e'], { total: [5, 4] })], 'ask again'],
  ['a row that comes twice', [reading(['abc', 'c'])], 'ask again'],
  ['a row that the site lists twice', twice(reading(['abc', 'c'])), 'whole'],
  [
    'readings that make up the total',
    [reading(['abc', 'c'], { total: 4 }), reading(['abd', 'd'], { total: 4 })],
    'whole',
  ],
  ['rows that keep moving', [reading(['abc', 'c'], { total: 4 }), reading(['bca', 'a'], { total: 4 })], 'unstable'],
  [
    'with no key, readings that only together make up the total',
    [reading(['abc', 'c'], { total: 4 }), reading(['abd'], { total: 4 })],
    'ask again',
    { results: { key: [] } },
  ],
  ['a live Next after a short page', [reading(['abc', 'd'], { ending: 'empty page' })], 'whole'],
  ['a live Next after a full page', [reading(['abc'], { ending: 'empty page' })], 'ask again'],
  ['a live Next after a full page, twice', twice(reading(['abc'], { ending: 'empty page' })), 'whole'],
  ['a More that brings nothing, twice', twice(reading(['abc'], DEAD_MORE)), 'end-has-witness'],
  ['a full page with no pager', [reading(['abc'], { needsSecondLook: true })], 'ask again'],
  ['a full page with no pager, twice', twice(reading(['abc'], { needsSecondLook: true })), 'whole'],
  ['a pager that the template misses', twice(reading(['abc'], { ending: 'unnamed pager' })), 'pager-is-named'],
  ['a total that has gone', [reading(['abc', 'd'])], 'ask again', COUNTED],
  ['a total that stays away', twice(reading(['abc', 'd'])), 'total-is-stated', COUNTED],
  ['nothing found', [reading([''])], 'whole'],
  ['nothing found where the last run had rows', [reading([''])], 'ask again', { hadRows: true }],
  ['nothing found there twice', twice(reading([''])), 'whole', { hadRows: true }],
] as const) {
  test(`${name}: ${verdict}`, () => {
    const given = judgeQuery({ readings, results: { key: ['id'] }, hadRows: false, habits: habitsWith(), ...more });
    expect(given.kind === 'gap' ? given.check : given.kind).toBe(verdict);
  });
}

test('only a full last page with no total may lack its pager', () => {
  const lacks = (pages, options) => mayLackPager(reading(pages, options), habitsWith());
  expect([lacks(['abc', 'def']), lacks(['abc', 'de']), lacks(['abc', 'def'], { total: 6 })]).toEqual([
    true,
    false,
    false,
  ]);
});

test('an estimate above the cap is no cut, and a total above it is', () => {
  const reaches = (count, precision) => reachesCap(10, { count, precision }, 100);
  const given = [reaches(101, 'exact'), reaches(100, 'exact'), reaches(100, 'over'), reaches(500, 'about')];
  expect(given).toEqual([true, false, true, false]);
});
