import { expect, test } from '@playwright/test';
import fc from 'fast-check';
import { TODAY, templateOf } from '../../bench/plan/drive.js';
import { progressLine, withMoment } from '../../src/cli/progress-line.js';
import { Planner } from '../../src/plan/planner.js';
import { bestTotal } from '../../src/run/best-total.js';
import { list } from '../plan/register.js';

const exactly = (count) => ({ count, precision: 'exact' });
const totalOf = (promised, records, more) =>
  bestTotal({ promised, records, waiting: () => 0, isFiltered: false, ...more });
const whole = (rows) => ({
  kind: 'query',
  end: 'whole',
  total: exactly(rows),
  rows,
  distinct: rows,
  pages: 1,
  seen: [],
});

test('the total of page 1 counts at once, and those of some combinations stand for the rest', () => {
  const single = new Planner(templateOf({}), { today: TODAY });
  expect(totalOf(single.promised(), 0)).toBeUndefined();
  single.hearTotal(single.next(), exactly(200));
  expect(totalOf(single.promised(), 5)).toEqual(exactly(200));
  expect(totalOf(single.promised(), 5, { isFiltered: true }).precision).toBe('about');

  const planner = new Planner(templateOf({ fields: [list('Kind', ...'abcdefgh'.split(''))] }), { today: TODAY });
  const [first, second, third] = [planner.next(), planner.next(), planner.next()];
  planner.hearTotal(second, exactly(30));
  expect(totalOf(planner.promised(), 5)).toEqual({ count: 30, precision: 'over' });
  expect(totalOf(planner.promised(), 5, { lastTime: 170 })).toEqual({ count: 170, precision: 'about' });
  planner.learn(first, whole(20));
  planner.hearTotal(third, exactly(10));
  expect(totalOf(planner.promised(), 25)).toEqual({ count: 160, precision: 'about' });
  // Half of the first one's rows were not new, unless they only wait for their details.
  expect(totalOf(planner.promised(), 10).count).toBe(80);
  expect(totalOf(planner.promised(), 10, { waiting: () => 10 }).count).toBe(160);
});

test('the total is a whole number, and never below the records', () => {
  const share = fc.double({ min: 0.001, max: 1, noNaN: true });
  const precision = fc.constantFrom('exact', 'about', 'over');
  const promised = fc.record({ rows: fc.nat(999), endedRows: fc.nat(999), share, combinations: fc.nat(9), precision });
  const holds = (given, records, lastTime) => {
    const count = totalOf(given, records, { lastTime })?.count ?? records;
    return Number.isInteger(count) && count >= records;
  };
  fc.assert(fc.property(promised, fc.nat(999), fc.nat(999), holds), { seed: 1 });
});

test('the time left follows the present pace, and not the start or a quicker past', () => {
  let recent = [];
  const lineAt = (seconds, records, more) => {
    const now = { label: 'court', queries: 0, gaps: 0, requests: seconds, seconds, records, ...more };
    recent = withMoment(recent, { expectedRecords: 200, done: records / 200, ...now });
    return progressLine(recent);
  };
  expect(lineAt(0, 0, { expectedRecords: undefined })).toBe('court: 0 records');
  lineAt(30, 10);
  expect(lineAt(40, 110)).toBe('court: 110 of 200 records (55%), about 9 s left, 1.0 requests/s');
  lineAt(100, 130);
  expect(lineAt(150, 140, { queries: 2 })).toBe(
    'court: 140 of 200 records (70%), about 5 min left, 2 queries done, 1.0 requests/s',
  );
  expect(lineAt(155, 141, { expectedIs: 'over', done: undefined })).toContain(
    '141 of at least 200 records, at least 5 min left',
  );
  lineAt(300, 141);
  expect(lineAt(310, 141)).not.toContain('left');
});
