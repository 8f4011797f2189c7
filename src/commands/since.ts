import { parseAbsolute, parseDateTime, toZoned } from '@internationalized/date';
import { readDuration } from '../model/duration.js';
import { UsageError } from '../model/halt.js';

const ISO = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|[+-]\d\d(?::?\d\d)?)?)?$/;

/** The instant that `--since` names: an ISO date or time, in `timezone` unless it has an offset, or a length of time ago. */
export function readSince(given: string | Date, timezone: string): number {
  const refusal = (cause?: unknown): UsageError =>
    new UsageError(
      `--since takes a date such as 2026-03-01, a time such as 2026-03-01T18:30, or a length such as 12h or 7d, not "${String(given)}"`,
      { cause },
    );
  if (given instanceof Date) {
    if (Number.isNaN(given.getTime())) throw refusal();
    return given.getTime();
  }
  const length = readDuration(given.trim());
  if (length) return Date.now() - length;
  const [, day, clock = '00:00', offset] = ISO.exec(given.trim().toUpperCase()) ?? [];
  if (!day) throw refusal();
  try {
    const time = `${day}T${clock}`;
    return (offset ? parseAbsolute(time + offset, 'UTC') : toZoned(parseDateTime(time), timezone)).toDate().getTime();
  } catch (cause) {
    throw refusal(cause);
  }
}
