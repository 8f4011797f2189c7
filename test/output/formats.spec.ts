import { createReadStream, readFileSync, readdirSync } from 'node:fs';
import Sqlite from 'better-sqlite3';
import { load } from 'cheerio';
import { parse } from 'csv-parse/sync';
import fc from 'fast-check';
import { unzipSync } from 'fflate';
import { WARCParser } from 'warcio';
import { writeTargets } from '../../src/output/targets.js';
import { readWorkbook } from '../../src/tables/workbook.js';
import { expect, test } from '../support/harness.js';
import { startRegister } from '../support/register.js';

const ROWS = [
  { id: '007', note: '=1+1', fee: -5.5, day: '2024-01-31', tags: ['a', 'b'] },
  { id: '1780000000000000001', note: 'a "b",\n<c> & 北京', fee: 12, day: null, tags: [] },
];
const table = (rows = ROWS) => ({
  name: 'permits',
  columns: { id: 'text', note: 'text', fee: 'number', day: 'date', tags: 'list' },
  key: ['id'],
  rows: () => rows,
});

test('each format keeps text as text and numbers as numbers, in the same bytes each time', async ({ desk }) => {
  const paths = ['a.json', 'a.csv', 'a.xlsx', 'a.sqlite'].map((name) => desk.path(name));
  await writeTargets(table(), paths);
  const [json, csv, xlsx] = paths.map((path) => readFileSync(path));
  expect(JSON.parse(json)).toEqual(ROWS);
  expect(parse(csv)[1]).toEqual(['007', "'=1+1", '-5.5', '2024-01-31', '["a","b"]']);

  const $ = load(Buffer.from(unzipSync(xlsx)['xl/worksheets/sheet1.xml']), { xml: true });
  const cells = (row) =>
    $('row')
      .eq(row)
      .children()
      .toArray()
      .map((cell) => ($(cell).has('v').length > 0 ? Number($(cell).text()) : $(cell).text()));
  expect([cells(1), cells(2)]).toEqual([
    ['007', '=1+1', -5.5, '2024-01-31', '["a","b"]'],
    [ROWS[1].id, ROWS[1].note, 12, '', '[]'],
  ]);

  const db = new Sqlite(paths[3], { readonly: true });
  expect(db.prepare('SELECT id, fee, typeof(fee) FROM records').raw().all()).toEqual([
    ['007', -5.5, 'real'],
    [ROWS[1].id, 12, 'integer'],
  ]);
  db.close();

  const before = paths.map((path) => readFileSync(path));
  await writeTargets(table(), paths);
  expect(paths.map((path) => readFileSync(path))).toEqual(before);
});

test('a sub-table is a file, a sheet or a table of its own, led by the key', async ({ desk }) => {
  const rows = [
    { id: '007', history: [{ id: 1, note: '=1+1' }, { id: 2 }] },
    { id: '008', history: null },
  ];
  const subTables = { history: { id: 'number', note: 'text' } };
  const paths = ['a.json', 'a.csv', 'a.xlsx', 'a.sqlite'].map((name) => desk.path(name));
  await writeTargets({ ...table(rows), columns: { id: 'text', history: 'list' }, subTables }, paths);
  expect(JSON.parse(desk.read('a.json'))).toEqual(rows);
  expect([desk.read('a.csv'), desk.read('a.history.csv')]).toEqual([
    'id\n007\n008\n',
    "parent_id,id,note\n007,1,'=1+1\n007,2,\n",
  ]);
  const sheets = readWorkbook(readFileSync(paths[2]));
  expect(sheets.map(({ name }) => name)).toEqual(['Records', 'history 2']);
  expect([...sheets[1].rows()][1].cells).toEqual(['007', '1', '=1+1']);
  const db = new Sqlite(paths[3], { readonly: true });
  expect(db.prepare('SELECT * FROM records JOIN history ON records.id = parent_id').raw().all()).toEqual([
    ['007', '007', 1, '=1+1'],
    ['007', '007', 2, null],
  ]);
  db.close();
});

test('any text comes back from CSV, and none starts a formula', async ({ desk }) => {
  const unit = fc.constantFrom('=', '+', '-', '@', ',', ';', '"', '\n', '\r', '\t', ' ', '1', 'a', '王');
  const notes = fc.sample(fc.string({ unit, maxLength: 6 }), { seed: 1, numRuns: 3000 });
  await writeTargets(table(notes.map((note) => ({ id: 'x', note }))), [desk.path('a.csv')]);
  const cells = parse(desk.read('a.csv'), { columns: true }).map(({ note }) => note);
  expect(cells.map((cell) => cell.replace(/^'/, ''))).toEqual(notes);
  expect(cells.filter((cell) => /^\s*([=+@]|-.*[a=+@])/.test(cell))).toEqual([]);
});

test('if one output fails, none is replaced', async ({ desk }) => {
  desk.write('a.csv', 'old');
  await expect(writeTargets(table(), [desk.path('a.csv'), desk.path('a.csv/b.json')])).rejects.toThrow(
    /b.json could not be written/,
  );
  expect([desk.read('a.csv'), readdirSync(desk.dir)]).toEqual(['old', ['a.csv']]);
});

test('a WARC file holds the pages that were read, by either engine, without cookies', async ({ desk }) => {
  const site = await startRegister(desk, {
    districts: 1,
    each: 6,
    pageSize: 6,
    intercept: (_, body) => body && { body, headers: { 'set-cookie': 'id=1' } },
  });
  await desk.run(site.template(), { args: ['--out', 'pages.warc.gz'] });
  const pages = new Map();
  for await (const record of new WARCParser(createReadStream(desk.path('pages.warc.gz')))) {
    if (record.warcType !== 'response') continue;
    expect(record.httpHeaders.headers.get('set-cookie')).toBeFalsy();
    pages.set(record.warcTargetURI.replace(site.url, ''), await record.contentText());
  }
  expect(new Set(pages.keys())).toEqual(new Set(['/list?d=D1', ...site.firms.map(({ id }) => `/firm/${id}`)]));
  expect(pages.get('/firm/F1005')).toContain('<dd>Foundry');
});
