import { figure } from '../../model/figures.js';
import type { Doubt } from './check.js';
import { exactCount, type SeenResults } from './seen.js';

export const STEADY_TOTAL = 'steady-total';

/** A busy register gains or loses up to this many records, or this share of them, between two pages. */
const DRIFT = { records: 2, share: 0.02 };

/** A total that changes between pages means a lost search, or rows that have moved past the reader. */
export function steadyTotal({ current, earlier }: SeenResults): Doubt | undefined {
  const before = exactCount(earlier.findLast(({ total }) => total)?.total);
  const now = exactCount(current.total);
  if (before === undefined || now === undefined || before === now) return undefined;
  const isDrift = Math.abs(now - before) <= Math.max(DRIFT.records, before * DRIFT.share);
  const advice = 'Check that `total` reads the count of all matches, or add a split so that each query has fewer pages';
  return {
    check: STEADY_TOTAL,
    message: `the total goes from ${figure(before)} to ${figure(now)} on page ${earlier.length + 1}. ${advice}`,
    ifRepeated: isDrift ? 'accept' : 'gap',
  };
}
