import { CalendarDate, createCalendar, toCalendar, today } from '@internationalized/date';
import { nameKey, namesOf, type Era } from './names.js';
import type { CalendarName } from './tokens.js';

/** The units of a date as its text has them. */
export type Units = Partial<Record<string, string>>;

export interface DayRules {
  locale: string;
  /** The template's calendar, or else the locale's. */
  calendar: CalendarName;
  isCalendarStated: boolean;
  /** Whether the format writes the year as `yy`. */
  hasShortYear: boolean;
  past: boolean;
}

/** Why text that has the shape of a date is none. */
export interface Refusal {
  reason: string;
}

const GREGORIAN = createCalendar('gregory');
const YEARS_AHEAD = 20;
const EARLIEST_YEAR = 1000;
/** Buddhist years that are taken for Gregorian ones lie above this. */
const LATEST_YEAR = 2399;

/** Sites in every calendar also show Gregorian dates. In any other, these years are centuries away. */
const looksGregorian = (year: number): boolean => year >= 1800 && year <= 2200;

/** Databases write 9999-12-31 or 2999-12-31 for "no end". */
const meansNoEnd = ({ year, month, day }: CalendarDate): boolean =>
  year === 9999 || (year % 1000 === 999 && year > 2000 && month === 12 && day === 31);

function eraOf(units: Units, rules: DayRules): Pick<Era, 'calendar'> & Partial<Era> {
  if (units.era) return namesOf(rules.locale, rules.calendar).eras.get(nameKey(units.era))!;
  if (looksGregorian(Number(units.year))) return { calendar: 'gregory' };
  return { calendar: mayBeRoc(rules) && /^1\d\d$/.test(units.year!) ? 'roc' : rules.calendar };
}

/** Taiwan's locale is Gregorian, and its public bodies count from 1912. */
function mayBeRoc({ locale, isCalendarStated }: DayRules): boolean {
  return !isCalendarStated && locale.includes('-TW');
}

/** The latest year that ends in these two digits and does not put the day after `latest`. */
function fullYear(shortYear: number, month: number, day: number, latest: CalendarDate): number {
  const year = latest.year - ((latest.year - shortYear) % 100);
  const isLater = year === latest.year && (month - latest.month || day - latest.day) > 0;
  return isLater ? year - 100 : year;
}

/** The Gregorian day that the units of a text mean. */
export function dayOf(units: Units, rules: DayRules): CalendarDate | Refusal | undefined {
  const { calendar, era } = eraOf(units, rules);
  const system = createCalendar(calendar);
  const monthName = units.month ?? '1';
  const month = Number(monthName) || namesOf(rules.locale, calendar).months.get(nameKey(monthName));
  const day = Number(units.day ?? 1);
  if (!month) return undefined;
  if (calendar === 'japanese' && !era) return { reason: 'it names no era' };

  // Somewhere it is tomorrow already.
  const lastPastDay = (): CalendarDate => today('UTC').add({ days: 1 });
  let year = Number(units.year);
  if (rules.hasShortYear && calendar !== 'roc' && calendar !== 'japanese') {
    if (units.year!.length !== 2) return undefined;
    if (mayBeRoc(rules)) return { reason: 'its year may be of either calendar; set `calendar` to roc or gregory' };
    const latest = rules.past ? lastPastDay() : today('UTC').add({ years: YEARS_AHEAD });
    year = fullYear(year, month, day, toCalendar(latest, system));
  }

  // The library moves a day that does not exist to the nearest one that does.
  const own = era ? new CalendarDate(system, era, year, month, day) : new CalendarDate(system, year, month, day);
  if (own.year !== year || own.month !== month || own.day !== day) return { reason: 'there is no such day' };
  const date = toCalendar(own, GREGORIAN);
  if (date.era !== 'AD' || date.year < EARLIEST_YEAR || (date.year > LATEST_YEAR && !meansNoEnd(date)))
    return { reason: `the year ${units.year} is not believable; see \`format\` and \`calendar\`` };
  if (rules.past && date.compare(lastPastDay()) > 0) return { reason: 'it is in the future' };
  return date;
}
