// What splitting a date range costs, in queries and in planning, on simulated sites.
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { hintsFromLastRun } from '../src/plan/hints.js';
import { Planner } from '../src/plan/planner.js';
import type { FormField } from '../src/template/template.js';
import { DAYS, SHAPES, byDate, dateOf, dateRange, datedRows } from './plan/dates.js';
import { TODAY, drive, seeded, templateOf } from './plan/drive.js';
import { answer } from './plan/site.js';
import type { Form, Row, Site } from './plan/site.js';

const CAP = 100;

/** The queries that plain halving asks of a site with totals. */
function halving(site: Site, first: number, last: number): number {
  const matches = site.find({ From: dateOf(first), To: dateOf(last) }).length;
  if (matches <= site.cap || first === last) return 1;
  const middle = Math.floor((first + last) / 2);
  return 1 + halving(site, first, middle) + halving(site, middle + 1, last);
}

function cost(
  rows: Row[],
  totals: boolean,
  concurrency = 2,
): { queries: number; planningMs: number; parallelism: number } {
  const site = { find: byDate(rows), cap: CAP, totals };
  const outcome = drive(templateOf({ split: [dateRange()] }, site), site, { concurrency });
  if (outcome.gaps.length > 0 || outcome.held.size < rows.length) throw new Error('a run was not complete');
  return outcome;
}

/** The fewest windows of whole days that hold every row, for someone who knows where each lies. */
function fewestQueries(rows: Row[]): number {
  const perDay = new Int32Array(DAYS);
  for (const { day } of rows) perDay[Number(day)]! += 1;
  let windows = 1;
  let filled = 0;
  for (const count of perDay) {
    const overflows = filled + count > CAP;
    if (overflows) windows += 1;
    filled = overflows ? count : filled + count;
  }
  return windows;
}

/** The queries of a run that plans from the one before it, since when 1% of the rows have been added at random. */
function laterCost(rows: Row[], totals: boolean, showsDates = true): number {
  const site = { find: byDate(rows), cap: CAP, totals };
  const template = templateOf({ split: [{ ...dateRange(), field: showsDates ? 'date' : undefined }] }, site);
  const first = drive(template, { ...site, find: byDate(rows.filter((_, at) => at % 100 > 0)) });
  const outcome = drive(template, site, { hints: hintsFromLastRun(template, TODAY, first.ledger) });
  if (outcome.gaps.length > 0 || outcome.held.size < rows.length) throw new Error('a later run was not complete');
  return outcome.queries;
}

/** Makes up each answer's rows as it goes, so that only the planner keeps any. */
function heldMegabytes(records: number): number {
  setFlagsFromString('--expose-gc');
  const collect = runInNewContext('gc') as () => void;
  const heap = (): number => {
    collect();
    return process.memoryUsage().heapUsed;
  };
  const find = ({ From, To }: Form): Row[] => {
    const rows: Row[] = [];
    for (let serial = Number(From); serial <= Number(To) && rows.length < 1000; serial += 1) {
      rows.push({ id: `["record ${serial}"]`, serial });
    }
    return rows;
  };
  const site = { find, cap: 1000, totals: false };
  const scale = { unit: 'number', min: 1, max: records, step: 1 } as const;
  const planner = new Planner(templateOf({ split: [{ ...dateRange(), scale, field: 'serial' }] }, site), {
    today: TODAY,
  });
  const before = heap();
  for (let task = planner.next(); task && (planner.outlook().done ?? 0) < 0.99; task = planner.next()) {
    planner.learn(task, answer(site, task));
  }
  const megabytes = round((heap() - before) / 1e6, 0);
  return planner.account().gaps.length === 0 ? megabytes : Number.NaN;
}

const round = (number: number, digits = 2): number => Number(number.toFixed(digits));

const table = [];
const laterRuns = [];
for (const records of [10_000, 100_000]) {
  const seeds = records > 10_000 ? [1] : [1, 2, 3, 4, 5];
  for (const [shape, weight] of Object.entries(SHAPES)) {
    const samples = seeds.map((seed) => datedRows(records, weight, seeded(seed)));
    const mean = (measure: (rows: Row[]) => number): number =>
      samples.reduce((sum, rows) => sum + measure(rows), 0) / samples.length;
    const multiple = (queries: (rows: Row[]) => number): number => round(mean(queries) / (records / CAP));
    const sorted = (rows: Row[]): Row[] => rows.toSorted((a, b) => Number(a.day) - Number(b.day));
    const ofFewest = (queries: (rows: Row[]) => number): number => round(mean(queries) / mean(fewestQueries));
    laterRuns.push({
      records,
      shape,
      'first run': ofFewest((rows) => cost(rows, true).queries),
      totals: ofFewest((rows) => laterCost(rows, true)),
      'no totals': ofFewest((rows) => laterCost(rows, false)),
      sorted: ofFewest((rows) => laterCost(sorted(rows), true)),
      'rows show no date': ofFewest((rows) => laterCost(rows, true, false)),
    });
    table.push({
      records,
      shape,
      halving: multiple((rows) => halving({ find: byDate(rows), cap: CAP, totals: true }, 0, DAYS - 1)),
      totals: multiple((rows) => cost(rows, true).queries),
      'no totals': multiple((rows) => cost(rows, false).queries),
      sorted: multiple((rows) => cost(sorted(rows), true).queries),
      '32 workers': multiple((rows) => cost(rows, true, 32).queries),
      'kept busy': round(
        mean((rows) => cost(rows, true, 32).parallelism),
        0,
      ),
      'µs a record': round((1000 * mean((rows) => cost(rows, true).planningMs)) / records, 1),
    });
  }
}
console.log(`Queries as a multiple of the floor, records ÷ cap, with a cap of ${CAP}:`);
console.table(table);

console.log('Queries of a second run, as a multiple of the fewest that could hold the records:');
console.table(laterRuns);

console.log('Memory that the planner holds, mid-run:');
console.table([100_000, 1_000_000].map((records) => ({ records, MB: heldMegabytes(records) })));

const thousand = (name: string): FormField => ({
  name,
  domain: { kind: 'sequence', scale: { unit: 'number', min: 1, max: 1000, step: 1 } },
  widget: { kind: 'control' },
});
const started = performance.now();
new Planner(templateOf({ fields: [thousand('A'), thousand('B')] }), { today: TODAY }).next();
console.log(`The first of a million combinations took ${round(performance.now() - started, 1)} ms.`);
