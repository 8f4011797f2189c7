import type { Database } from 'better-sqlite3';
import { Archive } from '../store/archive.js';
import { KeyConflicts } from '../store/conflicts.js';
import { DeferredRecords } from '../store/deferred.js';
import { Gathered } from '../store/gathered.js';
import { Ledger } from '../store/ledger.js';
import type { RunRow } from '../store/runs.js';

/** A run's rows in the store. */
export interface RunTables {
  db: Database;
  run: RunRow;
  ledger: Ledger;
  gathered: Gathered;
  deferred: DeferredRecords;
  conflicts: KeyConflicts;
  archive: Archive;
}

export function tablesOf(db: Database, run: RunRow): RunTables {
  return {
    db,
    run,
    ledger: new Ledger(db, run.id),
    gathered: new Gathered(db, run.id),
    deferred: new DeferredRecords(db, run.id),
    conflicts: new KeyConflicts(db, run.id),
    archive: new Archive(db),
  };
}

/** Whether anything has worked in a run. */
export function holdsWork({ gathered, deferred, ledger }: RunTables): boolean {
  return gathered.count > 0 || deferred.count() > 0 || ledger.hasAnswer();
}

/** A transaction round work that waits. Nothing else may use the connection meanwhile. */
export async function inTransaction<T>(db: Database, work: () => Promise<T>): Promise<T> {
  db.exec('SAVEPOINT waiting');
  try {
    return await work();
  } catch (error) {
    if (db.inTransaction) db.exec('ROLLBACK TO waiting');
    throw error;
  } finally {
    if (db.inTransaction) db.exec('RELEASE waiting');
  }
}
