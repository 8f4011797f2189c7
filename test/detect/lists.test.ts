import { expect, test } from '@playwright/test';
import fc from 'fast-check';
import { toFields } from './specs.js';
import { findLists } from '../../src/detect/lists/lists.js';
import { parseHtml } from '../../src/dom/parse.js';
import { readRows } from '../../src/read/rows.js';

const NAMES = ['Alder Mill', 'Birch Hall Farm', 'Cedar Works', 'Dune Cottage', 'Elm Street Depot', 'Fern Bank School'];
const MENU = `<ul>${'Home About Events Rooms Jobs Press Help Terms Maps Contact'.replace(/\w+/g, '<li><a href="/$&">$&</a></li>')}</ul>`;
const pageOf = (html) => parseHtml(html, 'https://example.org/search');
const each = (draw) => NAMES.map(draw).join('');
const table = (headers, cells) =>
  `<table><tr>${headers.map((header) => `<th>${header}</th>`).join('')}</tr>
   ${each(
     (name, at) =>
       `<tr>${cells(name, at)
         .map((cell) => `<td>${cell}</td>`)
         .join('')}</tr>`,
   )}</table>`;

/** The best list, and its records as a run would read them. */
function best(html, clues?) {
  const page = pageOf(html);
  const [list] = findLists(page, clues);
  const results = { rows: list.rows, key: [], fields: toFields(list.fields) };
  const rows = readRows(results, { page, locale: 'en-US', timezone: 'UTC', settings: [] });
  expect(rows.flatMap(({ flaws }) => flaws)).toEqual([]);
  return { ...list, records: rows.map(({ fields }) => fields) };
}

test('reads a table by its headers, inside a layout table and beside a longer menu', () => {
  const grid = table(['#', 'Permit no.', 'Site', 'Issued', 'Fee', 'Zip'], (name, at) => [
    at + 1,
    `P-10${at}`,
    name,
    `03/1${at + 3}/2024`,
    `$1,20${at}.50`,
    `0213${at}`,
  ]);
  const list = best(`<table><tr><td>${MENU}</td><td>${grid}</td></tr></table>`);
  expect(list.rows).toContain('Permit no.');
  expect(list.key).toBe('permit_no');
  expect(list.records).toHaveLength(6);
  expect(list.records[0]).toEqual({
    permit_no: 'P-100',
    site: 'Alder Mill',
    issued: '2024-03-13',
    fee: 1200.5,
    zip: '02130',
  });
});

test('takes headers written in plain cells', () => {
  const list = best(
    `<table><tr bgcolor=gray><td>Site</td><td>Owner</td></tr>${each((name) => `<tr><td>${name}</td><td>${name} Trust</td></tr>`)}</table>`,
  );
  expect(list.records[0]).toEqual({ site: 'Alder Mill', owner: 'Alder Mill Trust' });
  expect(list.count).toBe(6);
});

test('keeps the first row of a table that has no headers', () => {
  expect(
    best(`<table>${each((name, at) => `<tr><td>${name}</td><td>2024-01-0${at + 1}</td></tr>`)}</table>`).records,
  ).toHaveLength(6);
});

for (const [what, value] of Object.entries({
  'dates that fit either order': (at) => `0${at + 1}/02/2024`,
  'a column with one odd value': (at) => (at === 4 ? 'pending' : `2024-01-1${at}`),
  'plain digits': (at) => `4711${at}`,
  'numbers that may be thousands': (at) => `1.22${at}`,
  'times with no zone': (at) => `2024-01-13 10:0${at}`,
})) {
  test(`leaves as text ${what}`, () => {
    expect(best(table(['Site', 'Noted'], (name, at) => [name, value(at)])).fields.noted).toEqual({ column: 'Noted' });
  });
}

