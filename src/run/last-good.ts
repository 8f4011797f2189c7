import { isBlank } from '../read/fields.js';
import type { Setting } from '../model/task.js';
import type { Copy } from '../store/copies.js';
import type { History, WindowTest } from '../store/history.js';
import type { Template } from '../template/template.js';
import type { RunTables } from './run-tables.js';

/** Tells whether a record would have come from a task that has failed. Gives nothing if none has. */
function failureTest({ ledger }: RunTables, { form }: Template): ((copy: Copy) => boolean) | undefined {
  // A range's windows differ from run to run, so the rest of the query has to do.
  const ranges = (form?.split ?? []).flatMap((split) => (split.kind === 'range' ? [split.from, split.to] : []));
  const textsOf = (settings: Setting[]): string[] => settings.map((setting) => JSON.stringify(setting));
  const queries: string[][] = [];
  const pages = new Set<string>();
  for (const { task, finding } of ledger.entries()) {
    if (finding?.kind !== 'failed' || (task.kind === 'query' && task.isAudit)) continue;
    if ('url' in task) pages.add(task.url);
    else queries.push(textsOf(task.settings.filter(([name]) => !ranges.includes(name))));
  }
  if (queries.length + pages.size === 0) return undefined;
  return ({ sources }) => {
    if (!sources) return false;
    const own = new Set(textsOf(sources.settings ?? []));
    const page = sources.list?.url ?? sources.details?.[0]?.askedBy ?? '';
    return pages.has(page) || queries.some((settings) => settings.every((setting) => own.has(setting)));
  };
}

/** Under an allowed gap, gives each record the last good values that this run could not get. */
export function keepLastGood(tables: RunTables, history: History, template: Template, window: WindowTest): void {
  const { gathered } = tables;
  for (const { id, record } of gathered.flawed()) {
    const copy = history.lastGood(record);
    if (!copy) continue;
    const lacking = Object.entries(copy.fields).filter(([name]) => isBlank(record.fields[name]));
    gathered.amend(id, { ...record, key: copy.key, fields: { ...record.fields, ...Object.fromEntries(lacking) } });
  }

  const isUnderFailure = failureTest(tables, template);
  for (const { key, fields, reading } of isUnderFailure ? history.unseen().filter(isUnderFailure) : []) {
    if (window(fields) !== false)
      gathered.put({ key, fields, reuse: 'kept' }, { task: '', rank: '', inputs: [], reading });
  }
}
