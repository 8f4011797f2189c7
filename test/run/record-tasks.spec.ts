import { setTimeout } from 'node:timers/promises';
import { expect, test } from '../support/harness.js';
import { startRegister } from '../support/register.js';

const ONE_LONG_QUERY = { districts: 1, each: 16, pageSize: 8 };
const FOUR_AT_A_TIME = { pace: { concurrency: 4 } };
const isDetail = ({ path }) => path.startsWith('/firm/');

test('the detail pages of one query are read side by side, also when they hold the key', async ({ desk }) => {
  const open = { now: 0, most: 0 };
  const site = await startRegister(desk, {
    ...ONE_LONG_QUERY,
    async intercept(request) {
      if (!isDetail(request)) return;
      open.most = Math.max(open.most, ++open.now);
      await setTimeout(300);
      open.now--;
    },
  });
  const template = site.template(FOUR_AT_A_TIME);
  template.results.key = 'title';
  template.detail.fields.title = 'h1';
  const { summary, records } = await desk.run(template);
  expect(summary.status).toBe('complete');
  expect(new Set(records)).toEqual(new Set(site.records().map((record) => ({ ...record, title: record.name }))));
  expect([open.most > 1, site.asked('/firm').length]).toEqual([true, 16]);
});

test('pages that need the session of their search are read in it', async ({ desk }) => {
  const site = await startRegister(desk, {
    ...ONE_LONG_QUERY,
    intercept(request) {
      if (request.path === '/list') request.res.setHeader('set-cookie', 'searched=1; Path=/');
      return isDetail(request) && !request.headers.cookie ? '<h1>Your session has expired</h1>' : undefined;
    },
  });
  const { summary, records } = await desk.run(site.template(FOUR_AT_A_TIME));
  expect([summary.status, records]).toEqual(['complete', site.records()]);
  expect(site.asked('/firm').filter(({ headers }) => !headers.cookie)).toHaveLength(1);
});

test('records that wait for their pages outlast a kill, and their list is not asked again', async ({ desk }) => {
  let running;
  const site = await startRegister(desk, {
    ...ONE_LONG_QUERY,
    async intercept({ path }) {
      if (isDetail({ path })) await setTimeout(200);
      if (path === '/firm/F1013') running?.child.kill('SIGKILL');
    },
  });
  running = desk.startRun(site.template({ pace: { concurrency: 2 } }));
  expect((await running.done).signal).toBe('SIGKILL');
  running = undefined;
  const pagesRead = () => site.asked('/list').filter(({ query }) => query.from).length;
  expect(pagesRead()).toBe(1);
  const { summary, records } = await desk.run(site.template({ pace: { concurrency: 2 } }));
  expect([summary.status, summary.resumed, records, pagesRead()]).toEqual(['complete', true, site.records(), 1]);
  expect(site.asked('/firm').length).toBeLessThanOrEqual(16 + 2);
});

test('a detail page that is opened by a click leaves its list as it was', async ({ desk }) => {
  const site = await startRegister(desk, {
    districts: 1,
    each: 9,
    pageSize: 3,
    intercept: ({ path }, usual) =>
      path === '/list' ? usual.replaceAll(/<a href="(\/firm\/\w+)"/g, `<a onclick="location = '$1'"`) : undefined,
  });
  const { summary, records } = await desk.run(site.template());
  expect([summary.status, records]).toEqual(['complete', site.records()]);
  expect([site.asked('/list').length - summary.audits, site.asked('/firm').length]).toEqual([3, 9]);
});
