import { expect, test } from '../support/harness.js';
import { startRegister } from '../support/register.js';

test('the ending says what `complete` rests on, and DEEPCRAWL_DEBUG logs each action', async ({ desk }) => {
  const site = await startRegister(desk);
  const { summary, stderr } = await desk.run(site.template(), { env: { DEEPCRAWL_DEBUG: '1' } });
  const basis = "the site's total for each query agrees; 1 audit found nothing more";
  expect(summary).toMatchObject({ status: 'complete', basis, audits: 1 });
  expect(stderr).toContain(`complete, 8 records; ${basis}`);
  expect(stderr).toMatch(/setting District to "D2"[^]*task: query District.*D2.* ends: whole/);
});

test('a pager that the template misses is a gap that says how to name it', async ({ desk }) => {
  const site = await startRegister(desk, { districts: 1 });
  const { code, summary } = await desk.run(site.template({ pages: { next: 'a.forward' } }));
  expect([code, summary.gaps.length]).toEqual([3, 1]);
  expect(summary.gaps[0].reason).toMatch(/pages: \{ next: .*\[pager-is-named\]/);
});

test('a button that sends nothing is a gap, and `check --live` says so', async ({ desk }) => {
  const page = `<label>Name <input name="q"></label><button type="button">Search</button><ul><li>Ash<li>Elm</ul>`;
  const site = await desk.site(({ path }) => (path === '/' ? page : undefined));
  const { code, summary } = await desk.run({
    start: `${site.url}/`,
    form: { fields: { Name: 'oak' } },
    results: { rows: 'li', fields: { name: {} } },
    pace: { rate: 'unlimited' },
  });
  expect([code, summary.records]).toEqual([3, 0]);
  expect(summary.gaps[0].reason).toContain('[submit-was-sent]');
  const { stdout, stderr } = await desk.cli(['check', 'site.yaml', '--live']);
  expect(stdout + stderr).toMatch(/clicking the button "Search".*no request/);
});

test('a run that loses most of its records is unexpected until that is accepted', async ({ desk }) => {
  const site = await startRegister(desk, { districts: 1, each: 12, pageSize: 12 });
  const template = site.template({ detail: undefined });
  expect((await desk.run(template)).code).toBe(0);
  site.firms.length = 5;
  expect((await desk.run(template)).summary).toMatchObject({
    status: 'unexpected',
    reason: expect.stringContaining('from 12 to 5'),
  });
  expect(desk.lines('out.jsonl')).toHaveLength(12);
  expect((await desk.run(template, { args: ['--accept'] })).records).toHaveLength(5);
});
