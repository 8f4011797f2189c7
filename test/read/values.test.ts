import { expect, test } from '@playwright/test';
import fc from 'fast-check';
import { readFields } from '../../src/read/fields.js';
import { byJsonPath, jsonRows, parseJson } from '../../src/read/json.js';
import { parseNumber } from '../../src/read/number.js';
import { fieldsOf, setUp } from './support.js';

test('a number reads back as its locale writes it', () => {
  const locales = fc.constantFrom('en-US', 'de-DE', 'fr-FR', 'de-CH', 'en-IN', 'es-ES', 'sv-SE', 'zh-CN');
  fc.assert(
    fc.property(locales, fc.integer({ min: -1e12, max: 1e12 }), (locale, cents) => {
      expect(parseNumber((cents / 100).toLocaleString(locale), locale)).toBe(cents / 100);
    }),
    { seed: 1 },
  );
});

test('numbers are read strictly', () => {
  const read = (locale, ...texts) => texts.map((text) => parseNumber(text, locale));
  expect(read('en-US', '$1,226.50', '(40)', '-$5', '12%', 'USD 7', '.5', '1780000000000000001')).toEqual([
    1226.5,
    -40,
    -5,
    12,
    7,
    0.5,
    '1780000000000000001',
  ]);
  expect(read('de-DE', '1.226', '12,75 €')).toEqual([1226, 12.75]);
  expect(read('zh-CN', '１２３', '3.5万元', '¥2亿')).toEqual([123, 35_000, 200_000_000]);
  expect(
    read('en-US', '1,22', '1.226,5', '12 kg', '1.2M', '3-4', '1e3', 'N/A', '$').filter((each) => each !== undefined),
  ).toEqual([]);
  expect(read('de-DE', '12.75', '0.123')).toEqual([undefined, undefined]);
});

test('negatives are read as accountants write them', () => {
  for (const text of ['($75.25)', '$(75.25)', '$\u00A0( 75.25 )', '(75.25) €', '(75.25)%', '75.25-', '\u200E-75.25'])
    expect(parseNumber(text, 'en-US'), text).toBe(-75.25);
  for (const text of ['-(5)', '(-5)', '12 (5)', '(5', 'see (5)'])
    expect(parseNumber(text, 'en-US'), text).toBeUndefined();
});

test('a number reads back in the digits of its locale', () => {
  for (const locale of ['ar-EG', 'fa-IR', 'he-IL', 'bn-BD', 'th-TH-u-nu-thai'])
    expect(parseNumber((-1_234_567.5).toLocaleString(locale), locale), locale).toBe(-1_234_567.5);
});

test('footnote marks are no digits, and raised digits that may be more are a flaw', async () => {
  const read = (html) => fieldsOf(`<p>${html}</p>`, { n: { select: 'p', type: 'number' } });
  const marks = [
    '<sup>1</sup>',
    '<sup><a href=#n>2</a></sup>',
    '<sup>1,2</sup>',
    '<sup>a</sup>',
    '³',
    '*',
    ' [4]',
    '†',
  ];
  for (const mark of marks) expect((await read(`120${mark}`)).fields.n, mark).toBe(120);
  expect((await read('<sup>$</sup>12.<sup>99</sup>')).fields.n).toBe(12.99);
  for (const html of ['10<sup>6</sup>', '$12<sup>99</sup>', '1<sup>2</sup>3'])
    expect((await read(html)).flaws, html).toHaveLength(1);
  const dated = await fieldsOf('<p>May 1<sup>st</sup>, 2020<sup>3</sup></p>', { day: { select: 'p', type: 'date' } });
  expect(dated.fields.day).toBe('2020-05-01');
});

test('a path goes on into a string that holds JSON', () => {
  const data = { d: JSON.stringify({ lots: [{ id: 1 }], none: [], note: '[sic] {' }), list: '[1,2]' };
  expect(jsonRows(data, '$.d.lots[*]')).toEqual([{ id: 1 }]);
  expect(jsonRows(data, '$.d.none[*]')).toEqual([]);
  expect(jsonRows(data, '$.list')).toEqual([1, 2]);
  expect(byJsonPath(data, '$.list')).toEqual(['[1,2]']);
  expect(byJsonPath(data, '$.d.note.x')).toEqual([]);
});

test('stripTags gives the text of markup in a JSON value', async () => {
  const { results, context } = await setUp('', {
    response: '/api',
    rows: '$.rows',
    fields: { name: { select: '$.a', stripTags: true }, fee: { select: '$.b', stripTags: true, type: 'number' } },
  });
  const json = { a: '<a href="/x"><em>Smith</em> &amp; Co</a><br>Kent', b: '<b>1,200</b><sup>1</sup>' };
  expect(readFields(results.fields, { json }, context).fields).toEqual({ name: 'Smith & Co Kent', fee: 1200 });
});

test('JSON keeps every digit, and an empty list differs from a missing one', () => {
  expect(parseJson('{"a":1780000000000000001,"b":"x 1780000000000000001","c":0.12345678901234567}')).toEqual({
    a: '1780000000000000001',
    b: 'x 1780000000000000001',
    c: 0.123_456_789_012_345_66,
  });
  expect(jsonRows({ items: [] }, '$.items[*]')).toEqual([]);
  expect(jsonRows({ items: [1, 2] }, '$.items')).toEqual([1, 2]);
  expect(jsonRows({ error: 'busy' }, '$.items[*]')).toBeUndefined();
});
