// Under an allowed gap, records keep the last good values that this run could not get.
import type { HarvestedRecord } from '../model/record.js';
import type { Setting } from '../model/task.js';
import { isBlank, isFromSite } from '../read/fields.js';
import type { Copy } from '../store/copies.js';
import type { History, WindowTest } from '../store/history.js';
import { hasDownload, type Template } from '../template/template.js';
import type { RunTables } from './run-tables.js';

/** Whether the row itself has said that a field is blank. */
function isBlankInRow(name: string, { flaws = [] }: HarvestedRecord, { results, details }: Template): boolean {
  const field = results?.fields[name];
  const isOnlyOfRow =
    field && isFromSite(field) && !hasDownload(field) && !details.some(({ fields }) => name in fields);
  return Boolean(isOnlyOfRow) && !flaws.some((flaw) => flaw.startsWith(`${name}:`));
}

export function fillFlawedRecords({ gathered }: RunTables, history: History, template: Template): void {
  for (const { id, record } of gathered.flawed()) {
    const copy = history.lastGood(record);
    if (!copy) continue;
    const lacking = Object.entries(copy.fields).filter(
      ([name]) => isBlank(record.fields[name]) && !isBlankInRow(name, record, template),
    );
    gathered.amend(id, { ...record, key: copy.key, fields: { ...record.fields, ...Object.fromEntries(lacking) } });
  }
}

/** Tells whether a record may lie under one of these tasks. Splits choose their parts anew in each run, so only the rest of a query counts. */
function underAny({ ledger }: RunTables, { form }: Template, tasks: (string | undefined)[]): (copy: Copy) => boolean {
  const ofSplits = (form?.split ?? []).flatMap((split) =>
    split.kind === 'range' ? [split.from, split.to] : split.control,
  );
  const textsOf = (settings: Setting[]): string[] =>
    settings.filter(([name]) => !ofSplits.includes(name)).map((setting) => JSON.stringify(setting));
  const queries = [...new Set(tasks)].map((id) => {
    const task = id === undefined ? undefined : ledger.entry(id)?.task;
    return task && 'settings' in task ? textsOf(task.settings) : [];
  });
  return ({ sources }) => {
    const own = sources?.settings && textsOf(sources.settings);
    return !own || queries.some((settings) => settings.every((setting) => own.includes(setting)));
  };
}

/** Keeps the records that the run did not come to, and that may lie under these tasks. */
export function keepUnseenRecords(
  tables: RunTables,
  history: History,
  template: Template,
  { tasks, window }: { tasks: (string | undefined)[]; window: WindowTest },
): void {
  for (const { key, fields, reading } of tasks.length > 0
    ? history.unseen().filter(underAny(tables, template, tasks))
    : []) {
    if (window(fields) !== false)
      tables.gathered.put({ key, fields, reuse: 'kept' }, { task: '', rank: '', inputs: [], reading });
  }
}
