import type { Value } from '../../model/record.js';
import type { Changes } from '../../model/summary.js';
import { Comparison } from '../../store/comparison.js';
import { copyOf, type Copy, type CopyRow } from '../../store/copies.js';
import { findRuns, type RunRow } from '../../store/runs.js';
import { keyOf } from '../../template/template.js';
import { figure } from '../../model/figures.js';
import { html, type Content } from './html.js';
import { moment, more, section, shownValue, table, textOf, type WideRow } from './parts.js';
import { headingOf, objectsIn, recordName, subTable, subTableChanges } from './records.js';
import type { Subject } from './subject.js';

const MOST_LISTED = 25;
const MOST_COLUMNS = 4;
/** How much of a long text is shown before the place where it changed. */
const LEAD_IN = 40;
const WHERE = 'deepcrawl export --changes writes those of the last good run.';

/** A removed record is shown as it last was. */
const SOME = `SELECT changes.key, coalesce(now.fields, earlier, '{}') AS fields, now.reading,
    coalesce(now.sources, changes.sources) AS sources, coalesce(earlier, '{}') AS earlier, changes.sources AS earlierSources,
    changes.reading AS earlierReading
  FROM changes LEFT JOIN gathered now ON now.run = :run AND now.key = changes.key
  WHERE changes.run = :run AND change = :change LIMIT ${MOST_LISTED}`;

interface Listed {
  now: Copy;
  earlier: Copy;
}

type ChangeRow = CopyRow & { earlier: string; earlierSources: string | null; earlierReading: string | null };
type Row = Content[] | WideRow;

function someOf({ db, run }: Subject, change: keyof Changes): Listed[] {
  return db
    .prepare<object, ChangeRow>(SOME)
    .all({ run: run.id, change })
    .map((row) => ({
      now: copyOf(row),
      earlier: copyOf({ key: row.key, fields: row.earlier, reading: row.earlierReading, sources: row.earlierSources }),
    }));
}

function wasAndIs(earlier: Value, later: Value): Content[] {
  const was = textOf(earlier);
  const now = textOf(later);
  // Equal values differ only if they are the paths of files.
  if (was === now) return [shownValue(earlier), html`<i>another file under the same name</i>`];
  let same = 0;
  while (same < was.length && was[same] === now[same]) same++;
  const shown = (value: Value): Content =>
    shownValue(same > 3 * LEAD_IN ? `…${textOf(value).slice(same - LEAD_IN)}` : value);
  return [html`<del>${shown(earlier)}</del>`, html`<ins>${shown(later)}</ins>`];
}

/** One row for each field that differs, and under them a table for each list of objects that does. */
function differences({ now, earlier }: Listed, key: string[], comparison: Comparison): Row[] {
  const names = comparison.changedFields(earlier, now);
  const lists = names.filter((name) => objectsIn(now.fields[name]).length + objectsIn(earlier.fields[name]).length > 0);
  const plain = names
    .filter((name) => !lists.includes(name))
    .map((name) => [name, ...wasAndIs(earlier.fields[name]!, now.fields[name]!)]);
  const [first = ['', '', ''], ...rest] = plain;
  return [
    [recordName(now, key), ...first],
    ...rest.map((cells) => ['', ...cells]),
    ...lists.map((name) => ({ across: subTableChanges(name, earlier, now) })),
  ];
}

/** Whole records: the key, the first few values, and under them each list of objects. */
function recordTable(some: Copy[], key: string[]): Content {
  const names = Object.keys(some[0]!.fields);
  const leading = key.length > 0 ? key : names.slice(0, 1);
  const lists = names.filter((name) => some.some(({ fields }) => objectsIn(fields[name]).length > 0));
  const columns = names.filter((name) => !leading.includes(name) && !lists.includes(name)).slice(0, MOST_COLUMNS - 1);
  const rows = some.flatMap((copy): Row[] => [
    [recordName(copy, key), ...columns.map((name) => shownValue(copy.fields[name]))],
    ...lists
      .filter((name) => objectsIn(copy.fields[name]).length > 0)
      .map((name) => ({ across: subTable(name, objectsIn(copy.fields[name])) })),
  ]);
  return table([leading.join(', '), ...columns].map(headingOf), rows);
}

function listing(subject: Subject, change: keyof Changes, count: number): Content {
  const some = someOf(subject, change);
  if (some.length === 0) return undefined;
  const key = keyOf(subject.template);
  const comparison = new Comparison(subject.db);
  const listed =
    change === 'changed'
      ? table(
          ['Record', 'Field', 'Was', 'Is now'],
          some.flatMap((each) => differences(each, key, comparison)),
        )
      : recordTable(
          some.map(({ now }) => now),
          key,
        );
  return html`<h3>${figure(count)} ${change}</h3>
    ${listed}${more(count - some.length, WHERE)}`;
}

/** The good run that this one was compared with. */
export function runBefore({ db, run }: Subject): RunRow | undefined {
  return findRuns(db, "scope = ? AND id < ? AND state = 'good' ORDER BY id DESC LIMIT 1", run.scope, run.id)[0];
}

export function changesSection(subject: Subject): Content {
  const { run, summary, template, gaps } = subject;
  const before = runBefore(subject);
  if (!summary || run.state === 'open') return undefined;
  if (!before) return section('changes', 'What changed', 'There is no earlier good run to compare this one with.');
  const { changes, status } = summary;
  const counts = (['changed', 'added', 'removed'] as const).filter((change) => changes[change] > 0);
  const told = counts.map((change) => `${figure(changes[change])} ${change}`).join(', ') || 'nothing';
  const caveat = status === 'complete' ? '' : ' Only a complete run can tell what was removed.';
  return section(
    'changes',
    'What changed',
    [
      `Since the good run of ${moment(before.startedAt, template.timezone)}: ${told}.${caveat}`,
      gaps.length > 0 && html` See <a href="#gaps">what is missing</a>.`,
    ],
    counts.map((change) => listing(subject, change, changes[change])),
  );
}
