import { readLines, readTable } from '../../src/template/inputs.js';
import { parseProxies } from '../../src/template/proxy-list.js';
import { expect, test } from '../support/harness.js';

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
