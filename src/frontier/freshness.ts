/** How a page has behaved when it was looked at. Times are in milliseconds. */
export interface Sightings {
  firstAt: number;
  lastAt: number;
  revisits: number;
  /** How many revisits found it changed. */
  changes: number;
}

/**
 * Changes for each millisecond, after Cho and Garcia-Molina: a revisit shows only whether a page has changed, not how
 * often, so the rate of a Poisson process follows from the share of revisits that found it unchanged. Half a revisit
 * of each outcome is added, so that no page is thought to change never, or always.
 */
export function changeRate({ firstAt, lastAt, revisits, changes }: Sightings, periodMs: number): number {
  const unchanged = (revisits - changes + 0.5) / (revisits + 1);
  const intervalMs = revisits > 0 ? (lastAt - firstAt) / revisits : periodMs;
  return -Math.log(unchanged) / Math.max(1, intervalMs);
}

/**
 * What fetching a page now is worth, in runs whose output holds a fresh copy of it. It grows with the time since the
 * last visit, up to the number of runs that a copy can be expected to last. So a page that changes all the time is
 * worth one run at most, and a quiet one gets its turn in the end.
 */
export function freshnessGain(page: Sightings, now: number, periodMs: number): number {
  const rate = changeRate(page, periodMs);
  const ageMs = Math.max(1, now - page.lastAt);
  const stillFresh = Math.exp(-rate * ageMs);
  return (1 - stillFresh) / -Math.expm1(-rate * periodMs) - (ageMs / periodMs) * stillFresh;
}
