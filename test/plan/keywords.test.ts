import { expect, test } from '@playwright/test';
import { seeded } from '../../bench/plan/drive.js';
import { books } from '../../bench/plan/corpora.js';
import { estimates } from '../../bench/plan/estimates.js';
import { ENGINES, library } from '../../bench/plan/library.js';
import type { Row, Site } from '../../bench/plan/site.js';
import { describeTask } from '../../src/model/task.js';
import type { Task } from '../../src/model/task.js';
import { isComplete, keywords, register, rowsOf, run, years } from './register.js';

const rows = books(2000, seeded(1));
const seeds = ['word0'];

for (const totals of [true, false]) {
  test(`the estimate follows the truth ${totals ? 'with' : 'without'} totals, within maxQueries`, () => {
    for (const maxQueries of [40, 150, 400]) {
      const { coverage, held, gaps, queries } = run(library(rows, 50, totals), [keywords({ seeds, maxQueries })]);
      expect([gaps, queries]).toEqual([[], maxQueries]);
      expect(coverage! - held.size / 2000).toBeLessThan(0.05);
      expect(coverage! - held.size / 2000).toBeGreaterThan(totals ? -0.1 : -0.2);
    }
  });
}

test('on a sample of corpora and engines, the estimate leans low and is seldom high', () => {
  const engines = Object.entries(ENGINES).filter(([name]) => /fixed|stems|hidden/.test(name));
  const errors = [...estimates(7, 500, engines)].map(({ error }) => error).sort((a, b) => a - b);
  expect(errors.filter((error) => error > 5).length).toBeLessThan(0.04 * errors.length);
  expect(errors[errors.length >> 1]).toBeGreaterThan(-15);
});

const LETTER = 'status open type request priority normal severity minor resolution none filed by the desk';
const letters = (count: number): Row[] => books(count, seeded(2)).map((row) => ({ ...row, text: LETTER }));

test('words that every record has are no evidence of overlap', () => {
  for (const maxQueries of [12, 30, 100]) {
    const { coverage, held } = run(library(letters(600), 100, false), [keywords({ seeds: ['status'], maxQueries })]);
    expect(coverage! - held.size / 600).toBeLessThan(0.05);
  }
});

test('the total of a word that every record has is the size of the site', () => {
  const { coverage, held } = run(library(letters(603), 50, true), [keywords({ seeds: ['status'], maxQueries: 40 })]);
  expect(coverage).toBeCloseTo(held.size / 603, 1.5);
});

test('a site that fits in one answer is not thought to be much larger', () => {
  const { coverage, held } = run(library(letters(60), 100, false), [keywords({ seeds: ['status'] })]);
  expect(held.size).toBe(60);
  expect(coverage).toBeGreaterThan(0.95);
});

/** A library that also answers the blank query. */
function listing(all: Row[], blank: Row[]): Site {
  const site = library(all, 50, true);
  return { ...site, find: (form) => (form.Words ? site.find(form) : blank) };
}

test('with seeds, the total of the blank query is the measure, for one query beyond maxQueries', () => {
  const site = listing(rows, [...rows, ...rowsOf(777, () => ({}))]);
  const { coverage, held, queries, auditTasks } = run(site, [keywords({ seeds, maxQueries: 60 })]);
  expect([queries, auditTasks.length]).toEqual([60, 1]);
  expect(coverage).toBeCloseTo(held.size / 2777, 5);
});

test('probing goes on past the estimate while that total is unmet', () => {
  const site = listing(rows, [...rows, ...rowsOf(401, () => ({}))]);
  const { coverage, held } = run(site, [keywords({ seeds, until: 0.8 })]);
  expect(held.size).toBeGreaterThanOrEqual(0.8 * 2401);
  expect(coverage).toBeCloseTo(0.8, 1.5);
});

