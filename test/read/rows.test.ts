import { expect, test } from '@playwright/test';
import { isMissingColumn } from '../../src/read/fields.js';
import { fieldsOf, readingsOf, rowsOf } from './support.js';

const fields = { id: { column: 'No.' }, name: { column: 'Name' } };
const table = (headers, ...rows) =>
  `<table><tr><th>${headers.join('<th>')}${rows.map((cells) => `<tr><td>${cells.join('<td>')}`).join('')}</table>`;
const list = (...ids) => table(['No.', 'Name'], ...ids.map((id) => [id, `name ${id}`]));
const idsIn = async (html) => (await rowsOf(html, { fields })).map(({ id }) => id as string).join('');

test('a missing column is a flaw, or a warning if the field is optional', async () => {
  const [row] = await readingsOf(table(['No.', 'Holder'], [1, 'Acme']), {
    fields: { ...fields, fee: { column: 'Fee', optional: true } },
  });
  expect(row.flaws).toEqual(['name: no column is called "Name"; the table has: No., Holder']);
  expect(row.flaws.every(isMissingColumn)).toBe(true);
  expect(row.warnings).toEqual([expect.stringContaining('"Fee"')]);
});

test('a table whose headers have all changed is flawed, and a layout table is passed over', async () => {
  const layout = '<table><tr><td>From<td>To<tr><td>Search<td>Reset</table>';
  const rows = await readingsOf(layout + table(['Nr.', 'Inhaber'], [1, 'Acme']), { fields });
  expect(rows.map(({ flaws }) => flaws.length)).toEqual([2]);
});

test('a header that two columns have is a flaw, unless they agree or one is hidden', async () => {
  const rows = await readingsOf(table(['No.', 'Name', 'Name'], [1, 'a', 'b'], [2, 'c', 'c']), { fields });
  expect(rows.map((row) => row.fields.name)).toEqual([null, 'c']);
  expect(rows.flatMap(({ flaws }) => flaws)).toEqual([expect.stringContaining('2 columns are called "Name"')]);
  expect(rows[0].flaws.some(isMissingColumn)).toBe(false);
  const forPhones = '<table><tr><th>No.<th hidden>Name<th>Name<tr><td>1<td hidden>A.<td>Acme</table>';
  expect(await rowsOf(forPhones, { fields })).toEqual([{ id: '1', name: 'Acme' }]);
});

test('a nested field has no header row among its rows, and misses its columns', async () => {
  const read = (html) => fieldsOf(html, { events: { select: 'tr', many: true, fields } });
  expect((await read(list(1))).fields).toEqual({ events: [{ id: '1', name: 'name 1' }] });
  const { flaws } = await read(table(['No.', 'Title'], [1, 'a'], [2, 'b']));
  expect(flaws).toEqual([expect.stringMatching(/^events\.name: no column/)]);
  expect(isMissingColumn(flaws[0])).toBe(true);
});

test('a table inside a record adds no rows, and a table around the results adds none', async () => {
  expect(await idsIn(table(['No.', 'Earlier', 'Name'], [1, list(8, 9), 'a'], [2, '', 'b']))).toBe('12');
  expect(await idsIn(table(['County', 'Permits'], ['Kent', list(1, 2)]))).toBe('12');
});

for (const [kind, html] of Object.entries({
  'an ARIA accordion': `<button aria-expanded=false aria-controls=p>2023</button><hr><div id=p hidden>${list(2)}</div>`,
  'a tab panel': `<div role=tabpanel hidden>${list(2)}</div>`,
  'a tab pane': `<div class="tab-pane fade" hidden>${list(2)}</div>`,
  'closed details': `<details><summary>2023</summary>${list(2)}</details>`,
  'a box under a heading to click': `<h3 onclick="flip()">2023</h3><div hidden>${list(2)}</div>`,
  'tabs made of links': `<a href=#a>A</a><a href=#b>B</a><div id=a class="y on"></div><div id=b class=y hidden>${list(2)}</div>`,
  'tabs that repeat rows': `<div role=tabpanel hidden>${list(1, 2)}</div><div role=tabpanel hidden>${list(2)}</div>`,
})) {
  test(`rows in ${kind} are rows`, async () => expect(await idsIn(list(1) + html)).toBe('12'));
}

for (const [kind, html] of Object.entries({
  'stale results': `<a href=#r>Skip</a><button aria-controls=r>Search</button><div id=r hidden>${list(2)}</div>`,
  'a layout for phones': `<div class=phone hidden><div class=collapse hidden>${list(2)}</div></div>`,
  'filtered rows of a closed tab': `<div role=tabpanel hidden>${list(2).replace('<tr><td>', '<tr hidden><td>')}</div>`,
  'a row that folds out': list(2).replace('<tr><td>', '<tr class=collapse hidden><td>'),
  'a tab about something else': `<div role=tabpanel hidden>${table(['Day', 'Hours'], ['Monday', '9-5'])}</div>`,
})) {
  test(`no record comes from ${kind}`, async () => expect(await idsIn(list(1) + html)).toBe('1'));
}
