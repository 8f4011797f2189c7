import { expect, test } from '@playwright/test';
import { claimsSuccess, isFalseSuccess, simulatePair } from '../../bench/simulator/simulate.js';
import { whyUntraceable } from '../../bench/simulator/untraceable.js';

const SITES_IN_A_TEST = 40;

for (const first of [0, 1, 2, 3].map((part) => part * SITES_IN_A_TEST)) {
  test(`on the generated sites from seed ${first}, exit 0 means the true records, and a healthy site gets it`, async () => {
    let stopped = 0;
    for (let seed = first; seed < first + SITES_IN_A_TEST; seed++) {
      const { healthy, faulty } = await simulatePair(seed);
      expect([healthy.summary.status, healthy.summary.gaps, healthy.errors], `seed ${seed}`).toEqual([
        'complete',
        [],
        [],
      ]);
      expect(faulty.summary.status, `seed ${seed}: ${faulty.summary.reason}`).not.toBe('failed');
      if (isFalseSuccess(faulty)) expect(whyUntraceable(faulty), `seed ${seed}: ${faulty.fault.kind}`).toBeDefined();
      if (!claimsSuccess(faulty)) stopped++;
    }
    // The faults must do harm, or this would prove nothing.
    expect(stopped).toBeGreaterThan(SITES_IN_A_TEST / 10);
  });
}

for (const [seed, fault] of [
  [100_500, 'a first page that breaks off inside a value'],
  [104_585, 'an empty answer to the prefix before'],
  [106_053, 'a hidden cap whose split has no options'],
] as const) {
  test(`${fault} does not pass`, async () => {
    const { faulty } = await simulatePair(seed);
    expect([faulty.site.faults.place !== undefined, isFalseSuccess(faulty)]).toEqual([true, false]);
  });
}
