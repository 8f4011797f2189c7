import { expect, test } from '../support/harness.js';
import { ERROR, FEE, NO_CHANGES, PAPER, plain, startCourt } from './court.js';

test('a closing pass asks once more for a record and a query that had failed', async ({ desk }) => {
  const site = await startCourt(desk, { cases: 30, counties: ['Ash', 'Elm', 'Oak'] });
  const failed = new Set();
  site.intercept = ({ url, found }) => {
    const isAiling = found === site.cases[21] || url === '/list?c=Elm';
    return isAiling && failed.size < failed.add(url).size ? ERROR : undefined;
  };
  const { summary, records, stderr } = await site.run(site.template(), plain(desk));
  expect(summary.status, stderr).toBe('complete');
  expect([failed.size, records]).toEqual([2, site.records()]);
});

test('a page that the site refuses is not asked for in the closing pass', async ({ desk }) => {
  const site = await startCourt(desk);
  site.intercept = ({ found }) => (found === site.cases[9] ? { status: 403 } : undefined);
  const run = await site.run(site.template(), plain(desk));
  expect(run.summary.status).toBe('incomplete');
  expect(run.asked(`/case/${site.cases[9].id}`)).toHaveLength(1);
});

test('--retry asks only for the gaps, and then judges the whole', async ({ desk }) => {
  const site = await startCourt(desk, { cases: 45, counties: ['Ash', 'Elm', 'Oak'] });
  const broken = site.cases[39];
  site.intercept = ({ query, found }) => (found === broken || query.c === 'Elm' ? ERROR : undefined);
  const first = await site.run(site.template(), plain(desk));
  expect([first.code, first.summary.gaps.length, first.summary.unfinished]).toEqual([3, 2, undefined]);

  site.intercept = undefined;
  const run = await site.run(site.template(), plain(desk, ['--retry']));
  expect(run.summary, run.stderr).toMatchObject({ status: 'complete', changes: { added: 45 } });
  expect(run.records).toEqual(site.records());
  const wanted = [broken, ...site.cases.filter(({ county }) => county === 'Elm')];
  expect(new Set(run.asked('/case/'))).toEqual(new Set(wanted.map(({ id }) => `/case/${id}`)));
  expect(run.requests.filter(({ query }) => query.c === 'Ash' || query.c === 'Oak')).toEqual([]);
  expect((await site.run(site.template(), plain(desk, ['--retry']))).requests).toEqual([]);
});

test('--retry asks a link crawl only for its failed pages', async ({ desk }) => {
  let isBroken = true;
  const pages = {
    '/': '<a href="/a">a</a> <a href="/b">b</a>',
    '/a': 'First',
    '/b': '<a href="/c">c</a>',
    '/c': 'Last',
  };
  const site = await desk.site(({ path }) => (isBroken && path === '/b' ? ERROR : pages[path]));
  const template = { start: `${site.url}/`, crawl: {}, pace: { rate: 'unlimited', retries: 0 } };
  expect((await desk.run(template, plain(desk))).summary).toMatchObject({ status: 'incomplete', records: 2 });
  isBroken = false;
  site.requests.length = 0;
  const { summary, stderr } = await desk.run(template, plain(desk, ['--retry']));
  expect(summary, stderr).toMatchObject({ status: 'complete', records: 4 });
  expect(site.requests.map(({ path }) => path)).toEqual(['/robots.txt', '/b', '/c']);
});

test('under an allowed gap records keep their last good values, and removals are still reported', async ({ desk }) => {
  const site = await startCourt(desk);
  const template = site.template({ fields: PAPER, expect: { gaps: { max: 2 } } });
  const first = await site.run(template, plain(desk));
  const [withoutPage, withoutPaper] = site.cases;
  site.intercept = ({ path }) =>
    [`/case/${withoutPage.id}`, `/paper/${withoutPaper.id}.pdf`].includes(path) ? ERROR : undefined;
  site.cases.pop();
  const second = await site.run(template, plain(desk));
  expect(second.summary).toMatchObject({ status: 'accepted', changes: { ...NO_CHANGES, removed: 1 } });
  expect(second.records).toEqual(first.records.slice(0, -1));

  site.intercept = ({ query }) => (query.c === 'Elm' ? ERROR : undefined);
  const third = await site.run(template, plain(desk));
  expect(third.summary).toMatchObject({ status: 'accepted', changes: NO_CHANGES });
  expect(third.records).toEqual(second.records);
});

test('a record with no key and no address is mended by the closing pass, and not doubled', async ({ desk }) => {
  const site = await startCourt(desk, { cases: 4, counties: ['Ash'] });
  const clicked = (html) => html.replace(/<a href="(\/case\/[^"]*)">/g, `<a onclick="location = '$1'">`);
  site.intercept = ({ path, found }, usual) => {
    if (path === '/list') return clicked(usual);
    return found === site.cases[2] && site.asked(path).length === 1 ? ERROR : undefined;
  };
  const { summary, records, stderr } = await site.run(site.template({ results: { key: [] } }));
  expect([summary.status, records], stderr).toEqual(['complete', site.records()]);
});

test('--retry mends a record whose row has changed since', async ({ desk }) => {
  const site = await startCourt(desk);
  const template = site.template({ pace: { rate: 'unlimited', retries: 0, concurrency: 1 } });
  site.intercept = ({ found }) => (found === site.cases[4] ? ERROR : undefined);
  await site.run(template, plain(desk));
  site.intercept = undefined;
  for (const at of [2, 4]) site.cases[at].status = 'Closed';
  const { summary, records, stderr } = await site.run(template, plain(desk, ['--retry']));
  expect([summary.status, records], stderr).toEqual(['complete', site.records()]);
});

test('the pages that were refused just before a block are asked for again once it is lifted', async ({ desk }) => {
  const site = await startCourt(desk);
  site.intercept = ({ found }) => (found && site.asked('/case/').length > 5 ? { status: 403 } : undefined);
  expect((await site.run(site.template(), plain(desk))).code).toBe(4);
  site.intercept = undefined;
  const { summary, records, stderr } = await site.run(site.template(), plain(desk));
  expect([summary.status, records], stderr).toEqual(['complete', site.records()]);
});

test('a changed row whose key is on a page that fails keeps its one record', async ({ desk }) => {
  const site = await startCourt(desk);
  const template = site.template({ results: { key: 'fee' }, fields: FEE, expect: { gaps: { max: 1 } } });
  await site.run(template, plain(desk));
  site.cases[4].status = 'Closed';
  site.intercept = ({ found }) => (found === site.cases[4] ? ERROR : undefined);
  const night = await site.run(template, plain(desk));
  expect(night.summary, night.stderr).toMatchObject({ status: 'accepted', warnings: [] });
  expect(night.records).toEqual(site.records('fee'));
});
