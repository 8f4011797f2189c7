import { counted } from '../../model/figures.js';
import { box, chart, scaleUp, type Mark } from './chart.js';
import type { Content } from './html.js';
import { placeOf, stepOf, type RangeSplit } from './range-axis.js';
import type { Subject } from './subject.js';

const MOST_BINS = 120;

/** How the records lie along the range, which shows a hole at a glance. */
export function spreadChart({ db, run }: Subject, split: RangeSplit, lo: number, hi: number, across: Mark[]): Content {
  if (split.field === undefined) return undefined;
  const steps = Math.ceil((hi - lo) / stepOf(split) / MOST_BINS);
  const width = steps * stepOf(split);
  const bins = Array.from({ length: Math.ceil((hi - lo) / width) }, () => 0);
  const values = db.prepare<[string, number], string | number | null>(
    'SELECT fields ->> ? FROM gathered WHERE +run = ?',
  );
  for (const value of values.pluck().iterate(`$.${JSON.stringify(split.field)}`, run.id)) {
    const at = Math.floor((placeOf(value, split.scale) - lo) / width);
    if (at >= 0 && at < bins.length) bins[at]!++;
  }
  if (bins.every((count) => count === 0)) return undefined;
  const [{ top, up }, height] = [scaleUp(bins), 70];
  const edge = (at: number): number => Math.min(1, (at * width) / (hi - lo));
  const marks = bins.map((count, at) =>
    box(
      'whole',
      edge(at),
      edge(at + 0.85),
      height * (1 - count / top),
      (height * count) / top,
      counted(count, 'record'),
    ),
  );
  const hours = width / 3_600_000;
  const time = hours % 24 === 0 ? counted(hours / 24, 'day') : counted(Number(hours.toPrecision(3)), 'hour');
  const note = `Each column spans ${split.scale.unit === 'date' ? time : Number(width.toPrecision(12))}.`;
  return chart({ title: `Records by ${split.field}.`, note, height, across, up, marks });
}
