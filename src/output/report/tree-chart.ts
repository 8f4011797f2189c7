import { counted } from '../../model/figures.js';
import { across, box, chart } from './chart.js';
import { html, type Content, type Markup } from './html.js';
import { graver, tipOf, type QueryLabel, type QueryNode } from './queries.js';
import type { Namer } from './query-names.js';

const ROW = 30;
const MOST_LEVELS = 8;
/** As shares of the width: the narrowest box worth drawing, and the room that a letter needs. */
const NARROWEST = 0.004;
const LETTER = 0.0075;

/** Neighbours too narrow to draw one by one. */
interface Sliver {
  from: number;
  to: number;
  outcome: QueryLabel;
  size: number;
}

/** Each query over the parts that it was split into. Its width follows the rows that those parts hold. */
export function treeChart(roots: QueryNode[], queries: QueryNode[], name: Namer): Markup {
  const weights = new Map<QueryNode, number>();
  const sum = (parts: QueryNode[]): number => parts.reduce((total, part) => total + weights.get(part)!, 0);
  // An empty or failed query needs some room too.
  const mean = Math.max(1, queries.reduce((total, { rows }) => total + rows, 0) / queries.length);
  const least = ({ outcome }: QueryNode): number => (outcome === 'gap' ? 2 * mean : mean / 5);
  for (const query of queries.toReversed()) weights.set(query, sum(query.parts) || Math.max(least(query), query.rows));

  const marks: Content[] = [];
  let levels = 1;
  function lay(parts: QueryNode[], left: number, right: number, level: number): void {
    const y = level * ROW;
    const scale = (right - left) / sum(parts);
    const flush = ({ from, to, outcome, size }: Sliver): number =>
      marks.push(box(outcome, from, Math.max(to, from + 0.001), y, ROW - 2, counted(size, 'query', 'queries')));
    let from = left;
    let sliver: Sliver | undefined;
    levels = Math.max(levels, level + 1);
    for (const query of parts) {
      const to = from + weights.get(query)! * scale;
      if (sliver && (to - from >= NARROWEST || sliver.to - sliver.from >= NARROWEST)) {
        flush(sliver);
        sliver = undefined;
      }
      if (to - from >= NARROWEST) draw(query, from, to, level);
      else {
        const outcome: QueryLabel = query.family.hasGap ? 'gap' : graver(query.outcome, sliver?.outcome ?? 'empty');
        sliver = { from: sliver?.from ?? from, to, outcome, size: (sliver?.size ?? 0) + query.family.size };
      }
      from = to;
    }
    if (sliver) flush(sliver);
  }
  function draw(query: QueryNode, from: number, to: number, level: number): void {
    const [y, { brief }] = [level * ROW, name(query)];
    const room = (to - from) / LETTER - 1;
    marks.push(
      box(`${query.outcome} tile`, from, to, y, ROW - 2, tipOf(query)),
      room >= Math.min(brief.length, 10) &&
        html`<svg
          class="label ${room < brief.length * 3 ? 'minor' : ''}"
          x="${across(from)}"
          y="${y}"
          width="${across(to - from)}"
          height="${ROW}"
        >
          <text class="on-${query.outcome}" x="5" y="18">${brief}</text>
        </svg>`,
    );
    if (query.parts.length > 0 && level + 1 < MOST_LEVELS) lay(query.parts, from, to, level + 1);
  }
  lay(roots, 0, 1, 0);
  const note = 'Each box is a query, over the parts that it was split into. The wider it is, the more rows they hold.';
  return chart({ title: 'Splits.', note, height: levels * ROW, marks });
}
