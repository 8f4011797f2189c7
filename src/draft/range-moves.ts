import { getLocalTimeZone, parseDate, today, type CalendarDate } from '@internationalized/date';
import { writeDate } from '../dates/write.js';
import { realOptions } from '../detect/forms/controls.js';
import { regionOf } from '../detect/lists/region.js';
import { textOf } from '../dom/text.js';
import type { Snapshot } from '../model/snapshot.js';
import { valueOf } from '../forms/naming.js';
import { ITEM } from './entry.js';
import { fixed, joined, type Move } from './move.js';
import type { Prober } from './prober.js';
import { type Range } from './search-form.js';

export const ISO = 'yyyy-MM-dd';
const ISO_DATE = /^\d{4}-\d\d-\d\d$/;
const EARLIEST = '1900-01-01';
export const FAR_AHEAD = 'today+3650d';
/** Where a site takes only short ranges and does not say how far back it goes, this many are asked for. */
const MOST_WINDOWS = 200;
const SPAN =
  /(\d+|one|a)[ -]?(days?|tage?n?|jours?|días?|[天日]|months?|monate?n?|mois|mes|个月|years?|jahr|ans?\b|años?|年(?!\d))/i;
const UNITS: [start: RegExp, days: number][] = [
  [/^(m|个)/i, 28],
  [/^(y|ja|a|年)/i, 365],
];
const SINCE =
  /(?:since|from|back to|starting|before|earlier than|seit|ab|depuis|desde|自)\D{0,16}(?:\d\d?\D+){0,2}((?:19|20)\d\d)/i;

/** The ends of a range, as a template writes them. */
export interface Bounds {
  min: string;
  max: string;
  format?: string;
  maxSpan?: string;
}

export const isDates = ({ from }: Range): boolean => from.domain === 'date';

function dayOf(end: string): CalendarDate {
  const offset = /^today(?:([+-]\d+)d)?$/.exec(end);
  return offset ? today(getLocalTimeZone()).add({ days: Number(offset[1] ?? 0) }) : parseDate(end);
}

/** A query for one stretch of a range. */
export function between({ from, to, pattern }: Range, min: string, max: string, format: string | undefined): Move {
  const write = (end: string): string => (format ? writeDate(dayOf(end).toDate('UTC').getTime(), format, 'UTC') : end);
  if (pattern) return { settings: [[from.name, pattern.replace('{from}', write(min)).replace('{to}', write(max))]] };
  return {
    settings: [
      [from.name, write(min)],
      [to.name, write(max)],
    ],
  };
}

export function rangeMove(
  range: Range,
  bounds: Bounds,
  trial = between(range, bounds.min, bounds.max, bounds.format),
): Move {
  const { format, ...rest } = bounds;
  const { from, to, pattern } = range;
  const ends = pattern ? { range: from.name, pattern } : { range: [from.name, to.name] };
  const value = { ...ends, ...rest, ...(format && format !== ISO && { format }) };
  const isStated = bounds.min === from.element.attribs.min || from.kind === 'select';
  const note = 'records outside min and max are not asked for';
  return { settings: trial.settings, split: { key: ITEM, value, note, guess: !isStated } };
}

/** The formats that a pair of date boxes may want, the likeliest first. `shown` is how the results write dates. */
export function formatsFor({ from }: Range, page: Snapshot, shown?: string): string[] {
  if (from.dateFormat) return [from.dateFormat];
  const local = new Intl.DateTimeFormat(regionOf(page).locale, { year: 'numeric', month: '2-digit', day: '2-digit' })
    .formatToParts()
    .map(({ type, value }) => ({ year: 'yyyy', month: 'MM', day: 'dd' })[type as string] ?? value)
    .join('');
  return [
    ...new Set([
      ...(shown && !shown.includes('MMM') ? [shown] : []),
      ...(local.startsWith('y') ? [] : [local]),
      ISO,
      'dd/MM/yyyy',
    ]),
  ];
}

/** As wide as the form says it may be, else wider than any database. */
export function widest(range: Range, format?: string): Bounds {
  const { from, to } = range;
  const { min = '' } = from.element.attribs;
  const { max = '' } = to.element.attribs;
  if (isDates(range)) return { min: ISO_DATE.test(min) ? min : EARLIEST, max: 'today', format };
  if (from.kind === 'select') {
    const numbers = realOptions(from).map(({ text }) => Number(text));
    return { min: String(Math.min(...numbers)), max: String(Math.max(...numbers)) };
  }
  const isYears = /year|jahr|ann[ée]e|año|anno|年/i.test(from.names.join(' '));
  return {
    min: min || (isYears ? '1000' : '0'),
    max: max || (isYears ? String(new Date().getFullYear() + 10) : '1000000000'),
  };
}

