import Sqlite from 'better-sqlite3';
import { Archive } from '../../src/store/archive.js';
import { expect, test } from '../support/harness.js';
import { FEE, NO_CHANGES, PAPER, plain, startCourt } from './court.js';

const OFFLINE = { args: ['--offline'] };

function storedPages(desk) {
  const db = new Sqlite(desk.path('.deepcrawl/site/state.sqlite'), { readonly: true });
  const archive = new Archive(db);
  const digests = db.prepare('SELECT digest FROM pages').pluck().all();
  const pages = digests.map((digest) => archive.content(digest));
  db.close();
  return pages;
}

test('an edited template reads the stored pages, and gives the file that a live run would', async ({ desk }) => {
  const site = await startCourt(desk);
  const number = (regex) => ({ number: { select: 'h1', regex }, ...PAPER });
  await site.run(site.template({ fields: number('(\\d{3})') }), plain(desk));
  const mended = site.template({ fields: { ...number('(\\d{5})'), ...FEE } });

  desk.write('site.yaml', JSON.stringify(mended));
  const checked = await desk.cli(['check', 'site.yaml', '--offline']);
  expect(checked.code, checked.stderr).toBe(0);
  expect(checked.stdout).toMatch(/fields.number.*12 read otherwise[^]*fields.fee.*12 of 12 records, new/);

  const offline = await site.run(mended, OFFLINE);
  expect(offline.summary, offline.stderr).toMatchObject({ status: 'complete', requests: 0, changes: NO_CHANGES });
  expect(offline.requests).toEqual([]);
  expect(offline.records).toMatchObject(site.records('fee'));
  expect(offline.records[0].number).toBe('10007');
  const file = desk.read('out.jsonl');
  expect((await site.run(mended, plain(desk))).summary.changes).toEqual(NO_CHANGES);
  expect(desk.read('out.jsonl')).toBe(file);
});

test('on the night of an edit, only what the site has changed is a change, even under a new key', async ({ desk }) => {
  const site = await startCourt(desk);
  await site.run(site.template({ fields: { fee: { label: 'Fee' } } }), plain(desk));
  site.cases[3].fee = 999;
  const fields = { id: { column: 'Case', regex: '(\\d+)' }, status: { column: 'Status' } };
  const { summary } = await site.run(site.template({ results: { fields }, fields: FEE }), plain(desk));
  expect(summary.changes).toEqual({ ...NO_CHANGES, changed: 1 });
  await desk.cli(['export', 'site.yaml', '--changes', '--out', 'changes.jsonl']);
  expect(desk.lines('changes.jsonl')).toMatchObject([{ id: '10118', fee: 999, earlier: { fee: 103 } }]);
});

test('an edit that needs other pages says so, and a mistaken one can be undone', async ({ desk }) => {
  const site = await startCourt(desk);
  const template = site.template();
  await site.run(template, plain(desk));
  const form = await site.run({ ...template, form: { fields: { County: 'Ash' } } }, OFFLINE);
  expect([form.code, form.stderr]).toEqual([2, expect.stringMatching(/needs other pages.*`form` has changed/)]);
  const rows = await site.run(site.template({ results: { rows: 'tr:last-child' } }), OFFLINE);
  expect([rows.code, rows.stderr]).toEqual([2, expect.stringMatching(/now finds 1 row on .* where the run read 5/)]);

  const typo = await site.run({ ...template, detail: { url: '/other/{id}', fields: template.detail.fields } }, OFFLINE);
  expect(typo.summary.gaps).toHaveLength(12);
  expect(typo.stderr).toContain('is not in the archive');
  expect((await site.run(template, OFFLINE)).summary).toMatchObject({ status: 'complete', changes: NO_CHANGES });

  const withPaper = site.template({ fields: PAPER });
  expect((await site.run(withPaper, OFFLINE)).code).toBe(3);
  const retried = await site.run(withPaper, plain(desk, ['--retry']));
  expect(retried.summary, retried.stderr).toMatchObject({ status: 'complete', changes: NO_CHANGES });
  expect(retried.asked('/paper/')).toHaveLength(12);
});

test('a key that told too few rows apart cannot be mended offline', async ({ desk }) => {
  const site = await startCourt(desk);
  const keyed = (regex) => ({
    ...site.template({ results: { fields: { id: { column: 'Case', regex } } } }),
    detail: [],
  });
  await site.run(keyed('(C-\\d\\d\\d)'), plain(desk));
  const { code, stderr } = await site.run(keyed('(C-\\d+)'), OFFLINE);
  expect([code, stderr]).toEqual([2, expect.stringContaining('the key has changed')]);
});

