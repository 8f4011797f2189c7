import { rangeEnds, rangeFields } from '../../template/range-fields.js';
import { across, box, chart, pixels, type Mark } from './chart.js';
import { clipped, html, type Content, type Markup } from './html.js';
import { graver, tipOf, type QueryLabel, type QueryNode } from './queries.js';
import type { Namer } from './query-names.js';
import { landmarks, placeOf, stepOf, type RangeSplit } from './range-axis.js';
import { spreadChart } from './spread-chart.js';
import type { Subject } from './subject.js';

/** A query's part of the range. `hi` is where the next part would begin. */
interface Stretch {
  query: QueryNode;
  outcome: QueryLabel;
  lo: number;
  hi: number;
}

/** Turns a place on the range into a share of the chart's width. */
type ChartScale = (place: number) => number;

const MOST_LINES = 130;
const CELLS = 300;
/** As a share of the width. */
const NARROW = 0.03;
const HEIGHT = 260;
const WIDEST_PITCH = 14;
const LABEL_HEIGHT = 18;

const othersOf = ({ settings }: QueryNode, { from, to }: RangeSplit): string[] =>
  settings.flatMap(([name, input]) => (name === from || name === to ? [] : input));

/** One staircase, from left to right, for each set of values that the other fields took. */
function staircases({ readDate }: Subject, split: RangeSplit, queries: QueryNode[]): Stretch[][] {
  const { scale } = split;
  const step = stepOf(split);
  const known = new Map<string, number>();
  function end(text: string): number {
    if (!known.has(text)) known.set(text, placeOf(scale.unit === 'date' ? readDate(text, scale) : text, scale));
    return known.get(text)!;
  }
  const [byOthers, byQuery] = [new Map<string, Stretch[]>(), new Map<QueryNode | undefined, Stretch[]>()];
  for (const query of queries) {
    const [from, to] = rangeEnds(split, query.settings);
    const lo = end(from);
    const hi = lo + (Math.floor((end(to) - lo) / step + 1e-9) + 1) * step;
    if (!(hi > lo)) continue;
    const others = JSON.stringify([query.start, othersOf(query, split)]);
    // The parts of a single day, which only another split could narrow, belong beside that day.
    let stairs = (hi - lo < step * 1.5 && byQuery.get(query.parent)) || byOthers.get(others);
    if (!stairs) byOthers.set(others, (stairs = []));
    stairs.push({ query, outcome: query.outcome, lo, hi });
    byQuery.set(query, stairs);
  }
  return [...byOthers.values()].map((stairs) => stairs.sort((a, b) => a.lo - b.lo || b.hi - a.hi));
}

/** A stretch, and over it the part that a sorted list got through before its cap. */
function layers(stretch: Stretch, split: RangeSplit): Stretch[] {
  const [first, last] = stretch.query.passed?.get(split) ?? [];
  if (first === undefined || last === undefined) return [stretch];
  const { lo, hi } = stretch;
  const part = first < last ? { hi: Math.min(hi, last) } : { lo: Math.max(lo, last + stepOf(split)) };
  return [stretch, { ...stretch, ...part, outcome: 'whole' as const }].filter((layer) => layer.hi > layer.lo);
}

/** Several queries on one line: each cell shows the gravest outcome over it, leaving aside a cap that was got round. */
function crowdedLine(line: Stretch[], share: ChartScale, y: number, height: number): Markup[] {
  const cells = Array.from<QueryLabel | undefined>({ length: CELLS });
  for (const { outcome, lo, hi } of line) {
    for (let at = Math.floor(share(lo) * CELLS); at < share(hi) * CELLS; at++) {
      const under = cells[at] ?? 'capped';
      cells[at] = under === 'capped' ? outcome : outcome === 'capped' ? under : graver(under, outcome);
    }
  }
  const starts = [...cells.keys()].filter((at) => at === 0 || cells[at] !== cells[at - 1]);
  return starts.flatMap((at, index) => {
    const outcome = cells[at];
    return outcome ? box(outcome, at / CELLS, (starts[index + 1] ?? CELLS) / CELLS, y, height) : [];
  });
}

/** Names each staircase that is tall enough, in the free corner under its first steps. */
function labels(all: Stretch[][], split: RangeSplit, heightOfOne: number): Content {
  let bottom = 0;
  return all.map((stairs) => {
    const height = stairs.length * heightOfOne;
    bottom += height;
    const name = clipped(othersOf(stairs[0]!.query, split).join(', '), 40);
    return (
      all.length > 1 &&
      height >= LABEL_HEIGHT &&
      html`<text class="haloed" x="4" y="${pixels(bottom - 4)}">${name}</text>`
    );
  });
}

/** Says beside a narrow bar what it asked for. */
function captions(stretches: Stretch[], share: ChartScale, name: Namer): Content {
  return stretches.map(({ query, lo, hi }, at) => {
    if (share(hi) - share(lo) > NARROW) return undefined;
    const [x, dx, anchor] = share(lo) > 0.6 ? [share(lo), -6, 'end'] : [share(hi), 8, 'start'];
    const y = at * WIDEST_PITCH + 11;
    return html`<text class="minor haloed" x="${across(x)}" dx="${dx}" y="${y}" text-anchor="${anchor}"
      >${clipped(name(query).brief, 30)}</text
    >`;
  });
}

/** A range's queries as stairs, each step as wide as the part that it asked for, and the records along that range. */
export function rangeCharts(subject: Subject, split: RangeSplit, queries: QueryNode[], name: Namer): Content {
  const all = staircases(subject, split, queries);
  const stretches = all.flat();
  if (new Set(stretches.map(({ lo, hi }) => `${lo} ${hi}`)).size < 2) return undefined;
  const lo = stretches.reduce((least, each) => Math.min(least, each.lo), Infinity);
  const hi = stretches.reduce((most, each) => Math.max(most, each.hi), -Infinity);
  const share: ChartScale = (place) => (place - lo) / (hi - lo);
  const axis = landmarks(lo, hi, split.scale).map(([place, label]): Mark => [share(place), label]);

  const each = Math.ceil(stretches.length / MOST_LINES);
  const lines = Math.ceil(stretches.length / each);
  const pitch = Math.min(WIDEST_PITCH, HEIGHT / lines);
  const thickness = pitch > 4 ? pitch - 1.5 : pitch;
  const steps = Array.from({ length: lines }, (_, at) => {
    const line = stretches.slice(at * each, (at + 1) * each).flatMap((stretch) => layers(stretch, split));
    if (each > 1) return crowdedLine(line, share, at * pitch, thickness);
    return line.map(({ query, outcome, lo: from, hi: to }) =>
      box(outcome, share(from), Math.max(share(to), share(from) + 1 / CELLS), at * pitch, thickness, tipOf(query)),
    );
  });
  const note = [
    each > 1 ? `Each line holds ${each} queries, each` : 'Each bar is a query,',
    ' as wide as its range.',
    queries.some(({ passed }) => passed?.has(split)) &&
      ' The site sorts its rows, so blue shows how far a capped one got.',
  ];
  const marks = [steps, pitch === WIDEST_PITCH && captions(stretches, share, name), labels(all, split, pitch / each)];
  return [
    chart({ title: `${rangeFields(split).join(' – ')}.`, note, height: Math.ceil(lines * pitch), across: axis, marks }),
    spreadChart(subject, split, lo, hi, axis),
  ];
}
