import { expect, test } from '@playwright/test';
import { drive, templateOf } from '../../bench/plan/drive.js';
import { describeTask } from '../../src/model/task.js';
import { InputTable } from '../../src/template/input-table.js';
import { Planner } from '../../src/plan/planner.js';
import type { FormField, Scale } from '../../src/template/template.js';
import { TODAY, eachOption, list, names, register, rowsOf, years } from './register.js';

const widget = { kind: 'control' } as const;
const sequence = (name: string, scale: Scale): FormField => ({ name, domain: { kind: 'sequence', scale }, widget });
const numbers = (name: string, max: number) => sequence(name, { unit: 'number', min: 1, max, step: 1 });
const column = (name: string): FormField => ({
  name,
  domain: { kind: 'column', table: 'people', column: name },
  widget,
});
const empty = register([]);
const asked = (...args: Parameters<typeof drive>) => drive(...args).tasks.map(describeTask);

test('with no form, each start is one query', () => {
  const template = { ...templateOf({}), form: undefined, start: ['https://a.example/', 'https://b.example/'] };
  expect(asked(template, empty)).toEqual(template.start);
});

test('lists and sequences multiply, and a repeated value is asked once', () => {
  const days = sequence('Day', {
    unit: 'date',
    min: 'today-1d',
    max: 'today',
    stepMs: 86_400_000,
    format: 'dd.MM.yyyy',
  });
  expect(asked(templateOf({ fields: [list('Type', 'a', 'b', 'a'), days] }), empty)).toEqual([
    'Type: a, Day: 14.06.2024',
    'Type: a, Day: 15.06.2024',
    'Type: b, Day: 14.06.2024',
    'Type: b, Day: 15.06.2024',
  ]);
});

test('fields that name one file advance together', () => {
  const template = templateOf({ fields: [column('first'), list('Office', 'x', 'y'), column('last')] });
  template.tables.people = new InputTable([
    { first: 'Ada', last: 'Byron' },
    { first: 'Ada', last: 'King' },
    { first: 'Ada', last: 'King' },
  ]);
  expect(asked(template, empty)).toEqual([
    'first: Ada, Office: x, last: Byron',
    'first: Ada, Office: y, last: Byron',
    'first: Ada, Office: x, last: King',
    'first: Ada, Office: y, last: King',
  ]);
});

test('a space too large to build gives its first task', () => {
  const planner = new Planner(templateOf({ fields: [numbers('A', 1e9), numbers('B', 1e6)] }), { today: TODAY });
  expect(describeTask(planner.next()!)).toBe('A: 1, B: 1');
});

test('a cascade reads each list after the fields above it, and may be empty for some of them', () => {
  const site = register([], {
    options: (field, { State }) => (field === 'State' ? ['CA', 'RI', ' Any  One'] : State === 'CA' ? ['Davis'] : []),
  });
  const outcome = drive(templateOf({ fields: [eachOption('State', 'any one'), eachOption('City')] }), site);
  expect(outcome.tasks.map(describeTask)).toEqual([
    'the options of State',
    'the options of City under State: CA',
    'the options of City under State: RI',
    'State: CA, City: Davis',
  ]);
  expect(outcome.gaps).toEqual([]);
});

test('a list that never has an option is a gap', () => {
  const { gaps } = drive(
    templateOf({ fields: [list('Type', 'a', 'b'), eachOption('City')] }),
    register([], { options: () => [] }),
  );
  expect(gaps).toEqual([{ query: 'the options of City', reason: 'the page offers none' }]);
});

test('a query that no total or cap vouches for is counted, and a round one is pointed out', () => {
  const site = register(
    rowsOf(300, () => ({})),
    { cap: 100, totals: false, capping: 'hidden' },
  );
  const { unverified, warnings } = drive(templateOf({}, site), site);
  expect(unverified).toBe(1);
  expect(warnings.join()).toContain('exactly 100 rows');
});

test.describe('shards', () => {
  const shards = [1, 2, 3].map((index) => ({ index, count: 3 }));

  test('take fixed values in turn', () => {
    const template = templateOf({ fields: [numbers('A', 10), list('B', 'x', 'y', 'z')] });
    expect(shards.map((shard) => drive(template, empty, { shard }).queries)).toEqual([10, 10, 10]);
  });

  test('agree though each sees the options in another order, or one more of them', () => {
    const desks = Array.from({ length: 30 }, (_, at) => `Desk ${at}`);
    const views = [desks, desks.toReversed(), ['A new desk', ...desks]];
    const queries = shards.flatMap((shard, at) =>
      asked(templateOf({ fields: [eachOption('Desk')] }), register([], { options: () => views[at]! }), { shard }),
    );
    expect(queries.filter((query) => query.startsWith('Desk: Desk')).sort()).toEqual(
      desks.map((desk) => `Desk: ${desk}`).sort(),
    );
  });

  for (const [what, split] of [
    ['range', years(0, 899)],
    ['prefix', names({ minLength: 1, alphabet: 'abcdef' })],
  ] as const) {
    test(`divide a lone ${what} evenly`, () => {
      const site = register(
        rowsOf(900, (at) => ({
          year: at,
          name: at
            .toString(6)
            .replace(/\d/g, (digit) => 'abcdef'[+digit]!)
            .padStart(4, 'a')
            .split('')
            .reverse()
            .join(''),
        })),
      );
      const sizes = shards.map((shard) => drive(templateOf({ split: [split] }, site), site, { shard }).held.size);
      expect(sizes.reduce((sum, size) => sum + size)).toBe(900);
      expect(Math.max(...sizes)).toBeLessThan(360);
    });
  }

  test('leave a prefix that needs the total of the whole to the first, and say so', () => {
    const site = register(rowsOf(5, () => ({ name: 'ann' })));
    const outcomes = shards.map((shard) => drive(templateOf({ split: [names()] }, site), site, { shard }));
    expect(outcomes.map(({ queries }) => queries)).toEqual([1, 0, 0]);
    expect(outcomes[1]!.warnings.join()).toContain('minLength');
  });
});
