import { figure } from '../../model/figures.js';
import type { Doubt } from './check.js';
import type { SeenResults } from './seen.js';

export const STEADY_TOTAL = 'steady-total';

/** A busy register gains or loses up to this many records, or this share of them, between two pages. */
const DRIFT = { records: 2, share: 0.02 };

/** Estimates are revised from page to page, but not by this factor. */
const JUMP_OF_ESTIMATE = 1.5;

/** A total that changes between pages means a lost search, or rows that have moved past the reader. */
export function steadyTotal({ current, earlier }: SeenResults): Doubt | undefined {
  const earlierTotal = earlier.findLast(({ total }) => total)?.total;
  if (!earlierTotal || !current.total) return undefined;
  const before = earlierTotal.count;
  const now = current.total.count;
  const areExact = earlierTotal.precision === 'exact' && current.total.precision === 'exact';
  // "20+" rises with each page on some sites.
  const mayRise = earlierTotal.precision === 'over';
  if (areExact ? now === before : mayRise || now <= before * JUMP_OF_ESTIMATE) return undefined;
  const isDrift = !areExact || Math.abs(now - before) <= Math.max(DRIFT.records, before * DRIFT.share);
  const advice = 'Check that `total` reads the count of all matches, or add a split so that each query has fewer pages';
  return {
    check: STEADY_TOTAL,
    message: `the total goes from ${figure(before)} to ${figure(now)} on page ${earlier.length + 1}. ${advice}`,
    ifRepeated: isDrift ? 'accept' : 'gap',
  };
}
