import { existsSync } from 'node:fs';
import { mkdir, open, rename, rm, writeFile } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import type { Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { messageOf } from '../model/halt.js';
import { jsonLines } from './json.js';
import { splitTable } from './sub-tables.js';
import { chunked, type Format, type Table } from './table.js';

/** Each format is loaded only when an output asks for it. */
const FORMATS: Record<string, () => Promise<Format>> = {
  '.jsonl': async () => (await import('./json.js')).writeJsonLines,
  '.json': async () => (await import('./json.js')).writeJson,
  '.csv': async () => (await import('./csv.js')).writeCsv,
  '.xlsx': async () => (await import('./xlsx.js')).writeXlsx,
  '.sqlite': async () => (await import('./sqlite/write.js')).writeSqlite,
  '.warc.gz': async () => (await import('./warc.js')).writeWarc,
  '.atom': async () => (await import('./atom.js')).writeAtom,
};

export const STDOUT = '-';

export const isDatabase = (target: string): boolean => /^postgres(ql)?:\/\//i.test(target);
export const isFile = (target: string): boolean => target !== STDOUT && !isDatabase(target);
const endingOf = (path: string): string => Object.keys(FORMATS).find((ending) => path.toLowerCase().endsWith(ending))!;
const stemOf = (path: string): string => path.slice(0, -endingOf(path).length);

export const isWarc = (target: string): boolean => isFile(target) && endingOf(target) === '.warc.gz';

export const isSqlite = (target: string): boolean => isFile(target) && endingOf(target) === '.sqlite';

/** Whether several runs can write to a target and leave each other's rows alone. PostgreSQL tells rows apart by key. */
export const isShareable = ({ key }: Table, target: string): boolean =>
  isSqlite(target) || (isDatabase(target) && key.length > 0);

/** Where the records of a run that did not end well go. */
export const partialOf = (path: string): string => `${stemOf(path)}.partial${path.slice(stemOf(path).length)}`;

/** What goes to each file of a target. A CSV file holds one table, so sub-tables go beside it, as NAME.FIELD.csv. */
function partsOf(table: Table, target: string): [path: string, table: Table][] {
  if (!isFile(target) || endingOf(target) !== '.csv') return [[target, table]];
  const { main, subTables } = splitTable(table);
  const stem = stemOf(target);
  const beside = subTables.map((each): [string, Table] => [`${stem}.${each.name}${target.slice(stem.length)}`, each]);
  return [[target, main], ...beside];
}

/** A target, and the files that are written beside it. */
export const filesOf = (table: Table, target: string): string[] => partsOf(table, target).map(([path]) => path);

/** Downloads go beside the first output that is a file, in a folder named like it. */
export function filesFolder(targets: string[], name: string): string {
  const first = targets.find(isFile);
  return `${first ? stemOf(first) : `out/${name}`}.files`;
}

/** An output as it may be shown: a database without its password. */
export function shown(target: string): string {
  return isDatabase(target) ? target.replace(/\/\/.*@/, '//').replace(/\?.*/, '') : target;
}

/** Has `write` fill a file beside `path`, and gives what puts it in place. A kill leaves the old file whole. */
async function stage(
  path: string,
  write: (temporary: string) => Promise<void>,
): Promise<Record<'place' | 'discard', () => Promise<void>>> {
  const temporary = join(dirname(path), `.${basename(path)}.tmp`);
  const discard = (): Promise<void> => rm(temporary, { force: true }).catch(() => undefined);
  try {
    await mkdir(dirname(path), { recursive: true });
    await discard();
    await write(temporary);
    const file = await open(temporary, 'r+');
    await file.sync().finally(() => file.close());
  } catch (error) {
    await discard();
    throw new Error(`${path} could not be written: ${messageOf(error)}`);
  }
  return { place: () => rename(temporary, path), discard };
}

export async function replaceFile(path: string, content: string | Buffer): Promise<void> {
  await (await stage(path, (temporary) => writeFile(temporary, content))).place();
}

/** Throws unless every database among the targets would take such a table. It changes nothing. */
export async function checkDatabases(table: Table, targets: string[]): Promise<void> {
  for (const address of targets.filter(isDatabase))
    await (await import('./postgres/write.js')).rehearsePostgres(table, address);
}

/** An SQLite file is written from its old self, so the runs that share one take turns. */
async function inTurn(targets: string[], work: () => Promise<void>): Promise<void> {
  const shared = [...new Set(targets.filter(isSqlite).map((path) => resolve(path)))];
  return shared.length > 0 ? (await import('./file-lock.js')).withFileLocks(shared, work) : work();
}

/** Removes what an earlier run that did not end well has left beside these targets, and nothing of other runs. */
export async function removePartials(table: Table, targets: string[]): Promise<void> {
  const paths = targets.filter(isFile).flatMap((target) => filesOf(table, partialOf(target)));
  for (const path of paths.filter((each) => existsSync(each))) {
    await inTurn([path], async () => {
      const sqlite = isSqlite(path) && (await import('./sqlite/write.js'));
      if (!sqlite || !sqlite.hasOthers(table, path)) return rm(path, { force: true });
      await (await stage(path, (temporary) => sqlite.writeOthers(table, temporary, path))).place();
    });
  }
}

/** A table, and where it goes. */
export interface Output {
  table: Table;
  targets: string[];
}

async function replaceTargets(outputs: Output[]): Promise<void> {
  const staged = [];
  try {
    // A main file is put in place after those beside it, so that whoever waits for it finds them ready.
    const parts = outputs.flatMap(({ table, targets }) =>
      targets.filter(isFile).flatMap((each) => partsOf(table, each).reverse()),
    );
    for (const [path, part] of new Map(parts)) {
      const format = await FORMATS[endingOf(path)]!();
      staged.push(await stage(path, (temporary) => format(part, temporary, path)));
    }
    for (const { table, targets } of outputs) {
      for (const address of targets.filter(isDatabase))
        await (await import('./postgres/write.js')).writePostgres(table, address);
    }
    for (const { place } of staged) await place();
  } finally {
    for (const { discard } of staged) await discard();
  }
}

/** Writes each table to its targets. No file is replaced until all of them are ready. */
export async function writeOutputs(outputs: Output[], stdout?: Writable): Promise<void> {
  const allTargets = outputs.flatMap(({ targets }) => targets);
  await inTurn(allTargets, () => replaceTargets(outputs));
  const printed = outputs.find(({ targets }) => targets.includes(STDOUT));
  if (!stdout || !printed) return;
  await pipeline(chunked(jsonLines(printed.table)), stdout, { end: false }).catch((error: NodeJS.ErrnoException) => {
    // A reader such as `head` has seen enough.
    if (error.code !== 'EPIPE') throw error;
  });
}

export function writeTargets(table: Table, targets: string[], stdout?: Writable): Promise<void> {
  return writeOutputs([{ table, targets }], stdout);
}
