import { existsSync, readdirSync } from 'node:fs';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import Sqlite from 'better-sqlite3';
import { removePartials, writeTargets } from '../../src/output/targets.js';
import { expect, test } from '../support/harness.js';

const row = (id, status = 'open') => ({ id, status, docket: [{ entry: `${id} ${status}` }] });
const table = (id, rows, { writer, ...more } = {}) => ({
  name: 'cases',
  columns: { id: 'text', status: 'text', docket: 'list' },
  subTables: { docket: { entry: 'text' } },
  key: ['id'],
  rows: () => rows,
  writer: { id, register: id, site: id, ...writer },
  ...more,
});

function read(path, sql = 'SELECT entry FROM docket ORDER BY entry') {
  const db = new Sqlite(path, { readonly: true });
  const values = db.prepare(sql).pluck().all();
  db.close();
  return values;
}

test("each run replaces only its own rows, and no county's record gives way to another's", async ({ desk }) => {
  const path = desk.path('all.sqlite');
  const warnings = [];
  const write = (id, rows, more) =>
    writeTargets(table(id, rows, { warn: (text) => warnings.push(text), ...more }), [path]);
  await write('elm', [row('1'), row('2')]);
  await write('ash', [{ ...row('3'), room: 7 }], { columns: { id: 'text', room: 'number', docket: 'list' } });
  await write('elm', [row('1', 'closed')]);
  expect([read(path), read(path, 'SELECT room FROM records'), warnings]).toEqual([
    ['1 closed', '3 open'],
    [7, null],
    [],
  ]);

  await write('oak', [row('1')]);
  expect([read(path), warnings]).toEqual([
    ['1 closed', '1 open', '3 open'],
    [expect.stringContaining('both were kept')],
  ]);
  await write('oak in May', [row('1', 'stayed'), row('4')], { writer: { register: 'oak' } });
  await write('ash', []);
  expect(read(path)).toEqual(['1 closed', '1 stayed', '4 open']);
  expect(read(path, 'SELECT status FROM records')).toEqual(['closed', 'stayed', 'open']);

  new Sqlite(path).exec("DELETE FROM records WHERE id = '4'").close();
  await expect(write('elm', [])).rejects.toThrow('by another program');
  expect(readdirSync(desk.dir)).toEqual(['all.sqlite']);
});

test('a good run takes only its own rows out of a shared partial file', async ({ desk }) => {
  const partial = desk.path('all.partial.sqlite');
  for (const id of ['ash', 'elm']) await writeTargets(table(id, [row(id)]), [partial]);
  await removePartials(table('ash', []), [desk.path('all.sqlite')]);
  expect(read(partial)).toEqual(['elm open']);
  await removePartials(table('elm', []), [desk.path('all.sqlite')]);
  expect(existsSync(partial)).toBe(false);
});

test('processes that write at the same moment lose none of the rows', async ({ desk }) => {
  desk.write(
    'write.mjs',
    `import { writeTargets } from '${pathToFileURL(resolve('dist/src/output/targets.js')).href}';
    const write = (id) => writeTargets({ columns: { id: 'text' }, key: ['id'], rows: () => [{ id }], writer: { id } }, ['all.sqlite']);
    await Promise.all(Array.from({ length: 15 }, (_, at) => write(process.argv[2] + at)));`,
  );
  const ended = await Promise.all(['a', 'b', 'c'].map((id) => desk.cli([id], { script: desk.path('write.mjs') })));
  expect(ended.map(({ stderr }) => stderr)).toEqual(['', '', '']);
  expect(read(desk.path('all.sqlite'), 'SELECT id FROM records')).toHaveLength(45);
});
