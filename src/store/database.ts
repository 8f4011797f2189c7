import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite, { type Database } from 'better-sqlite3';
import { Halt, messageOf } from '../model/halt.js';
import { MIGRATIONS } from './schema.js';

/** "dcrl" */
const APPLICATION_ID = 0x64_63_72_6c;

export const DEFAULT_STATE = '.deepcrawl';

const fileIn = (folder: string): string => join(folder, 'state.sqlite');

/** Gives the format of a state, having made sure that it is deepcrawl's, whole, and not from the future. */
function formatOf(db: Database): number {
  const advice = 'It was left as it is. Restore it from a copy, or choose another folder with --state';
  let format: number;
  try {
    format = db.pragma('user_version', { simple: true }) as number;
    const isOurs = db.pragma('application_id', { simple: true }) === APPLICATION_ID;
    if (!isOurs && db.prepare('SELECT 1 FROM sqlite_schema').get()) throw new Error('it is not a deepcrawl state');
    const verdict = format > MIGRATIONS.length ? 'ok' : db.pragma('quick_check(1)', { simple: true });
    if (verdict !== 'ok') throw new Error(String(verdict).replace(/\s+/g, ' '));
  } catch (error) {
    throw new Halt('failed', `${db.name} is damaged (${messageOf(error)}). ${advice}`);
  }
  if (format <= MIGRATIONS.length) return format;
  throw new Halt(
    'failed',
    `${db.name} was written by a newer deepcrawl (format ${format}; this one reads up to ${MIGRATIONS.length}). It was left as it is. Upgrade deepcrawl`,
  );
}

function migrate(db: Database): void {
  db.pragma('journal_mode = WAL');
  // In WAL mode a kill then loses nothing, and a power cut only the last moments.
  db.pragma('synchronous = NORMAL');
  // This also bounds the memory of a sort. The system's own cache does the rest.
  db.pragma('cache_size = -4000');
  for (let format = db.pragma('user_version', { simple: true }) as number; format < MIGRATIONS.length; format++) {
    db.transaction(() =>
      db.exec(`${MIGRATIONS[format]}; PRAGMA user_version = ${format + 1}; PRAGMA application_id = ${APPLICATION_ID}`),
    )();
  }
}

function closingOnError<T>(db: Database, work: () => T): T {
  try {
    return work();
  } catch (error) {
    db.close();
    throw error;
  }
}

/** Opens what earlier runs have stored, beside any run that is at work. Gives nothing if there has been none. */
export function openStored(folder: string): Database | undefined {
  if (!existsSync(fileIn(folder))) return undefined;
  const db = new Sqlite(fileIn(folder));
  if (closingOnError(db, () => formatOf(db)) === 0) {
    db.close();
    return undefined;
  }
  closingOnError(db, () => migrate(db));
  return db;
}

/** The system holds this lock for the process, so a kill leaves nothing behind that must be cleared. */
function lock(folder: string): Database {
  const holder = new Sqlite(join(folder, 'lock'), { timeout: 0 });
  try {
    return holder.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE');
  } catch (error) {
    holder.close();
    if ((error as { code?: string }).code !== 'SQLITE_BUSY') throw error;
    throw new Halt(
      'failed',
      `another run is using ${folder}. Wait for it to end, or choose another folder with --state`,
    );
  }
}

/** The state holds records and sign-ins, which are nobody else's to read or to commit. */
export function makeStateFolder(folder: string): void {
  if (mkdirSync(folder, { recursive: true, mode: 0o700 })) writeFileSync(join(folder, '.gitignore'), '*\n');
}

/** Opens a template's state for the one run that may write to it. */
export function openForRun(folder: string): { db: Database; close(): void } {
  makeStateFolder(folder);
  const db = new Sqlite(fileIn(folder));
  closingOnError(db, () => formatOf(db));
  const holder = closingOnError(db, () => lock(folder));
  const close = (): void => {
    db.close();
    holder.close();
  };
  try {
    migrate(db);
  } catch (error) {
    close();
    throw error;
  }
  return { db, close };
}

/** A second connection to a state that this process has open already. */
export function openBeside(folder: string): Database {
  return new Sqlite(fileIn(folder), { readonly: true });
}
