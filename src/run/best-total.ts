import type { Total } from '../model/finding.js';
import type { Promised } from '../model/source.js';

/** Fewer combinations than this say too little about the others, unless they are half of all. */
const LEAST_SAMPLE = 3;
/** Shares are sums of fractions, so all of them come to a little less than 1. */
const ALL = 1 - 1e-9;

export interface KnownSoFar {
  promised: Promised;
  records: number;
  /** How many rows still wait for their detail pages and files. */
  waiting: () => number;
  /** What the same template gave in its last good run. */
  lastTime?: number;
  /** A hook drops some of the rows that the site counts. */
  isFiltered: boolean;
}

/** How many records a run is likely to end with. It is never fewer than it has, and exact only if the site says so. */
export function bestTotal({ promised, records, waiting, lastTime, isFiltered }: KnownSoFar): Total | undefined {
  const { rows, endedRows, share, combinations, precision } = promised;
  // Combinations may overlap. The share of the ended ones' rows that were new is taken to hold for the rest.
  const distinct = endedRows > records ? Math.min(1, (records + waiting()) / endedRows) : 1;
  const counted = Math.round(rows * distinct);
  const least = Math.max(counted, records);
  const isPassed = records > counted;

  if (share >= ALL && precision !== 'over') {
    const isExact = precision === 'exact' && combinations === 1 && !isFiltered && !isPassed;
    return { count: least, precision: isExact ? 'exact' : 'about' };
  }
  if (lastTime !== undefined && lastTime > least) return { count: lastTime, precision: 'about' };
  const isFairSample = precision !== 'over' && (combinations >= LEAST_SAMPLE || share >= 0.5);
  const extended = isFairSample ? Math.round(counted / share) : 0;
  if (extended > records) return { count: extended, precision: 'about' };
  return counted > records ? { count: counted, precision: 'over' } : undefined;
}
