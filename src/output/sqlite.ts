import Sqlite from 'better-sqlite3';
import type { Value } from '../model/record.js';
import { splitTable } from './sub-tables.js';
import { flat, type ColumnType, type Format, type Table } from './table.js';

const TYPES: Record<ColumnType, string> = { text: 'TEXT', date: 'TEXT', list: 'TEXT', number: 'NUMERIC', any: '' };

export const quoted = (name: string): string => `"${name.replaceAll('"', '""')}"`;

function bound(value: Value | undefined): string | number | bigint | null {
  const plain = flat(value);
  return typeof plain === 'boolean' || Number.isSafeInteger(plain) ? BigInt(plain!) : plain;
}

function addTable(db: Sqlite.Database, name: string, table: Table, key: string[]): void {
  const columns = Object.entries(table.columns);
  const target = quoted(name);
  db.exec(`CREATE TABLE ${target} (${columns.map(([column, type]) => `${quoted(column)} ${TYPES[type]}`).join(', ')})`);
  const insert = db.prepare(`INSERT INTO ${target} VALUES (${columns.map(() => '?').join(', ')})`);
  db.transaction(() => {
    for (const row of table.rows()) insert.run(columns.map(([column]) => bound(row[column])));
  })();
  const index = quoted(name === 'records' ? 'records_key' : `${name}.key`);
  if (key.length > 0) db.exec(`CREATE INDEX ${index} ON ${target} (${key.map(quoted).join(', ')})`);
}

/** A table called `records`, and one named like each field that is a sub-table. */
export const writeSqlite: Format = async (table, path) => {
  const { main, subTables } = splitTable(table);
  const db = new Sqlite(path);
  try {
    // The file is put in place only once it is whole, so it needs no journal on the disk.
    db.pragma('journal_mode = MEMORY');
    addTable(db, 'records', main, main.key);
    for (const each of subTables) addTable(db, each.name, each, each.parentKey);
  } finally {
    db.close();
  }
};
