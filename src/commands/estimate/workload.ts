import { LATIN } from '../../plan/prefix/alphabet.js';
import type { Split } from '../../template/template.js';

// For each cap's worth of records. The figures for ranges and words are those of `npm run bench splits keywords`.
const RANGE_QUERIES = 1.4;
const WORD_QUERIES = 5;
/** About one capped prefix for every two caps' worth, each lengthened by the whole alphabet. */
const CAPPED_PREFIXES = 0.5;
/** Without totals, a query that overflows is read up to the cap before that shows. */
const ROWS_READ_WITHOUT_TOTALS = 1.2;

/** What is known of how a site answers. */
export interface SiteShape {
  /** Infinity where none is known. */
  cap: number;
  pageSize: number;
  statesTotals: boolean;
  /** How many parts a split has at least: its options, or what `maxSpan` or `minLength` makes needful. */
  partsOf(split: Split): number;
  /** Whether the split divides every query before it is asked. */
  opens(split: Split): boolean;
}

export interface Workload {
  records: number;
  queries: number;
  /** Pages after a query's first. */
  laterPages: number;
}

function queriesFor(records: number, splits: Split[], site: SiteShape): number {
  const split = splits.find((each) => site.opens(each)) ?? (records > site.cap ? splits[0] : undefined);
  if (!split) return 1;
  const whole = site.opens(split) ? 0 : 1;
  const caps = records / site.cap;
  const parts = site.partsOf(split);
  const others = splits.filter((other) => other !== split);
  switch (split.kind) {
    case 'options':
      return whole + parts * queriesFor(records / parts, others, site);
    case 'range':
      return whole + Math.max(parts * queriesFor(0, others, site), Math.ceil(RANGE_QUERIES * caps));
    case 'prefix':
      return (
        whole +
        Math.max(
          parts * queriesFor(0, others, site),
          Math.max(1, CAPPED_PREFIXES * caps) * (split.alphabet ?? LATIN).length,
        )
      );
    case 'keywords':
      return whole + Math.min(split.maxQueries ?? Infinity, WORD_QUERIES * caps);
  }
}

/** What a first run would ask for a combination with this many records. */
export function workloadOf(count: number, splits: Split[], site: SiteShape): Workload {
  const records = splits.length > 0 ? count : Math.min(count, site.cap);
  const queries = queriesFor(records, splits, site);
  if (queries === 1) return { records, queries, laterPages: Math.max(0, Math.ceil(records / site.pageSize) - 1) };
  const rows = site.statesTotals ? records : records * ROWS_READ_WITHOUT_TOTALS;
  // A query's first page comes with it, and its last is half full on average.
  const laterPages = site.pageSize >= site.cap ? 0 : Math.max(0, rows / site.pageSize - queries / 2);
  return { records, queries, laterPages };
}
