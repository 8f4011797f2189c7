import { writeDate } from '../dates/write.js';
import { instantOf, offsetAt } from '../dates/zone.js';
import type { Value } from '../model/record.js';
import type { Scale } from '../template/template.js';
import type { Span } from './scope.js';

/** A scale as whole positions from 0, with no room between one position's end and the next one's start. */
export interface Axis {
  size: number;
  /** One step, in the unit of `maxSpan`. */
  step: number;
  /** How many steps position 0 lies from a fixed point, so that shards agree though `min` moves. */
  origin: number;
  /** The lengths, in steps, of cycles that records may follow: a year, a week, a day. */
  periods: number[];
  startOf(position: number): string;
  endOf(position: number): string;
  /** The positions that a record's value may stand for; none if it is not a value of this scale. */
  locate(value: Value | undefined): Span | undefined;
}

export function axisOf(scale: Scale, timezone: string, today: string): Axis {
  return scale.unit === 'number' ? numberAxis(scale) : dateAxis(scale, timezone, today);
}

function decimalsOf(number: number): number {
  const [digits = '', exponent] = number.toExponential().split('e');
  return Math.max(0, (digits.split('.')[1]?.length ?? 0) - Number(exponent));
}

function numberAxis(scale: Scale & { unit: 'number' }): Axis {
  // Counting in units of the last decimal keeps 0.1 + 0.2 out of the form.
  const decimals = Math.max(...[scale.min, scale.max, scale.step].map(decimalsOf));
  const units = (number: number): number => Number((number * 10 ** decimals).toPrecision(15));
  const min = units(scale.min);
  const max = units(scale.max);
  const step = units(scale.step);
  const write = (count: number): string => (count / 10 ** decimals).toFixed(decimals);
  return {
    size: Math.floor((max - min) / step) + 1,
    step: scale.step,
    periods: [],
    origin: Math.floor(min / step),
    startOf: (position) => write(min + position * step),
    endOf: (position) => write(Math.min(max, min + (position + 1) * step - 1)),
    locate(value) {
      // Other text, such as 1.226, depends on the locale.
      const number = typeof value === 'string' && /^-?\d+$/.test(value) ? Number(value) : value;
      if (typeof number !== 'number') return undefined;
      const at = units(number) - min;
      return { lo: Math.floor(Math.floor(at) / step), hi: Math.floor(Math.ceil(at) / step) };
    },
  };
}

const MINUTE_MS = 60_000;
const DAY_MS = 86_400_000;
const ISO = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?)(Z|[+-]\d\d:\d\d)?)?$/;

function dateAxis(scale: Scale & { unit: 'date' }, timezone: string, today: string): Axis {
  // Whole days are counted on the wall clock, where each has 24 hours; shorter steps in real time.
  const byDay = scale.stepMs % DAY_MS === 0;
  const toWall = (instant: number): number => instant + offsetAt(instant, timezone);
  const fromWall = (wall: number): number => (byDay ? wall : instantOf(wall, timezone));
  const fromInstant = (instant: number): number => (byDay ? toWall(instant) : instant);

  /** The first and last millisecond that an ISO text may mean. */
  function read(text: string): Span | undefined {
    const [, day, time, offset] = ISO.exec(text) ?? [];
    const parsed = Date.parse(`${day}T${time ?? '00:00'}${offset ?? 'Z'}`);
    if (Number.isNaN(parsed)) return undefined;
    if (!time) return { lo: fromWall(parsed), hi: fromWall(parsed + DAY_MS) - 1 };
    const lo = offset ? fromInstant(parsed) : fromWall(parsed);
    const precision = [MINUTE_MS, 1000].find((unit) => parsed % unit === 0) ?? 1;
    return { lo, hi: lo + precision - 1 };
  }

  function midnightOf(text: string): number {
    const relative = /^today(?:([+-]\d+)d)?$/.exec(text);
    return relative ? Date.parse(today) + Number(relative[1] ?? 0) * DAY_MS : Date.parse(text);
  }

  const min = fromWall(midnightOf(scale.min));
  const end = fromWall(midnightOf(scale.max) + DAY_MS);
  const positionOf = (time: number): number => Math.floor((time - min) / scale.stepMs);

  function write(position: number, lessMs: number): string {
    const time = Math.min(end, min + position * scale.stepMs);
    const instant = (byDay ? instantOf(time, timezone) : time) - lessMs;
    return writeDate(instant, scale.format, timezone, scale.calendar);
  }

  return {
    size: Math.max(0, positionOf(end - 1) + 1),
    step: scale.stepMs,
    periods: [365.25, 7, 1].map((days) => (days * DAY_MS) / scale.stepMs).filter((steps) => steps >= 2),
    origin: Math.floor(min / scale.stepMs),
    startOf: (position) => write(position, 0),
    endOf: (position) => write(position + 1, 1),
    locate(value) {
      const span = typeof value === 'string' ? read(value) : undefined;
      return span && { lo: positionOf(span.lo), hi: positionOf(span.hi) };
    },
  };
}
