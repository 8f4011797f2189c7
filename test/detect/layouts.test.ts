import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from '@playwright/test';
import { reportPage } from '../../src/draft/inspect-page.js';
import { pageOf } from './pages.js';

const read = (name) => readFileSync(new URL(`layouts/${name}`, import.meta.url), 'utf8');
const pages = readdirSync(new URL('layouts', import.meta.url)).filter((name) => name.endsWith('.html'));

for (const name of pages) {
  test(`the layout of ${name}`, () => {
    const expected = JSON.parse(read(name.replace(/html$/, 'json')));
    const { lists, next, forms, facets } = reportPage(pageOf(read(name)));
    const search = forms.find(({ sure }) => sure);
    expect({
      records: lists[0]?.records.map((record) => Object.values(record)),
      fields: Object.keys(lists[0]?.fields ?? {}),
      next: next?.text ?? null,
      submit: search?.submit,
      modes: search?.fields.filter(({ purpose }) => purpose === 'mode').map((field) => field.name),
      facets: Object.fromEntries(facets.map(({ label, options }) => [label, options])),
    }).toMatchObject({
      ...expected,
      ...(expected.records && { records: expected.records.map((values) => expect.arrayContaining(values)) }),
    });
  });
}
