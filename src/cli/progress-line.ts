import { counted, countedQueries, duration, figure, type Progress } from '../index.js';

/** The present pace is that of this many seconds. It takes a few before there is one. */
const PACE_OVER_S = 60;
const LEAST_PACE_S = 3;

const QUALIFIER = { exact: '', about: 'about ', over: 'at least ' };

/** The recent moments of a run with this one added. Those before its first record are start-up, and no part of the pace. */
export function withMoment(recent: Progress[], now: Progress): Progress[] {
  const [first] = recent;
  const hasStartedOver = recent.length > 0 && now.seconds < recent.at(-1)!.seconds;
  if (!first || hasStartedOver) return [now];
  const isFirstRecord = now.records > 0 && recent.at(-1)!.records === 0;
  return isFirstRecord ? [now] : [...recent.filter(({ seconds }) => seconds > now.seconds - PACE_OVER_S), now];
}

function secondsLeft(earlier: Progress, now: Progress): number | undefined {
  const { records, expectedRecords, done = 0 } = now;
  const seconds = now.seconds - earlier.seconds;
  const gained = expectedRecords ? records - earlier.records : done - (earlier.done ?? 0);
  const left = expectedRecords ? expectedRecords - records : 1 - done;
  // While a total was shown, `done` went by the records, so its pace says nothing about the queries.
  const hasChangedMeasure = !expectedRecords && earlier.expectedRecords;
  if (seconds < LEAST_PACE_S || gained <= 0 || left <= 0 || hasChangedMeasure) return undefined;
  return (seconds * left) / gained;
}

/** Such as "court: 67 of 200 records (33%), about 2 min left, 1.0 requests/s". What matters most comes first, as the line may be cut. */
export function progressLine(recent: Progress[], name = recent[0]!.label): string {
  const earlier = recent[0]!;
  const now = recent.at(-1)!;
  const { queries, records, expectedRecords, expectedIs = 'exact', done, gaps } = now;
  const held = expectedRecords
    ? `${figure(records)} of ${QUALIFIER[expectedIs]}${counted(expectedRecords, 'record')}`
    : counted(records, 'record');
  const percent = done ? Math.floor(done * 100 + 1e-9) : undefined;
  const left = secondsLeft(earlier, now);
  const seconds = now.seconds - earlier.seconds;
  return [
    `${name}: ${held}${expectedRecords && percent !== undefined ? ` (${percent}%)` : ''}`,
    !expectedRecords && percent !== undefined && `${percent}% of the known work`,
    left !== undefined &&
      `${expectedIs === 'over' ? 'at least' : 'about'} ${duration(Math.ceil(left)).replace('.0 s', ' s')} left`,
    gaps > 0 && counted(gaps, 'gap'),
    queries > 0 && `${countedQueries(now)} done`,
    seconds >= 1 && `${((now.requests - earlier.requests) / seconds).toFixed(1)} requests/s`,
  ]
    .filter(Boolean)
    .join(', ');
}
