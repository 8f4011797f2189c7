import type { Split } from '../../src/template/template.js';
import type { Form, Row } from './site.js';

const DAY_MS = 86_400_000;
const FIRST = Date.UTC(1995, 0, 1);
export const DAYS = 10_957;

export const dateOf = (day: number): string => new Date(FIRST + day * DAY_MS).toISOString().slice(0, 10);
const dayOf = (date = ''): number => (Date.parse(date) - FIRST) / DAY_MS;

export const dateRange = (days = DAYS): Split & { kind: 'range' } => ({
  kind: 'range',
  from: 'From',
  to: 'To',
  scale: { unit: 'date', min: dateOf(0), max: dateOf(days - 1), stepMs: DAY_MS, format: 'yyyy-MM-dd' },
  field: 'date',
});

/** How busy each day of thirty years is, for several kinds of register. */
export const SHAPES: Record<string, (day: number) => number> = {
  even: () => 1,
  growing: (day) =>
    Math.exp((2 * day) / DAYS) * (1 + 0.6 * Math.sin((2 * Math.PI * day) / 365.25)) * (day % 7 < 5 ? 1 : 0.2),
  // Busy and quiet months at random, and years with nothing.
  bursty: (day) => (Math.floor(day / 900) % 3 === 1 ? 0 : Math.exp(1.2 * Math.sin(Math.floor(day / 30) ** 2))),
};

/** Records in no useful order, with dates drawn by a shape. */
export function datedRows(count: number, shape: (day: number) => number, random: () => number): Row[] {
  const weights = Array.from({ length: DAYS }, (_, day) => shape(day));
  const peak = Math.max(...weights);
  const rows: Row[] = [];
  while (rows.length < count) {
    const day = Math.floor(random() * DAYS);
    if (random() * peak < (weights[day] ?? 0)) rows.push({ id: `r${rows.length}`, date: dateOf(day), day });
  }
  return rows;
}

/** Finds the rows between From and To, in the order of `rows`. */
export function byDate(rows: Row[]): (form: Form) => Row[] {
  const days = Int32Array.from(rows, ({ day }) => Number(day));
  return (form) => {
    const [from, to] = [dayOf(form.From), dayOf(form.To)];
    const hits: Row[] = [];
    for (let at = 0; at < days.length; at += 1) {
      const day = days[at] ?? NaN;
      const row = day >= from && day <= to ? rows[at] : undefined;
      if (row) hits.push(row);
    }
    return hits;
  };
}
