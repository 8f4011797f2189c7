import { expect, test } from '@playwright/test';
import { parseHtml } from '../../src/dom/parse.js';
import { jsonIn } from '../../src/read/json.js';
import { readResults } from '../../src/read/results.js';
import { loadTemplate } from '../../src/template/load.js';
import { workbook } from '../support/workbook.js';
import { URL } from './support.js';

const fields = {
  id: { column: 'No.' },
  day: { column: 'Day', type: 'date', format: 'dd.MM.yyyy' },
  fee: { column: 'Fee', type: 'number' },
};
const ROWS = [{ id: '01234', day: '2024-01-01', fee: 1.234 }];

async function read(results, page) {
  const template = await loadTemplate({ start: URL, locale: 'de-DE', results });
  const whole = {
    dom: parseHtml('<a>Export</a>', URL),
    status: 200,
    headers: {},
    exchanges: [],
    fetchedAt: '',
    ...page,
  };
  return readResults(whole, { template, hooks: undefined, settings: [] });
}

function readExport(content, more = {}, type = 'text/csv') {
  const exported = { url: URL, status: 200, headers: { 'content-type': type }, body: Buffer.from(content) };
  return read({ export: 'text=Export', fields, ...more }, { exported });
}

for (const [kind, content] of Object.entries({
  'CSV under a title': '\uFEFFPermits;;\r\nNo.;Day;Fee\r\n="01234";01.01.2024;1,234\r\n',
  'CSV with sums and a note': 'No.;Day;Fee\n01234;01.01.2024;1,234\nSumme;;1,234\n\nMade on Monday',
  'a workbook': workbook({
    Notes: [['Read me']],
    Data: [
      ['No.', 'Day', 'Fee'],
      [{ zip: 1234 }, { day: 45_292 }, 1.234],
    ],
  }),
  'HTML that is called a workbook': '<table><tr><th>No.<th>Day<th>Fee<tr><td>01234<td>01.01.2024<td>1,234</table>',
})) {
  test(`an export gives its rows as ${kind}`, async () => {
    expect((await readExport(content)).rows.map((row) => row.fields)).toEqual(ROWS);
  });
}

test('an export is read in the encoding that the site or the template names', async () => {
  const content = Buffer.from('No.;Day;Fee\nKöln;;\n', 'latin1');
  await expect(readExport(content)).rejects.toThrow(/line 2: this is not UTF-8 text. Name its encoding/);
  expect((await readExport(content, { encoding: 'latin1' })).rows[0].fields.id).toBe('Köln');
  expect((await readExport(content, {}, 'text/csv; charset=ISO-8859-1')).rows[0].fields.id).toBe('Köln');
});

test('an export that is cut, lacks a column or is a notice is not taken for whole', async () => {
  await expect(readExport('No.;Day;Fee\n1;01.01.2024;5\n2;01.0')).rejects.toThrow('breaks off in line 3');
  expect((await readExport('No.;Day\n1;01.01.2024\n')).rows[0].flaws).toEqual([expect.stringContaining('"Fee"')]);
  await expect(readExport('Try later')).rejects.toThrow('It begins: Try later');
  expect((await readExport('Nothing found', { empty: 'text=Nothing found' })).outcome.kind).toBe('empty');
  expect((await readExport('No.;Day;Fee\n')).outcome.kind).toBe('empty');
});

test('keys that cannot work with an export are refused', async () => {
  await expect(read({ export: 'a', rows: 'tr', fields }, {})).rejects.toThrow('cannot stand beside `export`');
  await expect(read({ export: 'a', fields: { ...fields, link: 'a' } }, {})).rejects.toThrow('reads a `column`');
  await expect(read({ export: 'submit', fields }, {})).rejects.toThrow('needs a `form`');
});

test('a sign that is JSONPath holds when it gives a true value', async () => {
  const signs = { capped: '$.isCut', rejected: '$.error', empty: '$.status[?@ == 0]' };
  const outcomeOf = async (json) =>
    (await read({ response: '/api', rows: '$.rows', fields: { id: '$.id' }, ...signs }, { json })).outcome;
  const rows = [{ id: 1 }];
  expect(await outcomeOf({ rows, isCut: true })).toEqual({ kind: 'capped' });
  expect(await outcomeOf({ rows, isCut: 'false', error: {} })).toEqual({ kind: 'rows' });
  expect(await outcomeOf({ error: 'Bad date' })).toEqual({ kind: 'rejected', message: 'Bad date' });
  expect(await outcomeOf({ status: { hits: 0 } })).toEqual({ kind: 'empty' });
  expect(await outcomeOf({ status: { hits: 2 } })).toEqual({ kind: 'unknown' });
});

test('JSON is UTF-8 whatever its label says, unless its bytes cannot be', () => {
  expect(jsonIn(Buffer.from('\uFEFF["Köln"]'), 'application/json')).toEqual(['Köln']);
  expect(jsonIn(Buffer.from('["Köln"]'), 'application/json;charset=ISO-8859-1')).toEqual(['Köln']);
  expect(jsonIn(Buffer.from('22babcd6dd22', 'hex'), 'application/json;charset=gbk')).toBe('杭州');
});
