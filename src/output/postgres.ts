import pg from 'pg';
import { messageOf } from '../model/halt.js';
import type { Fields } from '../model/record.js';
import { mapTexts } from '../template/secrets.js';
import { quoted } from './sqlite.js';
import type { ColumnType, Table } from './table.js';

const TYPES: Record<ColumnType, string> = { text: 'text', any: 'text', number: 'numeric', date: 'date', list: 'jsonb' };
const ROWS_AT_ONCE = 1000;

function typesOf(table: Table): Map<string, string> {
  const types = new Map(Object.entries(table.columns).map(([name, type]) => [name, TYPES[type]]));
  const undecided = Object.keys(table.columns).filter(
    (name) => table.columns[name] === 'date' || table.columns[name] === 'any',
  );
  const kinds = new Map(undecided.map((name) => [name, new Set<string>()]));
  for (const row of undecided.length > 0 ? table.rows() : []) {
    for (const name of undecided) {
      const value = row[name];
      if (table.columns[name] === 'date' && typeof value === 'string' && value.includes('T'))
        types.set(name, 'timestamptz');
      if (table.columns[name] === 'any' && value !== null) kinds.get(name)!.add(typeof value);
    }
  }
  const byKind: Record<string, string> = { number: 'numeric', boolean: 'boolean', object: 'jsonb' };
  for (const [name, seen] of kinds) if (seen.size === 1) types.set(name, byKind[[...seen][0]!] ?? 'text');
  return types;
}

/** PostgreSQL's text cannot hold a NUL. */
function* batches(rows: Iterable<Fields>): Generator<string> {
  const batch: Fields[] = [];
  const take = (): string => JSON.stringify(mapTexts(batch.splice(0), (text) => text.replace(/\0|\p{Cs}/gu, '\uFFFD')));
  for (const row of rows) if (batch.push(row) === ROWS_AT_ONCE) yield take();
  if (batch.length > 0) yield take();
}

async function upsert(client: pg.Client, target: string, table: Table): Promise<void> {
  const columns = [...typesOf(table)].map(([name, type]) => `${quoted(name)} ${type}`);
  const [names, key] = [Object.keys(table.columns).map(quoted), table.key.map(quoted)];
  await client.query(
    `CREATE TABLE IF NOT EXISTS ${target} (${[...columns, ...(key.length > 0 ? [`UNIQUE (${key.join(', ')})`] : [])].join(', ')})`,
  );
  // Altering a table waits for all its readers, so it is done only when a column is missing.
  const { fields } = await client.query(`SELECT * FROM ${target} LIMIT 0`);
  for (const column of columns.filter((each) => !fields.some(({ name }) => each.startsWith(`${quoted(name)} `)))) {
    await client.query(`ALTER TABLE ${target} ADD COLUMN IF NOT EXISTS ${column}`);
  }
  // Rows with no key cannot be matched, so they are replaced.
  await client.query(`DELETE FROM ${target} WHERE ${key.map((name) => `${name} IS NULL`).join(' OR ') || 'true'}`);
  const given = `jsonb_populate_recordset(NULL::${target}, $1)`;
  const update =
    key.length > 0
      ? `ON CONFLICT (${key.join(', ')}) DO UPDATE SET ${names.map((name) => `${name} = excluded.${name}`).join(', ')}`
      : '';
  for (const batch of batches(table.rows())) {
    await client.query(
      `INSERT INTO ${target} (${names.join(', ')}) SELECT ${names.join(', ')} FROM ${given} ${update}`,
      [batch],
    );
  }
  for (const batch of batches((key.length > 0 && table.removed?.()) || [])) {
    await client.query(`DELETE FROM ${target} WHERE (${key.join(', ')}) IN (SELECT ${key.join(', ')} FROM ${given})`, [
      batch,
    ]);
  }
}

/** Updates the table that `?table=` names, else the one named like the template, in one transaction. */
export async function writePostgres(table: Table, address: string): Promise<void> {
  const named = /[?&]table=([^&]+)/.exec(address)?.[1];
  const target = named ? decodeURIComponent(named).split('.').map(quoted).join('.') : quoted(table.name);
  let client: pg.Client | undefined;
  try {
    client = new pg.Client({ connectionString: address, connectionTimeoutMillis: 15_000 });
    // A lost connection also fails the query that is under way, which reports it.
    client.on('error', () => undefined);
    await client.connect();
    await client.query("BEGIN; SET LOCAL lock_timeout = '30s'");
    await upsert(client, target, table);
    await client.query('COMMIT');
  } catch (error) {
    throw new Error(
      `PostgreSQL did not take the records for ${target}, and nothing there was changed: ${messageOf(error)}`,
    );
  } finally {
    await client?.end().catch(() => undefined);
  }
}
