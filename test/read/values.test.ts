import { expect, test } from '@playwright/test';
import fc from 'fast-check';
import { parseDate } from '../../src/read/date.js';
import { jsonRows, parseJson } from '../../src/read/json.js';
import { parseNumber } from '../../src/read/number.js';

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

test('dates are read strictly, by format, locale and time zone', () => {
  const read = (text, format, locale = 'en-US', timezone = 'UTC') => parseDate(text, format, { locale, timezone });
  expect(read('2/5/2019', 'M/d/yyyy')).toBe('2019-02-05');
  expect(read('02/05/2019', undefined, 'en-GB')).toBe('2019-05-02');
  expect(read('5. März 2024', 'd. MMMM yyyy', 'de-DE')).toBe('2024-03-05');
  expect(read('二〇二四年十二月二十五日', 'yyyy年M月d日', 'zh-CN')).toBe('2024-12-25');
  expect(read('2024-07-01 09:30', 'yyyy-MM-dd HH:mm', 'en-US', 'America/Chicago')).toBe('2024-07-01T09:30:00-05:00');
  expect(read('2024-01-05T10:00:00.123456+01:00')).toBe('2024-01-05T09:00:00.123Z');
  expect(read('86400000', 'epoch-ms')).toBe('1970-01-02T00:00:00Z');
  for (const text of ['31.02.2019', '1.2.19', '01.02.2019 and more']) expect(read(text, 'dd.MM.yyyy')).toBeUndefined();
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
