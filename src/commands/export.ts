import type { Database } from 'better-sqlite3';
import { UsageError } from '../model/halt.js';
import type { Fields } from '../model/record.js';
import type { Summary } from '../model/summary.js';
import { describeTask } from '../model/task.js';
import { changesTable, everSeenTable, keptRows } from '../output/history-tables.js';
import { tableOf, type Table } from '../output/table.js';
import { writeTargets } from '../output/targets.js';
import { goodRuns } from '../store/changes.js';
import { Gathered } from '../store/gathered.js';
import { Ledger, type LedgerEntry } from '../store/ledger.js';
import { lastRun, type RunRow } from '../store/runs.js';
import { nothingStored, scopeOf, withStored } from '../store/scope.js';
import { loadTemplate } from '../template/load.js';
import type { Template } from '../template/template.js';
import type { OutputOptions, TemplateInput } from '../run/options.js';
import { targetsOf } from '../run/prepare.js';
import { readSince } from './since.js';

export interface ExportOptions extends Omit<OutputOptions, 'accept' | 'changes'> {
  out: string[];
  /** The last run's records (the default), all ever seen, what the last good run changed, the ledger, or what an unfinished run holds. */
  what?: 'records' | 'all' | 'changes' | 'queries' | 'unfinished';
  /** With `changes`: those of all the good runs that ended after this time. An ISO date or time, or a length such as `7d`. */
  since?: string | Date;
}

const LEDGER_COLUMNS: Table['columns'] = {
  id: 'text',
  parent: 'text',
  kind: 'text',
  query: 'text',
  values: 'list',
  end: 'text',
  total: 'number',
  totalIs: 'text',
  rows: 'number',
  distinct: 'number',
  pages: 'number',
  reason: 'text',
};

function ledgerRow({ task, finding }: LedgerEntry): Fields {
  const read = finding?.kind === 'query' ? finding : undefined;
  return {
    id: task.id,
    parent: ('parent' in task && task.parent) || null,
    kind: task.kind === 'query' && task.isAudit ? 'audit' : task.kind,
    query: describeTask(task),
    values: 'settings' in task ? Object.fromEntries(task.settings) : null,
    end: read?.end ?? (finding?.kind === task.kind ? 'whole' : (finding?.kind ?? 'open')),
    total: read?.total?.count ?? null,
    totalIs: read?.total?.precision ?? null,
    rows: read?.rows ?? (finding?.kind === 'options' ? finding.options.length : null),
    distinct: read?.distinct ?? null,
    pages: read?.pages ?? null,
    reason: finding && 'reason' in finding ? finding.reason : null,
  };
}

function* mapped<T>(items: Iterable<T>, toRow: (item: T) => Fields): Generator<Fields> {
  for (const item of items) yield toRow(item);
}

function tableFor(what: ExportOptions['what'], template: Template, db: Database, run: RunRow, since?: number): Table {
  const ledger = new Ledger(db, run.id);
  if (what === 'queries')
    return {
      name: `${template.name}_queries`,
      columns: LEDGER_COLUMNS,
      key: [],
      rows: () => mapped(ledger.entries(), ledgerRow),
    };
  if (what === 'changes')
    return changesTable(db, template, { runs: goodRuns(db, run.scope), since, isTimed: since !== undefined });
  if (what === 'all') return everSeenTable(db, template, run.scope);
  return {
    ...tableOf(template, () => new Gathered(db, run.id).sorted()),
    isComplete: run.summary?.status === 'complete',
    earlier: () => keptRows(db, template, run),
    captures: () => ledger.captures(),
  };
}

/** Writes from the store, with no request. Gives the summary of the run that it wrote from, if that has one yet. */
export async function exportStored(input: TemplateInput, options: ExportOptions): Promise<Summary | null> {
  const template = await loadTemplate(input, options);
  const { what = 'records', state } = options;
  const targets = targetsOf(template, options.out, options.env, what === 'changes');
  if (options.since !== undefined && what !== 'changes') throw new UsageError('--since needs --changes');
  const since = options.since === undefined ? undefined : readSince(options.since, template.timezone);
  return withStored(template, state, async (db) => {
    // A run that ends meanwhile must not change what is being read.
    db.exec('BEGIN');
    const states: Record<typeof what, RunRow['state'][]> = {
      records: ['good', 'finished'],
      all: ['good'],
      changes: ['good'],
      queries: ['good', 'finished', 'open'],
      unfinished: ['open'],
    };
    const run = lastRun(db, scopeOf(template, db), ...states[what]);
    if (!run && what === 'unfinished')
      throw new UsageError(
        `${template.name} has no unfinished run. Leave out --unfinished for the records of the last one`,
      );
    if (!run) throw nothingStored(template, state);
    await writeTargets(tableFor(what, template, db, run, since), targets, options.stdout);
    return run.summary;
  });
}
