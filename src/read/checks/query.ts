import { exactCount, isRound, type QueryFinding, type Total } from '../../model/finding.js';
import type { Results } from '../../template/template.js';
import type { SiteHabits } from './habits.js';
import type { DeadTurn } from './past-the-end.js';
import { endsOnPartPage, type TakenPage } from './seen.js';

/** A list whose order shifts is read at most this often before it is split or given up. */
const MOST_READINGS = 4;
/** "About 430" is far off once the rows are fewer than this share of it. */
const LEAST_OF_ESTIMATE = 2 / 3;
/** A page length that has ended this many lists, and has never been followed by more rows, is no full page. */
const TRUSTED_ENDS = 3;

/** Why one reading of a query stopped. */
export type Ending =
  | { kind: 'no more pages' | 'total met' | 'stopped' }
  /** `objection` is a reason to think that the list goes on all the same. */
  | { kind: DeadTurn; objection?: string }
  /** A pager that the template does not name leads to more rows. `pages` is how it could name it. */
  | { kind: 'unnamed pager'; pages: string };

/** One pass through a query's pages. */
export interface QueryReading {
  pages: TakenPage[];
  /** The key of each row, in order, repeats included. */
  keys: string[];
  /** A row came again on a later page, or a key twice on one. */
  hasRepeats: boolean;
  /** A key came on two different pages. */
  hasRepeatsAcrossPages?: boolean;
  isCapped: boolean;
  showsCappedSign?: boolean;
  hasClosingTags?: boolean;
  /** It ended on a full page with no pager, which could not be asked for again by itself. */
  needsSecondLook?: boolean;
  ending: Ending;
}

export interface SeenQuery {
  /** The latest comes last. */
  readings: QueryReading[];
  results: Results;
  /** The same query had rows in the last good run. */
  hadRows: boolean;
  habits: SiteHabits;
}

export type Verdict = { kind: QueryFinding['end'] | 'ask again' } | { kind: 'gap'; check: string; message: string };

/** What the rules go by. */
interface Facts extends SeenQuery {
  last: QueryReading;
  previous: QueryReading | undefined;
  total: Total | null;
  /** The fewest rows that the totals allow. */
  least: number;
  distinct: number;
  /** The last two readings gave the same rows in the same order. */
  isConfirmed: boolean;
  /** Another reading is allowed, and the last one found rows that the others had not. */
  isWorthRepeating: boolean;
}

type Rule = (facts: Facts) => Verdict | undefined;

const isLikelyPageSize = (rows: number): boolean => rows >= 10 && rows % 5 === 0;

const WHOLE: Verdict = { kind: 'whole' };
const ASK_AGAIN: Verdict = { kind: 'ask again' };

export const totalOf = ({ pages }: QueryReading): Total | null => pages.findLast(({ total }) => total)?.total ?? null;

const countsOf = ({ pages }: QueryReading): number[] => pages.flatMap(({ total }) => exactCount(total) ?? []);

/** The keys that count towards the total. Readings make up for each other only if they are of one and the same list. */
export function keysOf(readings: QueryReading[], { key: keyFields }: Results): Set<string> {
  const last = readings.at(-1)!;
  const own = new Set(last.keys);
  // With no key, a row that came twice in one reading would count as two records.
  if (keyFields.length === 0) return own;
  const isSteady = new Set(readings.flatMap(countsOf)).size <= 1;
  const alike = readings.filter(
    (reading) => reading === last || (isSteady && reading.keys.some((key) => own.has(key))),
  );
  return new Set(alike.flatMap(({ keys }) => keys));
}

/** Rows that are added while a list is read push others down, and lose none. Rows that are withdrawn pull others up unseen. */
function leastRows(reading: QueryReading): number {
  const total = totalOf(reading);
  if (!total) return 0;
  if (total.precision === 'over') return total.count + 1;
  if (total.precision === 'about') return Math.floor(total.count * LEAST_OF_ESTIMATE);
  const counts = countsOf(reading);
  const hasFallen = counts.some((count, at) => count < (counts[at - 1] ?? 0));
  return hasFallen ? counts.reduce((most, count) => Math.max(most, count)) : counts[0]!;
}

const isCapped: Rule = ({ last }) => (last.isCapped ? { kind: 'capped' } : undefined);

const pagerIsNamed: Rule = ({ last: { ending }, previous }) => {
  if (ending.kind !== 'unnamed pager') return undefined;
  const message = `the template's \`pages\` matches nothing where the list goes on. Try \`${ending.pages}\``;
  return previous ? { kind: 'gap', check: 'pager-is-named', message } : ASK_AGAIN;
};

/** Many sites state no count for a few rows, so its absence is a gap only where the site has stated one for as few. */
const totalIsStated: Rule = ({ last, previous, total, results, habits }) => {
  if (!results.total || results.total.optional || total || last.keys.length === 0) return undefined;
  const isExpected = last.pages.length > 1 || last.keys.length >= habits.lowestTotal;
  if (!isExpected && last.keys.length <= habits.mostRowsWithoutTotal) return undefined;
  if (!previous) return ASK_AGAIN;
  const message = '`total` matches nothing on a page with rows. Mend it, or mark it `optional: true`';
  return isExpected ? { kind: 'gap', check: 'total-is-stated', message } : undefined;
};

/** "Nothing found" must come twice in a row where the last run, or the last reading, had rows. */
const emptyIsConfirmed: Rule = ({ last, previous, hadRows, readings }) => {
  const hadRowsBefore = previous ? previous.keys.length > 0 : hadRows;
  return last.keys.length === 0 && hadRowsBefore && readings.length <= MOST_READINGS ? ASK_AGAIN : undefined;
};

