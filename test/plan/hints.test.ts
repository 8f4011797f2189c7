import { expect, test } from '@playwright/test';
import fc from 'fast-check';
import { SHAPES, byDate, dateOf, dateRange, datedRows } from '../../bench/plan/dates.js';
import { drive, seeded, templateOf } from '../../bench/plan/drive.js';
import type { Outcome } from '../../bench/plan/drive.js';
import { formOf } from '../../bench/plan/site.js';
import { hintsFromLastRun, hintsToRepeat } from '../../src/plan/hints.js';
import type { Template } from '../../src/template/template.js';
import { KINDS, TODAY, isComplete, kinds, names, register, rowsOf, years } from './register.js';
import { build, provable, worlds } from './worlds.js';

const SETTINGS = { seed: 5, numRuns: 200 };

/** Hints are stored as JSON. */
const after = (template: Template, { ledger }: Outcome, today = TODAY) =>
  JSON.parse(JSON.stringify(hintsFromLastRun(template, today, ledger)));

const retry = (template: Template, { ledger }: Outcome) => ({
  hints: hintsToRepeat(template, TODAY, ledger),
  known: new Map(ledger.flatMap(({ task, finding }) => (finding!.kind === 'failed' ? [] : [[task.id, finding!]]))),
});

/** The query that tests how much of a prefix the site reads. Its ending depends on the rows seen so far. */
const isNonsense = (task) => task.whenCapped === 'stop' && /(..)\1\1$/.test(formOf(task).Name ?? '');

/** Whether a task asks for no more than `above` did. */
function liesUnder(task, above) {
  const form = formOf(task);
  return Object.entries(formOf(above)).every(([field, value]) => {
    if (field === 'From') return Number(form.From) >= Number(value);
    if (field === 'To') return Number(form.To) <= Number(value);
    return form[field]?.startsWith(value);
  });
}

/** The register and the template of an earlier run: other sizes, caps, dates and splits, or the same. */
const changes = fc.record(
  {
    size: fc.nat(400),
    cap: fc.integer({ min: 1, max: 60 }),
    seed: fc.nat(100),
    width: fc.constantFrom(3, 40, 5000),
    blank: fc.constant(0),
    maxSpan: fc.constant(undefined),
  },
  { requiredKeys: [], noNullPrototype: true },
);

test('whatever has changed since the last run, it says complete only with every record, and if a first run would', () => {
  fc.assert(
    fc.property(worlds.filter(provable), changes, (world, change) => {
      const before = build({ ...world, ...change });
      const { site, template, wanted, options } = build(world);
      const hints = after(template, drive(before.template, before.site, before.options));
      const outcome = drive(template, site, { ...options, hints });
      expect(new Set(outcome.tasks.map(({ id }) => id)).size).toBe(outcome.tasks.length);
      if (isComplete(outcome)) expect(outcome.held.size).toBe(wanted.length);
      const isReachable = world.blank === 0 && !world.unstable && !world.splits.includes('keywords');
      if (isReachable && isComplete(drive(template, site, options))) expect(outcome.gaps).toEqual([]);
    }),
    SETTINGS,
  );
});

test('a retry asks for what failed and what lies under it, and says complete only with every record', () => {
  const counts = { first: 0, strays: 0 };
  fc.assert(
    fc.property(worlds.filter(provable), fc.boolean(), (world, isWarm) => {
      const { site, template, wanted, options } = build(world);
      const hints = isWarm ? after(template, drive(template, site, options)) : undefined;
      const intercept = () =>
        options.random() < 0.03 ? ({ kind: 'failed', reason: 'timed out' } as const) : undefined;
      const first = drive(template, site, { ...options, hints, intercept });
      const second = drive(template, site, { ...options, ...retry(template, first) });
      if (isComplete(second)) expect(new Set([...first.held, ...second.held]).size).toBe(wanted.length);
      const failed = first.ledger.filter(({ finding }) => finding!.kind === 'failed').map(({ task }) => task);
      // How many words fit in `maxQueries` depends on the order in which their parts ended.
      const hasWordsWithParts = world.splits.includes('keywords') && world.splits.length > 1;
      if (failed.length === 0 && !hasWordsWithParts)
        expect(second.tasks.filter((task) => !isNonsense(task))).toEqual([]);
      // A failure hides a shortfall above it, which the retry then rightly looks into.
      if (world.blank > 0 || failed.some(({ kind }) => kind === 'options')) return;
      counts.first += first.queries;
      const strays = second.tasks.filter((task) => !failed.some((above) => liesUnder(task, above))).length;
      counts.strays += strays;
    }),
    SETTINGS,
  );
  expect(counts.strays).toBeLessThan(0.05 * counts.first);
});

