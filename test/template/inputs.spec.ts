import { templateDigest } from '../../src/run/prepare.js';
import { digestOf } from '../../src/store/scope.js';
import { loadTemplate } from '../../src/template/load.js';
import { readVarsFile } from '../../src/template/vars-file.js';
import { workbook } from '../support/workbook.js';
import * as inputs from '../../src/template/inputs.js';
import { parseProxies } from '../../src/template/proxy-list.js';
import { expect, test } from '../support/harness.js';

const readLines = (...args) => [...inputs.readLines(...args)];
const readTable = (...args) => [...inputs.readTable(...args)];

const CLEAN = 'name,code\nMüller,01234\n"Smith, Jr.",1.10\n';
const ROWS = [
  { name: 'Müller', code: '01234' },
  { name: 'Smith, Jr.', code: '1.10' },
];

for (const [saved, content] of Object.entries({
  clean: CLEAN,
  'on Windows': `\uFEFF${CLEAN.replaceAll('\n', '\r\n')}`,
  'on an old Mac': CLEAN.replaceAll('\n', '\r'),
  'as Unicode text': Buffer.from('\uFEFFname\tcode\r\nMüller\t01234\r\nSmith, Jr.\t1.10', 'utf16le'),
  'with semicolons and empty rows': 'name;code\n\nMüller;01234\n;\nSmith, Jr.;1.10\n;\n',
  'under a title': `sep=,\nLicensees by name,\n\n${CLEAN}`,
  'with other headers and spacing': 'Note, CODE , Name\nx, 01234 , Müller\ny, 1.10, "Smith, Jr."',
  'with formulas that keep zeros': 'name,code\nMüller,="01234"\n"Smith, Jr.","=""1.10"""',
  'with a comma in a header': '"Born (day, month)",name,code\nx,Müller,01234\ny,"Smith, Jr.",1.10',
  'twice in one file': `name,code\nMüller,01234\nname,code\n"Smith, Jr.",1.10`,
})) {
  test(`a table saved ${saved} gives the same rows`, ({ desk }) => {
    desk.write('in.csv', content);
    expect(readTable(desk.path('in.csv'), ['name', 'code'])).toEqual(ROWS);
  });
}

