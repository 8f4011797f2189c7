import { expect, test } from '@playwright/test';
import fc from 'fast-check';
import { CALENDARS } from '../../src/dates/tokens.js';
import { languageOf, writeDate } from '../../src/dates/write.js';
import { readDate } from '../../src/read/date.js';
import { loadTemplate } from '../../src/template/load.js';
import { URL, fieldsOf } from './support.js';

const read = (text, format?, options = {}) => readDate(text, format, { locale: 'en-US', timezone: 'UTC', ...options });
const because = (words) => ({ reason: expect.stringContaining(words) });
const instants = fc.integer({ min: Date.UTC(1930, 0), max: Date.UTC(2060, 0) });
const isoDay = (instant) => new Date(instant).toISOString().slice(0, 10);

const LOCALES =
  `en-US en-GB en-SG en-PH en-IN en-ZA en-CA en-NZ en-KE fr-FR fr-CA fr-CH de-DE de-AT es-ES es-MX es-PA es-US pt-BR
  it-IT nl-NL sv-SE nb-NO da-DK fi-FI pl-PL cs-CZ hu-HU ro-RO bg-BG ru-RU uk-UA lt-LT lv-LV hr-HR el-GR tr-TR he-IL ar-EG ar-SA
  fa-IR hi-IN bn-BD th-TH vi-VN id-ID ms-MY ja-JP ko-KR zh-CN zh-TW zh-HK ca-ES sw-KE ja-JP-u-ca-japanese`.split(/\s+/);

test('a date reads back as its locale writes it', () => {
  for (const locale of LOCALES) {
    const styles = [undefined, 'medium', 'long', 'full'].map(
      (dateStyle) => new Intl.DateTimeFormat(locale, { dateStyle, timeZone: 'UTC' }),
    );
    const property = fc.property(instants, fc.constantFrom(...styles), (instant, style) => {
      expect(read(style.format(instant), undefined, { locale }), `${locale} ${style.format(instant)}`).toBe(
        isoDay(instant),
      );
    });
    fc.assert(property, { seed: 1, numRuns: 40 });
  }
});

test('a date reads back as it is typed in a form, in any calendar', () => {
  const formats = fc.constantFrom('G y/M/d', 'd MMMM G y', 'EEE dd MMM G y');
  const property = fc.property(instants, formats, fc.constantFrom(...CALENDARS), (instant, format, calendar) => {
    const text = writeDate(instant, format, 'UTC', calendar);
    expect(read(text, format, { locale: languageOf(calendar), calendar }), text).toBe(isoDay(instant));
  });
  fc.assert(property, { seed: 1 });
});