test('a blank query that is refused, or lists only a selection, is no evidence', () => {
  const split = [keywords({ seeds, until: 0.9 })];
  const intercept = (task: Task) =>
    task.kind === 'query' && task.isAudit ? ({ kind: 'failed', reason: 'Type a word' } as const) : undefined;
  const refused = run(listing(rows, rows), split, { intercept });
  expect([refused.gaps, refused.warnings, refused.auditTasks.length]).toEqual([[], [], 1]);
  expect(refused.held.size).toBeGreaterThan(1700);
  expect(run(listing(rows, rows.slice(0, 321)), split).coverage).toBe(refused.coverage);
});

test("a run of words with nothing new does not end probing while a word's total is unmet", () => {
  const barren = Array.from({ length: 300 }, (_, at) => `lone${at}`).join(' ');
  const all = rowsOf(41, (at) => ({ text: at === 0 ? `every ${barren} bridge` : `every ${at < 20 ? '' : 'bridge'}` }));
  const { held } = run(library(all, 20, true), [keywords({ seeds: ['every'], field: 'text' })]);
  expect(held.size).toBe(39);
});

test('probing stops when the estimate reaches until', () => {
  const { coverage, held } = run(library(rows, 50, true), [keywords({ seeds, until: 0.7 })]);
  expect(coverage).toBeCloseTo(0.7, 1);
  expect(held.size / 2000).toBeCloseTo(0.7, 0.7);
});

test('the words of a field that the site does not search are soon given up', () => {
  const { tasks } = run(library(rows, 50, true), [keywords({ seeds, maxQueries: 200 })]);
  expect(tasks.filter((task) => JSON.stringify(task).includes('"book')).length).toBeLessThan(10);
});

test('Chinese text is cut into words', () => {
  const parts = [
    '北京 上海 广州 天津 重庆',
    '交通 教育 医疗 环境 农业',
    '管理 建设 发展 改革 安全',
    '通知 报告 意见 办法 规定',
  ].map((part) => part.split(' '));
  const notices = rowsOf(150, (at) => ({
    title: parts.map((part, place) => part[Math.floor((at * 7) / 5 ** place) % 5]).join(''),
  }));
  const site = register([], {
    cap: 25,
    find: ({ Words }) => notices.filter(({ title }) => (title as string).includes(Words!)),
  });
  expect(run(site, [keywords({ seeds: ['通知'], field: 'title' })]).held.size).toBeGreaterThan(130);
});

test('without seeds, the words come from the capped whole, whose total is the measure', () => {
  const site = register(rowsOf(301, (at) => ({ text: `all one${at % 17} two${at % 23}` })));
  const { coverage, held } = run(site, [keywords({ maxQueries: 8, field: 'text' })]);
  expect(coverage).toBeCloseTo(held.size / 301);
  expect(isComplete(run(site, [keywords({ until: 1, field: 'text' })]))).toBe(true);
});

test('a capped probe is narrowed by the next split', () => {
  const site = register(rowsOf(200, (at) => ({ text: 'all', year: at })));
  expect(run(site, [keywords({ seeds: ['all'], field: 'text' }), years(0, 199)]).held.size).toBe(200);
});

test('a site that refuses short words is asked no more of them, and that is no gap', () => {
  const site = register(rowsOf(100, (at) => ({ text: `all x${at % 10} word${at % 11}` })));
  const refusal = { kind: 'failed', reason: 'Type three letters or more' } as const;
  const intercept = (task: Task) => (describeTask(task).startsWith('Words: x') ? refusal : undefined);
  const { gaps, warnings, held } = run(site, [keywords({ seeds: ['all'], field: 'text' })], {
    intercept,
    concurrency: 1,
  });
  expect([gaps, warnings.length, held.size]).toEqual([[], 1, 100]);
});

test('seeds that find nothing, and a box that changes nothing, are gaps', () => {
  expect(run(library(rows, 50, true), [keywords({ seeds: ['absent'] })]).gaps).toHaveLength(1);
  const { gaps, queries } = run(register([], { find: () => rows }), [keywords({ seeds })]);
  expect(gaps).toMatchObject([{ reason: expect.stringContaining('the filter did not take') }]);
  expect(queries).toBeLessThan(15);
});
