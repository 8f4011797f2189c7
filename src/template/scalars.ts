import { normalizeEncoding } from '@exodus/bytes/encoding.js';
import * as z from 'zod';
import { CALENDARS } from '../dates/tokens.js';
import { UNIT_MS, readDuration } from '../model/duration.js';
import { didYouMean } from './nearest.js';

/** The loader reads every scalar as text. Numbers and booleans are listed for the sake of editors. */
export const text = z.union([z.string(), z.number(), z.boolean()]).transform(String);

export const filledText = text.refine((value) => value.trim() !== '', 'is empty');

/** Text that `read` turns into a value, or into undefined if it is not `wanted`. */
function scalar<T>(wanted: string, read: (value: string) => T | undefined): z.ZodType<T> {
  return text.transform((value, context) => {
    const result = read(value.trim());
    if (result === undefined) context.addIssue(`must be ${wanted}, not "${value}"`);
    return result as T;
  });
}

export function readNumber(value: string): number | undefined {
  return /^-?(\d+|\d{1,3}(_\d{3})+)(\.\d+)?$/.test(value) ? Number(value.replaceAll('_', '')) : undefined;
}

/** A rate such as `30/m` or `1/5s`, as the milliseconds between two requests. */
export function readRate(value: string): number | undefined {
  if (value.toLowerCase() === 'unlimited') return 0;
  const [, count, period = ''] = /^(\d+(?:\.\d+)?)\s*\/\s*(.+)$/.exec(value) ?? [];
  const periodMs = readDuration(/^\d/.test(period) ? period : `1${period}`);
  return periodMs && Number(count) > 0 ? periodMs / Number(count) : undefined;
}

export const flag = scalar('true or false', (value) =>
  /^(true|yes|on)$/i.test(value) ? true : /^(false|no|off)$/i.test(value) ? false : undefined,
);

export const count = (least: number, most = Number.MAX_SAFE_INTEGER): z.ZodType<number> =>
  scalar(
    `a whole number ${most < Number.MAX_SAFE_INTEGER ? `from ${least} to ${most}` : `of at least ${least}`}`,
    (value) => {
      const number = readNumber(value) ?? Number.NaN;
      return Number.isInteger(number) && number >= least && number <= most ? number : undefined;
    },
  );

export const share = scalar('a share such as 20% or 0.2', (value) => {
  const number = value.endsWith('%') ? (readNumber(value.slice(0, -1).trim()) ?? -1) / 100 : (readNumber(value) ?? -1);
  return number >= 0 && number <= 1 ? number : undefined;
});

export const timeout = scalar('a duration of at most a day, such as 500ms, 30s or 5m', (value) => {
  const ms = readDuration(value);
  return ms && ms <= UNIT_MS.d! ? ms : undefined;
});

export const duration = scalar('a duration such as 12h or 30d', readDuration);

export const rate = scalar('a rate such as 1/s, 30/m or unlimited', readRate);

function orUndefined<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

export const locale = scalar('a locale such as en-US or zh-CN', (value) =>
  orUndefined(() => Intl.NumberFormat.supportedLocalesOf(value.replaceAll('_', '-'))[0]),
);

export const timezone = scalar('a time zone such as UTC or America/Chicago', (value) =>
  orUndefined(() => new Intl.DateTimeFormat('en', { timeZone: value }).resolvedOptions().timeZone),
);

export const encoding = scalar(
  'an encoding such as windows-1252, gbk or shift_jis',
  (value) => normalizeEncoding(value) ?? undefined,
);

export const pattern = filledText.superRefine((value, context) => {
  if (!orUndefined(() => new RegExp(value))) context.addIssue(`is not a regular expression: ${value}`);
});

export function oneOf<const T extends readonly [string, ...string[]]>(names: T): z.ZodType<T[number]> {
  const name = z.enum(names, {
    error: ({ input }) => `must be one of ${names.join(', ')}.${didYouMean(String(input), names)}`,
  });
  const spelt = (given: string): string => names.find((each) => each.toLowerCase() === given.toLowerCase()) ?? given;
  return z.preprocess((given) => (typeof given === 'string' ? spelt(given) : given), name);
}

export const calendar = oneOf(CALENDARS);

/** One value or a list of them. */
export function some<T>(item: z.ZodType<T>): z.ZodType<T[]> {
  return z.union([z.array(item), item.transform((one) => [one])]);
}

/** A map that refuses unknown keys and suggests the nearest known one. */
export function map<Shape extends z.core.$ZodLooseShape>(shape: Shape): z.ZodObject<Shape, z.core.$strict> {
  const known = Object.keys(shape);
  return z.strictObject(shape, {
    error(issue) {
      if (issue.code !== 'unrecognized_keys') return undefined;
      const key = issue.keys[0]!;
      return `unknown key "${key}".${didYouMean(key, known) || ` The keys here are: ${known.join(', ')}.`}`;
    },
  }) as z.ZodObject<Shape, z.core.$strict>;
}

/** Reports a problem from inside a transform. */
export function refuse(context: z.RefinementCtx, message: string, ...path: string[]): never {
  context.addIssue({ code: 'custom', message, path });
  return z.NEVER;
}

/** The keys among `names` that a map has. */
export function present<T extends object>(value: T, names: (keyof T & string)[]): string[] {
  return names.filter((name) => value[name] !== undefined);
}