for (const [name, concurrency, isSorted] of [
  ['unsorted rows', 2, false],
  ['unsorted rows and many workers', 32, false],
  ['sorted rows', 2, true],
] as const) {
  test(`a retry of a range with ${name} asks only within the windows that failed`, () => {
    const random = seeded(1);
    const rows = datedRows(8000, SHAPES.growing!, random);
    if (isSorted) rows.sort((a, b) => Number(a.day) - Number(b.day));
    const site = { find: byDate(rows), cap: 100, totals: true };
    const template = templateOf({ split: [dateRange()] }, site);
    let asked = 0;
    const intercept = () => (++asked % 30 === 0 ? ({ kind: 'failed', reason: 'timed out' } as const) : undefined);
    const first = drive(template, site, { concurrency, random, intercept });
    const second = drive(template, site, { concurrency, random, ...retry(template, first) });
    const windowOf = (task) => task.cuts[0].value;
    const failed = first.ledger.filter(({ finding }) => finding!.kind === 'failed').map(({ task }) => windowOf(task));
    const isInFailed = ([lo, hi]) => failed.some((window) => window[0] <= lo && hi <= window[1]);
    expect(failed.length).toBeGreaterThan(0);
    expect(second.tasks.map(windowOf).filter((window) => !isInFailed(window))).toEqual([]);
    expect(second.gaps).toEqual([]);
    expect(new Set([...first.held, ...second.held]).size).toBe(rows.length);
  });
}

for (const totals of [true, false]) {
  test(`later runs cost under 1.15 times the floor ${totals ? 'with' : 'without'} totals, as the range moves on`, () => {
    const rows = datedRows(10_000, SHAPES.growing!, seeded(2));
    const range = dateRange();
    const scale = { ...range.scale, min: 'today-9000d', max: 'today' } as typeof range.scale;
    const site = { find: byDate(rows), cap: 100, totals };
    const template = templateOf({ split: [{ ...range, scale }] }, site);
    let last = drive(template, site, { today: dateOf(10_000) });
    for (const day of [10_001, 10_008, 10_100]) {
      last = drive(template, site, { today: dateOf(day), hints: after(template, last, dateOf(day)) });
      const wanted = site.find({ From: dateOf(day - 9000), To: dateOf(day) }).length;
      expect(last).toMatchObject({ gaps: [], held: { size: wanted } });
      expect(last.queries).toBeLessThan((1.15 * wanted) / site.cap);
    }
  });
}

test('hints that keep overflowing are given up', () => {
  const rows = datedRows(10_000, SHAPES.even!, seeded(3));
  const site = { find: byDate(rows), cap: 100, totals: true };
  const template = templateOf({ split: [dateRange()] }, site);
  const hints = after(template, drive(template, { ...site, find: byDate(rows.slice(0, 8000)) }));
  expect(drive(template, site, { hints }).queries).toBeLessThan(1.15 * drive(template, site).queries);
});

test("an option that would be capped again is asked only if the whole's total is not met", () => {
  const rows = rowsOf(203, (at) => ({ kind: KINDS[at % 4], year: at }));
  const template = templateOf({ split: [kinds, years(0, 202)] }, register(rows));
  const hints = after(template, drive(template, register(rows)));
  const wholeOptions = ({ tasks }: Outcome) =>
    tasks.filter((task) => task.kind === 'query' && task.cuts?.length === 1 && typeof task.cuts[0]!.value === 'string');

  const same = drive(template, register(rows), { hints });
  expect(same).toMatchObject({ gaps: [], held: { size: 203 } });
  expect(wholeOptions(same)).toEqual([]);

  const betweenSteps = drive(
    template,
    register([...rows, { id: 'odd', kind: 'red', year: hints.windows[hints.spared[0]][0][1] + 0.5 }]),
    { hints },
  );
  expect(wholeOptions(betweenSteps)).toHaveLength(KINDS.length);
  expect(betweenSteps.gaps.map(({ query }) => query)).toEqual([expect.stringContaining('Kind: red')]);
});

test('prefixes that had rows go first, so that the totals are met before the empty ones are asked', () => {
  const random = seeded(4);
  const syllable = () => ['ka', 'zu', 'wy', 'qo', 'xe', 'ji'][Math.floor(random() ** 3 * 6)];
  const site = register(rowsOf(1234, () => ({ name: Array.from({ length: 7 }, syllable).join('') })));
  const template = templateOf({ split: [names()] }, site);
  const second = drive(template, site, { concurrency: 1, hints: after(template, drive(template, site)) });
  const empty = second.ledger.filter(
    ({ task, finding }) => finding?.kind === 'query' && finding.rows === 0 && !isNonsense(task),
  );
  expect(second).toMatchObject({ gaps: [], held: { size: 1234 } });
  expect(empty).toEqual([]);
});

test('a ledger whose tasks do not say how they were cut gives no hints', () => {
  const site = register(rowsOf(200, (at) => ({ year: at })));
  const template = templateOf({ split: [years(0, 199)] }, site);
  const first = drive(template, site);
  const ledger = first.ledger.map(({ task, finding }) => ({ task: { ...task, cuts: undefined }, finding }));
  expect(drive(template, site, { hints: hintsFromLastRun(template, TODAY, ledger) }).tasks).toEqual(first.tasks);
});

test('windows stay those of a first run where the records show them', () => {
  const site = { find: byDate(datedRows(2000, SHAPES.growing!, seeded(1))), cap: 100, totals: true };
  const plain = templateOf({ split: [dateRange()] }, site);
  const outcome = drive(plain, site, { concurrency: 2, random: seeded(2) });
  const windowsWith = (source) =>
    Object.keys(after({ ...plain, results: { ...plain.results!, fields: { shown: { source } } } }, outcome).windows);
  expect(windowsWith({ kind: 'row' })).toHaveLength(1);
  expect(windowsWith({ kind: 'url' })).toEqual([]);
  expect(windowsWith({ kind: 'input', field: 'From' })).toEqual([]);
});
