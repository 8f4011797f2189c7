import { expect, test } from '@playwright/test';
import { isSameRow, noiseOf } from '../../src/read/same-row.js';
import { loadTemplate } from '../../src/template/load.js';

const template = await loadTemplate({
  start: 'http://127.0.0.1/',
  results: { rows: 'tr', key: 'id', fields: { id: '.id', no: '.no', paper: { select: '.pdf', download: true } } },
  detail: { link: 'a', fields: { judge: '.judge' } },
});

/** The first row of a page, whose rows have these links and files. */
function firstRow({ link = (id) => `/case/${id}`, file = () => '/paper', no = 7, ranks = [], size = 3 }) {
  const rows = ['CV-17', 'CV-52', 'CV-90'].slice(0, size).map((id, at) => ({
    fields: { id, no: no + at, paper: null },
    flaws: [],
    links: [{ url: `http://127.0.0.1${link(id, at)}` }],
    files: [{ field: 'paper', url: `http://127.0.0.1${file()}` }],
  }));
  return { ...rows[0], noise: noiseOf(rows, ranks, template) };
}

const under = (code) => ({ link: (id) => `/${code}/${id}` });
const CASES: [what: string, earlier: object, now: object, isSame: boolean][] = [
  ['nothing', {}, {}, true],
  ['a value', {}, { no: 8 }, false],
  ['its rank', { no: 1, ranks: ['no'] }, { no: 2, ranks: ['no'] }, true],
  ['a count that only looked like a rank', { no: 1, ranks: ['no'], size: 1 }, { no: 2, ranks: ['no'], size: 1 }, false],
  ["the session's parameter", { file: () => '/p?doc=7&token=a' }, { file: () => '/p?doc=7&token=b' }, true],
  ['the file beside that parameter', { file: () => '/p?doc=7&token=a' }, { file: () => '/p?doc=9&token=b' }, false],
  ['a code that all its links share', under('a1b2c3d4e5f6a7b8c9d0e1'), under('f9e8d7c6b5a4f3e2d1c0b9'), true],
  ['its link', { link: (id) => `/case/${id}?v=1` }, { link: (id) => `/case/${id}?v=2` }, false],
  ['a link that is its place', { link: (_, at) => `/row/${at}` }, { link: (_, at) => `/row/${at + 1}` }, true],
];

for (const [what, earlier, now, isSame] of CASES) {
  test(`a row that differs in ${what} has ${isSame ? 'not ' : ''}changed`, () => {
    expect(isSameRow(firstRow(earlier), firstRow(now), template.results)).toBe(isSame);
  });
}
