import { mkdirSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import Sqlite from 'better-sqlite3';
import { scopeOf, variablesDigest } from '../../src/store/scope.js';
import { openForRun } from '../../src/store/database.js';
import { expect, test } from '../support/harness.js';

/** Each county numbers its cases from 1. */
async function startCounties(desk, more) {
  const site = await desk.site(({ path }) => {
    const [, county, file] = path.split('/');
    if (file) return { headers: { 'content-type': 'text/plain' }, body: `Order of ${county}` };
    return county === 'robots.txt' ? undefined : `<ul><li><b>1</b> <a href="/${county}/1.txt">Order</a></ul>`;
  });
  const fields = { id: 'b', order: { select: 'a', download: true }, text: { textOf: 'order' } };
  const template = {
    start: `${site.url}/\${county}`,
    vars: { note: 'none' },
    results: { rows: 'li', key: ['county', 'id'], fields: { county: { value: '${county}' }, ...fields } },
    pages: 'none',
    pace: { rate: 'unlimited' },
    ...more,
  };
  desk.write('court.yaml', JSON.stringify(template));
  desk.write('counties.csv', 'county\nash\nelm\n');
  return (command, ...args) => desk.cli([command, 'court.yaml', ...args]);
}

test('every command takes --vars, names each row, and the rows share one SQLite file', async ({ desk }) => {
  const cli = await startCounties(desk);
  const vars = ['--vars', 'counties.csv'];
  expect((await cli('check', ...vars)).stderr).toBe(
    'court.yaml (county=ash) is valid.\ncourt.yaml (county=elm) is valid.\n',
  );
  const { stderr } = await cli('run', ...vars, '--out', 'all.sqlite', '--summary', 'summary.json');
  expect(stderr).toMatch(/^court: complete.* \(county=ash\)$[^]*^court: complete.* \(county=elm\)$/m);
  expect(JSON.parse(desk.read('summary.json')).runs[1].vars).toEqual({ county: 'elm', note: 'none' });
  const db = new Sqlite(desk.path('all.sqlite'), { readonly: true });
  const rows = db.prepare('SELECT * FROM records ORDER BY county').all();
  db.close();
  expect(rows.map(({ order }) => desk.read(order))).toEqual(['Order of ash', 'Order of elm']);

  expect((await cli('export', ...vars, '--out', 'one.csv')).stderr).toContain('two rows of counties.csv would write');
  expect((await cli('report', ...vars)).stderr).toBe('Wrote out/court-ash.html\nWrote out/court-elm.html\n');
  desk.write('counties.csv', 'county\noak\nelm\n');
  const exported = await cli('export', ...vars, '--out', '${county}.jsonl');
  expect(exported).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/^court \(county=oak\): .* no finished run/),
  });
  expect(desk.lines('elm.jsonl')).toMatchObject([{ text: 'Order of elm' }]);
});

test('a name that holds a variable keeps its history when another variable changes', async ({ desk }) => {
  const cli = await startCounties(desk, { name: 'court-${county}' });
  const added = async (note) => {
    await cli('run', '--var', 'county=ash', '--var', `note=${note}`, '--summary', 'summary.json');
    return JSON.parse(desk.read('summary.json')).changes.added;
  };
  expect([await added('Monday'), await added('Tuesday')]).toEqual([1, 0]);
  expect((await cli('export', '--var', 'county=ash', '--out', '-')).stdout).toContain('Order of ash');
  desk.write('notes.csv', 'county,note\nash,a\nash,b\n');
  expect((await cli('run', '--vars', 'notes.csv')).stderr).toContain(
    'Put the variables in which they differ in `name`',
  );
});

test('histories that a state already holds under one name stay apart, and new variables join the latest', ({
  desk,
}) => {
  const state = openForRun(desk.path('state'));
  const scopes = ['2023', '2024'].map((year) => variablesDigest({ year }));
  const insert = state.db.prepare(
    "INSERT INTO runs (scope, fingerprint, today, window, started_at, progress_at) VALUES (?, '', '', '', 0, 0)",
  );
  for (const scope of scopes) insert.run(scope);
  const found = ['2023', '2024', '2025'].map((year) => scopeOf({ vars: { year }, isNamedByVars: true }, state.db));
  state.close();
  expect(found).toEqual([...scopes, scopes[1]]);
});

test('a template for another site cannot take over the history of a file with the same name', async ({ desk }) => {
  const write = async (file, start) => {
    mkdirSync(desk.path(dirname(file)), { recursive: true });
    const url = start ?? (await desk.site(() => `<ul><li>${file}</ul>`)).url;
    const results = { rows: 'li', fields: { id: {} } };
    desk.write(file, JSON.stringify({ start: url, results, pages: 'none', pace: { rate: 'unlimited' } }));
    return url;
  };
  const run = (file) => desk.cli(['run', file, '--engine', 'http']);
  const ash = await write('ash/court.yaml');
  await write('copy/court.yaml', ash);
  await write('elm/court.yaml');
  expect([(await run('copy/court.yaml')).code, (await run('ash/court.yaml')).code]).toEqual([0, 0]);
  expect(await run('elm/court.yaml')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('ash/court.yaml is called court too'),
  });
  expect(desk.lines('out/court.jsonl')).toEqual([{ id: 'ash/court.yaml' }]);
  rmSync(desk.path('ash/court.yaml'));
  expect((await run('elm/court.yaml')).code).toBe(0);
});