test('a new field that a script fills is a gap on the pages that plain HTTP fetched', async ({ desk }) => {
  const site = await startCourt(desk, { cases: 40, pageSize: 20 });
  const script = '<p id="due">0</p><script src="/due.js"></script>';
  site.intercept = ({ path }, usual) => {
    if (path === '/due.js') return { headers: { 'content-type': 'text/javascript' }, body: 'due.textContent = 7' };
    return path.startsWith('/case/') ? { body: usual.body + script } : undefined;
  };
  const first = await site.run(site.template());
  expect(first.summary.shortCuts['detail pages']).toMatch(/^HTTP took/);
  expect((await site.run(site.template({ fields: FEE }), OFFLINE)).records).toEqual(site.records('fee'));

  const template = site.template({ fields: { due: '#due' } });
  const offline = await site.run(template, OFFLINE);
  expect(offline.summary.status).toBe('incomplete');
  expect(new Set(offline.records.map(({ due }) => due))).toEqual(new Set(['7', null]));
  const retried = await site.run(template, { args: ['--retry'] });
  expect(retried.summary.status, retried.stderr).toBe('complete');
  expect(retried.records.map(({ due }) => due)).toEqual(site.cases.map(() => '7'));
});

test('details that were clicked, in records with no key, are read again too', async ({ desk }) => {
  const site = await startCourt(desk, { cases: 4 });
  const clicked = (html) => html.replace(/<a href="(\/case\/[^"]*)">/g, `<a onclick="location = '$1'">`);
  site.intercept = ({ path }, usual) => (path === '/list' ? clicked(usual) : undefined);
  await site.run(site.template({ results: { key: [] } }));
  const { summary, records, stderr } = await site.run(site.template({ results: { key: [] }, fields: FEE }), OFFLINE);
  expect(summary, stderr).toMatchObject({ status: 'complete', changes: NO_CHANGES });
  expect(records).toEqual(site.records('fee'));
});

test('the archive holds the latest copy or every version or none, and no secret', async ({ desk }) => {
  const site = await startCourt(desk, { cases: 4 });
  const token = 'tok3n-of-the-reader';
  site.intercept = ({ path, headers }, usual) =>
    path.startsWith('/case/') ? { body: `${usual.body}<footer>${headers['x-key']}</footer>` } : undefined;
  const run = async (archive, judge) => {
    site.cases[3].judge = judge;
    const { args, env } = plain(desk);
    const template = site.template({ archive, headers: { 'x-key': '${env.KEY}' } });
    expect((await site.run(template, { args, env: { ...env, KEY: token } })).code).toBe(0);
    return storedPages(desk).join();
  };
  const first = await run('latest', 'First');
  expect(first).toContain('<footer>[secret]');
  expect(first).not.toContain(token);
  expect(await run('latest', 'Second')).not.toContain('First');
  expect(await run('all', 'Third')).toMatch(/Second[^]*Third|Third[^]*Second/);
  // No secret is needed to read them.
  expect((await desk.cli(['run', 'site.yaml', '--offline'])).code).toBe(0);
  expect(await run('none', 'Fourth')).toBe('');
  expect((await desk.cli(['run', 'site.yaml', '--offline'])).stderr).toContain('it has no archive');
});

test('a secret that is also a word of the markup cannot blank a field offline', async ({ desk }) => {
  const site = await startCourt(desk, { cases: 4 });
  site.intercept = ({ path }, usual) =>
    path.startsWith('/case/') ? { body: `${usual.body}<b class="clerk">Ng</b>` } : undefined;
  const template = site.template({
    fields: { by: { select: '.clerk', optional: true } },
    headers: { 'x-user': '${env.WHO}' },
  });
  const options = { env: { WHO: 'clerk' } };
  expect((await site.run(template, { ...options, args: ['--engine', 'http'] })).records[0].by).toBe('Ng');
  const { summary } = await site.run(template, { ...options, ...OFFLINE });
  expect(summary.gaps.map(({ reason }) => reason)).toEqual(
    site.cases.map(() => expect.stringContaining('by: a secret was taken out')),
  );
});

test('an edit that would give two stored records one key is refused, and changes nothing', async ({ desk }) => {
  const site = await startCourt(desk);
  await site.run(site.template(), plain(desk));
  const merging = await site.run(
    site.template({ results: { fields: { id: { column: 'Case', regex: 'C-\\d{3}' } } } }),
    OFFLINE,
  );
  expect([merging.code, merging.stderr]).toEqual([2, expect.stringContaining('would now have the key "C-10')]);
  expect((await site.run(site.template(), OFFLINE)).records).toEqual(site.records());
});
