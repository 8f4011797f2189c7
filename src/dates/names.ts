import { CalendarDate, createCalendar } from '@internationalized/date';
import { asciiDigits, withoutInvisibles } from '../model/characters.js';
import { CALENDARS, type CalendarName } from './tokens.js';

export interface Era {
  calendar: CalendarName;
  era: string;
}

/** The words of dates in one locale and calendar, each as `nameKey` gives it. */
export interface Names {
  months: Map<string, number>;
  /** Sunday is 0. */
  weekdays: Map<string, number>;
  /** The hours that each half of the day adds. */
  halves: Map<string, number>;
  eras: Map<string, Era>;
}

const CHINESE_DIGITS = '〇一二三四五六七八九';
const SHORTEST_ABBREVIATION = 3;
const JAPANESE_ERAS = ['meiji', 'taisho', 'showa', 'heisei', 'reiwa'];
/** Spellings in wide use that the platform's data lacks, by language. */
const OTHER_MONTHS: Record<string, Record<string, number>> = {
  de: { janner: 1, maerz: 3, mrz: 3 },
  es: { setiembre: 9, set: 9 },
  hi: { जन: 1, फर: 2, फ़र: 2, फरवरी: 2, अग: 8, सितम्बर: 9, अक्टू: 10, अक्टूबर: 10, नव: 11, नवम्बर: 11, दिसम्बर: 12 },
  id: { agt: 8, ags: 8, nopember: 11 },
  vi: Object.fromEntries(
    Array.from({ length: 12 }, (_, at) => ['thg', 'thang', 'thang0'].map((word) => [word + (at + 1), at + 1])).flat(),
  ),
};
const calendars = new Map<string, CalendarName>();
const known = new Map<string, Names>();

/** 二〇二四年十二月五日 as 2024年12月5日. The first year of an era is written 元年. */
function withoutChineseNumerals(text: string): string {
  return text.replace('元年', '1年').replace(/[〇○零一二三四五六七八九十]+(?=[年月日])/g, (numeral) =>
    numeral
      .replace(/^十/, '一十')
      .replace(/十$/, '〇')
      .replace(/./g, (digit) => (digit === '十' ? '' : String(Math.max(CHINESE_DIGITS.indexOf(digit), 0)))),
  );
}

/** Text without what may vary in a date: case, accents, the script of its digits and the kind of its spaces. */
export function plainText(text: string): string {
  const unaccented = withoutInvisibles(text)
    .toLowerCase()
    .normalize('NFKD')
    .replace(/[\u0300-\u036F]/g, '')
    .normalize('NFC');
  return withoutChineseNumerals(asciiDigits(unaccented)).replace(/\s+/g, ' ');
}

export const nameKey = (name: string): string => plainText(name).replace(/[.\s]/g, '');

/** The calendar that the locale counts years in. */
export function calendarOf(locale: string): CalendarName {
  if (!calendars.has(locale)) {
    const { calendar } = new Intl.DateTimeFormat(locale).resolvedOptions();
    calendars.set(locale, CALENDARS.find((name) => name === calendar) ?? 'gregory');
  }
  return calendars.get(locale)!;
}

function partOf(formatter: Intl.DateTimeFormat, date: Date, type: string): string {
  return nameKey(formatter.formatToParts(date).find((part) => part.type === type)?.value ?? '');
}

/** Adds each beginning of a name that no other name has, as in Sept., Febr. and Thurs. */
function withAbbreviations(names: Map<string, number>): Map<string, number> {
  const meanings = new Map<string, Set<number>>();
  for (const [name, value] of names) {
    if (/\d/.test(name)) continue;
    for (let length = SHORTEST_ABBREVIATION; length < name.length; length++) {
      const start = name.slice(0, length);
      meanings.set(start, (meanings.get(start) ?? new Set<number>()).add(value));
    }
  }
  const unique = [...meanings].filter(([, values]) => values.size === 1);
  return new Map([...unique.map(([start, [value]]): [string, number] => [start, value!]), ...names]);
}

