import { readFileSync, rmSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { expect, test } from '../support/harness.js';
import { startRedis } from '../support/servers.js';
import { ERROR, FEE, NO_CHANGES, PAPER, plain, startCourt } from './court.js';

const CHANGED = { revisit: 'changed' };

test('a quiet night opens only the new and changed rows, a sample, and a lost file', async ({ desk }) => {
  const site = await startCourt(desk, { cases: 60, pageSize: 30 });
  const template = site.template({ results: CHANGED, fields: PAPER });
  const first = await site.run(template, plain(desk));
  Object.assign(site.cases[0], { status: 'Closed', judge: 'Visiting' });
  site.cases.splice(5, 1);
  site.cases.push(site.newCase(60));
  rmSync(desk.path(first.records[1].paper));

  const night = await site.run(template, plain(desk, [], 1));
  expect(night.summary, night.stderr).toMatchObject({
    status: 'complete',
    stale: 0,
    changes: { added: 1, changed: 1, removed: 1 },
  });
  expect(night.records).toMatchObject(site.records());
  expect(night.records.map(({ paper }) => desk.read(paper)?.split('\n')[1])).toEqual(
    site.cases.map(({ paper }) => paper),
  );
  expect(new Set(night.asked('/paper/')).size).toBe(3);
  const opened = new Set(night.asked('/case/')).size;
  expect(opened).toBeGreaterThan(9);
  expect(opened).toBeLessThanOrEqual(13);
  expect(night.summary.carried).toBe(60 - opened);
});

test('carried records outlast a session that ends in the middle of their page', async ({ desk }) => {
  const site = await startCourt(desk, { cases: 60, pageSize: 60, counties: ['Ash'] });
  const agreed = new Set();
  let visits = 0;
  let detailsLeft = Infinity;
  site.intercept = ({ path, headers, found }) => {
    if (path === '/agree') {
      agreed.add(`visit=${++visits}`);
      return { status: 302, headers: { location: '/', 'set-cookie': `visit=${visits}` } };
    }
    if (found && --detailsLeft % 4 === 0 && detailsLeft >= 0) agreed.clear();
    return agreed.has(headers.cookie) || path === '/robots.txt' ? undefined : '<a id="agree" href="/agree">I agree</a>';
  };
  const pace = { rate: 'unlimited', concurrency: 1 };
  const template = site.template({ results: CHANGED, before: [{ click: '#agree', optional: true }], pace });
  await site.run(template);
  // The sample is drawn at random, so the session ends at three of its records.
  detailsLeft = 12;
  const night = await site.run(template);
  expect(visits).toBeGreaterThan(3);
  expect(night.summary, night.stderr).toMatchObject({ status: 'complete', changes: NO_CHANGES });
  expect(night.records).toEqual(site.records());
});

test('carried records get a new field from their stored pages, also after a run with a gap', async ({ desk }) => {
  const site = await startCourt(desk, { cases: 40, pageSize: 20 });
  site.intercept = ({ found }) => (found === site.cases[30] ? ERROR : undefined);
  expect((await site.run(site.template({ results: CHANGED }), plain(desk))).code).toBe(3);
  site.intercept = undefined;
  const night = await site.run(site.template({ results: CHANGED, fields: FEE }), plain(desk, [], 1));
  expect(night.summary, night.stderr).toMatchObject({ status: 'complete', carried: 29, stale: 0 });
  expect(night.records).toEqual(site.records('fee'));
});

test('the sample finds changes that no row shows, and maxAge makes them good', async ({ desk }) => {
  const site = await startCourt(desk, { cases: 40, pageSize: 20 });
  const template = site.template({ results: { ...CHANGED, maxAge: '30d' } });
  await site.run(template, plain(desk));
  for (const each of site.cases) each.judge = 'Visiting';
  const next = await site.run(template, plain(desk, [], 1));
  expect(next.summary).toMatchObject({
    status: 'complete',
    stale: 1,
    warnings: [expect.stringContaining('out of date')],
  });
  expect((await site.run(template, plain(desk, [], 31.1))).records).toEqual(site.records());
});

test('by default the site is asked whether each page and file still holds, and a WARC file keeps those that do', async ({
  desk,
}) => {
  const site = await startCourt(desk, { cases: 6, etags: true });
  const template = site.template({ fields: PAPER });
  const args = ['--out', 'site.warc.gz'];
  await site.run(template, { args });
  site.cases[2].judge = 'Visiting';
  const night = await site.run(template, { args });
  expect(night.summary, night.stderr).toMatchObject({ status: 'complete', changes: { ...NO_CHANGES, changed: 1 } });
  expect(night.records).toMatchObject(site.records());
  const sent = night.requests.filter(({ found, isUnchanged }) => found && !isUnchanged);
  expect(new Set(sent.map(({ path }) => path))).toEqual(new Set([`/case/${site.cases[2].id}`]));
  const warc = String(gunzipSync(readFileSync(desk.path('site.warc.gz'))));
  for (const { id } of site.cases) expect(warc).toContain(`<h1>Case ${id}`);
});

test('new bytes at an old address are a change, and never overwrite the last good file', async ({ desk }) => {
  const site = await startCourt(desk, { cases: 4 });
  const template = site.template({ fields: PAPER });
  const [old] = (await site.run(template, plain(desk))).records;
  site.cases[0].paper = 'Amended';
  site.intercept = ({ found }) => (found === site.cases[3] ? ERROR : undefined);
  expect((await site.run(template, plain(desk))).code).toBe(3);
  site.intercept = undefined;
  const { summary, records } = await site.run(template, plain(desk));
  expect(summary.changes).toEqual({ ...NO_CHANGES, changed: 1 });
  expect([desk.read(old.paper), desk.read(records[0].paper)]).toEqual([
    expect.stringContaining('Complaint 0'),
    expect.stringContaining('Amended'),
  ]);

  rmSync(desk.path('out.files'), { recursive: true });
  const again = await site.run(template, plain(desk));
  expect([again.summary.changes, again.records]).toEqual([NO_CHANGES, records]);
});

test('workers carry records over, and their pages reach the archive', async ({ desk }) => {
  const site = await startCourt(desk, { cases: 30, pageSize: 15 });
  const { url } = await startRedis(desk);
  desk.start(['worker', '--queue', url]);
  const options = { args: ['--engine', 'http', '--queue', url] };
  await site.run(site.template({ results: CHANGED }), options);
  const night = await site.run(site.template({ results: CHANGED }), options);
  expect(night.summary, night.stderr).toMatchObject({ status: 'complete', carried: 20, changes: NO_CHANGES });
  expect((await site.run(site.template({ fields: FEE }), { args: ['--offline'] })).records).toEqual(
    site.records('fee'),
  );
});

test('an optional file that failed, was lost or is new to the template is fetched', async ({ desk }) => {
  const site = await startCourt(desk, { cases: 30, pageSize: 15 });
  await site.run(site.template({ results: CHANGED }), plain(desk));
  const template = site.template({ results: CHANGED, fields: { paper: { ...PAPER.paper, optional: true } } });
  site.intercept = ({ path, found }) => (path.startsWith('/paper/') && found === site.cases[4] ? ERROR : undefined);
  const { records } = await site.run(template, plain(desk));
  expect(records.filter(({ paper }) => paper)).toHaveLength(29);
  rmSync(desk.path(records[9].paper));
  site.intercept = undefined;
  const night = await site.run(template, plain(desk));
  expect(night.records.filter(({ paper }) => desk.read(paper))).toHaveLength(30);
  expect(new Set(night.asked('/paper/')).size).toBe(2);
});

test('a backfill that never ended well outlasts a night with no rows, and one with a failed list', async ({ desk }) => {
  const site = await startCourt(desk, { cases: 40, pageSize: 20 });
  const night = async (intercept) => {
    site.intercept = (request) => (request.found === site.cases[0] ? ERROR : intercept?.(request));
    return (await site.run(site.template({ results: CHANGED }), plain(desk))).summary;
  };
  await night();
  expect(await night(({ path }) => (path === '/list' ? '<p class="count">0 cases</p>' : undefined))).toMatchObject({
    status: 'unexpected',
  });
  await night(({ query }) => (query.c === 'Elm' ? ERROR : undefined));
  expect(await night()).toMatchObject({ records: 40, carried: 29 });
});

test('nothing is carried over from a visit with other headers', async ({ desk }) => {
  const site = await startCourt(desk, { cases: 20, pageSize: 10 });
  await site.run(site.template({ results: CHANGED }), plain(desk));
  const { summary } = await site.run(
    site.template({ results: CHANGED, headers: { 'x-edition': 'full' } }),
    plain(desk),
  );
  expect(summary).toMatchObject({ status: 'complete', carried: 0 });
});
