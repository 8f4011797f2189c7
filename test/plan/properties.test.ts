import { expect, test } from '@playwright/test';
import fc from 'fast-check';
import { drive, seeded, templateOf } from '../../bench/plan/drive.js';
import { answer } from '../../bench/plan/site.js';
import { Planner } from '../../src/plan/planner.js';
import {
  KINDS,
  TODAY,
  eachOption,
  isComplete,
  keywords,
  kinds,
  nameOf,
  names,
  register,
  rowsOf,
  years,
} from './register.js';

const SETTINGS = { seed: 3, numRuns: 300 };

const worlds = fc.record({
  seed: fc.nat(100_000),
  size: fc.nat(400),
  width: fc.constantFrom(1, 3, 40, 5000),
  tied: fc.constantFrom(0, 0.3, 0.9),
  blank: fc.constantFrom(0, 0, 0.02, 0.5),
  order: fc.constantFrom('none', 'up', 'down', 'name'),
  sortsAfterCutting: fc.boolean(),
  cap: fc.integer({ min: 1, max: 60 }),
  pageSize: fc.constantFrom(undefined, 7),
  totals: fc.boolean(),
  capping: fc.constantFrom('declared' as const, 'hidden' as const, 'refuses' as const),
  unstable: fc.constantFrom(false, false, false, true),
  splits: fc.shuffledSubarray(['range', 'options', 'prefix', 'keywords'], { maxLength: 3 }),
  showsField: fc.boolean(),
  maxSpan: fc.constantFrom(undefined, undefined, 700),
  byKind: fc.constantFrom(false, false, true),
  concurrency: fc.constantFrom(1, 2, 24),
});
type World = typeof worlds extends fc.Arbitrary<infer Value> ? Value : never;

function build(world: World) {
  const random = seeded(world.seed);
  const pick = <Item>(items: Item[]) => items[Math.floor(random() * items.length)];
  const tie = Math.floor(random() * world.width);
  const rows = rowsOf(world.size, () => ({
    year: random() < world.tied ? tie : Math.floor(random() ** 2 * world.width),
    kind: random() < world.blank ? null : pick(KINDS),
    name: Array.from({ length: random() < world.blank ? pick([0, 1, 2])! : 5 }, () => pick(['a', 'b', 'c'])).join(''),
    text: `w${Math.floor(random() ** 2 * 40)} w${Math.floor(random() * 40)}`,
  }));
  type Row = (typeof rows)[number];
  const compare = {
    none: () => 0,
    up: (a: Row, b: Row) => Number(a.year) - Number(b.year),
    down: (a: Row, b: Row) => Number(b.year) - Number(a.year),
    name: (a: Row, b: Row) => nameOf(a).localeCompare(nameOf(b)),
  }[world.order];
  const { cap, pageSize, capping, unstable, sortsAfterCutting } = world;
  // A cap that neither the template nor a total shows cannot be known.
  const totals = world.totals || capping === 'hidden';
  const site = register(sortsAfterCutting ? rows : rows.toSorted(compare), {
    cap,
    pageSize,
    totals,
    capping,
    unstable,
    arrange: (kept) => kept.toSorted(compare),
  });
  const split = world.splits.map((kind) => {
    const chosen = {
      range: years(0, world.width - 1, { maxSpan: world.maxSpan }),
      options: kinds,
      prefix: names({ alphabet: 'abc' }),
      keywords: keywords({ maxQueries: 15 }),
    }[kind]!;
    return world.showsField && kind !== 'keywords' ? chosen : { ...chosen, field: undefined };
  });
  const byKind = world.byKind && !world.splits.includes('options');
  const template = templateOf({ split, fields: byKind ? [eachOption('Kind')] : [] }, site);
  const wanted = rows.filter((row) => !byKind || row.kind !== null);
  return { site, template, wanted, options: { concurrency: world.concurrency, random } };
}

/** Without totals, nothing tells of a blank value that no answer showed, or of rows sorted only after the cut. */
const provable = (world: World) =>
  (world.totals && world.capping !== 'refuses') ||
  world.capping === 'hidden' ||
  (world.blank === 0 && !(world.sortsAfterCutting && world.order !== 'none'));