/** The names of `dates` by their places in that list, both alone and as they are inflected beside a day. */
function namesIn(locale: string, calendar: CalendarName, unit: string, dates: Date[]): Map<string, number> {
  const names = new Map<string, number>();
  for (const style of ['long', 'short']) {
    const options = { [unit]: style, calendar, timeZone: 'UTC' };
    const alone = new Intl.DateTimeFormat(locale, options);
    const withDay = new Intl.DateTimeFormat(locale, { month: 'long', day: 'numeric', ...options });
    for (const [at, date] of dates.entries()) {
      for (const name of [nameKey(alone.format(date)), partOf(withDay, date, unit)])
        if (/\p{L}/u.test(name)) names.set(name, at);
    }
  }
  return withAbbreviations(names);
}

function monthsIn(locale: string, calendar: CalendarName): [string, number][] {
  const year = calendar === 'persian' || calendar === 'islamic-umalqura' ? 1400 : 2000;
  const system = createCalendar(year === 2000 ? 'gregory' : calendar);
  const dates = Array.from({ length: 12 }, (_, at) => new CalendarDate(system, year, at + 1, 15).toDate('UTC'));
  const named = [...namesIn(locale, calendar, 'month', dates)].map(([name, at]): [string, number] => [name, at + 1]);
  return [...named, ...Object.entries(OTHER_MONTHS[new Intl.Locale(locale).language] ?? {})];
}

function weekdaysIn(locale: string): Map<string, number> {
  const week = Array.from({ length: 7 }, (_, at) => new Date(Date.UTC(2023, 0, 1 + at)));
  return namesIn(locale, 'gregory', 'weekday', week);
}

function halvesIn(locale: string): Map<string, number> {
  const clock = new Intl.DateTimeFormat(locale, { hour: 'numeric', hour12: true, timeZone: 'UTC' });
  const own = [0, 12].map((hours) => [partOf(clock, new Date((hours + 3) * 3_600_000), 'dayPeriod'), hours] as const);
  return new Map([...Object.entries({ am: 0, a: 0, midnight: 0, pm: 12, p: 12, noon: 12 }), ...own]);
}

function erasIn(locale: string, calendar: CalendarName): Map<string, Era> {
  const eras = new Map<string, Era>([['中華民國', { calendar: 'roc', era: 'minguo' }]]);
  function learn(era: Era, languages: string[], styles: ('short' | 'long' | 'narrow')[] = ['short', 'long']): void {
    const year = era.calendar === 'japanese' || era.calendar === 'roc' ? 2 : 1400;
    const date = new CalendarDate(createCalendar(era.calendar), era.era, year, 6, 15).toDate('UTC');
    for (const language of languages)
      for (const style of styles)
        eras.set(partOf(new Intl.DateTimeFormat(language, { era: style, calendar: era.calendar }), date, 'era'), era);
  }
  learn({ calendar: 'buddhist', era: 'BE' }, ['en', 'th']);
  learn({ calendar: 'roc', era: 'minguo' }, ['zh-TW', 'zh-CN']);
  // A lone letter, as in R6.4.1, is an era only where Japanese is expected.
  const hasInitials = calendar === 'japanese' || new Intl.Locale(locale).language === 'ja';
  for (const era of JAPANESE_ERAS)
    learn({ calendar: 'japanese', era }, ['en', 'ja'], hasInitials ? ['short', 'narrow'] : ['short']);
  if (calendar === 'persian' || calendar === 'islamic-umalqura')
    learn({ calendar, era: createCalendar(calendar).getEras()[0]! }, ['en', locale]);
  learn({ calendar: 'gregory', era: 'AD' }, ['en', locale]);
  return eras;
}

/** Sites in any language show English names at times, so those count wherever the locale's own do not differ. */
export function namesOf(locale: string, calendar: CalendarName): Names {
  const key = `${locale} ${calendar}`;
  if (!known.has(key)) {
    known.set(key, {
      months: new Map([...monthsIn('en', calendar), ...monthsIn(locale, calendar)]),
      weekdays: new Map([...weekdaysIn('en'), ...weekdaysIn(locale)]),
      halves: halvesIn(locale),
      eras: erasIn(locale, calendar),
    });
  }
  return known.get(key)!;
}
