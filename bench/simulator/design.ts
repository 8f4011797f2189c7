import type { Chance } from './chance.js';

export const DISTRICTS = ['Ashby', 'Brook', 'Carr', 'Dale', 'Eston', 'Fen', 'Garth', 'Holme'];
const SYLLABLES = ['ba', 'ce', 'di', 'fo', 'ga', 'hu', 'ki', 'lo', 'ma', 'ne', 'ri', 'so', 'tu', 've'];
const FIRST_DAY = Date.UTC(2022, 0, 1);
export const DAYS = 730;

export const dateOf = (day: number): string => new Date(FIRST_DAY + day * 86_400_000).toISOString().slice(0, 10);

export interface Permit {
  id: string;
  name: string;
  /** Empty if the permit has none, as is its district. */
  issued: string;
  district: string;
  fee: number;
}

/** A healthy site: one whose records can all be had with the template that `templateOf` writes for it. */
export interface Design {
  permits: Permit[];
  districts: string[];
  /** How the template divides the search. `districts` is `each: option`, and the others are splits. */
  search: 'one query' | 'districts' | 'range' | 'options' | 'prefix' | 'districts and range' | 'range and options';
  total: 'exact' | 'approximate' | 'stops at the cap' | 'over the cap' | 'absent';
  /** Infinity if the site has none. */
  cap: number;
  /** What the template knows of the cap: its number, its sign, or nothing. */
  capKnownBy: 'number' | 'sign' | 'nothing';
  order: 'id' | 'oldest first' | 'newest first' | 'shuffled' | 'sorted after the cut';
  pager: 'none' | 'next' | 'numbers' | 'more' | 'scroll';
  isPagerNamed: boolean;
  pageSize: number;
  /** What Next is on the last page, or where it leads. */
  lastNext: 'absent' | 'disabled' | 'same page' | 'empty page';
  keepsForm: boolean;
  /** The pager's links do not repeat the search. */
  keepsSearchInCookie: boolean;
  details: 'none' | 'page' | 'session-bound page' | 'file';
  /** Whether a record's district comes from the query, as an `input` field. */
  readsInput: boolean;
  concurrency: number;
}

function permitsOf(count: number, districts: string[], chance: Chance): Permit[] {
  const growth = chance.pick([1, 0.5]);
  return Array.from({ length: count }, (_, at) => ({
    id: `P-${1000 + at}`,
    name: Array.from({ length: 4 }, () => chance.pick(SYLLABLES)).join(''),
    issued: dateOf(Math.floor(chance.next() ** growth * DAYS)),
    district: chance.pick(districts),
    fee: chance.between(10, 9999),
  }));
}

function mostAlike(permits: Permit[], groupOf: (permit: Permit) => string): number {
  const counts = new Map<string, number>();
  for (const permit of permits) counts.set(groupOf(permit), (counts.get(groupOf(permit)) ?? 0) + 1);
  return Math.max(0, ...counts.values());
}

/** The most rows that the narrowest query of the template has. A healthy site's cap is above that. */
function narrowest({ search, permits }: Pick<Design, 'search' | 'permits'>): number {
  if (search === 'one query') return permits.length;
  if (search === 'districts' || search === 'options') return mostAlike(permits, ({ district }) => district);
  return mostAlike(permits, ({ name, issued }) => (search === 'prefix' ? name : issued));
}

const CAPS = [20, 25, 30, 37, 50, 64, 99, 100, 200, 250, 500, 1000];

/** A site of `size` records, or a small one. */
export function designOf(chance: Chance, size?: number): Design {
  const details = chance.pick(['none', 'none', 'none', 'page', 'page', 'session-bound page', 'file']);
  const most = { none: 160, page: 30, 'session-bound page': 30, file: 12 }[details];
  const districts = DISTRICTS.slice(0, chance.between(2, DISTRICTS.length));
  const permits = permitsOf(size ?? chance.between(1, most), districts, chance);
  const search = chance.pick([
    'one query',
    'districts',
    'districts',
    'range',
    'range',
    'options',
    'prefix',
    'districts and range',
    'range and options',
  ]);
  const least = Math.max(narrowest({ search, permits }), permits.length / 20);
  const caps = CAPS.filter((cap) => cap > least).slice(0, 6);
  const cap = caps.length > 0 && chance.happens(0.7) ? chance.pick(caps) : Infinity;
  const total = chance.pick(['exact', 'exact', 'approximate', 'stops at the cap', 'over the cap', 'absent', 'absent']);
  const pager = chance.pick(['none', 'next', 'next', 'next', 'numbers', 'more', 'scroll']);
  return {
    permits,
    districts,
    search,
    total: cap === Infinity && total.endsWith('the cap') ? 'exact' : total,
    cap,
    capKnownBy: cap === Infinity ? 'nothing' : chance.pick(['number', 'number', 'sign', 'nothing']),
    order: chance.pick(['id', 'oldest first', 'newest first', 'shuffled', 'sorted after the cut']),
    pager,
    isPagerNamed: pager === 'scroll' || chance.happens(0.8),
    pageSize: pager === 'none' ? Infinity : chance.pick([10, 10, 15, 20, 25, 50]),
    lastNext: pager === 'next' ? chance.pick(['absent', 'absent', 'disabled', 'same page', 'empty page']) : 'absent',
    keepsForm: chance.happens(0.75),
    keepsSearchInCookie: chance.happens(0.3),
    details,
    readsInput: search.startsWith('districts') && chance.happens(0.5),
    concurrency: chance.between(1, 3),
  };
}
