import { expect, test } from '@playwright/test';
import fc from 'fast-check';
import { drive } from '../../bench/plan/drive.js';
import { answer } from '../../bench/plan/site.js';
import { Planner } from '../../src/plan/planner.js';
import { TODAY, isComplete } from './register.js';
import { build, provable, worlds } from './worlds.js';

const SETTINGS = { seed: 3, numRuns: 300 };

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
