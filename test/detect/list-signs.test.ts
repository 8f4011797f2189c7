import { expect, test } from '@playwright/test';
import { findDetailFields } from '../../src/detect/lists/detail.js';
import { describeJson, findJsonList, findJsonTotal } from '../../src/detect/lists/json.js';
import { findCap, findEmptySign, findReadySign, findRejectedSign } from '../../src/detect/lists/signs.js';
import { regionOf } from '../../src/detect/lists/region.js';
import { DEFAULT_REGION } from '../../src/detect/lists/spec.js';
import { findTotal, totalBy } from '../../src/detect/lists/total.js';
import { parseHtml } from '../../src/dom/parse.js';

const pageOf = (html) => parseHtml(html, 'https://example.org/');

function counted(notice, lang = 'en') {
  const page = pageOf(`<html lang="${lang}"><div>${notice}</div><ul>${'<li>Mill, 3 results</li>'.repeat(10)}</ul>`);
  return { page, rows: page.$('li').toArray(), hasMore: true };
}

for (const [notice, count, lang] of [
  ['Showing 1 to 10 of 1,257 entries (filtered from 9,000 total entries)', 1257],
  ['Page 1 of 13, <b>124</b> records found', 124],
  ['Showing the first 100 of 215 reports.', 215],
  ['Results: 57', 57],
  ['Showing 10 results of 88', 88],
  ['Results 1 - 10 of 431 (0.25 seconds)', 431],
  ['第1/7页 共68条记录 每页10条', 68, 'zh-CN'],
  ['1.204 Treffer', 1204, 'de'],
  ['1 204 résultats', 1204, 'fr'],
  ['全57件中 1〜10件を表示', 57, 'ja'],
  ['Page 1 of 13, showing 1-10 of 124', 124],
  ['Results for mill (57)', 57],
  ['1 of 130', undefined],
  ['Page 1 of 13', undefined],
  ['Page 1 of 13. Show 25 results per page', undefined],
  ['© 2024 Town Library', undefined],
]) {
  test(`the total in "${notice}" is ${count}`, () => {
    const sample = counted(notice, lang);
    const spec = findTotal([sample], regionOf(sample.page));
    expect(spec && totalBy(spec, sample.page, regionOf(sample.page)).count).toBe(count);
  });
}

for (const [notice, cap] of [
  ['205 airports found. Only the first 200 are shown.', 200],
  ['Results are limited to 1,000 records', 1000],
  ['最多显示500条', 500],
  ['Show up to 50 results per page', undefined],
  ['Enter at most 100 characters to list matches', undefined],
]) {
  test(`the cap in "${notice}" is ${cap}`, () => {
    const { page, rows } = counted(notice);
    expect(findCap(page, rows)).toBe(cap);
  });
}

test('a "nothing found" sign leaves out the query, and is not help text that every page has', () => {
  const help = '<p>If no results appear, try fewer words.</p>';
  const page = pageOf(`${help}<p>Sorry. No permits match <b>zzz</b> in 2024.</p>`);
  expect(findEmptySign(page, [pageOf(help)], ['zzz'])).toBe('text=No permits match');
});

test('a "ready" sign is one that every page of results has', () => {
  const finished = pageOf('<p>Search finished, found 12 pages.</p>');
  expect(findReadySign([finished, finished], pageOf(''))).toBe('text=Search finished');
  expect(findReadySign([finished, pageOf('')], pageOf(''))).toBeUndefined();
});

test('a complaint may come in a dialog', () => {
  expect(findRejectedSign({ ...pageOf(''), dialogs: ['Please choose a county.'] }, [])).toBe(
    'text=Please choose a county',
  );
});

test('finds the records of a JSON response among its facets', () => {
  const hits = ['Alder Mill', 'Birch Hall', 'Cedar Works'].map((name, id) => ({
    id,
    name,
    site: { 'opened on': `2024-01-2${id}` },
    note: id ? null : 'old',
  }));
  const data = {
    facets: [{ name: 'Mills' }, { name: 'Halls' }, { name: 'Farms' }],
    page: { hits, count: 3, totalCount: 40 },
  };
  const list = findJsonList(
    data,
    hits.map(({ name }) => name),
  );
  expect(list.rows).toBe('$.page.hits[*]');
  expect(findJsonTotal(data, 4)).toBe('$.page.totalCount');
  expect(describeJson(list.records, { region: DEFAULT_REGION })).toEqual({
    key: 'id',
    fields: {
      id: '$.id',
      name: '$.name',
      site_opened_on: { select: '$.site["opened on"]', type: 'date' },
      note: { select: '$.note', optional: true },
    },
  });
});

test('detail fields are those that add to the row, and never the footer', () => {
  const names = ['Alder Mill', 'Birch Hall', 'Cedar Works'];
  const pages = names.map((name, at) =>
    pageOf(`<h1>${name}</h1><table><tr><th>Fee paid</th><td>$1${at}.50</td></tr>${at ? `<tr><th>Agent</th><td>${name} Ltd</td></tr>` : ''}</table>
      <a href="/plans/${at}.pdf">Plan</a><footer>Phone: 555 0100</footer>`),
  );
  expect(findDetailFields(pages, { region: DEFAULT_REGION }, { name: names }).added).toEqual({
    fee_paid: { label: 'Fee paid', type: 'number' },
    agent: { label: 'Agent', optional: true },
    file: { select: 'a[href$=".pdf" i]', attr: 'href', optional: true },
  });
});
