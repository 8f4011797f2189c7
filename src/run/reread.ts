// Reads stored records again, from their pages in the archive.
import { setImmediate } from 'node:timers/promises';
import { Rereader } from '../harvest/rereader.js';
import { UsageError } from '../model/halt.js';
import { Comparison } from '../store/comparison.js';
import type { Copy } from '../store/copies.js';
import type { History } from '../store/history.js';
import { editedFields, readingById, saveReading } from '../store/readings.js';
import { retemplateRun } from '../store/runs.js';
import { readingOf, templateColumns } from './edits.js';
import { originsOf } from './keeping.js';
import type { RunOptions } from './options.js';
import type { Prepared } from './prepare.js';
import type { RunTables } from './run-tables.js';
import { saveFiles } from './saved-files.js';

export { PagesDoNotFit } from '../harvest/rereader.js';

/** A signal is heard only between turns of the event loop. */
const RECORDS_IN_A_TURN = 200;

export function rereaderFor({ db, archive }: RunTables, prepared: Prepared): Rereader {
  const known = new Map<string | null | undefined, ReturnType<typeof readingById>>();
  const fieldsOfReading = (id: string | null | undefined): Record<string, string> => {
    if (!known.has(id)) known.set(id, readingById(db, id));
    return known.get(id)?.fields ?? {};
  };
  const { fields } = readingOf(prepared.template);
  return new Rereader({ ...prepared, archive, fields, fieldsOfReading });
}

function sharedKey({ template }: Prepared, key: string): UsageError {
  const problem = `two of the stored records would now have the key ${key.slice(1, -1).slice(0, 120)}, so nothing was changed`;
  const advice = 'Mend the key. If they are one record, run with --fresh';
  return new UsageError(`${template.file ?? template.name}  ${problem}. ${advice}`);
}

async function rereadRun(tables: RunTables, prepared: Prepared, options: RunOptions, isEdited: boolean): Promise<void> {
  const { run, gathered, deferred } = tables;
  const rereader = rereaderFor(tables, prepared);
  const originOf = originsOf(prepared.template, run.reading);
  let count = 0;
  for (const { record: old, task, rank, reading } of gathered.takeOut()) {
    // A record of format 1 has no pages, and needs none unless a field was edited.
    const read = !old.sources && !isEdited ? old : await rereader.record({ ...old, reading }, { taken: gathered });
    const record = saveFiles(prepared.filesDir, read, () => old.sources?.files);
    gathered.put(record, { task, rank, inputs: [], reading: run.reading });
    if (gathered.count !== ++count) throw sharedKey(prepared, record.key);
    if (count % RECORDS_IN_A_TURN === 0) await setImmediate(undefined, options);
  }
  for (const task of deferred.all()) {
    const { task: reread, record } = rereader.task(task);
    if (reread) deferred.add(reread);
    else deferred.remove(task);
    if (record) gathered.put(record, originOf(task));
  }
  tables.ledger.note({ warnings: rereader.warnings });
}

/** Gives a run today's template. With `rereads`, its records are read again by it. Call this within a transaction. */
export async function adoptTemplate(
  tables: RunTables,
  prepared: Prepared,
  options: RunOptions,
  rereads: boolean,
): Promise<void> {
  const { db, run, ledger } = tables;
  const before = readingById(db, run.reading)?.fields ?? {};
  const now = readingOf(prepared.template);
  saveReading(db, now);
  retemplateRun(db, run, templateColumns(prepared));
  if (!rereads) return;
  ledger.dropWarningsAbout(editedFields(now.fields, before));
  await rereadRun(tables, prepared, options, JSON.stringify(before) !== JSON.stringify(now.fields));
}

const pagesOf = ({ sources }: Copy): string =>
  JSON.stringify([sources?.list?.digest, sources?.details?.map((page) => page?.digest), sources?.files]);

/**
 * Reads the history's records by today's template, so that they can be compared with this run's. A record whose
 * pages are not all there stays as it is, and its edited fields are then left out of the comparison.
 */
export async function restateHistory(tables: RunTables, history: History, prepared: Prepared): Promise<void> {
  const comparison = new Comparison(tables.db);
  const rereader = rereaderFor(tables, prepared);
  for (const { old, now } of history.readOtherwise()) {
    const hasSameValues = now && comparison.changedFields({ ...old, reading: now.reading }, now).length === 0;
    const hasSamePages = now?.sources?.list?.digest !== undefined && pagesOf(old) === pagesOf(now);
    if (hasSameValues) continue;
    const isTaken = (key: string): boolean => key !== old.key && history.has(key);
    const restated = hasSamePages ? now : await rereader.ifWhole(old, { taken: { has: isTaken }, movesFiles: false });
    if (restated) history.restate(old.key, { ...restated, fields: { ...old.fields, ...restated.fields } });
  }
}
