import {
  findBareTable,
  findCappedSign,
  findEmptySign,
  findOwnSign,
  findReadySign,
  findRejectedSign,
} from '../detect/lists/signs.js';
import { present, type FieldMap } from '../detect/lists/spec.js';
import { findTotal, totalBy } from '../detect/lists/total.js';
import type { Region } from '../read/date.js';
import type { Entry } from './entry.js';
import { typedIn, type Probe, type Prober } from './prober.js';

/** The field that reads the stated total on every page of results. */
export function totalOf({ blanks }: Prober, pages: Probe[], region: Region): FieldMap | undefined {
  const spec = findTotal(
    pages.map(({ dom: page, rows, hasMore }) => ({ page, rows, hasMore })),
    region,
    blanks,
  );
  const firsts = pages.filter(({ isLater }) => !isLater);
  const counts = new Set(firsts.map(({ dom: page }) => spec && totalBy(spec, page, region)?.count));
  // The size of the whole database is the same for every query.
  const isConstant =
    counts.size === 1 && new Set(firsts.filter(({ hasMore }) => !hasMore).map(({ rows }) => rows.length)).size > 1;
  return isConstant ? undefined : spec;
}

function emptyEntry(nothing: Probe | undefined, results: Probe['dom'][], { start, list }: Prober): Entry {
  const typed = typedIn(nothing?.settings ?? []);
  const worded = nothing && findEmptySign(nothing.dom, results, typed);
  if (worded) return { key: 'empty', value: worded };
  const own = nothing && findOwnSign(nothing.dom, [...results, start], typed);
  if (own) return { key: 'empty', value: own, guess: true, note: 'shown for a query that should find nothing' };
  const bare = nothing && findBareTable(nothing.dom, list!.rows);
  if (bare) return { key: 'empty', value: bare, note: 'the table with no rows' };
  const note =
    nothing?.outcome === 'empty' && nothing.isCounted
      ? 'not needed: the total reads 0'
      : 'not seen; without it, a query that finds nothing is a gap';
  return { key: 'empty', value: 'text=No results', off: true, note };
}

/** How the site says "too many", "nothing found" and "bad query". No sign shows on a page that it does not describe. */
export function signEntries(
  prober: Prober,
  pages: Probe[],
  nothing: Probe | undefined,
  hiddenCap: number | undefined,
): Entry[] {
  const { probes, form, start } = prober;
  const results = pages.map(({ dom }) => dom);
  const others = [...results, start, ...present([nothing?.dom])];
  const signOf = (outcome: Probe['outcome'], find: typeof findCappedSign): string | undefined =>
    present(
      probes.map((probe) => (probe.outcome === outcome ? find(probe.dom, others, typedIn(probe.settings)) : undefined)),
    )[0];
  const [cap] = present(probes.map((probe) => probe.cap));
  const small = pages
    .filter(({ hasMore, rows, isLater }) => !isLater && !hasMore && rows.length < 10)
    .map(({ dom }) => dom);
  const cutShort =
    !cap && small.length > 0 && present(results.map((page) => findCappedSign(page, [...small, start])))[0];
  const capped = signOf('capped', findCappedSign) ?? cutShort;
  const ready = findReadySign(results, start);
  const rejected = signOf('rejected', findRejectedSign);
  return [
    ...(cap ? [{ key: 'cap', value: cap, note: 'the most rows that the site gives for one query' }] : []),
    ...(!cap && hiddenCap
      ? [{ key: 'cap', value: hiddenCap, guess: true, note: 'the site does not say so, but a list ended here' }]
      : []),
    ...(capped ? [{ key: 'capped', value: capped }] : []),
    ...(form ? [emptyEntry(nothing, results, prober)] : []),
    ...(rejected ? [{ key: 'rejected', value: rejected }] : []),
    ...(ready ? [{ key: 'ready', value: ready, note: 'the results have all come' }] : []),
  ];
}
