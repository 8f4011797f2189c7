import { expect, test } from '@playwright/test';
import { toField } from '../../src/detect/lists/spec.js';
import { toFields } from './specs.js';
import { suggestDetailRepairs, suggestRepairs } from '../../src/detect/lists/repair.js';
import { parseHtml } from '../../src/dom/parse.js';

const NAMES = ['Alder Mill', 'Birch Hall Farm', 'Cedar Works', 'Dune Cottage'];
const pageOf = (html) => parseHtml(html, 'https://example.org/');
const results = (rows, fields, rest = {}) => ({ rows, key: [], fields: toFields(fields), ...rest });
const CARDS = pageOf(
  `<p class="tally">40 results</p><div>${NAMES.map(
    (name, at) =>
      `<div class="card"><h3>${name}</h3><span class="owner-name">${name} Trust</span><span class="when">2024-01-1${at}</span></div>`,
  ).join('')}</div>`,
);

test('says nothing of a template that fits', () => {
  expect(suggestRepairs(CARDS, results('.card', { title: 'h3', note: { select: '.note', optional: true } }))).toEqual(
    [],
  );
});

test('suggests rows, fields and a total after a redesign', () => {
  const old = results(
    '.hit',
    { title: 'h3', owner: '.owner', issued: { select: 'time', type: 'date' } },
    { total: toField('.count') },
  );
  expect(suggestRepairs(CARDS, old)).toEqual([
    'rows: ".card" would match 4 records',
    'owner: ".owner-name" would read "Alder Mill Trust"',
    'issued: { select: ".when", type: "date" } would read "2024-01-10"',
    expect.stringMatching(/^total: \{ select: "\.tally".* would read 40$/),
  ]);
});

test('suggests the header that a column has now', () => {
  const page = pageOf(
    `<table><tr><th>Site<th>Permit number<th>Owner${NAMES.map((name, at) => `<tr><td>${name}<td>P-${at}<td>${name} Trust`).join('')}</table>`,
  );
  expect(suggestRepairs(page, results('tr', { site: { column: 'Site' }, permit: { column: 'Permit no.' } }))).toEqual([
    'permit: { column: "Permit number" } would read "P-0"',
  ]);
});

test('suggests a new "nothing found" sign, and not the menu for rows', () => {
  const page = pageOf(
    `<nav>${NAMES.map((name) => `<p><a href="/${name}">More about ${name} and its history</a></p>`).join('')}</nav><p>Nothing matched.</p>`,
  );
  expect(suggestRepairs(page, results('.card', { title: 'h3' }, { empty: 'text=No results' }))).toEqual([
    'empty: "text=Nothing matched" would take this page for "nothing found"',
  ]);
});

test('suggests the caption that a detail page has now', () => {
  const page = pageOf('<dl><dt>Agent<dd>Alder Ltd<dt>Fees paid<dd>$12.50</dl>');
  expect(suggestDetailRepairs(page, toFields({ fee: { label: 'Fee', type: 'number' } }))).toEqual([
    'fee: { label: "Fees paid", type: "number" } would read 12.5',
  ]);
});
