import type { Tick } from '../../store/ledger.js';
import { area, chart, roundValues, scaleUp, type Mark } from './chart.js';
import { html, type Content } from './html.js';
import { section } from './parts.js';
import type { Subject } from './subject.js';

const MOST_SLICES = 60;
const HEIGHT = 120;
/** In a shorter slice, one request more or less would look like a change of pace. */
const REQUESTS_FOR_A_SLICE = 8;

/** A count at any moment, read along the straight line between two ticks. */
function countAt(ticks: Tick[], at: number, what: 'records' | 'requests'): number {
  const index = ticks.findIndex((tick) => tick.at >= at);
  if (index <= 0) return ticks.at(index)![what];
  const before = ticks[index - 1]!;
  const after = ticks[index]!;
  return before[what] + ((after[what] - before[what]) * (at - before.at)) / (after.at - before.at);
}

function clockMarks(seconds: number): Mark[] {
  const [size, unit] = seconds > 10_800 ? [3600, 'h'] : seconds > 180 ? [60, 'min'] : [1, 's'];
  return roundValues(0, seconds / size, 5).map((value) => [(value * size) / seconds, `${value} ${unit}`]);
}

export function timelineSection({ run, ledger, gathered, seconds, summary }: Subject): Content {
  const stored = ledger.ticks();
  if (stored.length < 2) return undefined;
  const { requests } = run.traffic;
  const last = { at: Math.max(run.startedAt + seconds * 1000, stored.at(-1)!.at), records: gathered.count, requests };
  const ticks = [{ at: run.startedAt, records: 0, requests: 0 }, ...stored, last];
  const spanMs = last.at - run.startedAt;
  const at = (share: number, what: 'records' | 'requests'): number =>
    countAt(ticks, run.startedAt + share * spanMs, what);
  const across = clockMarks(spanMs / 1000);

  const records = Array.from({ length: 201 }, (_, index) => at(index / 200, 'records'));
  const slices = Math.max(1, Math.min(MOST_SLICES, stored.length, Math.floor(requests / REQUESTS_FOR_A_SLICE)));
  const rates = Array.from(
    { length: slices },
    (_, index) => ((at((index + 1) / slices, 'requests') - at(index / slices, 'requests')) * slices * 1000) / spanMs,
  );
  const held = scaleUp(records);
  const pace = scaleUp(rates, 0.001);
  const growth = area(records.map((count, index) => [index / 200, count / held.top]));
  const steps = area(
    rates.flatMap((rate, index) =>
      [index, index + 1].map((edge): [number, number] => [edge / slices, rate / pace.top]),
    ),
  );
  const mean = `${Number(((requests * 1000) / spanMs).toPrecision(2))} on average.`;
  return section(
    'time',
    'Over time',
    summary?.resumed && 'The run was resumed, and the time for which it stood still is shown too.',
    html`<div class="pair">
      ${chart({ title: 'Records held.', height: HEIGHT, across, up: held.up, marks: growth })}
      ${chart({ title: 'Requests a second.', note: mean, height: HEIGHT, across, up: pace.up, marks: steps })}
    </div>`,
  );
}
