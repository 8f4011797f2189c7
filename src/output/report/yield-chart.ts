import { counted, figure } from '../../model/figures.js';
import { box, chart, roundValues, scaleUp, type Mark } from './chart.js';
import type { Markup } from './html.js';
import { graver, tipOf, type QueryNode } from './queries.js';

const MOST_COLUMNS = 150;
const FEWEST_COLUMNS = 12;
const HEIGHT = 150;

/** What each query brought, in the order asked. For keyword probes it shows the new records running dry. */
export function yieldChart(queries: QueryNode[]): Markup {
  const each = Math.ceil(queries.length / MOST_COLUMNS);
  const columns = Array.from({ length: Math.ceil(queries.length / each) }, (_, at) => {
    const some = queries.slice(at * each, (at + 1) * each);
    const mean = (of: (query: QueryNode) => number): number =>
      some.reduce((sum, query) => sum + of(query), 0) / some.length;
    const outcome = some.map((query) => query.outcome).reduce(graver);
    const gaps = counted(some.filter((query) => query.outcome === 'gap').length, 'gap');
    const tip = each > 1 ? `Queries ${at * each + 1} to ${at * each + some.length}: ${gaps}` : tipOf(some[0]!);
    return { rows: mean(({ rows }) => rows), fresh: mean(({ fresh }) => fresh), outcome, tip };
  });
  const { top, up } = scaleUp(columns.flatMap(({ rows, fresh }) => [rows, fresh]));
  const slots = Math.max(FEWEST_COLUMNS, columns.length);
  const marks = columns.map(({ rows, fresh, outcome, tip }, at) => {
    const column = (kind: string, height: number): Markup =>
      box(kind, (at + 0.08) / slots, (at + 0.92) / slots, HEIGHT - height, height, tip);
    const isLacking = outcome === 'gap' || outcome === 'open';
    return [
      column(`${outcome} faint`, isLacking ? HEIGHT : (HEIGHT * rows) / top),
      column(outcome, Math.max(2, (HEIGHT * fresh) / top)),
    ];
  });
  const across = [...new Set([1, ...roundValues(1, queries.length, 6, 1)])].map((number): Mark => [
    (number - 0.5) / each / slots,
    figure(number),
  ]);
  const unit = each > 1 ? `the mean of ${figure(each)} queries` : 'one query';
  const note = `Each column is ${unit}, in the order asked. Its solid part is records that were new to the run.`;
  return chart({ title: 'Rows for each query.', note, height: HEIGHT, across, up, marks });
}
