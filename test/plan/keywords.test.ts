import { expect, test } from '@playwright/test';
import { seeded } from '../../bench/plan/drive.js';
import { books, library } from '../../bench/plan/library.js';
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
      expect(Math.abs(coverage! - held.size / 2000)).toBeLessThan(totals ? 0.1 : 0.15);
    }
  });
}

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
