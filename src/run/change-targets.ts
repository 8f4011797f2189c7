import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { UsageError } from '../model/halt.js';
import { changesShape } from '../output/history-tables.js';
import { checkNames, tablePath } from '../output/postgres/names.js';
import { tableOf, type Table } from '../output/table.js';
import { STDOUT, filesOf, isDatabase, isFile, shown } from '../output/targets.js';
import type { RunOptions } from './options.js';
import type { Prepared } from './prepare.js';

/** The files or the table that a target stands for, however it is spelt. */
function placesOf(table: Table, target: string): string[] {
  if (isDatabase(target)) return [`${shown(target)} ${tablePath(table, target).join('.')}`];
  return isFile(target) ? filesOf(table, target).map((path) => resolve(path)) : [target];
}

/** Refuses outputs of changes that would overwrite records or each other, or that cannot be written. */
export function checkChangeTargets(runs: Prepared[], { shard, changes }: Pick<RunOptions, 'shard' | 'changes'>): void {
  if (shard && changes?.length)
    throw new UsageError('--changes cannot be used with --shard, which holds only a part. Give it to `merge`');
  if (shard) return;
  const ofRecords = new Set(
    runs.flatMap(({ template, targets }) => {
      const table = tableOf(template, () => []);
      return targets.flatMap((target) => placesOf(table, target));
    }),
  );
  const ofChanges = new Set<string>();
  for (const { template, changeTargets } of runs) {
    const table = changesShape(template);
    for (const target of new Set(changeTargets)) {
      const place = placesOf(table, target)[0]!;
      const name = target === STDOUT ? 'stdout' : shown(target);
      if (ofRecords.has(place)) throw new UsageError(`records and changes would both be written to ${name}`);
      if (ofChanges.has(place))
        throw new UsageError(
          `two runs would write their changes to ${name}. Put \${name} or a variable in its name, as in 'out/\${name}.atom'`,
        );
      if (target !== STDOUT) ofChanges.add(place);
      if (isDatabase(target)) checkNames(table, target);
      if (isFile(target) && statSync(target, { throwIfNoEntry: false })?.isDirectory())
        throw new UsageError(`the output ${target} is a folder`);
    }
  }
}