for (const [content, message] of [
  [Buffer.from(CLEAN, 'latin1'), /in.csv:2 {2}this is not UTF-8/],
  ['name,code\nSmith, Jr.,1', /in.csv:2 {2}this row has more cells/],
  ['surname,code\nA,1', /no column is called "name". The header has: surname, code/],
  ['name,code,Name\nA,1,B', /two columns are called "name"/],
  ['name,code\nA,1.23457E+11', /in.csv:2 {2}1.23457E\+11 is a long number that a spreadsheet has rounded/],
  ['name,code\nA,#N/A', /#N\/A is a spreadsheet's error/],
  ['code,name\n1,A\nTotal,', /in.csv:3 {2}"Total" looks like a row of sums/],
  [Buffer.from('d0cf11e0a1b11ae1', 'hex'), /this is an .xls workbook/],
  ['name,code\n"A,1\nB,2', /not valid CSV/],
]) {
  test(`an ambiguous table is refused with ${String(message)}`, ({ desk }) => {
    desk.write('in.csv', content);
    expect(() => readTable(desk.path('in.csv'), ['name', 'code'])).toThrow(message);
  });
}

test('a list drops blank lines and the quotes that a spreadsheet adds', ({ desk }) => {
  desk.write('in.txt', '\uFEFF Müller \r\n\r\n"Smith, Jr."\r\n007');
  expect(readLines(desk.path('in.txt'))).toEqual(['Müller', 'Smith, Jr.', '007']);
});

test('a file of several columns needs `column`', ({ desk }) => {
  desk.write('in.csv', CLEAN);
  expect(() => readLines(desk.path('in.csv'))).toThrow(/several columns \(name, code\). Name one with `column`/);
  desk.write('in.csv', 'Acme,,\n"Smith, Jr.",,\nTotal,,');
  expect(readLines(desk.path('in.csv'))).toEqual(['Acme', 'Smith, Jr.', 'Total']);
});

test('a template names the encoding of a file, or the sheet of a workbook', async ({ desk }) => {
  const tablesOf = async (value) => {
    const form = { fields: { Name: { column: 'name', ...value, file: desk.path(value.file) } } };
    const { tables } = await loadTemplate({
      start: 'http://127.0.0.1/',
      form,
      results: { rows: 'tr', fields: { a: 'a' } },
    });
    return Object.values(tables).flatMap((table) => table.toJSON());
  };
  desk.write('in.csv', Buffer.concat([Buffer.from('name\n'), Buffer.from('d0bb', 'hex')]));
  expect(await tablesOf({ file: 'in.csv', encoding: 'GB2312' })).toEqual([{ name: '谢' }]);
  await expect(tablesOf({ file: 'in.csv', encoding: 'ansi' })).rejects.toThrow(/must be an encoding/);
  desk.write('in.xlsx', workbook({ Old: [['name'], ['Ann']], New: [['name'], ['Bo']], Notes: [['Read me']] }));
  expect(await tablesOf({ file: 'in.xlsx', sheet: 'new' })).toEqual([{ name: 'Bo' }]);
  await expect(tablesOf({ file: 'in.xlsx' })).rejects.toThrow('several sheets fit: Old, New. Name one with `sheet`');
});

test('a workbook gives codes as they are shown, and dates in ISO form', ({ desk }) => {
  const rows = [
    ['Licensees'],
    [],
    ['name', '', 'code'],
    ['Müller & Co', '', { zip: 1234 }],
    ['王芳', '', { day: 45_292 }],
    ['B', '', 0.1 + 0.2],
  ];
  desk.write('in.xlsx', workbook({ Sheet1: rows }));
  expect(readTable(desk.path('in.xlsx'), ['name', 'code'])).toEqual([
    { name: 'Müller & Co', code: '01234' },
    { name: '王芳', code: '2024-01-01' },
    { name: 'B', code: '0.3' },
  ]);
  desk.write('in.xlsx', workbook({ Sheet1: [['code'], [1.23456789012345e18]] }));
  expect(() => readTable(desk.path('in.xlsx'), ['code'])).toThrow(/in.xlsx:2 .* rounded/);
});

test('a column of --vars that is no variable is refused while a variable would keep its default', ({ desk }) => {
  const read = (content, settled = []) => {
    desk.write('vars.csv', content);
    return readVarsFile(desk.path('vars.csv'), ['county', 'since'], settled);
  };
  expect(() => read('county,snice\nKent,2020')).toThrow('no variable called "snice". Did you mean "since"?');
  expect(() => read('county,start date\nKent,2020')).toThrow('No column sets: since');
  expect(read('county,Notes,# clerk\nKent,x,y')).toEqual([{ county: 'Kent' }]);
  expect(read('county,clerk\nKent,x', ['since'])).toEqual([{ county: 'Kent' }]);
});

test('a long file is read alike wherever its blocks end', ({ desk }) => {
  const rows = Array.from({ length: 9000 }, (_, at) => ({
    name: at === 4000 ? `Long${'\r\nline'.repeat(30_000)}` : `王 "${at}"\r\n;${'é'.repeat(at % 7)}x`,
    code: String(at),
  }));
  const lines = rows.map(({ name, code }) => `"${name.replaceAll('"', '""')}";${code}\r\n`);
  const csv = `Title\r\nname;code\r\n${lines.join('')}`;
  for (const content of [`\`\`\`csv\n${csv}\`\`\`\n`, Buffer.from(`\uFEFF${csv}`, 'utf16le')]) {
    desk.write('in.csv', content);
    expect(JSON.stringify(readTable(desk.path('in.csv'), ['name', 'code']))).toBe(JSON.stringify(rows));
  }
  const line = csv.split('\n').length;
  for (const [end, message] of [
    [Buffer.from('a;#N/A'), `in.csv:${line}  #N/A`],
    [Buffer.of(0xff), `in.csv:${line}  this is not UTF-8`],
    [Buffer.from('"a;1\nb;2\n'), `in.csv:${line}  this is not valid CSV`],
  ]) {
    desk.write('in.csv', Buffer.concat([Buffer.from(csv), end]));
    expect(() => readTable(desk.path('in.csv'), ['name', 'code'])).toThrow(message);
  }
});

test("a template's digest is that of its JSON, and follows every row of its files", async ({ desk }) => {
  async function load(content) {
    desk.write('in.csv', content);
    const fields = { A: { file: desk.path('in.csv'), column: 'name' }, B: { file: desk.path('in.csv'), column: '2' } };
    return loadTemplate({
      start: 'https://example.org/',
      form: { fields },
      results: { rows: 'li', fields: { id: {} } },
    });
  }
  const template = await load('name,2\nAda,"a""b"\nBo,c\nBo,c\n');
  const { pace: _p, proxies: _x, expect: _e, output: _o, keep: _k, places: _l, ...asked } = template;
  expect(template.tables[desk.path('in.csv')].size).toBe(2);
  expect(templateDigest(template)).toBe(digestOf([asked, undefined]));
  expect(templateDigest(await load('name,2\nAda,"a""b"\nBo,d\n'))).not.toBe(templateDigest(template));
});

test("proxies are taken as URLs and as sellers' lines", () => {
  const lines = '# pool\r\n127.0.0.1:8080:ann:p@ss:word\r\n\r\nsocks5://bo:x%2Fy@127.0.0.2:1080\r\n127.0.0.3:80';
  const read = parseProxies([lines], 'here').map((url) => [
    url.protocol,
    url.hostname,
    decodeURIComponent(url.password),
  ]);
  expect(read).toEqual([
    ['http:', '127.0.0.1', 'p@ss:word'],
    ['socks5:', '127.0.0.2', 'x/y'],
    ['http:', '127.0.0.3', ''],
  ]);
});
