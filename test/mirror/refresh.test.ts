import { expect, test } from '@playwright/test';
import fc from 'fast-check';
import { isDue } from '../../src/run/carrier.js';

const DAY = 86_400_000;

test('a copy is due by the time that it is as old as maxAge, and not while it is new', () => {
  const times = [fc.string(), fc.integer({ min: 0, max: 2e12 }), fc.integer({ min: 1, max: 400 })] as const;
  const property = fc.property(...times, (key, fetchedAt, days) => {
    expect(isDue(key, fetchedAt, days * DAY, fetchedAt + days * DAY + 1)).toBe(true);
    expect(isDue(key, fetchedAt, days * DAY, fetchedAt)).toBe(false);
  });
  fc.assert(property, { seed: 1 });
});

test('copies that were all fetched on one day are refreshed evenly over the nights', () => {
  const fetched = Array.from({ length: 6000 }, () => 1e12);
  for (let night = 1; night <= 60; night++) {
    const now = 1e12 + night * DAY;
    const due = fetched.flatMap((time, at) => (isDue(`["${at}"]`, time, 30 * DAY, now) ? at : []));
    for (const at of due) fetched[at] = now;
    expect(Math.abs(due.length - 200)).toBeLessThan(60);
  }
});
