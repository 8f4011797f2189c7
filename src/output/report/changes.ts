import type { Fields } from '../../model/record.js';
import type { Changes } from '../../model/summary.js';
import { findRuns } from '../../store/runs.js';
import { keyOf } from '../../template/template.js';
import { figure } from '../../model/figures.js';
import { clipped, html, type Content } from './html.js';
import { moment, more, section, shownValue, table, textOf } from './parts.js';
import type { Subject } from './subject.js';

const MOST_LISTED = 25;
const MOST_COLUMNS = 4;
/** How much of a long text is shown before the place where it changed. */
const LEAD_IN = 40;
const WHERE = 'deepcrawl export --changes writes those of the last good run.';

const SOME = `SELECT earlier, coalesce((SELECT fields FROM gathered WHERE run = :run AND key = changes.key), earlier) AS fields
  FROM changes WHERE run = :run AND change = :change LIMIT ${MOST_LISTED}`;

function someOf({ db, run }: Subject, change: keyof Changes): { fields: Fields; earlier: Fields }[] {
  return db
    .prepare<object, { fields: string | null; earlier: string | null }>(SOME)
    .all({ run: run.id, change })
    .map(({ fields, earlier }) => ({
      fields: JSON.parse(fields ?? '{}') as Fields,
      earlier: JSON.parse(earlier ?? '{}') as Fields,
    }));
}

/** One row for each field that differs. */
function differences({ fields, earlier }: { fields: Fields; earlier: Fields }, key: string[]): Content[][] {
  const names = Object.keys(fields).filter(
    (name) => name in earlier && JSON.stringify(earlier[name]) !== JSON.stringify(fields[name]),
  );
  return names.map((name, at) => {
    const was = textOf(earlier[name]!);
    const now = textOf(fields[name]!);
    let same = 0;
    while (same < was.length && was[same] === now[same]) same++;
    const shown = (record: Fields): Content =>
      shownValue(same > 3 * LEAD_IN ? `…${textOf(record[name]!).slice(same - LEAD_IN)}` : record[name]);
    const record = at === 0 && shownValue(key.map((part) => textOf(fields[part] ?? '')).join(', '));
    return [record, name, html`<del>${shown(earlier)}</del>`, html`<ins>${shown(fields)}</ins>`];
  });
}

function listing(subject: Subject, change: keyof Changes, count: number): Content {
  const some = someOf(subject, change);
  if (some.length === 0) return undefined;
  const key = keyOf(subject.template);
  const columns = [...new Set([...key, ...Object.keys(some[0]!.fields)])].slice(0, MOST_COLUMNS);
  const listed =
    change === 'changed'
      ? table(
          ['Record', 'Field', 'Was', 'Is now'],
          some.flatMap((each) => differences(each, key)),
        )
      : table(
          columns.map((name) => ` ${clipped(name, 40)}`),
          some.map(({ fields }) => columns.map((name) => shownValue(fields[name]))),
        );
  return html`<h3>${figure(count)} ${change}</h3>
    ${listed}${more(count - some.length, WHERE)}`;
}

export function changesSection(subject: Subject): Content {
  const { db, run, summary, template } = subject;
  const [before] = findRuns(db, "scope = ? AND id < ? AND state = 'good' ORDER BY id DESC LIMIT 1", run.scope, run.id);
  if (!summary || run.state === 'open') return undefined;
  if (!before) return section('changes', 'What changed', 'There is no earlier good run to compare this one with.');
  const { changes, status } = summary;
  const counts = (['changed', 'added', 'removed'] as const).filter((change) => changes[change] > 0);
  const told = counts.map((change) => `${figure(changes[change])} ${change}`).join(', ') || 'nothing';
  const caveat = status === 'complete' ? '' : ' Only a complete run can tell what was removed.';
  return section(
    'changes',
    'What changed',
    `Since the good run of ${moment(before.startedAt, template.timezone)}: ${told}.${caveat}`,
    counts.map((change) => listing(subject, change, changes[change])),
  );
}
