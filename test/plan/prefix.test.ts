import { expect, test } from '@playwright/test';
import { seeded } from '../../bench/plan/drive.js';
import type { Form, Row } from '../../bench/plan/site.js';
import { KINDS, isComplete, kinds, nameOf, names, register, rowsOf, run } from './register.js';

const random = seeded(2);
const letters = (count: number) =>
  Array.from({ length: count }, () => 'adeilmnors'[Math.floor(random() * 10)]).join('');
const named = (...all: string[]) => rowsOf(all.length, (at) => ({ name: all[at], kind: KINDS[at % 4] }));
const some = (count: number, start = '') => Array.from({ length: count }, () => start + letters(6));
const finder =
  (rows: Row[], matches: (name: string, typed: string) => boolean) =>
  ({ Name = '' }: Form) =>
    rows.filter((row) => matches(nameOf(row), Name));

const odd = named(
  'De',
  'De la Cruz',
  'Díaz',
  "O'Brien",
  'Åberg',
  ...some(201),
  ...some(30, 'De'),
  'De Witt',
  'Díez',
  "O'Neill",
  'Åkesson',
);

for (const totals of [true, false]) {
  const manner = totals ? 'with totals' : 'without totals';

  test(`the alphabet grows from the names seen ${manner}`, () => {
    const outcome = run(register(odd, { totals }), [names()]);
    expect([outcome.gaps, outcome.held.size]).toEqual([[], odd.length]);
  });

  test(`a site that trims what is typed still gives the names with a space ${manner}`, () => {
    const find = finder(odd, (name, typed) => name.startsWith(typed.trim()));
    const outcome = run(register([], { totals, find }), [names()]);
    expect([outcome.gaps, outcome.held.size]).toEqual([[], odd.length]);
  });

  test(`a name with more bearers than the cap is a gap, until another split opens it ${manner}`, () => {
    const site = register(named(...Array.from({ length: 45 }, () => 'Li'), ...some(60)), { totals });
    expect(run(site, [names()]).gaps).toMatchObject([{ query: 'Name: li' }]);
    const opened = run(site, [names(), kinds]);
    expect([opened.gaps, opened.held.size]).toEqual([[], 105]);
  });

  test(`an ignored box soon ends in one gap ${manner}, though the rows never repeat`, () => {
    const rows = named(...some(301));
    const find = () => rows.toSorted(() => random() - 0.5);
    const { gaps, queries } = run(register([], { totals, find }), [names({ field: undefined })]);
    expect(gaps).toMatchObject([{ reason: expect.stringContaining('the filter did not take') }]);
    expect(queries).toBeLessThan(20);
  });

  test(`a site that reads only three letters ends in a gap ${manner}`, () => {
    const find = finder(named(...some(30, 'mac'), ...some(41)), (name, typed) => name.startsWith(typed.slice(0, 3)));
    const { gaps, queries } = run(register([], { totals, find }), [names()]);
    expect(gaps).toMatchObject([{ query: 'Name: mac' }]);
    expect(queries).toBeLessThan(150);
  });
}

test('a total that is still short calls up digits', () => {
  const outcome = run(register(named(...some(60), '3M')), [names()]);
  expect([isComplete(outcome), outcome.held.size]).toEqual([true, 61]);
});

test('with minLength, no shorter prefix is asked', () => {
  const outcome = run(register(named(...some(200))), [names({ minLength: 2, alphabet: 'adeilmnors' })]);
  expect(outcome.tasks.filter((task) => 'settings' in task && (task.settings[0]?.[1].length ?? 0) < 2)).toEqual([]);
  expect([outcome.held.size, outcome.unverified]).toEqual([200, 1]);
});

test('a site that matches inside words is at best estimated', () => {
  const find = finder(named(...some(151)), (name, typed) => name.includes(typed));
  const { gaps, coverage, held } = run(register([], { find }), [names()]);
  expect([gaps, coverage]).toEqual([[], held.size / 151]);
});

test('a site that matches the start of any word can be complete', () => {
  const find = finder(named(...some(101).map((name) => `${name} ${letters(5)}`)), (name, typed) =>
    ` ${name}`.includes(` ${typed}`),
  );
  const outcome = run(register([], { find }), [names()]);
  expect([isComplete(outcome), outcome.held.size]).toEqual([true, 101]);
});
