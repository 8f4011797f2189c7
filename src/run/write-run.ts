import { EXIT_CODES, type Summary } from '../model/summary.js';
import { changesTable, keptRows } from '../output/history-tables.js';
import { tableOf, type Table } from '../output/table.js';
import {
  STDOUT,
  filesOf,
  isFile,
  partialOf,
  removePartials,
  shown,
  writeOutputs,
  type Output,
} from '../output/targets.js';
import { carryCrawledPages, carryDetailPages } from '../store/captures.js';
import { goodRuns } from '../store/changes.js';
import type { Template } from '../template/template.js';
import type { Judgement } from './judge.js';
import type { RunOptions } from './options.js';
import type { Prepared } from './prepare.js';
import type { RunTables } from './run-tables.js';

/** Brings into the WARC file the pages that were not fetched again. Gives a warning for any that it still lacks. */
function carryCaptures({ db, run }: RunTables, { crawl }: Template): string[] {
  const lacking = (crawl ? carryCrawledPages(db, run) : 0) + carryDetailPages(db, run);
  return lacking > 0 ? [`The WARC file lacks ${lacking} of the stored pages, which were not fetched again.`] : [];
}

/** Where the records go: the outputs on exit 0, files beside them on exit 3, 4 and 5, and stdout always. */
function destinations({ status, isPreview }: Judgement, { targets }: Prepared, { out, shard }: RunOptions): string[] {
  // A part of the records must not replace the whole.
  let wanted = targets;
  if (!out && shard) wanted = [];
  if (!out && isPreview) wanted = [STDOUT];
  if (EXIT_CODES[status] === 0) return wanted;
  const keepsPartial = !['failed', 'interrupted', 'paused'].includes(status);
  return [
    ...(keepsPartial ? wanted.filter(isFile).map(partialOf) : []),
    ...wanted.filter((target) => target === STDOUT),
  ];
}

/** The changes of a run that is about to be taken into the history. Those of shards are known once they are merged. */
function changesOutput({ db, run }: RunTables, { template, changeTargets }: Prepared, { shard }: RunOptions): Output[] {
  if (shard || changeTargets.length === 0) return [];
  const runs = [...goodRuns(db, run.scope), run];
  return [{ table: changesTable(db, template, { runs, isTimed: true }), targets: changeTargets }];
}

/** Writes what a run's status allows. Gives what was written, and what there is to warn of. */
export async function writeRun(
  tables: RunTables,
  prepared: Prepared,
  options: RunOptions,
  judgement: Judgement & { areListsWhole: boolean },
): Promise<Pick<Summary, 'outputs' | 'warnings'>> {
  const { db, run, ledger, gathered } = tables;
  const { template } = prepared;
  const { status, isGood, isOpen, areListsWhole } = judgement;
  const warnings = new Set(prepared.capture && !isOpen ? carryCaptures(tables, template) : []);
  const keepsAll = template.keep === 'all' && isGood;
  const table: Table = {
    ...tableOf(template, () => (keepsAll ? keptRows(db, template, run) : gathered.sorted())),
    isComplete: isGood && areListsWhole && !options.shard,
    earlier: () => keptRows(db, template, run),
    captures: () => ledger.captures(),
    warn: (message) => warnings.add(message),
  };
  const targets = destinations(judgement, prepared, options);
  const outputs = [{ table, targets }, ...(isGood ? changesOutput(tables, prepared, options) : [])];
  await writeOutputs(outputs, options.stdout);
  if (EXIT_CODES[status] === 0) await removePartials(table, targets);
  const written = outputs.flatMap((each) => each.targets.flatMap((target) => filesOf(each.table, target)));
  return { outputs: written.map(shown), warnings: [...warnings] };
}
