import { CalendarDateTime, fromAbsolute, toZoned } from '@internationalized/date';

/** How far a zone's clocks are ahead of UTC at an instant, in milliseconds. */
export function offsetAt(instant: number, timezone: string): number {
  return timezone === 'UTC' ? 0 : fromAbsolute(instant, timezone).offset;
}

/** The instant at which a zone's clocks show `wall`, which is given as if it were UTC. */
export function instantOf(wall: number, timezone: string): number {
  if (timezone === 'UTC') return wall;
  const at = new Date(wall);
  const day = [at.getUTCFullYear(), at.getUTCMonth() + 1, at.getUTCDate()] as const;
  const clock = [at.getUTCHours(), at.getUTCMinutes(), at.getUTCSeconds(), at.getUTCMilliseconds()] as const;
  return wall - toZoned(new CalendarDateTime(...day, ...clock), timezone).offset;
}