/** A total that is round may be where the site stops counting, so then the end needs a witness too. */
const totalIsMet: Rule = ({ last, total, least, distinct, results }) => {
  if (exactCount(total) === undefined || distinct < least) return undefined;
  // With no key, a row that came twice may stand in for one that never came.
  if (results.key.length === 0 && last.hasRepeats) return undefined;
  const isOutnumbered = last.keys.length > least && !last.hasRepeats;
  const isCutOff = 'objection' in last.ending && last.ending.objection !== undefined && isRound(least);
  return isOutnumbered || isCutOff ? undefined : WHOLE;
};

const rowsReachTotal: Rule = ({ last, previous, total, least, results, isConfirmed, isWorthRepeating }) => {
  const hasTooFew = last.keys.length < least;
  const isPadded =
    last.hasRepeats && results.key.length > 0 && exactCount(total) !== undefined && last.keys.length > least;
  if (!hasTooFew && !isPadded) return undefined;
  if (!previous) return ASK_AGAIN;
  const endsAtSamePlace = hasTooFew && last.keys.length === previous.keys.length;
  if (isConfirmed || endsAtSamePlace) return { kind: 'short' };
  if (isWorthRepeating) return ASK_AGAIN;
  return { kind: last.hasRepeats ? 'unstable' : 'short' };
};

/** A row that comes twice may have pushed another out. A site that lists it twice in the same way each time has not. */
const orderIsStable: Rule = ({ last, previous, least, distinct, isConfirmed, isWorthRepeating }) => {
  const hasNoTotal = least === 0;
  const mayHaveLostRows = hasNoTotal && previous?.hasRepeats === true && distinct !== last.keys.length;
  if ((!last.hasRepeats && !mayHaveLostRows) || isConfirmed) return undefined;
  return !previous || isWorthRepeating ? ASK_AGAIN : { kind: 'unstable' };
};

/** Where a live Next brought no more rows, a last page that is not full is the witness. Else a second reading is. */
const endHasWitness: Rule = ({ last, previous, readings, habits, isConfirmed }) => {
  const { ending, pages } = last;
  if (ending.kind === 'no more pages' && last.needsSecondLook && !previous?.needsSecondLook) return ASK_AGAIN;
  if (ending.kind === 'no more pages' || ending.kind === 'total met' || ending.kind === 'stopped') return undefined;
  const objection = 'objection' in ending ? ending.objection : undefined;
  const length = pages.at(-1)!.newRows;
  const isUsualEnd = !habits.fullPages.has(length) && (habits.confirmedEnds.get(length) ?? 0) >= TRUSTED_ENDS;
  if (!objection && (endsOnPartPage(pages, habits) || isUsualEnd)) return undefined;
  if (!previous || !isConfirmed) return readings.length < MOST_READINGS ? ASK_AGAIN : { kind: 'unstable' };
  return objection ? { kind: 'gap', check: 'end-has-witness', message: objection } : undefined;
};

/** The first rule that has something to say decides. A query that passes them all is whole. */
const RULES: Rule[] = [
  isCapped,
  pagerIsNamed,
  totalIsStated,
  emptyIsConfirmed,
  totalIsMet,
  rowsReachTotal,
  orderIsStable,
  endHasWitness,
];

/** How a query ends, going by its readings so far. */
export function judgeQuery(seen: SeenQuery): Verdict {
  const { readings } = seen;
  const last = readings.at(-1)!;
  const previous = readings.at(-2);
  const known = new Set(readings.slice(0, -1).flatMap(({ keys }) => keys));
  const facts: Facts = {
    ...seen,
    last,
    previous,
    total: totalOf(last),
    least: leastRows(last),
    distinct: keysOf(readings, seen.results).size,
    isConfirmed: previous?.keys.join('\n') === last.keys.join('\n'),
    isWorthRepeating: readings.length < MOST_READINGS && last.keys.some((key) => !known.has(key)),
  };
  for (const rule of RULES) {
    const verdict = rule(facts);
    if (verdict) return verdict;
  }
  return WHOLE;
}

/** Takes a whole query as a sample of how lists end on its site. */
export function learnFromQuery({ readings, habits }: SeenQuery): void {
  const last = readings.at(-1)!;
  const length = last.pages.at(-1)?.newRows ?? 0;
  const hadLiveNext = last.ending.kind !== 'no more pages' && last.ending.kind !== 'total met';
  if (hadLiveNext) habits.confirmedEnds.set(length, (habits.confirmedEnds.get(length) ?? 0) + 1);
  if (last.needsSecondLook && last.pages.length === 1) habits.onlyPages.add(length);
  if (!totalOf(last)) habits.mostRowsWithoutTotal = Math.max(habits.mostRowsWithoutTotal, last.keys.length);
}

/** Whether a query has more rows than `cap`, or has reached it. */
export function reachesCap(rows: number, total: Total | null, cap: number): boolean {
  if (rows >= cap) return true;
  return total?.precision === 'over' ? total.count >= cap : (exactCount(total) ?? 0) > cap;
}

/** Whether a list that shows no pager ends on a page that is full, or may be, with no total to say that it ends there. */
export function mayLackPager(reading: QueryReading, habits: SiteHabits): boolean {
  const rows = reading.pages.at(-1)!.newRows;
  if (reading.isCapped || exactCount(totalOf(reading)) !== undefined) return false;
  if (habits.fullPages.size > 0) return habits.fullPages.has(rows);
  return rows === habits.longestPage && isLikelyPageSize(rows) && !habits.onlyPages.has(rows);
}

/** Once the rows meet the total, whether a live Next is still worth a click. It is unless the site is known to leave it on. */
export function mayCountTooLow(pages: TakenPage[], count: number, habits: SiteHabits): boolean {
  return isRound(count) || (!endsOnPartPage(pages, habits) && habits.confirmedEnds.size === 0);
}
