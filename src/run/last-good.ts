import { isBlank } from '../read/fields.js';
import type { Setting } from '../model/task.js';
import type { History, WindowTest } from '../store/history.js';
import type { Template } from '../template/template.js';
import type { RunTables } from './run-tables.js';

/** The settings of each query that has failed, without those that a range chooses anew in every run. */
function failedSettings({ ledger }: RunTables, { form }: Template): Setting[][] {
  const ranges = (form?.split ?? []).flatMap((split) => (split.kind === 'range' ? [split.from, split.to] : []));
  const failed = [];
  for (const { task, finding } of ledger.entries()) {
    const isAudit = task.kind === 'query' && task.isAudit;
    if (finding?.kind === 'failed' && 'settings' in task && !isAudit)
      failed.push(task.settings.filter(([name]) => !ranges.includes(name)));
  }
  return failed;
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

  const failed = failedSettings(tables, template).map((settings) => settings.map((setting) => JSON.stringify(setting)));
  for (const { key, fields, sources, reading } of failed.length > 0 ? history.unseen() : []) {
    const own = new Set(sources?.settings?.map((setting) => JSON.stringify(setting)));
    const isUnderFailure = sources && failed.some((settings) => settings.every((setting) => own.has(setting)));
    if (isUnderFailure && window(fields) !== false)
      gathered.put({ key, fields, reuse: 'kept' }, { task: '', rank: '', inputs: [], reading });
  }
}
