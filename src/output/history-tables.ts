// The history as tables: changes, and records with the times at which they came and went.
import type { Database } from 'better-sqlite3';
import type { Fields } from '../model/record.js';
import { ChangeLog, endOf } from '../store/changes.js';
import { everSeen, withEarlier } from '../store/remembered.js';
import type { RunRow } from '../store/runs.js';
import type { Template } from '../template/template.js';
import { feedOf } from './feed.js';
import { addedColumn, tableOf, type Table } from './table.js';

export interface ChangeSelection {
  /** All the good runs, oldest first. The last may be one that is about to be taken into the history. */
  runs: RunRow[];
  /** Takes the runs that ended after this time. Without it, a table is of the last run and a feed of all. */
  since?: number;
  /** Adds the column `changedAt`. */
  isTimed: boolean;
}

/** A table of changes. With no rows, it serves to check its outputs before a run. */
export function changesShape(template: Template, rows: Table['rows'] = () => [], isTimed = true): Table {
  const before: Table['columns'] = { [addedColumn(template, 'change')]: 'text' };
  const after: Table['columns'] = { [addedColumn(template, 'earlier')]: 'list' };
  if (isTimed) after[addedColumn(template, 'changedAt')] = 'date';
  return { ...tableOf(template, rows, before, after), name: `${template.name}_changes`, key: [] };
}

export function changesTable(db: Database, template: Template, { runs, since, isTimed }: ChangeSelection): Table {
  const change = addedColumn(template, 'change');
  const earlier = addedColumn(template, 'earlier');
  const changedAt = addedColumn(template, 'changedAt');
  const log = new ChangeLog(db);
  const recent = runs.filter(({ progressAt }) => since === undefined || progressAt > since);
  function* rows(): Generator<Fields> {
    for (const run of since === undefined ? runs.slice(-1) : recent) {
      const time = endOf(run);
      for (const each of log.of(run))
        yield { ...each.record.fields, [change]: each.change, [earlier]: each.earlier ?? null, [changedAt]: time };
    }
  }
  return { ...changesShape(template, rows, isTimed), feed: () => feedOf(log, template, runs, recent) };
}

export function everSeenTable(db: Database, template: Template, scope: string): Table {
  const first = addedColumn(template, 'firstSeen');
  const last = addedColumn(template, 'lastSeen');
  const removed = addedColumn(template, 'removedAt');
  function* rows(): Generator<Fields> {
    for (const { fields, firstSeen, lastSeen, removedAt } of everSeen(db, scope))
      yield { ...fields, [first]: firstSeen, [last]: lastSeen, [removed]: removedAt };
  }
  return tableOf(template, rows, {}, { [first]: 'date', [last]: 'date', [removed]: 'date' });
}

/** The rows of `keep: all`: a run's records, and all that earlier ones have held. */
export function* keptRows(db: Database, template: Template, run: RunRow): Generator<Fields> {
  const removed = addedColumn(template, 'removedAt');
  for (const { fields, removedAt } of withEarlier(db, run)) yield { ...fields, [removed]: removedAt };
}