/** Whether a range can be cut anywhere: boxes can, and so can lists of whole numbers with none left out. */
export function canSplit({ from }: Range): boolean {
  if (from.kind !== 'select') return (from.dateFormat ?? ISO).includes('d');
  const numbers = realOptions(from).map(({ text }) => Number(text));
  return Math.max(...numbers) - Math.min(...numbers) === numbers.length - 1;
}

function statedSpan(said: string): number | undefined {
  const [, count, unit = ''] = SPAN.exec(said) ?? [];
  if (!count) return undefined;
  const days = UNITS.find(([start]) => start.test(unit))?.[1] ?? 1;
  return (Number(count) || 1) * days;
}

const daysAgo = (end: string): number => dayOf('today').compare(dayOf(end));

/** One stretch of days, counted back from today. If the site finds too much in it, narrower ones inside it follow. */
function* stretch({ probes }: Prober, range: Range, bounds: Bounds, first: number, last: number): Generator<Move> {
  const part = (from: number, to: number): Move =>
    rangeMove(range, bounds, between(range, `today-${from}d`, `today-${to}d`, bounds.format));
  yield part(first, last);
  if (probes.at(-1)!.outcome !== 'capped') return;
  let width = (first - last) >> 3;
  for (let end = last; end <= first;) {
    yield part(Math.min(end + width, first), end);
    const isTooWide = probes.at(-1)!.outcome === 'capped';
    if (isTooWide && width > 0) width >>= 3;
    else {
      end += width + 1;
      width = width * 2 + 1;
    }
  }
}

/** Windows no wider than `days`: the latest first, then earlier ones in case that has no records. */
function* windowsToTry(
  prober: Prober,
  range: Range,
  formats: string[],
  days: number,
  stated?: string,
): Generator<Move> {
  const reach = dayOf('today').subtract({ days: days * MOST_WINDOWS }).year;
  const min = stated ?? `${Math.max(reach, 1970)}-01-01`;
  const oldest = daysAgo(min);
  let usable = formats;
  for (const ago of new Set([0, 0.05, 0.2, 0.5, 1].map((share) => Math.max(Math.floor(oldest * share), days - 1)))) {
    for (const format of usable.slice(0, 2)) {
      yield* stretch(prober, range, { min, max: 'today', format, maxSpan: `${days}d` }, ago, ago - days + 1);
      if (prober.probes.at(-1)!.outcome === 'rejected') usable = usable.filter((each) => each !== format);
    }
  }
}

/** Ranges to try on a form that needs one: the widest first, then what its complaints allow. */
export function* rangesToTry(prober: Prober, range: Range): Generator<Move> {
  if (!canSplit(range)) return;
  if (!isDates(range)) return yield rangeMove(range, widest(range));
  const { start, probes } = prober;
  const complaint = (): string => probes.at(-1)!.news.join(' ');
  const formats = formatsFor(range, start);
  let understood = formats;
  for (const [at, format] of formats.entries()) {
    yield* stretch(prober, range, widest(range, format), daysAgo(widest(range).min), 0);
    if (!statedSpan(complaint()) && !SINCE.test(complaint())) continue;
    understood = formats.slice(at);
    break;
  }
  const span = statedSpan(complaint());
  const year = SINCE.exec(`${complaint()} ${textOf(start.root)}`)?.[1];
  const stated = widest(range).min === EARLIEST ? year && `${year}-01-01` : widest(range).min;
  if (!span) yield rangeMove(range, { min: stated ?? '1970-01-01', max: 'today', format: understood[0] });
  for (const days of span ? [span] : [365, 28]) {
    yield* windowsToTry(prober, range, understood, days, stated);
    if (probes.at(-1)!.outcome === 'empty') return;
  }
}

/** Ways to open up a range that the page fills in by itself. */
export function clearings({ from, to }: Range): Move[] {
  if (from.kind !== 'text' || !valueOf(from)) return [];
  const [lower, upper] = [from, to].map(({ name }) =>
    fixed(name, '', 'the page fills this in, which narrows the search'),
  );
  return valueOf(to) ? [joined([lower!, upper!]), lower!] : [lower!];
}