test('it always ends, and says complete only when it holds every record', () => {
  fc.assert(
    fc.property(worlds.filter(provable), (world) => {
      const { site, template, wanted, options } = build(world);
      const outcome = drive(template, site, options);
      expect(new Set(outcome.tasks.map(({ id }) => id)).size).toBe(outcome.tasks.length);
      if (isComplete(outcome)) expect(outcome.held.size).toBe(wanted.length);
      expect(outcome.coverage ?? 1).toBeLessThanOrEqual(1);
      expect(outcome.planner.outlook().done).toBe(1);
    }),
    SETTINGS,
  );
});

test('it says complete whenever the splits can reach every record', () => {
  const reachable = worlds.filter(
    ({ splits, unstable }) => splits.length > 0 && !splits.includes('keywords') && !unstable,
  );
  fc.assert(
    fc.property(reachable, (drawn) => {
      const world = { ...drawn, blank: 0, sortsAfterCutting: drawn.sortsAfterCutting && drawn.totals };
      const { wanted } = build(world);
      const cells = new Map<string, number>();
      for (const row of wanted) {
        const cell = JSON.stringify(
          world.splits.map((kind) => ({ range: row.year, options: row.kind, prefix: row.name })[kind]),
        );
        cells.set(cell, (cells.get(cell) ?? 0) + 1);
      }
      const { site, template, options } = build({ ...world, cap: Math.max(world.cap, ...cells.values()) + 1 });
      const outcome = drive(template, site, options);
      expect(outcome.gaps).toEqual([]);
      expect(outcome.held.size).toBe(wanted.length);
    }),
    SETTINGS,
  );
});

test('a replay of the tasks and findings gives the same tasks, without the calls that gave none', () => {
  fc.assert(
    fc.property(worlds, (world) => {
      const { site, template, options } = build(world);
      const replay = new Planner(template, { today: TODAY });
      const planner = new Planner(template, { today: TODAY });
      const open = [];
      for (;;) {
        const task = open.length < world.concurrency ? planner.next() : undefined;
        if (task) {
          open.push(task);
          if (JSON.stringify(replay.next()) !== JSON.stringify(task)) throw new Error(`the replay lost ${task.id}`);
          continue;
        }
        const [ended] = open.splice(Math.floor(options.random() * open.length), 1);
        if (!ended) break;
        for (const source of [planner, replay]) source.learn(ended, answer(site, ended));
      }
      expect(replay.next()).toBeUndefined();
      expect(replay.account()).toEqual(planner.account());
    }),
    { ...SETTINGS, numRuns: Math.ceil(SETTINGS.numRuns / 3) },
  );
});

test('a failed task is a gap, and the run still ends', () => {
  fc.assert(
    fc.property(worlds, (world) => {
      const { site, template, options } = build(world);
      const failed: string[] = [];
      const outcome = drive(template, site, {
        ...options,
        intercept: ({ id }) =>
          options.random() < 0.1 && failed.push(id) ? { kind: 'failed', reason: 'timed out' } : undefined,
      });
      const trials = outcome.warnings.filter((warning) => warning.endsWith('timed out'));
      const gaps = outcome.gaps.filter(({ reason }) => reason === 'timed out');
      // The planner's own trial queries, short words and nonsense prefixes, leave only a warning, and its audits nothing.
      if (trials.length === 0)
        expect(gaps.map(({ task }) => task)).toEqual(
          failed.filter((id) => !outcome.auditTasks.some((audit) => audit.id === id)),
        );
      expect(gaps.every(({ task }) => failed.includes(task!))).toBe(true);
    }),
    { ...SETTINGS, numRuns: Math.ceil(SETTINGS.numRuns / 3) },
  );
});

test('shards ask different queries, and are all complete only when together they hold every record', () => {
  let checked = 0;
  fc.assert(
    fc.property(worlds.filter(provable), fc.integer({ min: 2, max: 5 }), (world, count) => {
      const { site, template, wanted, options } = build(world);
      const shards = Array.from({ length: count }, (_, at) =>
        drive(template, site, { ...options, shard: { index: at + 1, count } }),
      );
      const asked = shards.flatMap(({ tasks }) => [
        ...new Set(tasks.flatMap((task) => (task.kind === 'query' ? JSON.stringify(task.settings) : []))),
      ]);
      expect(new Set(asked).size).toBe(asked.length);
      if (!shards.every(isComplete)) return;
      if (wanted.length > 0) checked++;
      expect(new Set(shards.flatMap(({ held }) => [...held])).size).toBe(wanted.length);
    }),
    { ...SETTINGS, numRuns: Math.ceil(SETTINGS.numRuns / 3) },
  );
  // Shards that never said `complete` would pass the check above.
  expect(checked).toBeGreaterThan(20);
});
