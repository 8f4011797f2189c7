import { expect, test } from '../support/harness.js';
import { startRegister } from '../support/register.js';

const plain = (site, more) => site.template({ detail: undefined, ...more });
const daysAgo = (days) => new Date(Date.now() - days * 86_400_000).toISOString().slice(0, 10);

test('changes are counted and exported, and an unchanged site gives the same bytes', async ({ desk }) => {
  const site = await startRegister(desk, { each: 2 });
  const late = site.firms.pop();
  await desk.run(plain(site));
  const first = desk.read('out.jsonl');
  site.firms.reverse();
  expect((await desk.run(plain(site))).summary.changes).toEqual({ added: 0, changed: 0, removed: 0 });
  expect(desk.read('out.jsonl')).toBe(first);

  site.firms = [{ ...site.firms[0], name: 'Renamed' }, site.firms[1], late];
  const { summary, records } = await desk.run(plain(site, { keep: 'all' }));
  expect([summary.changes, records.length]).toEqual([{ added: 1, changed: 1, removed: 1 }, 4]);
  const exported = async (flag) =>
    (await desk.cli(['export', 'site.yaml', flag, '--out', '-'])).stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
  expect(await exported('--changes')).toEqual([
    { change: 'removed', id: 'F1000', name: 'Firm 0', earlier: null },
    { change: 'changed', id: 'F1002', name: 'Renamed', earlier: { name: 'Firm 2' } },
    { change: 'added', id: 'F1003', name: 'Firm 3', earlier: null },
  ]);
  const [gone, kept, , added] = await exported('--all');
  expect([gone.firstSeen < gone.lastSeen, gone.lastSeen < kept.lastSeen, added.firstSeen === added.lastSeen]).toEqual([
    true,
    true,
    true,
  ]);
  expect((await exported('--queries')).findLast(({ kind }) => kind === 'query')).toMatchObject({
    query: 'District: D2',
    end: 'whole',
    total: 2,
    distinct: 2,
  });
});

test('a drop fails the run and keeps the last good output, until it is accepted', async ({ desk }) => {
  const site = await startRegister(desk, { districts: 1, pageSize: 4 });
  const template = plain(site, { expect: { records: { maxDrop: '20%' } } });
  await desk.run(template);
  const good = desk.read('out.jsonl');
  site.firms.length = 2;
  const env = { GITHUB_ACTIONS: 'true', GITHUB_STEP_SUMMARY: desk.path('step.md') };
  const dropped = await desk.run(template, { env });
  expect([dropped.code, dropped.records.length, desk.read('out.jsonl')]).toEqual([5, 2, good]);
  expect(dropped.stderr).toContain('::error title=site%3A unexpected::the records have dropped by 50%25');
  expect(desk.read('step.md')).toContain('site: unexpected');

  expect((await desk.cli(['run', 'site.yaml', '--limit', '1'])).stdout).toBe('{"id":"F1000","name":"Firm 0"}\n');
  expect((await desk.run(template, { args: ['--accept'] })).summary).toMatchObject({
    status: 'complete',
    changes: { removed: 2 },
  });
  expect(desk.read('out.partial.jsonl')).toBeUndefined();
});

test('a record that ages out of a moving window is not removed', async ({ desk }) => {
  let days = [15, 5, 4];
  const site = await desk.site(({ query: { a, b } }) => {
    const hits = days.map(daysAgo).filter((day) => day >= a && day <= b);
    return `<form><input name="a"><input name="b"><button>Search</button></form>${hits.map((day) => `<li>${day}`).join('')}`;
  });
  const template = (width) => ({
    start: site.url,
    form: { split: { range: ['a', 'b'], min: `today-${width}d`, max: 'today', field: 'day' } },
    results: { rows: 'li', fields: { day: { type: 'date' } } },
    pace: { rate: 'unlimited' },
    expect: { records: { maxDrop: '50%' } },
  });
  await desk.run(template(20));
  days = [15, 5];
  expect((await desk.run(template(10))).summary).toMatchObject({
    status: 'complete',
    records: 1,
    changes: { removed: 1 },
  });
});

test('allowed gaps are accepted and still listed, and --vars runs once for each row', async ({ desk }) => {
  const site = await startRegister(desk, {
    each: 2,
    intercept: ({ path }) => (path === '/firm/F1001' ? { status: 404, body: 'Gone' } : undefined),
  });
  desk.write(
    'site.yaml',
    JSON.stringify(site.template({ form: { fields: { District: '${district}' } }, expect: { gaps: { max: 1 } } })),
  );
  desk.write('districts.csv', 'Note;District\r\nx;D1\r\ny;D2\r\n');
  const args = ['run', 'site.yaml', '--vars', 'districts.csv', '--summary', 'summary.json'];
  expect(await desk.cli([...args, '--out', 'one.csv'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('two runs would write one.csv'),
  });
  expect((await desk.cli(args)).code).toBe(0);
  expect(JSON.parse(desk.read('summary.json'))).toMatchObject({
    status: 'accepted',
    gaps: [{ query: 'District: D2' }],
  });
  expect(['D1', 'D2'].map((name) => desk.lines(`out/site-${name}.jsonl`).map(({ id }) => id))).toEqual([
    ['F1000', 'F1002'],
    ['F1001', 'F1003'],
  ]);
});

test('a record that two queries show gets the first query in the template, whichever ends first', async ({ desk }) => {
  const site = await desk.site(async ({ query: { q } }) => {
    if (q === 'slow') await new Promise((resolve) => setTimeout(resolve, 1500));
    return q ? '<li>one' : '<form><input name="q"><button>Search</button></form>';
  });
  const results = { rows: 'li', key: 'id', fields: { id: {}, word: { input: 'q' } } };
  const { records } = await desk.run({
    start: site.url,
    form: { fields: { q: ['slow', 'quick'] } },
    results,
    pace: { rate: 'unlimited' },
  });
  expect(records).toEqual([{ id: 'one', word: 'slow' }]);
});

test('a limit that is not reached leaves the run under `expect`, and a shard leaves the outputs alone', async ({
  desk,
}) => {
  const site = await startRegister(desk);
  desk.write('site.yaml', JSON.stringify(plain(site, { expect: { records: { maxDrop: '20%' } } })));
  await desk.cli(['run', 'site.yaml']);
  site.firms.length = 2;
  expect((await desk.cli(['run', 'site.yaml', '--limit', '5'])).code).toBe(5);
  expect((await desk.cli(['run', 'site.yaml', '--shard', '1/2'])).code).toBe(0);
  expect(desk.lines('out/site.jsonl')).toHaveLength(8);

  desk.write('other/site.yaml', JSON.stringify(plain(site, { output: 'other.csv' })));
  expect((await desk.cli(['run', 'site.yaml', 'other/site.yaml'])).stderr).toContain('would share one history');
});

test('a refused password is not tried again by the next row of --vars', async ({ desk }) => {
  const form = '<form method="post"><input type="password" name="p"><button>Sign in</button></form>';
  const site = await startRegister(desk, { intercept: ({ path }) => (path === '/in' ? form : undefined) });
  const login = { url: '/in', fields: { p: 'wrong' }, signedIn: '#out' };
  desk.write('site.yaml', JSON.stringify(plain(site, { login, form: { fields: { District: '${d}' } } })));
  desk.write('rows.csv', 'd\nD1\nD2');
  expect((await desk.cli(['run', 'site.yaml', '--vars', 'rows.csv'])).code).toBe(4);
  expect(site.requests.filter(({ method }) => method === 'POST')).toHaveLength(1);
});
