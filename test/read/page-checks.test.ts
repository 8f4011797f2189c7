import { expect, test } from '@playwright/test';
import { contentOf, restorePage } from '../../src/dom/stored-page.js';
import { doubtsOf } from '../../src/read/checks/check.js';
import { DETAIL_CHECKS, learnFromDetail } from '../../src/read/checks/detail-page.js';
import { isTheFile, learnFromFile } from '../../src/read/checks/file.js';
import { newFileProfile, newHabits } from '../../src/read/checks/habits.js';
import { RESULT_CHECKS, learnFromResults } from '../../src/read/checks/results-page.js';
import { digestOf } from '../../src/read/digest.js';
import { readFormState } from '../../src/read/form-state.js';
import { PageReader } from '../../src/read/reader.js';
import { addressesNameRecords } from '../../src/read/row-data.js';
import { rawPage } from '../../src/session/replies.js';
import { loadTemplate } from '../../src/template/load.js';

const url = 'http://127.0.0.1/';
const template = await loadTemplate({
  start: url,
  form: { fields: { Town: ['Ely'] } },
  results: { rows: 'tr', key: 'id', fields: { id: { column: 'No.' }, name: { column: 'Name' } }, total: '.count' },
  detail: { link: 'a', fields: { fee: { label: 'Fee' }, agent: { label: 'Agent' } } },
});
const reader = new PageReader(template);
const settings = [['Town', 'Ely']];

function pageOf(html, more) {
  const reply = { url, status: 200, headers: {}, body: Buffer.from(html) };
  const exchange = { ...reply, kind: 'page', request: { url, method: 'GET', headers: {} } };
  return { ...rawPage(reply, [exchange]), ...more };
}

const named = (doubts) => doubts.map(({ check, ifRepeated }) => `${check}: ${ifRepeated}`);

function list({ town = 'Ely', total = 90, id = 'A-100', header = 'Name', end = '</body></html>' } = {}) {
  return `<html><body><form><label>Town <input name="t" value="${town}"></label></form><p class="count">${total}</p>
    <table><tr><th>No.<th>${header}<tr><td><a href="/${id}">${id}</a><td>Ash</table>${end}`;
}

function seenResults(page, habits, more) {
  const form = readFormState(page.dom, template.form, settings, new Map([['Town', '']]));
  return { current: reader.results(page, settings), newRows: 1, form, earlier: [], habits, ...more };
}

const FIRST_PAGE = { url, signature: '', newRows: 1, total: { count: 90, precision: 'exact' }, keptFields: ['Town'] };
const AS_SECOND_PAGE = { earlier: [FIRST_PAGE] };
const OVER_THE_SAME_ROWS = {
  submission: {
    hasChangedFields: true,
    isReused: false,
    by: 'a click',
    before: reader.results(pageOf(list()), settings),
  },
};

for (const [name, page, more, doubts] of [
  ['a page like the others', pageOf(list()), {}, []],
  ['a form that shows the value in its own spelling', pageOf(list({ town: 'ELY*' })), {}, []],
  ['a form that shows another value', pageOf(list({ town: 'Rye' })), {}, ['form-holds-query: gap']],
  ['a form that is blank, unlike the others', pageOf(list({ town: '' })), {}, ['form-holds-query: gap']],
  ['a blank form under the same total', pageOf(list({ town: '' })), AS_SECOND_PAGE, []],
  ['a total that drifts', pageOf(list({ total: 89 })), AS_SECOND_PAGE, ['steady-total: accept']],
  ['a total that jumps', pageOf(list({ total: 900 })), AS_SECOND_PAGE, ['steady-total: gap']],
  ['markup that breaks off', pageOf(list({ end: '' })), {}, ['page-is-whole: gap']],
  ['a renamed column', pageOf(list({ header: 'Holder' })), {}, ['has-columns: accept']],
  ['a submit that sent nothing', pageOf(list(), { exchanges: [] }), OVER_THE_SAME_ROWS, ['submit-was-sent: gap']],
  ['a submit that brought the old rows', pageOf(list()), OVER_THE_SAME_ROWS, ['answer-is-new: accept']],
  [
    'the rows of another search',
    pageOf(list().replace(/<form.*form>/, '')),
    { search: 'Rye' },
    ['answer-is-new: accept'],
  ],
  ['a page that filters its own rows', pageOf(list({ id: 'A-200' }), { exchanges: [] }), OVER_THE_SAME_ROWS, []],
] as const) {
  test(`results: ${name}`, () => {
    const habits = newHabits(template);
    learnFromResults(seenResults(pageOf(list()), habits, { search: 'Ely' }));
    expect(named(doubtsOf(RESULT_CHECKS, seenResults(page, habits, more)))).toEqual(doubts);
  });
}

test('a site that always comes back with a blank form is asked again only once', () => {
  const seen = seenResults(pageOf(list({ town: '' })), newHabits(template));
  expect(named(doubtsOf(RESULT_CHECKS, seen))).toEqual(['form-holds-query: accept']);
  learnFromResults(seen);
  expect(doubtsOf(RESULT_CHECKS, seen)).toEqual([]);
});

