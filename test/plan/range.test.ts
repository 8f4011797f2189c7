import { expect, test } from '@playwright/test';
import { seeded } from '../../bench/plan/drive.js';
import { formOf } from '../../bench/plan/site.js';
import type { Row } from '../../bench/plan/site.js';
import type { QueryTask } from '../../src/model/task.js';
import { KINDS, isComplete, kinds, register, rowsOf, run, years } from './register.js';

const random = seeded(1);
const rows = rowsOf(5000, (at) => ({ year: Math.floor(random() * 4000), kind: KINDS[at % 4] }));
const range = years(0, 3999);
const byYear = (a: Row, b: Row) => Number(a.year) - Number(b.year);
const cap = 100;

for (const totals of [true, false]) {
  const manner = totals ? 'with totals' : 'without totals';

  test(`unsorted rows cost under 1.6 times the floor ${manner}`, () => {
    const outcome = run(register(rows, { cap, totals }), [range]);
    expect([isComplete(outcome), outcome.held.size]).toEqual([true, 5000]);
    expect(outcome.queries).toBeLessThan(1.6 * 50);
  });

  // With no total, a sorted list is no proof of the stretch that it has passed.
  const most = totals ? 1.1 : 1.7;
  test(`sorted rows cost under ${most} times the floor ${manner}, in either direction`, () => {
    for (const sorted of [rows.toSorted(byYear), rows.toSorted(byYear).reverse()]) {
      const outcome = run(register(sorted, { cap, totals }), [range]);
      expect([isComplete(outcome), outcome.held.size]).toEqual([true, 5000]);
      expect(outcome.queries).toBeLessThanOrEqual(most * 50);
    }
  });

  test(`a site that sorts only the rows that it kept is found out ${manner}`, () => {
    const outcome = run(register(rows, { cap, totals, arrange: (kept) => kept.toSorted(byYear) }), [range]);
    expect([isComplete(outcome), outcome.held.size]).toEqual([true, 5000]);
  });

  for (const field of ['year', undefined]) {
    test(`an ignored range soon ends in a gap ${manner}, ${field ? 'with' : 'without'} a field`, () => {
      const { gaps, queries } = run(register(rows, { cap, totals, find: () => rows }), [years(0, 3999, { field })]);
      expect(gaps.map(({ reason }) => reason)).toEqual([expect.stringContaining('the filter did not take')]);
      expect(queries).toBeLessThan(20);
    });
  }

  test(`a cap that the template does not declare is learned ${manner}`, () => {
    const outcome = run(register(rows, { cap, totals, capping: 'hidden' }), [range]);
    expect([isComplete(outcome), outcome.held.size]).toEqual([true, 5000]);
    expect(outcome.queries).toBeLessThan(1.6 * 50);
    expect(outcome.warnings.join()).toContain('set results.cap to 100');
  });
}

test('one step over the cap is one gap, until another split opens it', () => {
  const site = register(
    [
      ...rows.filter(({ year }) => year !== 77),
      ...rowsOf(118, (at) => ({ id: `x${at}`, year: 77, kind: KINDS[at % 4] })),
    ],
    { cap },
  );
  const stuck = run(site, [range]);
  expect(stuck.gaps).toMatchObject([
    { query: 'From: 77, To: 77', reason: 'has 118 and the site shows 100; add a split' },
  ]);
  expect(stuck.planner.outlook().expectedRecords).toBe(stuck.held.size + 18);
  expect(isComplete(run(site, [range, kinds]))).toBe(true);
});

test('a step with exactly the cap is whole if its total says so', () => {
  const outcome = run(
    register(
      rowsOf(300, (at) => ({ year: at % 3, kind: 'red' })),
      { cap },
    ),
    [years(0, 2), kinds],
  );
  expect([isComplete(outcome), outcome.tasks.some(({ kind }) => kind === 'options')]).toEqual([true, false]);
});

test('crowded first steps are not taken for an ignored range', () => {
  const crowded = [
    ...rowsOf(600, (at) => ({ id: `x${at}`, year: Math.floor(at / 120) })),
    ...rowsOf(50, () => ({ year: 9 })),
  ];
  const { gaps, held } = run(register(crowded, { cap, totals: false }), [years(0, 9, { field: undefined })]);
  expect([gaps.length, held.size]).toEqual([5, 550]);
});

test('values that fall between two steps are a gap', () => {
  const site = register(
    rows.map((row) => ({ ...row, year: Number(row.year) / 10 })),
    { cap },
  );
  expect(run(site, [years(0, 400)]).gaps).toHaveLength(1);
});

test('no query is wider than maxSpan, wherever the range stands among the splits', () => {
  const narrow = years(0, 3999, { maxSpan: 365 });
  for (const splits of [[narrow], [kinds, narrow]]) {
    const outcome = run(register(rows, { cap, totals: false, capping: 'refuses' }), splits);
    const forms = outcome.tasks.filter((task) => task.kind === 'query').map(formOf);
    expect(Math.max(...forms.map(({ From, To }) => Number(To) - Number(From) + 1))).toBeLessThanOrEqual(365);
    expect([isComplete(outcome), outcome.held.size]).toEqual([true, 5000]);
  }
});

test('a query that will be split is not paged through, unless the list is sorted', () => {
  const policies = (listed: Row[]) =>
    run(register(listed, { cap, pageSize: 20 }), [range]).tasks.map((task) => (task as QueryTask).whenCapped);
  expect(new Set(policies(rows))).toEqual(new Set(['stop']));
  expect(new Set(policies(rows.toSorted(byYear)).slice(1))).toEqual(new Set(['read']));
});

test('rows lost between pages are found by queries of one page', () => {
  const outcome = run(register(rows.slice(0, 190), { cap: 500, pageSize: 40, unstable: true }), [range]);
  expect([isComplete(outcome), outcome.held.size]).toEqual([true, 190]);
  expect(outcome.queries).toBeLessThan(15);
});

test('idle workers get lanes of their own when there is much to read', () => {
  const outcome = run(register(rows, { cap: 20 }), [range], { concurrency: 24 });
  expect(outcome.parallelism).toBeGreaterThan(5);
  expect(outcome.queries).toBeLessThan(1.9 * 250);
});
