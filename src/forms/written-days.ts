import { nameKey, namesOf } from '../dates/names.js';

/** A day as a calendar shows it, so the year is that of the site's own era. */
export interface WrittenDay {
  year: number;
  month: number;
  day: number;
}

/** A picker often speaks another language than its page says. */
const LANGUAGES = 'en de fr es it pt nl pl ru tr id vi th zh sv da fi cs hu ro el uk ar he'.split(' ');
const DAY =
  /(?<!\d)(?:(\d{4})\D{1,2}(\d\d?)\D{1,2}(\d\d?)|(\d\d?)[-/.] ?(\d\d?)[-/.] ?(\d{4})|(?:(\d\d?)\.?[ -])?(\p{L}{3,})\.?[ -](?:(\d\d?),? )?(\d{4}))(?!\d)/gu;

/** The number of each word that names a month, in the first language that knows any of them. */
export function monthsNamed(words: string[], language = ''): (number | undefined)[] {
  const stated = /^[a-z]{2,3}\b/i.exec(language)?.[0];
  for (const each of stated ? [stated, ...LANGUAGES] : LANGUAGES) {
    const months = words.map((word) => namesOf(each, 'gregory').months.get(nameKey(word)));
    if (months.some(Boolean)) return months;
  }
  return [];
}

/** The days that a text names: one, or the two ends of a range. `isDayFirst` decides where the text cannot. */
export function daysIn(text: string, isDayFirst: boolean): WrittenDay[] {
  return [...text.matchAll(DAY)].flatMap((match): WrittenDay[] => {
    const [, isoYear, isoMonth, isoDay, first, second, year, dayBefore, , dayAfter, namedYear] = match.map(Number);
    if (isoYear) return [{ year: isoYear, month: isoMonth!, day: isoDay! }];
    if (year) {
      const isDay = first! > 12 || (second! <= 12 && isDayFirst);
      return [isDay ? { year, month: second!, day: first! } : { year, month: first!, day: second! }];
    }
    const [month] = monthsNamed([match[8]!]);
    const day = dayBefore || dayAfter;
    return month && day ? [{ year: namedYear!, month, day }] : [];
  });
}
