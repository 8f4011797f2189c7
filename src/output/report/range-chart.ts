import type { Split } from '../../template/template.js';
import { counted } from '../wording.js';
import { box, chart, scaleUp, type Mark } from './chart.js';
import type { Content, Markup } from './html.js';
import { graver, tipOf, type Outcome, type Query } from './queries.js';
import { landmarks, placeOf } from './range-axis.js';
import type { Subject } from './subject.js';

type Range = Split & { kind: 'range' };

/** `hi` is where the next range would begin. */
interface Stretch {
  query: Query;
  lo: number;
  hi: number;
}

const [MOST_LINES, MOST_BINS, CELLS] = [110, 120, 300];
const HEIGHT = 220;

const stepOf = ({ scale }: Range): number => (scale.unit === 'date' ? scale.stepMs : scale.step);

/** Each query's part of the range. Those under one set of other values stay together, from left to right. */
function stretchesOf({ readDate }: Subject, split: Range, queries: Query[]): Stretch[] {
  const { scale, from, to } = split;
  const step = stepOf(split);
  const known = new Map<string, number>();
  function end({ settings }: Query, field: string): number {
    const text = String(settings.find(([name]) => name === field)?.[1] ?? '');
    if (!known.has(text)) known.set(text, placeOf(scale.unit === 'date' ? readDate(text, scale.format) : text, scale));
    return known.get(text)!;
  }
  const [groups, groupOf] = [new Map<string, Stretch[]>(), new Map<Query | undefined, Stretch[]>()];
  for (const query of queries) {
    const lo = end(query, from);
    const hi = lo + (Math.floor((end(query, to) - lo) / step + 1e-9) + 1) * step;
    if (!(hi > lo)) continue;
    const others = JSON.stringify([query.start, query.settings.filter(([name]) => name !== from && name !== to)]);
    // The parts of a single day, which only another split could narrow, belong beside that day.
    const isOneStep = hi - lo <= step * 1.5;
    const group =
      (isOneStep && groupOf.get(query.parent)) || (groups.get(others) ?? groups.set(others, []).get(others)!);
    group.push({ query, lo, hi });
    groupOf.set(query, group);
  }
  return [...groups.values()].flatMap((group) => group.sort((a, b) => a.lo - b.lo || b.hi - a.hi));
}

/** Several queries on one line: each cell shows the narrowest over it, unless another left a gap there. */
function crowdedLine(line: Stretch[], share: (place: number) => number, y: number, height: number): Markup[] {
  const cells = Array.from<Outcome | undefined>({ length: CELLS });
  for (const { query, lo, hi } of line.toSorted((a, b) => b.hi - b.lo - (a.hi - a.lo))) {
    for (let at = Math.floor(share(lo) * CELLS); at < share(hi) * CELLS; at++) {
      const under = cells[at] ?? query.outcome;
      cells[at] = under === 'capped' ? query.outcome : graver(under, query.outcome);
    }
  }
  const starts = [...cells.keys()].filter((at) => at === 0 || cells[at] !== cells[at - 1]);
  return starts.flatMap((at, index) => {
    const outcome = cells[at];
    return outcome ? box(outcome, at / CELLS, (starts[index + 1] ?? CELLS) / CELLS, y, height) : [];
  });
}

/** How the records lie along the range, which shows a hole at a glance. */
function spread({ db, run }: Subject, split: Range, lo: number, hi: number, across: Mark[]): Content {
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
  const [{ top, up }, height] = [scaleUp(bins), 80];
  const edge = (at: number): number => Math.min(1, (at * width) / (hi - lo));
  const marks = bins.map((count, at) =>
    box(
      'whole tile',
      edge(at),
      edge(at + 1),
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

/** A range's queries as a staircase, each step as wide as the part that it asked for. */
export function rangeCharts(subject: Subject, split: Range, queries: Query[]): Content {
  const stretches = stretchesOf(subject, split, queries);
  if (new Set(stretches.map(({ lo, hi }) => `${lo} ${hi}`)).size < 2) return undefined;
  const lo = stretches.reduce((least, each) => Math.min(least, each.lo), Infinity);
  const hi = stretches.reduce((most, each) => Math.max(most, each.hi), -Infinity);
  const share = (place: number): number => (place - lo) / (hi - lo);
  const across = landmarks(lo, hi, split.scale).map(([place, label]): Mark => [share(place), label]);

  const each = Math.ceil(stretches.length / MOST_LINES);
  const lines = Math.ceil(stretches.length / each);
  const pitch = Math.min(14, HEIGHT / lines);
  const thickness = pitch > 4 ? pitch - 1.5 : pitch;
  const marks = Array.from({ length: lines }, (_, at) => {
    if (each > 1) return crowdedLine(stretches.slice(at * each, (at + 1) * each), share, at * pitch, thickness);
    const { query, lo: from, hi: to } = stretches[at]!;
    const right = Math.max(share(to), share(from) + 1 / CELLS);
    return box(query.outcome, share(from), right, at * pitch, thickness, tipOf(query));
  });
  const note =
    each > 1
      ? `Each line holds ${each} queries, each as wide as the range that it asked for.`
      : 'Each bar is one query, as wide as the range that it asked for.';
  return [
    chart({ title: `${split.from} – ${split.to}.`, note, height: Math.ceil(lines * pitch), across, marks }),
    spread(subject, split, lo, hi, across),
  ];
}
