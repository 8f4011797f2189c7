import type { Value } from '../../model/record.js';
import type { Scale, Split } from '../../template/template.js';
import { roundValues } from './chart.js';

const HOUR_MS = 3_600_000;
const DAY_MS = 86_400_000;
const MOST_STEPS = 8;

export type RangeSplit = Split & { kind: 'range' };

export const stepOf = ({ scale }: RangeSplit): number => (scale.unit === 'date' ? scale.stepMs : scale.step);

/** Where a record's value lies: a number as it is, and an ISO date by its wall clock. NaN if it is neither. */
export function placeOf(value: Value | undefined, { unit }: Scale): number {
  if (unit === 'number') return typeof value === 'number' ? value : Number((typeof value === 'string' && value) || NaN);
  const [, day, time = '00:00'] = /^(\d{4}-\d\d-\d\d)(?:T([\d:]+))?/.exec(typeof value === 'string' ? value : '') ?? [];
  return Date.parse(`${day ?? 'no day'}T${time}Z`);
}

function written(at: number, parts: Intl.DateTimeFormatOptions): [number, string] {
  return [at, new Date(at).toLocaleString('en-GB', { ...parts, timeZone: 'UTC' })];
}

function multiples(lo: number, hi: number, step: number): number[] {
  const first = Math.ceil(lo / step);
  return Array.from({ length: Math.floor(hi / step) - first + 1 }, (_, at) => (first + at) * step);
}

/** Round places from `lo` to `hi`, with their labels. */
export function landmarks(lo: number, hi: number, { unit }: Scale): [place: number, label: string][] {
  if (unit === 'number') return roundValues(lo, hi, MOST_STEPS).map((value) => [value, String(value)]);
  const rough = (hi - lo) / MOST_STEPS;
  const hours = [1, 3, 6, 12].find((count) => count * HOUR_MS >= rough);
  if (hours)
    return multiples(lo, hi, hours * HOUR_MS).map((at) =>
      written(at, at % DAY_MS === 0 ? { day: 'numeric', month: 'short' } : { timeStyle: 'short' }),
    );
  const days = [1, 2, 7, 14].find((count) => count * DAY_MS >= rough);
  if (days) return multiples(lo, hi, days * DAY_MS).map((at) => written(at, { day: 'numeric', month: 'short' }));

  const months = [1, 3, 6, 12, 24, 60, 120, 240, 600].find((count) => count * 30.5 * DAY_MS >= rough) ?? 6000;
  const monthOf = (at: number): number => new Date(at).getUTCFullYear() * 12 + new Date(at).getUTCMonth();
  return multiples(monthOf(lo - 1) + 1, monthOf(hi - 1), months).map((month) =>
    written(Date.UTC(Math.floor(month / 12), month % 12), {
      year: 'numeric',
      month: months < 12 ? 'short' : undefined,
    }),
  );
}
