import { closeSync, fstatSync, mkdirSync, openSync, rmSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import Sqlite from 'better-sqlite3';
import PQueue from 'p-queue';

const POLL_MS = 50;

/** Closing any descriptor of a file drops all of a process's locks on it, so the process takes its turns here first. */
const turns = new PQueue({ concurrency: 1 });

/** SQLite is the way to a lock that the system holds for the process, and frees at a kill. Gives what frees it. */
function tryLock(path: string): (() => void) | undefined {
  const descriptor = openSync(path, 'a');
  const holder = new Sqlite(path, { timeout: 0 });
  const close = (): void => {
    holder.close();
    closeSync(descriptor);
  };
  try {
    holder.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE');
  } catch (error) {
    close();
    const wasRemoved = !statSync(path, { throwIfNoEntry: false });
    if (wasRemoved || /^SQLITE_(BUSY|READONLY_DBMOVED|IOERR_FSTAT)/.test((error as { code: string }).code))
      return undefined;
    throw error;
  }
  // The last holder may have removed the file since it was opened.
  if (statSync(path, { throwIfNoEntry: false })?.ino !== fstatSync(descriptor).ino) {
    close();
    return undefined;
  }
  return () => {
    // Windows cannot remove a file that is open, and there it stays.
    if (process.platform !== 'win32') rmSync(path, { force: true });
    close();
  };
}

/** Does some work once no other run, in this process or another, is at work on any of these files. */
export function withFileLocks<T>(paths: string[], work: () => Promise<T>): Promise<T> {
  return turns.add(async () => {
    const releases: (() => void)[] = [];
    try {
      // In one order everywhere, so that two runs never wait for each other.
      for (const path of paths.toSorted()) {
        mkdirSync(dirname(path), { recursive: true });
        const lockFile = join(dirname(path), `.${basename(path)}.lock`);
        let release;
        while (!(release = tryLock(lockFile))) await sleep(POLL_MS);
        releases.push(release);
      }
      return await work();
    } finally {
      for (const release of releases) release();
    }
  });
}
