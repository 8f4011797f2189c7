import { rmSync } from 'node:fs';
import { expect, test } from '../support/harness.js';
import { ERROR, FEE, PAPER, plain, startCourt } from './court.js';

/** Kills a run once the site has served this many cases. */
async function killAfter(desk, site, template, count) {
  const run = desk.startRun(template, plain(desk));
  site.intercept = () => {
    if (site.asked('/case/').length > count) run.child.kill('SIGKILL');
  };
  expect((await run.done).signal).toBe('SIGKILL');
  site.intercept = undefined;
  await desk.cli(['export', 'site.yaml', '--unfinished', '--out', 'held.jsonl']);
  return desk.lines('held.jsonl').map(({ id }) => `/case/${id}`);
}

test('a field that is added in mid-run is read from the stored pages, weeks later', async ({ desk }) => {
  const site = await startCourt(desk, { cases: 40, pageSize: 20 });
  const held = await killAfter(desk, site, site.template(), 12);
  expect(held.length).toBeGreaterThan(8);
  const results = { fields: { id: { column: 'Case' }, status: { column: 'Status', regex: '^(.)' } } };
  const run = await site.run(site.template({ results, fields: FEE }), plain(desk, [], 29));
  expect(run.summary, run.stderr).toMatchObject({ status: 'complete', resumed: true });
  expect(run.records).toEqual(site.records('fee').map((record) => ({ ...record, status: 'O' })));
  expect(run.asked('/case/').filter((path) => held.includes(path))).toEqual([]);
});

test('unfinished work expires after 30 days', async ({ desk }) => {
  const site = await startCourt(desk);
  await killAfter(desk, site, site.template(), 6);
  const { summary, stderr } = await site.run(site.template(), plain(desk, [], 31));
  expect(summary).toMatchObject({ status: 'complete', resumed: false });
  expect(stderr).toContain('no progress for 30 days');
});

test('an edit that would drop over an hour of work needs --fresh', async ({ desk }) => {
  const site = await startCourt(desk);
  site.intercept = ({ path }) => (path === '/list' && site.asked('/list').length > 2 ? { status: 403 } : undefined);
  expect((await site.run(site.template(), plain(desk))).code).toBe(4);
  site.intercept = undefined;
  const edited = site.template({ form: { fields: { County: 'Ash' } } });
  const refused = await site.run({ ...edited, pace: { rate: '1/h' } }, plain(desk));
  expect([refused.code, refused.requests]).toEqual([2, []]);
  expect(refused.stderr).toMatch(/h of work would be lost: `form` has changed[^]*--fresh/);
  expect((await site.run(edited, plain(desk, ['--fresh']))).summary).toMatchObject({ status: 'complete', records: 6 });
});

for (const [name, reply] of Object.entries({ 'is down': ERROR, 'shows a notice': '<h1>Down for maintenance</h1>' })) {
  test(`a site that ${name} leaves the run unfinished, and is soon left alone`, async ({ desk }) => {
    const site = await startCourt(desk, { cases: 80, pageSize: 40 });
    const held = await killAfter(desk, site, site.template(), 12);
    site.intercept = ({ path }) => (path === '/robots.txt' ? undefined : reply);
    const down = await site.run(site.template(), plain(desk));
    expect(down.summary, down.stderr).toMatchObject({ unfinished: true });
    expect(down.code).not.toBe(0);
    expect(new Set(down.asked('/case/')).size).toBeLessThan(15);

    site.intercept = undefined;
    const back = await site.run(site.template(), plain(desk));
    expect(back.summary, back.stderr).toMatchObject({ status: 'complete', resumed: true });
    expect(back.records).toEqual(site.records());
    expect(back.asked('/case/').filter((path) => held.includes(path))).toEqual([]);
  });
}

test('--for pauses with exit 6 and leaves the outputs alone', async ({ desk }) => {
  const site = await startCourt(desk);
  desk.write('out.jsonl', 'the last good output');
  site.intercept = ({ found }) => (found === site.cases[7] ? false : undefined);
  const paused = await desk.startRun(site.template(), plain(desk, ['--for', '2s'])).done;
  expect([paused.code, paused.summary.status]).toEqual([6, 'paused']);
  expect([desk.read('out.jsonl'), paused.records]).toEqual(['the last good output', undefined]);
  site.intercept = undefined;
  const { summary, records } = await site.run(site.template(), plain(desk, ['--for', '1h']));
  expect(summary).toMatchObject({ status: 'complete', resumed: true });
  expect(records).toEqual(site.records());
  expect((await desk.cli(['export', 'site.yaml', '--unfinished', '--out', '-'])).stderr).toContain('no unfinished run');
});