test('aligns cards, with an optional badge, a caption, tags and a counted thing', () => {
  const list = best(
    `${MENU}<div>${each(
      (name, at) => `<div class="css-1x9f2 card ${at % 2 ? 'odd' : 'even'}">
    <h3><a href="/site/${at + 40}">${name}</a></h3>${at % 3 ? '' : '<span class="badge">Listed</span>'}
    <p><b>Owner:</b> ${name} Trust</p><div class="tags"><a href="/t/old">old</a>${at % 2 ? '<a href="/t/big">big</a>' : ''}</div>
    <div class="meta">1,00${at} visits</div><a href="/cart/add/${at}">Add to cart</a></div>`,
    )}</div>`,
  );
  expect(list).toMatchObject({ rows: '.card', key: 'url', fields: { badge: { optional: true } } });
  expect(list.records[1]).toEqual({
    title: 'Birch Hall Farm',
    badge: null,
    tags: ['old', 'big'],
    visits: 1001,
    owner: 'Birch Hall Farm Trust',
    url: 'https://example.org/site/41',
  });
});

test('finds cards that are dealt into the rows of a grid', () => {
  const cards = NAMES.map((name) => `<div class="col-4"><h4>${name}</h4><p>Run by the ${name} Trust</p></div>`);
  expect(
    best(
      `<main><div class="row">${cards.slice(0, 3).join('')}</div><div class="row">${cards.slice(3).join('')}</div></main>`,
    ).records,
  ).toHaveLength(6);
});

test('joins a term and its definition into one record', () => {
  const list = best(
    `<dl>${each((name, at) => `<dt><a href="/s/${at}">${name}</a></dt><dd>Run by the ${name} Trust</dd>`)}</dl>`,
  );
  expect(Object.values(list.records[2])).toEqual([
    'Cedar Works',
    'Run by the Cedar Works Trust',
    'https://example.org/s/2',
  ]);
});

test('tells results from a richer sidebar by a page without results', () => {
  const side = `<div>${each((name) => `<div class="pick"><a href="/p/${name}">Visit ${name} this week</a><span>Chosen by ${name} staff</span></div>`)}</div>`;
  const hits = `<ol>${NAMES.slice(0, 3)
    .map((name) => `<li><b>${name}</b> <i>${name} Trust</i></li>`)
    .join('')}</ol>`;
  expect(best(side + hits, { furniture: pageOf(side) }).count).toBe(3);
});

test('keys on the lasting part of an address that holds the session or the query', () => {
  const list = best(
    `<ul>${each((name, at) => `<li><a href="/show?sid=ab12&doc=${at + 70}&q=mill">${name}</a> <span>${name} Trust</span></li>`)}</ul>`,
  );
  expect(list.records[0][list.key]).toBe('70');
});

test('gives no key to titles, and no detail link to an action', () => {
  const list = best(
    table(['Site', 'Owner', ''], (name, at) => [name, `${name} Trust`, `<a href="/delete/${at}">Delete</a>`]),
  );
  expect([list.key, list.detailLink]).toEqual([undefined, undefined]);
});

test('finds no list in a form or in a deep nest', () => {
  expect(findLists(pageOf(`<table>${each((name) => `<tr><td>${name}:</td><td><input></td></tr>`)}</table>`))).toEqual(
    [],
  );
  expect(findLists(pageOf(`${'<span>x'.repeat(5000)}`))).toEqual([]);
});

test('whatever the markup, the locator of a list gives its elements', () => {
  const { tree } = fc.letrec((tie) => ({
    tree: fc.oneof(
      { maxDepth: 4 },
      fc.constantFrom('Alder Mill', 'Fee: 12', '2024-01-05', '"]'),
      fc
        .tuple(
          fc.constantFrom('div', 'li', 'p', 'a', 'table', 'tr', 'td', 'th', 'x:y'),
          fc.constantFrom('', 'card', '1:x'),
          fc.array(tie('tree'), { maxLength: 3 }),
          fc.integer({ min: 1, max: 3 }),
        )
        .map(([tag, name, inner, times]) =>
          NAMES.slice(0, times)
            .map((text) => `<${tag} class="${name}" href="/${text}">${inner.join('')} ${text}</${tag}>`)
            .join(''),
        ),
    ),
  }));
  fc.assert(
    fc.property(tree, (html) => {
      const page = pageOf(html);
      for (const { rows, elements, fields, key } of findLists(page)) {
        const matched = new Set(page.$(rows).toArray());
        expect(elements.every((element) => matched.has(element))).toBe(true);
        expect(key === undefined || key in fields).toBe(true);
      }
    }),
    { seed: 7, numRuns: 150 },
  );
});
