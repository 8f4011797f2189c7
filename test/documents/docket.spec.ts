import { readFileSync, readdirSync } from 'node:fs';
import { parse } from 'csv-parse/sync';
import { expect, test } from '../support/harness.js';
import { LOCK, pdf, SCAN, showing } from '../support/pdf.js';

const FIELDS = { entry: { column: 'Entry' }, paper: { select: 'a', download: true }, text: { textOf: 'paper' } };

/** Each case's page lists `site.dockets[id]`, and an entry with a file in `site.papers` links to it. */
async function startCourt(desk, dockets) {
  const line = (entry) => `<tr><td>${entry}<td>${entry in site.papers ? `<a href="/paper/${entry}">File</a>` : ''}`;
  const site = await desk.site(({ path }) => {
    const [, kind, name] = path.split('/');
    if (kind === 'paper')
      return { headers: { 'content-type': site.types[name] ?? 'application/pdf' }, body: site.papers[name] };
    if (kind === 'case')
      return `<h1>${name}</h1><table><tr><th>Entry<th>Paper${dockets[name].map(line).join('')}</table>`;
    const items = Object.keys(dockets).map((id) => `<li><a href="/case/${id}">${id}</a>`);
    return kind ? undefined : `<ul>${items.join('')}</ul>`;
  });
  site.types = { Letter: 'text/plain; charset=windows-1252' };
  site.papers = {
    Complaint: pdf([showing('=The footbridge fell. Claim: 1,200')]),
    Answer: pdf([showing('Denied')]),
    Exhibit: pdf([SCAN]),
    Letter: Buffer.from(` Chère juge${'\r\n'.repeat(2000)}`, 'latin1'),
    Sealed: pdf([showing('Secret')], { trailer: LOCK }),
  };
  site.template = (fields, more) => ({
    start: site.url,
    results: { rows: 'li', key: 'id', fields: { id: 'a' } },
    pages: 'none',
    detail: { link: 'a', fields: { title: 'h1', ...fields } },
    pace: { rate: 'unlimited' },
    ...more,
  });
  return site;
}

const docket = { select: 'tr', many: true, table: true, fields: FIELDS };

test('a docket becomes a table with its files and their text, and a new entry renames no file', async ({ desk }) => {
  const dockets = { c1: ['Complaint', 'Hearing', 'Exhibit'], c2: ['Letter', 'Letter'] };
  const site = await startCourt(desk, dockets);
  const run = (more) => desk.run(site.template({ docket }, more), { args: ['--out', 'out.csv'] });
  const { summary, records, stderr } = await run();
  expect(summary).toMatchObject({ status: 'complete', documentsWithoutText: 1 });
  expect(summary.outputs).toEqual(['out.jsonl', 'out.csv', 'out.docket.csv']);
  expect(stderr).toContain('1 document gave no text');
  expect(desk.read('out.csv')).toBe('id,title\nc1,c1\nc2,c2\n');
  const rows = parse(desk.read('out.docket.csv'), { columns: true });
  expect(rows.map(({ id, entry, text }) => [id, entry, text])).toEqual([
    ['c1', 'Complaint', "'=The footbridge fell. Claim: 1,200"],
    ['c1', 'Hearing', ''],
    ['c1', 'Exhibit', ''],
    ['c2', 'Letter', 'Chère juge'],
    ['c2', 'Letter', 'Chère juge'],
  ]);
  expect(readFileSync(desk.path(rows[2].paper))).toEqual(site.papers.Exhibit);
  expect(readdirSync(desk.path('out.files'))).toHaveLength(4);
  expect((await desk.cli(['search', 'site.yaml', 'footbridge', '--json'])).stdout).toContain('"c1"');

  dockets.c1.unshift('Answer');
  const later = await run({ expect: { filled: { 'docket.text': '90%' } } });
  expect(later.summary.reason).toContain(`"docket.text" is filled in 66.7% of its list's rows`);
  expect(later.records[0].docket.slice(1)).toEqual(records[0].docket);
  expect(desk.read('out.partial.docket.csv')).toContain('Denied');
  expect(desk.read('out.docket.csv')).not.toContain('Denied');
});

test('the texts of a list of files keep their places, and a locked file is a gap', async ({ desk }) => {
  const site = await startCourt(desk, { c1: ['Exhibit', 'Complaint'], c2: ['Sealed', 'Answer'] });
  const { summary, records } = await desk.run(
    site.template({
      papers: { select: 'td a', many: true, download: true },
      texts: { textOf: 'papers' },
      claims: { textOf: 'papers', regex: 'Claim: (\\S+)', type: 'number', optional: true },
    }),
  );
  expect(summary).toMatchObject({ status: 'incomplete', documentsWithoutText: 1 });
  expect(summary.gaps).toMatchObject([
    { reason: `record "c2": texts: ${site.url}/paper/Sealed is locked with a password` },
  ]);
  expect(records).toMatchObject([
    { texts: [null, expect.stringContaining('footbridge')], claims: [null, 1200] },
    { texts: [null, 'Denied'] },
  ]);
});

test("each of a page's files is clicked in turn, and a row's own list holds files too", async ({ desk }) => {
  const item = (name) => `<li><button onclick="location = '/file/${name}'">Get</button>`;
  const site = await desk.site(({ path }) => {
    const [, kind, name] = path.split('/');
    if (kind === 'file')
      return {
        headers: { 'content-disposition': 'attachment', 'content-type': 'application/pdf' },
        body: pdf([showing(name)]),
      };
    if (kind === 'case') return `<ul>${item('one')}${item('two')}</ul>`;
    return kind ? undefined : '<div><a href="/case/c1">c1</a><p><a href="/file/cover">Cover</a></div>';
  });
  const list = (select, by) => ({
    select,
    many: true,
    fields: { file: { select: by, download: true }, text: { textOf: 'file' } },
  });
  const { records } = await desk.run({
    start: site.url,
    results: { rows: 'div', key: 'id', fields: { id: 'a', covers: list('p', 'a') } },
    pages: 'none',
    detail: { link: 'a', fields: { papers: list('li', 'button') } },
    pace: { rate: 'unlimited' },
  });
  expect(records).toMatchObject([{ covers: [{ text: 'cover' }], papers: [{ text: 'one' }, { text: 'two' }] }]);
});

test('a `textOf` or `table` that cannot work is refused at its place', async ({ desk }) => {
  const refusals = {
    'text: { textOf: papr }': ':7:13  no download beside this field is called "papr". Did you mean',
    'text: { textOf: id }': '"id" needs `download: true`',
    'text: { textOf: paper, attr: href }': '`attr` cannot stand beside `textOf`',
    'list: { many: true, fields: { text: { textOf: paper } } }': 'There are: none',
    'list: { many: true, table: true }': '`table` needs `many: true` and `fields`',
    '../up: { many: true, table: true, fields: { a: b } }': 'names a file and a table',
    'partial: { many: true, table: true, fields: { a: b } }': 'that name is taken',
  };
  const start = 'start: http://127.0.0.1/\nresults:\n  rows: li\n  key: id\n  fields:\n    id: a\n';
  const refused = Object.entries(refusals).map(async ([line, message], at) => {
    desk.write(`${at}.yaml`, `${start}    ${line}\n    paper: { download: true }\n`);
    expect(await desk.cli(['check', `${at}.yaml`])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(message),
    });
  });
  await Promise.all(refused);
});