const detail = (id, facts = '<dt>Fee<dd>12<dt>Agent<dd>Kim') =>
  `<html><body><main class="case"><h1 class="title">${id}</h1><dl class="facts">${facts}</dl></main></body></html>`;

for (const [name, html, doubts] of [
  ['a page like the others', detail('A-900'), []],
  ['the first blank field', detail('A-900', '<dt>Fee<dd>12'), ['looks-like-record: accept']],
  ['the page of another record', detail('A-901'), ['agrees-with-row: gap']],
  ['a notice', '<html><body><p>A-900: down for maintenance</p></body></html>', ['looks-like-record: gap']],
  ['markup that breaks off', detail('A-900').replace(/im<.*/, ''), ['page-is-whole: gap']],
] as const) {
  test(`details: ${name}`, () => {
    const habits = newHabits(template);
    const seen = (page, id) => ({ current: reader.detail(pageOf(page), 0, settings), known: { id }, template, habits });
    for (const id of ['A-101', 'A-102', 'A-103', 'A-104']) learnFromDetail(seen(detail(id), id), id);
    expect(named(doubtsOf(DETAIL_CHECKS, seen(html, 'A-900')))).toEqual(doubts);
  });
}

test('a first detail page that was cut off gets its flaw once the others show what is usual', () => {
  const habits = newHabits(template);
  const learn = (page, id) =>
    learnFromDetail({ current: reader.detail(pageOf(page), 0, settings), known: { id }, template, habits }, id);
  expect(learn(detail('A-101').replace(/im<.*/, ''), 'A-101')).toEqual([]);
  expect(learn(detail('A-102'), 'A-102')).toEqual([
    { rowId: 'A-101', flaw: expect.stringContaining('[page-is-whole]') },
  ]);
});

for (const [name, body, type, isDoubted] of [
  ['a whole PDF', '%PDF-1.7 text %%EOF', 'application/pdf', false],
  ['a PDF that breaks off', '%PDF-1.7 text', 'application/pdf', true],
  ['no bytes', '', 'application/pdf', true],
  ['a web page', '<!doctype html><p>Sign in', 'text/html', true],
  ['an error in JSON', '{"error":"expired"}', 'application/json', true],
  ['a line of text', 'Try later', 'text/plain', true],
] as const) {
  test(`files: ${name}`, () => {
    const reply = { url: `${url}a.pdf`, status: 200, headers: { 'content-type': type }, body: Buffer.from(body) };
    const seen = { reply, askedUrl: reply.url, profile: newFileProfile() };
    learnFromFile({ ...seen, reply: { ...reply, body: Buffer.from('%PDF-1.7 %%EOF') } });
    const doubt = isTheFile(seen);
    expect(doubt?.ifRepeated).toBe(isDoubted ? 'gap' : undefined);
  });
}

for (const [name, addressOf, isLasting] of [
  ['its key', (id) => `/case/${id}`, true],
  ['a number of its own', (_, at) => `/case?n=${[907, 15, 4410][at]}`, true],
  ['its place in the list', (_, at) => `/case?row=${at}`, false],
  ['a session', (id) => `/case/${id};jsessionid=1`, false],
] as const) {
  test(`an address that holds ${name} ${isLasting ? 'outlasts' : 'needs'} its list`, () => {
    const rows = ['A-100', 'A-101', 'A-102'].map((id, at) => {
      const links = [{ url: new URL(addressOf(id, at), url).href }];
      return { fields: { id }, flaws: [], links, files: [], referer: url };
    });
    expect(addressesNameRecords(rows, template)).toBe(isLasting);
  });
}

test('a digest names the shapes of its values, so that the first of a new shape is noticed', () => {
  const shapesOf = (fee, agent) =>
    digestOf(reader, pageOf(detail('A', `<dt>Fee<dd>${fee}<dt>Agent<dd>${agent}`)), {
      kind: 'detail',
      level: 0,
      settings,
    }).shapes;
  const known = shapesOf('12', 'Kim');
  const newIn = (shapes) => shapes.filter((shape) => !known.includes(shape));
  expect(newIn(shapesOf('7.50', 'Lee'))).toEqual([]);
  expect(newIn(shapesOf('(12)', 'Zoë'))).toEqual(['fee: negative', 'agent: not ASCII']);
});

test('a stored page is read as the live one was', () => {
  const page = pageOf(list({ town: 'Zürich' }), { json: { a: [1] } });
  const restored = restorePage(JSON.parse(JSON.stringify(contentOf({ ...page, markup: undefined }))), {
    url,
    fetchedAt: page.fetchedAt,
  });
  const purpose = { kind: 'results', settings };
  expect(digestOf(reader, restored, purpose)).toEqual({ ...digestOf(reader, page, purpose), hasRecords: true });
  expect([restored.json, restored.dom.$.html()]).toEqual([page.json, page.dom.$.html()]);
});
