import { existsSync } from 'node:fs';
import Sqlite, { type Database } from 'better-sqlite3';
import type { Fields } from '../../model/record.js';
import { quoted } from '../sql.js';
import { splitTable } from '../sub-tables.js';
import type { Table } from '../table.js';
import type { Writer } from '../writer.js';

export const MAIN_TABLE = 'records';
/** Notes how many rows of each table are each writer's. They stand together, in the order of the notes. */
const NOTES = '_deepcrawl_writers';

/** One writer's rows of one table. */
export interface Part extends Pick<Table, 'columns' | 'key' | 'rows'> {
  table: string;
  /** Once they are written. */
  count?: number;
}

/** What one writer has in a file. Its first part is of the main table. */
export interface Share {
  writer: Writer | undefined;
  parts: Part[];
}

export function shareOf(table: Table): Share {
  const { main, subTables } = splitTable(table);
  const parts = [
    { table: MAIN_TABLE, columns: main.columns, key: main.key, rows: () => main.rows() },
    ...subTables.map((sub) => ({ table: sub.name, columns: sub.columns, key: sub.parentKey, rows: () => sub.rows() })),
  ];
  return { writer: table.writer, parts };
}

export function noteShares(db: Database, shares: Share[]): void {
  db.exec(`CREATE TABLE ${NOTES} (writer TEXT, share TEXT)`);
  for (const share of shares)
    db.prepare(`INSERT INTO ${NOTES} VALUES (?, ?)`).run(share.writer!.id, JSON.stringify(share));
}

function notedShares(db: Database): Share[] {
  try {
    if (!db.prepare('SELECT 1 FROM sqlite_schema WHERE name = ?').get(NOTES)) return [];
  } catch (error) {
    if ((error as { code?: string }).code === 'SQLITE_NOTADB') return [];
    throw error;
  }
  const notes = db.prepare<[], string>(`SELECT share FROM ${NOTES} ORDER BY rowid`).pluck().all();
  return notes.map((note) => JSON.parse(note) as Share);
}

/** Makes the noted parts readable, having made sure that the notes still fit the tables. */
function openParts(db: Database, shares: Share[]): void {
  const counts = new Map<string, number>();
  for (const part of shares.flatMap(({ parts }) => parts)) {
    const before = counts.get(part.table.toLowerCase()) ?? 0;
    counts.set(part.table.toLowerCase(), before + part.count!);
    const names = Object.keys(part.columns).map((name) => `${quoted(name)} AS ${quoted(name)}`);
    const select = `SELECT ${names.join(', ')} FROM ${quoted(part.table)} ORDER BY _rowid_ LIMIT ${part.count} OFFSET ${before}`;
    part.rows = () => db.prepare<[], Fields>(select).iterate();
  }
  for (const [table, count] of counts) {
    if (
      db
        .prepare(`SELECT count(*) FROM ${quoted(table)}`)
        .pluck()
        .get() === count
    )
      continue;
    const advice = 'Move the file away, and write it anew with `deepcrawl export`';
    throw new Error(
      `rows of ${table} were added or deleted by another program, so the runs that share it cannot be told apart. ${advice}`,
    );
  }
}

/** Lends out what other writers have in the file at `path`. A file with no notes, or no file, holds nothing of theirs. */
export function withOtherShares<T>(path: string, writer: Writer | undefined, work: (others: Share[]) => T): T {
  if (!writer || !existsSync(path)) return work([]);
  const db = new Sqlite(path, { readonly: true });
  try {
    const shares = notedShares(db);
    const others = shares.filter((share) => share.writer!.id !== writer.id);
    if (others.length > 0) openParts(db, shares);
    return work(others);
  } finally {
    db.close();
  }
}
