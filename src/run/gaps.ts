import type { Account } from '../model/source.js';
import type { ReportedGap } from '../model/summary.js';
import { describeTask } from '../model/task.js';
import { describeDoubt } from '../read/checks/check.js';
import { isBlank, isMissingColumn } from '../read/fields.js';
import type { StoredRecord } from '../store/gathered-row.js';
import type { History } from '../store/history.js';
import { keyOf, type Template } from '../template/template.js';
import type { RunTables } from './run-tables.js';
import { isOfTemplate, type Stop } from './verdict.js';

/** The planner's gaps, the flawed records and the key conflicts, as one list. */
export function gapsOf(
  { ledger, gathered, conflicts }: RunTables,
  { account, stop }: { account: Account; stop: Stop | undefined },
  hasBlankField: boolean,
): ReportedGap[] {
  const describe = (task: string): string => {
    const entry = ledger.entry(task);
    return entry ? describeTask(entry.task) : task;
  };
  const shownKey = (key: string): string => key.slice(1, -1).slice(0, 120);
  const ofQueries = account.gaps.map(({ query, reason, task }) => ({
    query,
    reason,
    task,
    evidence: task && ledger.entry(task)?.evidence,
  }));
  const ofRecords = gathered
    .flawed()
    .filter(({ record }) => !hasBlankField || !record.flaws!.every(isOfTemplate))
    .map(({ task, record: { key, flaws = [] } }) => ({
      query: describe(task),
      record: key,
      reason: `record ${shownKey(key)}: ${flaws.join('; ')}`,
    }));
  const ofKeys = conflicts.all().map(({ key, tasks, difference }) => {
    const message = `two different rows have the key ${shownKey(key)}: ${difference}. Add a field to \`key\` that tells them apart`;
    return { query: tasks.map(describe).join(' and '), reason: describeDoubt({ check: 'keys-are-unique', message }) };
  });
  const ofRest = stop?.unasked ? [{ query: 'the remaining queries', reason: stop.unasked }] : [];
  return [...ofQueries, ...ofRecords, ...ofKeys, ...ofRest];
}

/** The columns that the template names and no table had, which is the likely cause of a field that is always empty. */
export function missingColumns({ gathered }: RunTables): string[] {
  return [...new Set(gathered.flawed().flatMap(({ record }) => record.flaws!.filter(isMissingColumn)))];
}

/**
 * The tasks under which the site may list records that the run does not know; undefined stands for anywhere. If there are
 * none, any other record has been removed, although details may have gaps.
 */
export function doubtfulTasks(
  { gathered }: RunTables,
  history: History,
  template: Template,
  account: Account,
): (string | undefined)[] {
  const key = keyOf(template);
  const isKnown = ({ record }: StoredRecord): boolean => {
    const hasKey = key.length > 0 && key.every((name) => !isBlank(record.fields[name]));
    return !record.sources?.hasLateFlaw && (hasKey || history.lastGood(record) !== undefined);
  };
  return [...account.gaps, ...gathered.flawed().filter((each) => !isKnown(each))].map(({ task }) => task);
}
