import { dayOf, type Refusal, type Units } from '../dates/day.js';
import { calendarOf, nameKey, namesOf, plainText, type Names } from '../dates/names.js';
import { patternsOf, type Pattern } from '../dates/patterns.js';
import { EPOCH, type CalendarName } from '../dates/tokens.js';
import { writeDate } from '../dates/write.js';
import { instantOf } from '../dates/zone.js';
import { withoutFootnotes } from './footnotes.js';

export interface Region {
  locale: string;
  timezone: string;
}

export interface DateOptions extends Region {
  calendar?: CalendarName;
  /** The date is never in the future. */
  past?: boolean;
}

const LONGEST_DATE = 200;
const MINUTE_MS = 60_000;
/** The least and the greatest hour of each clock. */
const HOURS: Record<string, [number, number]> = { H: [0, 24], k: [1, 24], h: [1, 12], K: [0, 11] };

function isoMoment(instant: number, timezone: string): string {
  return writeDate(instant, "yyyy-MM-dd'T'HH:mm:ss.SSSXXX", timezone).replace('.000', '');
}

/** Milliseconds since midnight; none if no clock shows this time. */
function timeOf(units: Units, clock: string, { halves }: Names): number | undefined {
  const [least, most] = HOURS[clock]!;
  const [shown = 0, minute = 0, second = 0] = [units.hour, units.minute, units.second].map((unit) => Number(unit ?? 0));
  if (shown < least || shown > most || minute > 59 || second > 59) return undefined;
  let hour = clock === 'k' ? shown % 24 : shown;
  if (units.half) hour = (shown % 12) + halves.get(nameKey(units.half))!;
  if (hour === 24 && minute + second > 0) return undefined;
  const milliseconds = Number((units.fraction ?? '').padEnd(3, '0').slice(0, 3));
  return (hour * 60 + minute) * MINUTE_MS + second * 1000 + milliseconds;
}

function offsetMs(offset: string): number {
  const [hours = 0, minutes = 0] = (offset.match(/\d\d/g) ?? []).map(Number);
  return (offset.startsWith('-') ? -1 : 1) * (hours * 60 + minutes) * MINUTE_MS;
}

function readUnits(units: Units, { tokens }: Pattern, options: DateOptions): string | Refusal | undefined {
  const { locale, timezone, past = false } = options;
  const calendar = options.calendar ?? calendarOf(locale);
  const hasShortYear = tokens.some(({ letter, width }) => letter === 'y' && width === 2);
  const day = dayOf(units, { locale, calendar, isCalendarStated: Boolean(options.calendar), hasShortYear, past });
  if (!day || 'reason' in day) return day;

  const names = namesOf(locale, calendar);
  const midnight = new Date(day.toString());
  const weekday = units.day && units.weekday ? names.weekdays.get(nameKey(units.weekday)) : undefined;
  if (weekday !== undefined && weekday !== midnight.getUTCDay())
    return { reason: `${day.toString()} is another day of the week` };

  const clock = tokens.find(({ letter }) => letter in HOURS);
  if (!clock) return day.toString();
  const time = timeOf(units, clock.letter, names);
  if (time === undefined) return { reason: 'there is no such time' };
  const wall = midnight.getTime() + time;
  return isoMoment(units.offset ? wall - offsetMs(units.offset) : instantOf(wall, timezone), timezone);
}

function readAs(text: string, format: string | undefined, options: DateOptions): string | Refusal | undefined {
  if (format === EPOCH) return /^-?\d{1,14}$/.test(text) ? isoMoment(Number(text), options.timezone) : undefined;
  const { locale, calendar = calendarOf(locale) } = options;
  for (const pattern of patternsOf(format, locale, calendar)) {
    const units = pattern.expression.exec(text)?.groups;
    if (units) return readUnits(units, pattern, options);
  }
  return undefined;
}

/**
 * Reads a date strictly, by its formats or else as ISO or in the locale's own way, and gives ISO text. Text of another
 * shape gives undefined.
 */
export function readDate(
  text: string,
  format: string | string[] | undefined,
  options: DateOptions,
): string | Refusal | undefined {
  if (text.length > LONGEST_DATE) return undefined;
  const plain = plainText(withoutFootnotes(text)).trim();
  const readings = [format].flat().flatMap((each) => readAs(plain, each, options) ?? []);
  const dates = [...new Set(readings.filter((reading) => typeof reading === 'string'))];
  return dates.length > 1 ? { reason: `it may be ${dates.join(' or ')}` } : (dates[0] ?? readings[0]);
}

/** As `readDate`, for a caller that needs no reason. */
export function parseDate(
  text: string,
  format: string | string[] | undefined,
  options: DateOptions,
): string | undefined {
  const date = readDate(text, format, options);
  return typeof date === 'string' ? date : undefined;
}
