import { expect, test } from '@playwright/test';
import { readSince } from '../../src/commands/since.js';

for (const [text, instant] of [
  ['2026-03-01', '2026-02-28T23:00:00.000Z'],
  ['2026-07-01T18:30', '2026-07-01T16:30:00.000Z'],
  [' 2026-07-01 18:30:15 ', '2026-07-01T16:30:15.000Z'],
  ['2026-07-01t18:30:15.123z', '2026-07-01T18:30:15.123Z'],
  ['2026-07-01T18:30-05:00', '2026-07-01T23:30:00.000Z'],
  ['2026-07-01 18:30:00 +0530', '2026-07-01T13:00:00.000Z'],
  ['2026-07-01 18:30:00+00', '2026-07-01T18:30:00.000Z'],
]) {
  test(`--since "${text}" in Berlin`, () => {
    expect(new Date(readSince(text, 'Europe/Berlin')).toISOString()).toBe(instant);
  });
}

test('every changedAt reads back to the millisecond', () => {
  const times = Array.from({ length: 1000 }, (_, at) => Date.UTC(2026, 2, 1) + at);
  expect(times.map((time) => readSince(new Date(time).toISOString(), 'UTC'))).toEqual(times);
});

test('a length counts back from now', () => {
  const before = Date.now();
  const now = readSince('7d', 'UTC') + 7 * 86_400_000;
  expect([now >= before, now <= Date.now()]).toEqual([true, true]);
});

test('anything else is refused', () => {
  for (const text of [
    '',
    '7',
    'yesterday',
    '03/01/2026',
    '2026-02-30',
    '2026-13-01',
    '2026-03-01T25:00',
    new Date(NaN),
  ])
    expect(() => readSince(text, 'UTC'), String(text)).toThrow('--since takes a date such as');
});
