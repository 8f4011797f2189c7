import Sqlite, { type Database } from 'better-sqlite3';
import { counted } from '../../model/figures.js';
import type { Value } from '../../model/record.js';
import { quoted } from '../sql.js';
import { flat, type ColumnType, type Format, type Table } from '../table.js';
import { KEY_ADVICE } from '../writer.js';
import { MAIN_TABLE, noteShares, shareOf, withOtherShares, type Part, type Share } from './shares.js';

const TYPES: Record<ColumnType, string> = { text: 'TEXT', date: 'TEXT', list: 'TEXT', number: 'NUMERIC', any: '' };

/** The first and the last rowid of each part. */
type Ranges = Map<Part, [first: number, last: number]>;

function bound(value: Value | undefined): string | number | bigint | null {
  const plain = flat(value);
  return typeof plain === 'boolean' || Number.isSafeInteger(plain) ? BigInt(plain!) : plain;
}

/** The columns of all the parts. One on whose type they differ gets none, so that no value is converted. */
function definitionsOf(parts: Part[]): string[] {
  const columns = new Map<string, { name: string; type: string }>();
  for (const [name, kind] of parts.flatMap((part) => Object.entries(part.columns))) {
    const column = columns.get(name.toLowerCase()) ?? { name, type: TYPES[kind] };
    columns.set(name.toLowerCase(), column.type === TYPES[kind] ? column : { ...column, type: '' });
  }
  return [...columns.values()].map(({ name, type }) => `${quoted(name)} ${type}`);
}

function checkColumns({ columns }: Part): void {
  const names = Object.keys(columns).map((name) => name.toLowerCase());
  const twin = names.find((name, at) => names.indexOf(name) !== at);
  if (twin) throw new Error(`two fields are called ${twin}, as SQLite ignores case`);
}

function addTable(db: Database, parts: Part[], ranges: Ranges): void {
  const { table, key } = parts[0]!;
  const target = quoted(table);
  db.exec(`CREATE TABLE ${target} (${definitionsOf(parts).join(', ')})`);
  let count = 0;
  for (const part of parts) {
    checkColumns(part);
    const names = Object.keys(part.columns);
    const insert = db.prepare(
      `INSERT INTO ${target} (${names.map(quoted).join(', ')}) VALUES (${names.map(() => '?').join(', ')})`,
    );
    const first = count + 1;
    for (const row of part.rows()) count += insert.run(names.map((name) => bound(row[name]))).changes;
    ranges.set(part, [first, count]);
    part.count = count - first + 1;
  }
  const index = quoted(table === MAIN_TABLE ? 'records_key' : `${table}.key`);
  if (key.length > 0) db.exec(`CREATE INDEX ${index} ON ${target} (${key.map(quoted).join(', ')})`);
}

/**
 * Removes another writer's copies of records that `own` has too. Where one key may mean two records, only an equal row is
 * taken for a copy. Gives how many rows stay although they have one of its keys.
 */
function removeCopies(db: Database, own: Share, other: Share, ranges: Ranges): number {
  const mine = own.parts[0]!;
  const [theirs, ...subParts] = other.parts as [Part, ...Part[]];
  if (mine.key.length === 0 || String(mine.key) !== String(theirs.key)) return 0;
  // The plus keeps SQLite from going through a range once for each row, in place of using the key.
  const within = (row: string, part: Part): string => `+${row}._rowid_ BETWEEN ${ranges.get(part)!.join(' AND ')}`;
  const hasKey = mine.key.map((name) => `new.${quoted(name)} = old.${quoted(name)}`).join(' AND ');
  const common = Object.keys(mine.columns).filter((name) => name in theirs.columns);
  const isEqual = common.map((name) => `new.${quoted(name)} IS old.${quoted(name)}`).join(' AND ');
  const pairs = db
    .prepare<[], { id: number; isCopy: number }>(`SELECT old._rowid_ AS id, max(${isEqual}) AS isCopy
      FROM ${MAIN_TABLE} old JOIN ${MAIN_TABLE} new ON ${hasKey} AND ${within('new', mine)}
      WHERE old._rowid_ BETWEEN ${ranges.get(theirs)!.join(' AND ')} GROUP BY old._rowid_`)
    .all();
  const isOneRegister = own.writer!.register === other.writer!.register;
  const isOneSite = own.writer!.site === other.writer!.site;
  const copies = pairs.filter(({ isCopy }) => isOneRegister || (isOneSite && isCopy)).map(({ id }) => id);
  const ofCopies = `FROM ${MAIN_TABLE} WHERE _rowid_ IN (SELECT value FROM json_each(?))`;
  for (const part of subParts) {
    const sql = `DELETE FROM ${quoted(part.table)} AS sub WHERE ${within('sub', part)}
      AND (${part.key.map(quoted).join(', ')}) IN (SELECT ${theirs.key.map(quoted).join(', ')} ${ofCopies})`;
    part.count! -= db.prepare(sql).run(JSON.stringify(copies)).changes;
  }
  theirs.count! -= db.prepare(`DELETE ${ofCopies}`).run(JSON.stringify(copies)).changes;
  return pairs.length - copies.length;
}

function writeShares(path: string, own: Share | undefined, others: Share[], table: Table): void {
  const shares = [...others, ...(own ? [own] : [])].sort((a, b) => (a.writer!.id < b.writer!.id ? -1 : 1));
  const parts = shares.flatMap((share) => share.parts);
  const db = new Sqlite(path);
  try {
    // The file is put in place only once it is whole, so it needs no journal on the disk.
    db.pragma('journal_mode = MEMORY');
    db.transaction(() => {
      const ranges: Ranges = new Map();
      for (const name of new Set(parts.map((part) => part.table.toLowerCase())))
        addTable(
          db,
          parts.filter((part) => part.table.toLowerCase() === name),
          ranges,
        );
      const twins = others.reduce((sum, other) => sum + (own ? removeCopies(db, own, other, ranges) : 0), 0);
      if (twins > 0)
        table.warn?.(
          `in SQLite, ${counted(twins, 'row')} of other runs had a key of this run's, and both were kept. ${KEY_ADVICE}`,
        );
      if (table.writer) noteShares(db, shares);
    })();
  } finally {
    db.close();
  }
}

/** A table called `records`, and one for each sub-table. The rows of other writers are taken over from the old file. */
export const writeSqlite: Format = async (table, path, oldPath) =>
  withOtherShares(oldPath, table.writer, (others) => writeShares(path, shareOf(table), others, table));

/** Writes the old file again without the rows of the table's writer. */
export const writeOthers: Format = async (table, path, oldPath) =>
  withOtherShares(oldPath, table.writer, (others) => writeShares(path, undefined, others, table));

export const hasOthers = (table: Table, path: string): boolean =>
  withOtherShares(path, table.writer, (others) => others.length > 0);
