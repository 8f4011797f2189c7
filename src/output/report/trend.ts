import { counted, figure } from '../../model/figures.js';
import { duration } from '../wording.js';
import { box, chart, scaleUp, type Mark } from './chart.js';
import { html, type Content } from './html.js';
import { moment, section, table } from './parts.js';
import type { Subject } from './subject.js';
import { toneOf, type RunCondition } from './verdict.js';

const MOST_RUNS = 90;
const MOST_LISTED = 8;
const FEWEST_COLUMNS = 14;
const HEIGHT = 110;

interface Past {
  at: number;
  status: RunCondition;
  records: number;
  gaps: number;
  seconds: number;
  added: number | null;
  changed: number | null;
  removed: number | null;
}

const EARLIER = `SELECT started_at AS at, coalesce(summary ->> 'status', 'unfinished') AS status,
    coalesce(summary ->> 'records', 0) AS records, coalesce(json_array_length(summary, '$.gaps'), 0) AS gaps,
    coalesce(summary ->> 'seconds', (progress_at - started_at) / 1000.0) AS seconds,
    summary ->> '$.changes.added' AS added, summary ->> '$.changes.changed' AS changed, summary ->> '$.changes.removed' AS removed
  FROM runs WHERE scope = ? AND id < ? ORDER BY id DESC LIMIT ${MOST_RUNS - 1}`;

export function trendSection({ db, run, template, summary, gathered, gaps, seconds }: Subject): Content {
  const earlier = db.prepare<[string, number], Past>(EARLIER).all(run.scope, run.id);
  if (earlier.length === 0) return undefined;
  const latest: Past = {
    at: run.startedAt,
    status: summary?.status ?? 'unfinished',
    records: gathered.count,
    gaps: gaps.length,
    seconds,
    ...(summary?.changes ?? { added: null, changed: null, removed: null }),
  };
  const runs = [...earlier.toReversed(), latest];
  const when = ({ at }: Past): string => moment(at, template.timezone);

  const { top, up } = scaleUp(runs.map(({ records }) => records));
  const slots = Math.max(FEWEST_COLUMNS, runs.length);
  const marks = runs.map((past, at) => {
    const height = Math.max(3, (HEIGHT * past.records) / top);
    const tip = `${when(past)}\n${past.status}: ${counted(past.records, 'record')}`;
    return box(toneOf(past.status), (at + 0.12) / slots, (at + 0.88) / slots, HEIGHT - height, height, tip);
  });
  const dated = runs.length > slots / 2 ? [0, runs.length - 1] : [0];
  const across = dated.map((at): Mark => [(at + 0.5) / slots, when(runs[at]!).replace(/,.*/, '')]);
  const rows = runs
    .slice(-MOST_LISTED)
    .toReversed()
    .map((past) => [
      when(past),
      html`<span class="key ${toneOf(past.status)}"></span>${past.status}`,
      ...[past.records, past.gaps, past.added, past.changed, past.removed].map((count) =>
        count ? figure(count) : '–',
      ),
      duration(past.seconds),
    ]);
  return section(
    'trend',
    'Run by run',
    undefined,
    chart({ title: `Records in the last ${runs.length} runs.`, height: HEIGHT, across, up, marks }),
    html`<div class="runs">
      ${table(['Began', 'Verdict', '#Records', '#Gaps', '#Added', '#Changed', '#Removed', '#Time'], rows)}
    </div>`,
  );
}
