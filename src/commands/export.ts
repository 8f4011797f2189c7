import type { Database } from 'better-sqlite3';
import { UsageError } from '../model/halt.js';
import type { Fields } from '../model/record.js';
import type { Summary } from '../model/summary.js';
import { describeTask } from '../model/task.js';
import { tableOf, type Table } from '../output/table.js';
import { writeTargets } from '../output/targets.js';
import { Gathered } from '../store/gathered.js';
import { History } from '../store/history.js';
import { Ledger, type LedgerEntry } from '../store/ledger.js';
import { lastRun, type RunRow } from '../store/runs.js';
import { nothingStored, scopeOf, withStored } from '../store/scope.js';
import { loadTemplate } from '../template/load.js';
import { fieldsOf, type Template } from '../template/template.js';
import type { OutputOptions, TemplateInput } from '../run/options.js';
import { targetsOf } from '../run/prepare.js';

export interface ExportOptions extends Omit<OutputOptions, 'accept'> {
  out: string[];
  /** The last run's records (the default), all ever seen, what the last good run changed, the ledger, or what an unfinished run holds. */
  what?: 'records' | 'all' | 'changes' | 'queries' | 'unfinished';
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

function tableFor(what: ExportOptions['what'], template: Template, db: Database, run: RunRow): Table {
  const history = new History(db, run);
  const ledger = new Ledger(db, run.id);
  // A record's own field keeps its name.
  const free = (name: string): string => (name in fieldsOf(template) ? free(`_${name}`) : name);
  if (what === 'queries')
    return {
      name: `${template.name}_queries`,
      columns: LEDGER_COLUMNS,
      key: [],
      rows: () => mapped(ledger.entries(), ledgerRow),
    };
  if (what === 'changes') {
    const change = free('change');
    const earlier = free('earlier');
    const rows = (): Iterable<Fields> =>
      mapped(history.changes(), (each) => {
        const was = Object.entries(each.earlier ?? {}).filter(
          ([name, value]) => name in each.fields && JSON.stringify(value) !== JSON.stringify(each.fields[name]),
        );
        return { ...each.fields, [change]: each.change, [earlier]: each.earlier ? Object.fromEntries(was) : null };
      });
    return {
      ...tableOf(template, rows, { [change]: 'text' }, { [earlier]: 'list' }),
      name: `${template.name}_changes`,
      key: [],
    };
  }
  if (what === 'all') {
    const first = free('firstSeen');
    const last = free('lastSeen');
    const rows = (): Iterable<Fields> =>
      mapped(history.remembered(), ({ fields, firstSeen, lastSeen }) => ({
        ...fields,
        [first]: firstSeen,
        [last]: lastSeen,
      }));
    return tableOf(template, rows, {}, { [first]: 'date', [last]: 'date' });
  }
  return {
    ...tableOf(template, () => new Gathered(db, run.id).sorted()),
    isComplete: run.summary?.status === 'complete',
    earlier: () => history.withEarlier(),
    captures: () => ledger.captures(),
  };
}

/** Writes from the store, with no request. Gives the summary of the run that it wrote from, if that has one yet. */
export async function exportStored(input: TemplateInput, options: ExportOptions): Promise<Summary | null> {
  const template = await loadTemplate(input, options);
  const targets = targetsOf(template, options.out, options.env);
  const { what = 'records', state } = options;
  return withStored(template, state, async (db) => {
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
    await writeTargets(tableFor(what, template, db, run), targets, options.stdout);
    return run.summary;
  });
}
