import { createCalendar, fromAbsolute, getDayOfWeek, toCalendar, type ZonedDateTime } from '@internationalized/date';
import { EPOCH, isToken, piecesOf, type CalendarName, type Token } from './tokens.js';

const LONG_DATES = ['MM/dd/yyyy', 'MMM d, y', 'MMMM do, y', 'EEEE, MMMM do, y'];
const ORDINAL_ENDINGS: Record<string, string> = { one: 'st', two: 'nd', few: 'rd', other: 'th' };
/** A form that counts years in one of these expects its names in that calendar's language. */
const LANGUAGES: Record<CalendarName, string> = {
  gregory: 'en-US',
  buddhist: 'th',
  roc: 'zh-TW',
  japanese: 'ja',
  persian: 'fa',
  'islamic-umalqura': 'ar',
};
const namers = new Map<string, Intl.DateTimeFormat>();

/** The language in which the names of months and eras are written. */
export const languageOf = (calendar: CalendarName = 'gregory'): string => LANGUAGES[calendar];

const padded = (value: number, width: number): string => String(value).padStart(width, '0');

function nameOf(unit: 'month' | 'weekday' | 'era', width: number, date: ZonedDateTime): string {
  const calendar = date.calendar.identifier as CalendarName;
  const style = ['long', 'narrow'][width - 4] ?? 'short';
  const key = [unit, style, calendar, date.timeZone].join();
  if (!namers.has(key))
    namers.set(
      key,
      new Intl.DateTimeFormat(languageOf(calendar), { [unit]: style, calendar, timeZone: date.timeZone }),
    );
  const parts = namers.get(key)!.formatToParts(date.toDate());
  return unit === 'era' ? parts.find(({ type }) => type === 'era')!.value : parts.map(({ value }) => value).join('');
}

function offsetText({ letter, width }: Token, offsetMs: number): string {
  const minutes = Math.round(Math.abs(offsetMs) / 60_000);
  if (minutes === 0 && letter === 'X') return 'Z';
  const hours = (offsetMs < 0 ? '-' : '+') + padded(Math.floor(minutes / 60), 2);
  if (width === 1 && minutes % 60 === 0) return hours;
  return hours + (width === 3 || width === 5 ? ':' : '') + padded(minutes % 60, 2);
}

function numberFor({ letter, width }: Token, date: ZonedDateTime): number {
  const { year, month, day, hour, minute, second } = date;
  if (letter === 'y') return width === 2 ? year % 100 : year;
  if (letter === 'e') return getDayOfWeek(date, 'en-US') + 1;
  if (letter === 'S') return Math.floor(date.millisecond * 10 ** (width - 3));
  const hours = { H: hour, h: hour % 12 || 12, K: hour % 12, k: hour || 24 };
  const numbers: Record<string, number> = { M: month, L: month, d: day, m: minute, s: second, ...hours };
  return numbers[letter]!;
}

function writeToken(token: Token, date: ZonedDateTime): string {
  const { letter, width } = token;
  if (letter === 'P') return writeAs(LONG_DATES[Math.min(width, 4) - 1]!, date);
  if (letter === 'p') return writeAs(width === 1 ? 'h:mm a' : 'h:mm:ss a', date);
  if (letter === 'G') return nameOf('era', width, date);
  if (/[ML]/.test(letter) && width > 2) return nameOf('month', width, date);
  if (letter === 'E' || (letter === 'e' && width > 2)) return nameOf('weekday', width, date);
  if (/[Xx]/.test(letter)) return offsetText(token, date.offset);
  if (letter === 'a') {
    const half = date.hour < 12 ? 'a' : 'p';
    return [`${half}m`, `${half}.m.`, half][width - 3] ?? `${half}m`.toUpperCase();
  }
  const number = numberFor(token, date);
  if (!token.isOrdinal) return padded(number, width);
  return number + ORDINAL_ENDINGS[new Intl.PluralRules('en', { type: 'ordinal' }).select(number)]!;
}

function writeAs(format: string, date: ZonedDateTime): string {
  return piecesOf(format.replace('Pp', 'P, p'))
    .map((piece) => (isToken(piece) ? writeToken(piece, date) : piece))
    .join('');
}

/** An instant as the clocks of `timezone` show it. */
export function writeDate(instant: number, format: string, timezone: string, calendar?: CalendarName): string {
  if (format === EPOCH) return String(instant);
  const date = fromAbsolute(instant, timezone);
  return writeAs(format, calendar ? toCalendar(date, createCalendar(calendar)) : date);
}
