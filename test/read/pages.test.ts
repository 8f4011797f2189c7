import { expect, test } from '@playwright/test';
import { locate } from '../../src/dom/locate.js';
import { parseHtml } from '../../src/dom/parse.js';
import { textOf } from '../../src/dom/text.js';
import { readTotal } from '../../src/read/total.js';
import { URL, fieldsOf, readingsOf, rowsOf, setUp } from './support.js';

test('text locators find the smallest visible element', () => {
  const page = parseHtml(
    '<p>on extra</p><nav><a id=a><b>NE</b>xt  page</a><a hidden>Next</a><input id=b type=submit value=Next><i id=c>查 询</i></nav>',
    URL,
  );
  const ids = (locator) => locate(page, locator).map(({ attribs }) => attribs.id);
  expect(ids('text=next')).toEqual(['a', 'b']);
  expect(ids('text="Next"')).toEqual(['b']);
  expect(ids('text=查询')).toEqual(['c']);
});

test('XPath is relative to the row, and may give attributes', async () => {
  const fields = { id: 'xpath=//b', url: 'xpath=.//a/@title' };
  expect(await rowsOf('<p><b>1</b><a title=x></a><p><b>2</b><a title=y></a>', { rows: 'xpath=//p', fields })).toEqual([
    { id: '1', url: 'x' },
    { id: '2', url: 'y' },
  ]);
});

test('columns are found by header through spans, and other rows are no records', async () => {
  const html = `<table><tr><th rowspan=2>Area ▲<th colspan=2>Fee:<tr><th>Due<th>Paid
    <tr><td rowspan=2>North<td>1<td>2<tr><td colspan=2>3<tr hidden><td>x<td>x<td>x
    <tr><td colspan=3><table><tr><td>1<td><a href=?p=2>2</a></table></table>`;
  expect(await rowsOf(html, { fields: { area: { column: 'area' }, paid: { column: 'Fee Paid' } } })).toEqual([
    { area: 'North', paid: '2' },
    { area: 'North', paid: '3' },
  ]);
});

test('headers may be plain cells, or stand in a table of their own', async () => {
  const fields = { b: { column: 'B' } };
  expect(await rowsOf('<table><tr><td>A<td>B<tr><td>1<td>2</table>', { fields })).toEqual([{ b: '2' }]);
  expect(
    await rowsOf('<div><table><tr><th>A<th>B</table><div><table><tr><td>1<td>2</table></div></div>', { fields }),
  ).toEqual([{ b: '2' }]);
});

test('a heading cell among blanks is a record, and pagers, notices and hidden cells are not read', async () => {
  const fields = { name: { column: 'Name' }, city: { column: 'City', optional: true } };
  const head = '<table><thead><tr><th>Name<th>City<th>Note<th>Fee<tbody>';
  const body =
    '<tr><th><a href=1>Acme</a><td><td><td><tr><td hidden>7<td>Bolt<td>Rome<td><td><tr><td colspan=2>Page 1 of 2<td colspan=2><a href=2>Next</a>';
  expect(await rowsOf(head + body, { fields })).toEqual([
    { name: 'Acme', city: null },
    { name: 'Bolt', city: 'Rome' },
  ]);
  expect(
    await rowsOf(`${head}<tr><td colspan=4><h4>No results</h4>Try again.`, {
      fields: { id: 'td' },
      empty: 'text=No results',
    }),
  ).toEqual([]);
});

test('a "nothing found" row is no record, and a record that says so is one', async () => {
  const results = { rows: 'li', empty: 'text=No results', fields: { all: {} } };
  expect(await rowsOf('<li>No results.', results)).toEqual([]);
  expect(await rowsOf('<li><b>7</b> <i>No results from the lab</i>', results)).toHaveLength(1);
});

