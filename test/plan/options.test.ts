import { expect, test } from '@playwright/test';
import { drive, templateOf } from '../../bench/plan/drive.js';
import { describeTask } from '../../src/model/task.js';
import { KINDS, isComplete, kinds, list, register, rowsOf, run, years } from './register.js';

const rows = rowsOf(61, (at) => ({ kind: KINDS[at % 4], year: at }));
const blank = { id: 'blank', kind: null, year: 5 };

test('a row with no option is a gap, told by the total or by the whole', () => {
  expect(run(register([...rows, blank]), [kinds]).gaps).toMatchObject([
    { reason: expect.stringContaining('has 62 and its parts hold 61') },
  ]);
  expect(run(register([blank, ...rows], { totals: false }), [kinds]).gaps).toMatchObject([
    { reason: expect.stringContaining('showed 1 that none') },
  ]);
});

test('the next split rescues a row with no option', () => {
  const outcome = run(register([...rows, blank]), [kinds, years(0, 99)]);
  expect([isComplete(outcome), outcome.held.size]).toEqual([true, 62]);
});

test('the unread pages of the whole are read before a gap is owned up to', () => {
  const outcome = run(register(rows.toSpliced(15, 0, blank), { pageSize: 5 }), [kinds]);
  expect([isComplete(outcome), outcome.held.size]).toEqual([true, 62]);
});

test('options that overlap do not make up for a row that none holds', () => {
  const find = ({ Kind }: Record<string, string>) =>
    Kind ? [rows[0]!, ...rows.slice(1).filter(({ kind }) => kind === Kind)] : [...rows, blank];
  expect(run(register([], { find }), [kinds]).gaps).toHaveLength(1);
});

test('the split takes the place of a value that fields sets', () => {
  const site = register(rows);
  const { tasks } = drive(
    templateOf({ fields: [list('A', 'a'), list('Kind', 'All'), list('Z', 'z')], split: [kinds] }, site),
    site,
  );
  expect(tasks.map(describeTask).slice(0, 3)).toEqual([
    'A: a, Kind: All, Z: z',
    'the options of Kind under A: a',
    'A: a, Kind: red, Z: z',
  ]);
});

test('the options are read once for all the steps of a range', () => {
  const { tasks, gaps } = run(register(rowsOf(180, (at) => ({ kind: KINDS[at % 4], year: Math.floor(at / 60) }))), [
    years(0, 2),
    kinds,
  ]);
  expect([gaps, tasks.filter(({ kind }) => kind === 'options').length]).toEqual([[], 1]);
});

test('a query just over the cap asks only the options that it did not show', () => {
  const towns = Array.from({ length: 205 }, (_, at) => `Town ${at}`);
  const site = register(
    rowsOf(205, (at) => ({ kind: towns[at] })),
    { cap: 200, pageSize: 25, options: () => towns },
  );
  const outcome = run(site, [kinds]);
  expect([isComplete(outcome), outcome.held.size]).toEqual([true, 205]);
  expect(outcome.queries).toBeLessThan(10);
});

test('a round total, which may be where the site stops counting, ends nothing early', () => {
  const site = register(
    rowsOf(200, (at) => ({ kind: KINDS[Math.floor(at / 50)] })),
    { cap: 60 },
  );
  const seen = site
    .find({})
    .slice(0, 60)
    .map((row) => ({ key: row.id, fields: row }));
  const whole = {
    kind: 'query',
    end: 'capped',
    total: { count: 100, precision: 'exact' },
    rows: 60,
    pages: 1,
    pagedToEnd: true,
    seen,
    distinct: 60,
  } as const;
  const outcome = run(site, [kinds], {
    concurrency: 1,
    intercept: (task) => (task.kind === 'query' && !task.parent ? whole : undefined),
  });
  expect(outcome.held.size).toBe(200);
});

test('a total that is met and then passed was out of date, so no option is left out for it', () => {
  const listed = rowsOf(61, (at) => ({ kind: at < 60 ? KINDS[Math.floor(at / 20)] : 'grey' }));
  // The whole was counted before the second and the fourth option had any rows.
  const early = listed.filter(({ kind }) => kind === 'red' || kind === 'blue');
  const site = register([], { find: ({ Kind }) => (Kind ? listed.filter(({ kind }) => kind === Kind) : early) });
  const outcome = run(site, [{ ...kinds, field: undefined }], { concurrency: 2 });
  expect([isComplete(outcome), outcome.held.size]).toEqual([true, 61]);
});

test('an ignored select soon ends in one gap', () => {
  const options = () => Array.from({ length: 100 }, (_, at) => `Town ${at}`);
  const { gaps, queries } = run(register([], { find: () => rows, options }), [kinds]);
  expect(gaps).toMatchObject([{ reason: expect.stringContaining('the filter did not take') }]);
  expect(queries).toBeLessThan(8);
});