for (const [text, format, options, wanted] of [
  ['2/5/2019', 'MM/dd/yyyy', {}, '2019-02-05'],
  ['20190205', 'yyyyMMdd', {}, '2019-02-05'],
  ['02/05/2019', undefined, { locale: 'en-SG' }, '2019-05-02'],
  ['02.05.2019', undefined, {}, undefined],
  ['\u200E9\u200E/\u200E19\u200E/\u200E2024', 'M/d/yyyy', {}, '2024-09-19'],
  ['Sept. 5, 2024', 'MMM d, yyyy', {}, '2024-09-05'],
  ['March 3rd, 2024', 'MMM d, yyyy', {}, '2024-03-03'],
  ['Tues., Jan. 2, 2024', 'EEE, MMM. d, yyyy', {}, '2024-01-02'],
  ['Monday, Jan 2, 2024', 'EEEE, MMM d, yyyy', {}, because('another day of the week')],
  ['5. Mrz. 2024', 'd. MMMM yyyy', { locale: 'de-DE' }, '2024-03-05'],
  ['1er FEVRIER 2024', 'd MMMM yyyy', { locale: 'fr-FR' }, '2024-02-01'],
  ['1 jui 2024', 'd MMMM yyyy', { locale: 'fr-FR' }, undefined],
  ['March 2024', 'MMMM yyyy', {}, '2024-03-01'],
  ['二〇二四年十二月二十五日', 'yyyy年M月d日', { locale: 'zh-CN' }, '2024-12-25'],
  ['29 กุมภาพันธ์ 2567', 'd MMMM yyyy', { locale: 'th-TH' }, '2024-02-29'],
  ['๙ มี.ค. พ.ศ. ๒๕๖๑', 'd MMM yyyy', { locale: 'th-TH' }, '2018-03-09'],
  ['9/3/61', 'd/M/yy', { locale: 'th-TH' }, '2018-03-09'],
  ['2018-03-09', undefined, { locale: 'th-TH' }, '2018-03-09'],
  ['9/3/2561', 'd/M/yyyy', {}, because('not believable')],
  ['113/01/02', 'yyy/MM/dd', { locale: 'zh-TW' }, '2024-01-02'],
  ['中華民國99年1月2日', undefined, { locale: 'zh-TW' }, '2010-01-02'],
  ['99/01/02', 'yy/MM/dd', { locale: 'zh-TW' }, because('either calendar')],
  ['0990102', 'yyyMMdd', { calendar: 'roc' }, '2010-01-02'],
  ['令和元年5月1日', undefined, { locale: 'ja-JP' }, '2019-05-01'],
  ['H31.4.30', 'Gy.M.d', { locale: 'ja-JP' }, '2019-04-30'],
  ['6.4.30', 'y.M.d', { calendar: 'japanese' }, because('no era')],
  ['1.2.19', 'dd.MM.yyyy', {}, because('not believable')],
  ['0001-01-01', undefined, {}, because('not believable')],
  ['9999-12-31', undefined, {}, '9999-12-31'],
  ['31.02.2019', 'dd.MM.yyyy', {}, because('no such day')],
  ['01.02.2019 and more', 'dd.MM.yyyy', {}, undefined],
  ['2019-11-02', ['M/d/yyyy', 'yyyy-MM-dd'], {}, '2019-11-02'],
  ['13/2/2019', ['M/d/yyyy', 'd/M/yyyy'], {}, '2019-02-13'],
  ['1/2/2019', ['M/d/yyyy', 'd/M/yyyy'], {}, because('2019-01-02 or 2019-02-01')],
  ['2024-07-01 09:30', 'yyyy-MM-dd HH:mm', { timezone: 'America/Chicago' }, '2024-07-01T09:30:00-05:00'],
  ['7/1/2024 12:15 A.M.', 'M/d/yyyy h:mm a', {}, '2024-07-01T00:15:00Z'],
  ['7/1/2024 13:15 pm', 'M/d/yyyy h:mm a', {}, because('no such time')],
  ['7/1/2024, 2:00 PM', 'Pp', {}, '2024-07-01T14:00:00Z'],
  ['2024-01-05T10:00:00.123456+01:00', undefined, {}, '2024-01-05T09:00:00.123Z'],
  ['86400000', 'epoch-ms', {}, '1970-01-02T00:00:00Z'],
]) {
  test(`${JSON.stringify([text, format, options])} is read strictly`, () =>
    expect(read(text, format, options)).toEqual(wanted));
}

test('a two-digit year falls in the 80 years before today and the 20 after, or else in the past', () => {
  const year = new Date().getUTCFullYear();
  const yearOf = (ahead, options?) =>
    Number(String(read(`1/6/${String(year + ahead).slice(2)}`, 'd/M/yy', options) as string).slice(0, 4));
  expect([yearOf(19), yearOf(21), yearOf(-1)]).toEqual([year + 19, year - 79, year - 1]);
  expect(yearOf(2, { past: true })).toBe(year - 98);
  expect(read(`${year + 2}-01-01`, undefined, { past: true })).toEqual(because('future'));
});

test('a format that cannot work is refused when the template loads', async () => {
  const refusals = {
    'M/d/yyyy HH:mm a': '24-hour clock',
    'M/d/yyyy h:mm': 'morning from afternoon',
    'MMMM d': 'has no year',
    'yyyy-MM-dd HH:MM': 'the month twice',
  };
  for (const [format, words] of Object.entries(refusals))
    await expect(fieldsOf('', { day: { type: 'date', format: ['yyyy-MM-dd', format] } })).rejects.toThrow(words);
});

test("a template's calendar applies to each date that names none", async () => {
  const { results, form } = await loadTemplate({
    start: URL,
    calendar: 'roc',
    form: { split: { range: ['From', 'To'], min: '2020-01-01', max: 'today', format: 'yyy/MM/dd' } },
    results: { rows: 'tr', fields: { own: { type: 'date' }, other: { type: 'date', calendar: 'gregory' } } },
  });
  expect(results.fields).toMatchObject({ own: { calendar: 'roc' }, other: { calendar: 'gregory' } });
  expect(form.split).toMatchObject([{ scale: { calendar: 'roc' } }]);
  expect(writeDate(Date.UTC(2010, 0, 2), 'yyy/MM/dd', 'UTC', 'roc')).toBe('099/01/02');
});
