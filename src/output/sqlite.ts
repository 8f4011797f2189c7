import Sqlite from 'better-sqlite3';
import type { Value } from '../model/record.js';
import { flat, type ColumnType, type Format } from './table.js';

const TYPES: Record<ColumnType, string> = { text: 'TEXT', date: 'TEXT', list: 'TEXT', number: 'NUMERIC', any: '' };

export const quoted = (name: string): string => `"${name.replaceAll('"', '""')}"`;

function bound(value: Value | undefined): string | number | bigint | null {
  const plain = flat(value);
  return typeof plain === 'boolean' || Number.isSafeInteger(plain) ? BigInt(plain!) : plain;
}

/** One table, called `records`. */
export const writeSqlite: Format = async (table, path) => {
  const columns = Object.entries(table.columns);
  const db = new Sqlite(path);
  try {
    // The file is put in place only once it is whole, so it needs no journal on the disk.
    db.pragma('journal_mode = MEMORY');
    db.exec(`CREATE TABLE records (${columns.map(([name, type]) => `${quoted(name)} ${TYPES[type]}`).join(', ')})`);
    const insert = db.prepare(`INSERT INTO records VALUES (${columns.map(() => '?').join(', ')})`);
    db.transaction(() => {
      for (const row of table.rows()) insert.run(columns.map(([name]) => bound(row[name])));
    })();
    if (table.key.length > 0) db.exec(`CREATE INDEX records_key ON records (${table.key.map(quoted).join(', ')})`);
  } finally {
    db.close();
  }
};