for (const [layout, html] of Object.entries({
  terms: '<dl><dt>Note<dd><dt>Fee:<dd>12<dt>Owner<dd>Acme</dl>',
  cells: '<table><tr><th>Note<td><td>Fee *<td>12<tr><th>Owner<td>Acme</table>',
  columns: '<table><tr><th>Note<th>Fee<th>Owner<tr><td><td>12<td>Acme</table>',
  bold: '<a href=/>Fee</a><p><b>Note:</b> <b>Fee:</b> 12<br><b>Owner</b>: Acme</p>',
  paragraphs: '<p><b>Note:</b> </p><p><b>Fee:</b> 12</p><p><b>Owner:</b> Acme</p>',
  siblings:
    '<div class=l>Note</div><div class=v></div><div class=l>Fee</div><div class=v>12</div><label>Owner</label> <i>Acme</i> <label>Zone</label> <i>R1</i>',
  'cells whose values read like captions':
    '<table><tr><td>Role<td>Owner<tr><td>Note<td><tr><td>Fee<td>12<tr><td>Owner<td>Acme</table>',
  lines: '<p>Note:<br>Fee: 12<br>Owner: Acme</p>',
  boxes:
    '<div><div><span>Note</span></div><div></div></div><div><div><span>Fee</span></div><div>12</div></div><div><span>Owner</span><span>Acme</span></div>',
  'one line with bars': '<p>Note: <i>|</i> Fee: 12 <i>|</i> Owner: Acme <i>|</i> Zone: R1</p>',
  'one text with bars': '<p>Zone: R1 | Note: | Fee: 12 • Owner: Acme; Ward: 3</p>',
  'one text with only spaces': '<p>Note: Fee: 12, Owner: Acme</p>',
  'bold captions and bars': '<p><b>Note:</b> | <b>Fee:</b> 12 | <b>Owner:</b> Acme | <a href=x>More</a></p>',
  'dividers that a style sheet draws': '<p>Note: <i></i> Fee: 12 <i></i> Owner: Acme <i></i> Zone: R1</p>',
  'terms in boxes':
    '<dl><div><dt>Note</dt></div><div><dt><b>Fee</b> <a>?</a></dt></div><div><dd>12</dd></div><div><dt>Owner<dd>Acme<dd class=actions>Change</div></dl>',
  inputs:
    '<label for=n>Note</label><input id=n><label for=f>Fee</label><input id=f value=12 readonly><label for=o>Owner</label><input id=o value=Acme>',
})) {
  test(`captions are read from ${layout}, and a blank value stays blank`, async () => {
    const { fields } = await fieldsOf(html, {
      note: { label: 'Note' },
      fee: { label: 'fee' },
      owner: { label: 'Owner' },
    });
    expect(fields).toEqual({ note: null, fee: '12', owner: 'Acme' });
  });
}

test('a term has all of its descriptions', async () => {
  const html = '<dl><dt>Parties<dd>Smith, Ann <dd><b>Acme</b><dt>Court<dd>Kent</dl>';
  const { fields } = await fieldsOf(html, { all: { label: 'Parties' }, each: { label: 'Parties', many: true } });
  expect(fields).toEqual({ all: 'Smith, Ann; Acme', each: ['Smith, Ann', 'Acme'] });
});

test('a value keeps its own colons and bars', async () => {
  const html = '<p>Title: Dune, Part Two: A|B at 10:30</p><table><tr><th>Tags<td>a | b</table>';
  const { fields } = await fieldsOf(html, { title: { label: 'Title' }, tags: { label: 'Tags' } });
  expect(fields).toEqual({ title: 'Dune, Part Two: A|B at 10:30', tags: 'a | b' });
});

test('a column with `many` gives every link in its cell', async () => {
  const html = '<table><tr><th>No.<th>Files<tr><td>1<td><a href=/a>A</a><br><a href="/b ">B</a></table>';
  const [row] = await readingsOf(html, {
    fields: {
      urls: { column: 'Files', attr: 'href', many: true },
      files: { column: 'Files', download: true, many: true },
    },
  });
  expect(row.fields.urls).toEqual(['http://127.0.0.1/a', 'http://127.0.0.1/b']);
  expect(row.files.map(({ url }) => url)).toEqual(row.fields.urls);
});

test('lists, addresses and markup', async () => {
  const { fields } = await fieldsOf('<base href=/x/><ul><li><a href=1>A</a><li><a href=2>B <s hidden>c</s></a></ul>', {
    links: { select: 'li', many: true, fields: { text: 'a', url: { select: 'a', attr: 'href' } } },
    html: { select: 'li:last a', type: 'html' },
  });
  expect(fields).toEqual({
    links: [
      { text: 'A', url: 'http://127.0.0.1/x/1' },
      { text: 'B', url: 'http://127.0.0.1/x/2' },
    ],
    html: 'B <s hidden>c</s>',
  });
});

test('a value that does not parse is a flaw, or a warning if optional', async () => {
  const reading = await fieldsOf('<b>many</b>', {
    a: { select: 'b', type: 'number' },
    b: { select: 'b', type: 'date', optional: true },
  });
  expect(reading).toMatchObject({
    fields: { a: null, b: null },
    flaws: [expect.stringContaining('"many"')],
    warnings: [expect.stringContaining('b:')],
  });
});

test('a total knows how exact it is', async () => {
  const total = async (text, regex) => {
    const { results, root, context } = await setUp(`<p>${text}</p>`, { total: { select: 'p', regex } });
    return readTotal(results.total, root, context);
  };
  expect(await total('1,204 found.')).toEqual({ count: 1204, precision: 'exact' });
  expect(await total('1-10 of about 900', String.raw`(\d+)$`)).toEqual({ count: 900, precision: 'about' });
  expect(await total('Estimated results: 10')).toEqual({ count: 10, precision: 'about' });
  expect(await total('1,000+ hits')).toEqual({ count: 1000, precision: 'over' });
  expect(await total('1-10 of 57')).toHaveProperty('problem');
});

test('deep nesting overflows no stack', () => {
  const page = parseHtml(`${'<span>'.repeat(20_000)}deep`, URL);
  expect(textOf(page.root)).toBe('deep');
  expect(locate(page, 'text=deep')).toHaveLength(1);
});
