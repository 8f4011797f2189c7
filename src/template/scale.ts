import type * as z from 'zod';
import { EPOCH, formatProblem, lettersOf, type CalendarName } from '../dates/tokens.js';
import { readDuration } from '../model/duration.js';
import { readNumber, refuse } from './scalars.js';
import type { Scale } from './template.js';

const DAY_MS = 86_400_000;

/** Milliseconds since 1970, near enough to compare two ends. */
function readDay(value: string): number | undefined {
  const relative = /^today(?:([+-]\d+)d)?$/.exec(value);
  if (relative) return Math.floor(Date.now() / DAY_MS + Number(relative[1] ?? 0)) * DAY_MS;
  const time = /^\d{4}-\d\d-\d\d$/.test(value) ? Date.parse(value) : Number.NaN;
  return !Number.isNaN(time) && new Date(time).toISOString().startsWith(value) ? time : undefined;
}

const MONTHS = 'jan feb mar apr may jun jul aug sep oct nov dec'.split(' ');

/** One end of a range, in ISO form if it was spelt in another way that can mean only one day. */
function plainEnd(written: string): string {
  const text = written.normalize('NFKC').trim().toLowerCase();
  const month = MONTHS.indexOf(/[a-z]{3}/.exec(text)?.[0] ?? '') + 1;
  const numbers = text.match(/\d+/g) ?? [];
  const [year, ...rest] = numbers.at(-1)?.length === 4 ? [numbers.at(-1)!, ...numbers.slice(0, -1)] : numbers;
  const parts = (month > 0 ? [month, ...rest] : rest).map(Number);
  if (year?.length !== 4 || parts.length !== 2) return text.replaceAll(' ', '');
  const isInOrder = month > 0 || numbers[0] === year;
  if (!isInOrder && parts[0] !== parts[1] && parts.every((part) => part <= 12)) return text;
  return [
    year,
    ...(isInOrder ? parts : parts.toSorted((a, b) => a - b)).map((part) => String(part).padStart(2, '0')),
  ].join('-');
}

/** The shortest time that a format can tell apart. */
function precisionMs(format: string): number {
  if (format === EPOCH) return 1;
  const tokens = lettersOf(format);
  if (!/P/.test(tokens) && !(/y/.test(tokens) && /[ML]/.test(tokens) && /d/.test(tokens)))
    return Number.POSITIVE_INFINITY;
  return /s/.test(tokens) ? 1000 : /m/.test(tokens) ? 60_000 : /[HhKk]/.test(tokens) ? 3_600_000 : DAY_MS;
}

interface Ends {
  min?: string;
  max?: string;
  step?: string;
  format?: string;
  calendar?: CalendarName;
}

export function readScale({ min, max, step, format, calendar }: Ends, context: z.RefinementCtx): Scale {
  if (min === undefined || max === undefined) return refuse(context, 'needs both `min` and `max`');
  const least = readNumber(min);
  const most = readNumber(max);
  if (least !== undefined) {
    const stride = readNumber(step ?? '1') ?? 0;
    if (most === undefined) return refuse(context, `must be a number, as \`min\` is, not "${max}"`, 'max');
    if (stride <= 0) return refuse(context, `must be a number above 0, not "${step}"`, 'step');
    if (format) return refuse(context, 'is for dates, and `min` is a number', 'format');
    if (calendar) return refuse(context, 'is for dates, and `min` is a number', 'calendar');
    if (least > most) return refuse(context, `is above \`max\` (${min} > ${max})`, 'min');
    return { unit: 'number', min: least, max: most, step: stride };
  }

  const [first, last] = [min, max].map(plainEnd) as [string, string];
  const wanted = 'must be a number, today, today-7d or a date that can be read only one way, such as 2024-01-31';
  if (readDay(first) === undefined) return refuse(context, `${wanted}, not "${min}"`, 'min');
  if (readDay(last) === undefined)
    return refuse(
      context,
      `must be today, today-7d or a date that can be read only one way, such as 2024-01-31, not "${max}"`,
      'max',
    );
  if (readDay(first)! > readDay(last)!) return refuse(context, `is after \`max\` (${min} > ${max})`, 'min');
  const stepMs = readDuration(step ?? '1d');
  if (!stepMs) return refuse(context, `must be a duration such as 1d, not "${step}"`, 'step');
  const written = format ?? 'yyyy-MM-dd';
  const problem = formatProblem(written);
  if (problem) return refuse(context, problem, 'format');
  if (stepMs % precisionMs(written) !== 0) {
    return refuse(
      context,
      `loses precision: ${written} cannot tell apart two dates that are ${step ?? '1d'} apart`,
      'format',
    );
  }
  return { unit: 'date', min: first, max: last, stepMs, format: written, ...(calendar && { calendar }) };
}

export function readSpan(span: string | undefined, scale: Scale, context: z.RefinementCtx): number | undefined {
  if (span === undefined || !('unit' in scale)) return undefined;
  const [width, step] = scale.unit === 'date' ? [readDuration(span), scale.stepMs] : [readNumber(span), scale.step];
  if (width !== undefined && width >= step) return width;
  return refuse(
    context,
    `must be at least one step, such as ${scale.unit === 'date' ? '365d' : '100'}, not "${span}"`,
    'maxSpan',
  );
}