test('a field that is empty in the first 100 records stops the run, which goes on once it is mended', async ({
  desk,
}) => {
  const site = await startCourt(desk, { cases: 150, pageSize: 50 });
  const stopped = await site.run(site.template({ fields: { fee: { label: 'Cost', type: 'number' } } }), plain(desk));
  expect(stopped.summary).toMatchObject({
    status: 'unexpected',
    reason: expect.stringContaining('"fee" is empty in the first 100'),
  });
  expect(stopped.summary.records).toBeLessThan(105);
  const mended = await site.run(site.template({ fields: FEE }), plain(desk));
  expect(mended.records, mended.stderr).toEqual(site.records('fee'));
  expect(mended.asked('/case/').length).toBeLessThan(55);
});

test('files that have gone missing from an unfinished run are fetched again', async ({ desk }) => {
  const site = await startCourt(desk);
  const template = site.template({ fields: PAPER });
  await killAfter(desk, site, template, 8);
  rmSync(desk.path('out.files'), { recursive: true });
  const { summary, records } = await site.run(template, plain(desk));
  expect(summary).toMatchObject({ status: 'complete', resumed: true });
  expect(records.map(({ paper }) => desk.read(paper)?.split('\n')[1])).toEqual(site.cases.map(({ paper }) => paper));
});

test('a night on which nothing works leaves the last run and its pages as they were', async ({ desk }) => {
  const site = await startCourt(desk);
  await site.run(site.template(), plain(desk));
  site.intercept = ({ path }) => (path === '/list' ? ERROR : undefined);
  const down = await site.run(site.template({ expect: { gaps: { max: 5 } } }), plain(desk));
  expect(down.summary).toMatchObject({ status: 'incomplete', unfinished: true });
  expect((await site.run(site.template({ fields: FEE }), { args: ['--offline'] })).records).toEqual(
    site.records('fee'),
  );
});

test('the blanks of a night on which the site lacked a field are not kept', async ({ desk }) => {
  const site = await startCourt(desk, { cases: 110, pageSize: 55 });
  const template = site.template({ fields: FEE });
  site.intercept = ({ path }, usual) =>
    path.startsWith('/case/') ? { body: usual.body.replace(/\d+ EUR/, '') } : undefined;
  expect((await site.run(template, plain(desk))).code).toBe(5);
  site.intercept = undefined;
  const { summary, records } = await site.run(template, plain(desk));
  expect([summary.status, records]).toEqual(['complete', site.records('fee')]);
});

test('under --for, a row of --vars that has ended waits until the paused ones have too', async ({ desk }) => {
  const site = await startCourt(desk);
  desk.write('counties.csv', 'county\nAsh\nElm\n');
  desk.write('site.yaml', JSON.stringify(site.template({ form: { fields: { County: '${county}' } } })));
  const job = (...more) => desk.cli(['run', 'site.yaml', '--engine', 'http', ...more]);
  expect((await job('--var', 'county=Ash')).code).toBe(0);
  expect((await job('--var', 'county=Elm', '--for', '1ms')).code).toBe(6);
  site.requests.length = 0;
  expect((await job('--vars', 'counties.csv', '--for', '1h')).code).toBe(0);
  expect(new Set(site.asked('/list').flatMap(({ query }) => query.c || []))).toEqual(new Set(['Elm']));
});

test('a look at the site with --limit, while it is down, leaves unfinished work alone', async ({ desk }) => {
  const site = await startCourt(desk);
  await killAfter(desk, site, site.template(), 6);
  site.intercept = ({ path }) => (path === '/list' ? ERROR : undefined);
  expect((await site.run(site.template(), plain(desk, ['--limit', '5']))).code).toBe(3);
  site.intercept = undefined;
  expect((await site.run(site.template(), plain(desk))).summary).toMatchObject({ status: 'complete', resumed: true });
});
