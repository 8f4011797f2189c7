import { expect, test } from '@playwright/test';
import fc from 'fast-check';
import { ViewJoiner } from '../../src/dom/join-views.js';
import { parseHtml } from '../../src/dom/parse.js';
import { textOf } from '../../src/dom/text.js';
import { unknownPageError } from '../../src/harvest/unknown-page.js';
import { GridCount } from '../../src/read/grid-count.js';
import { URL, rowsOf, setUp } from './support.js';

const fields = { id: { column: 'No.' }, name: { column: 'Name' } };
const ANN_AND_BO = [
  { id: '1', name: 'Ann' },
  { id: '2', name: 'Bo' },
];
const table = (tag, ...rows) =>
  `<table>${rows.map((cells) => `<tr><${tag}>${cells.join(`<${tag}>`)}`).join('')}</table>`;
const deep = (markup) => `${'<div>'.repeat(5)}${markup}${'</div>'.repeat(5)}`;
const boxes = (name, ...cells) => `<div class="${name}">${cells.map((cell) => `<div>${cell}</div>`).join('')}</div>`;
const ariaRow = (index, cells) => {
  const role = index === 1 ? 'columnheader' : 'gridcell';
  const drawn = Object.entries(cells).map(
    ([at, text]) => `<div role=${role} aria-colindex=${at}>${String(text)}</div>`,
  );
  return `<div role=row aria-rowindex=${index}>${drawn.join('')}</div>`;
};

const LAYOUTS = {
  'a header table, boxes away': [
    'tr',
    deep(table('th', ['No.', 'Name', ''])) + deep(table('td', [1, 'Ann'], [2, 'Bo'])),
  ],
  'a header table of plain cells': [
    '#b tr',
    `${table('td', ['No.', 'Name'])}<div id=b>${table('td', [1, 'Ann'], [2, 'Bo'])}</div>`,
  ],
  'plain boxes': ['.row', boxes('head', 'No.', 'Name') + deep(boxes('row', 1, 'Ann') + boxes('row', 2, 'Bo'))],
  'pinned tables, joined by position': [
    'tr',
    `<div>${table('th', ['No.'])}${table('th', ['Name', 'Age'])}</div><div>${table('td', [1], [2])}${table('td', ['Ann', 30], ['Bo', 40])}</div>`,
  ],
  'a pinned copy of the first column': [
    'tr',
    `<div>${table('th', ['No.', 'Name'])}${table('td', [1, 'Ann'], [2, 'Bo'])}</div><div>${table('th', ['No.'])}${table('td', [1], [2])}</div>`,
  ],
  'pinned rows in another order, joined by index': [
    '[role=row]',
    `<div role=grid><div>${ariaRow(1, { 1: 'No.' })}</div><div>${ariaRow(1, { 3: 'Name', 2: 'Age' })}</div>
     <div>${ariaRow(3, { 1: 2 })}${ariaRow(2, { 1: 1 })}</div>
     <div>${ariaRow(2, { 2: 30, 3: 'Ann' })}${ariaRow(3, { 2: 40, 3: 'Bo' })}</div></div>`,
  ],
  'two lists of one length, which are not joined': [
    'tr',
    table('th', ['No.', 'Name']) + table('td', [1, 'Ann']) + table('th', ['No.', 'Name']) + table('td', [2, 'Bo']),
  ],
};

for (const [layout, [rows, html]] of Object.entries(LAYOUTS)) {
  test(`columns are read in ${layout}`, async () => {
    expect(await rowsOf(html, { rows, fields })).toEqual(ANN_AND_BO);
  });
}

test('a locator finds what is in the pinned part of its row', async () => {
  const html = `<div role=grid><div>${ariaRow(2, { 1: '<b>7</b>' })}</div><div id=c>${ariaRow(2, { 2: 'x', 3: 'y' })}</div></div>`;
  expect(await rowsOf(html, { rows: '#c [role=row]', fields: { id: 'b' } })).toEqual([{ id: '7' }]);
});

test('where rows match and a column does not, the message says so', async () => {
  const { results, context } = await setUp(table('td', [1, 'Ann'], [2, 'Bo']), { fields });
  const { message } = await unknownPageError({ template: { results } }, { dom: context.page, status: 200 });
  expect(message).toContain('`rows` (tr) matches 2 rows, but no column is called "No." or "Name"');
});

/** What a grid draws of these rows and columns, and where. Every row has the same text in its odd columns. */
function viewOf(rows, columns, isIndexed) {
  const cell = (row, column) => `<div ${isIndexed ? `aria-colindex=${column + 1}` : ''}>${cellText(row, column)}</div>`;
  const drawn = rows.map(
    (row) =>
      `<div><div role=row ${isIndexed ? `aria-rowindex=${row + 1}` : ''}>${columns.map((at) => cell(row, at)).join('')}</div></div>`,
  );
  const dom = parseHtml(`<p>Results</p><div role=grid><i></i>${drawn.join('')}</div>`, URL);
  const lefts = columns.map((column) => column * 100);
  const places = dom
    .$('[role=row]')
    .toArray()
    .map((row, at) => [row, { top: rows[at] * 30, height: 30, lefts }]);
  return { dom, places: new Map(places) };
}
const cellText = (row, column) => (column % 2 ? 'same' : `${row}:${column}`);
const span = (from, length, end) => Array.from({ length: Math.min(length, end - from) }, (_, at) => from + at);

test('the views of a grid join to the whole grid, by index or by place', () => {
  const size = (max) => fc.integer({ min: 2, max });
  fc.assert(
    fc.property(size(20), size(7), size(6), size(4), fc.boolean(), (height, width, high, wide, isIndexed) => {
      const views = [];
      for (let top = 0; top < height; top += high - 1)
        for (let left = 0; left < width; left += wide - 1)
          views.push(viewOf(span(top, high, height).reverse(), span(left, wide, width), isIndexed));
      const joiner = new ViewJoiner(views[0].dom, views[0].places);
      for (const { places } of views.slice(1)) joiner.add(places);
      const whole = span(0, height, height).map((row) =>
        span(0, width, width)
          .map((at) => cellText(row, at))
          .join(' '),
      );
      expect(
        joiner
          .join()
          .$('[role=row]')
          .toArray()
          .map((row) => textOf(row)),
      ).toEqual(whole);
    }),
    { seed: 17, numRuns: 60 },
  );
});

test('a grid is held to its count of rows, over pages and scrolls', () => {
  const pageOf = (count, ...indexes) => {
    const rows = [1, ...indexes].map((index) => ariaRow(index, { 1: 'a', 2: 'b' }));
    const dom = parseHtml(`<div role=grid aria-rowcount=${count}>${rows.join('')}</div>`, URL);
    return { rows: [{ element: dom.$('[role=row]')[1] }] };
  };
  const missingAfter = (hasGrown, ...pages) => {
    const count = new GridCount();
    for (const [at, page] of pages.entries()) count.add(page, hasGrown && at > 0);
    return count.missing;
  };
  expect(missingAfter(true, pageOf(7, 2, 3, 4), pageOf(7, 3, 4, 5))).toBe(2);
  expect(missingAfter(false, pageOf(5, 2, 3), pageOf(5, 2, 3))).toBe(0);
  expect(missingAfter(false, pageOf(3, 2, 3), pageOf(2, 2))).toBe(0);
  expect(missingAfter(false, pageOf(7, 2, 4, 6))).toBe(0);
  expect(missingAfter(false, pageOf(-1, 2, 3))).toBe(0);
});
