import type pg from 'pg';
import { counted } from '../../model/figures.js';
import { messageOf } from '../../model/halt.js';
import type { Fields } from '../../model/record.js';
import { mapTexts } from '../../template/secrets.js';
import { quoted } from '../sql.js';
import { freeName, splitTable, type SubTable } from '../sub-tables.js';
import type { Table } from '../table.js';
import { KEY_ADVICE } from '../writer.js';
import { connect } from './connect.js';
import { checkNames, ownersName, subTablePath, tablePath } from './names.js';
import { Owners } from './owners.js';
import { fitTable } from './shape.js';

const ROWS_AT_ONCE = 1000;
/** Rows that hold the text of documents would pass what one jsonb value can. */
const CHARACTERS_AT_ONCE = 8_000_000;

const qualified = (path: string[]): string => path.map(quoted).join('.');

/** There is always a last batch, if only an empty one. PostgreSQL's text cannot hold a NUL. */
function* batches(rows: Iterable<Fields>): Generator<Fields[]> {
  const batch: Fields[] = [];
  const take = (): Fields[] => mapTexts(batch.splice(0), (text) => text.replace(/\0|\p{Cs}/gu, '\uFFFD'));
  let characters = 0;
  for (const row of rows) {
    characters += JSON.stringify(row).length;
    if (batch.push(row) < ROWS_AT_ONCE && characters < CHARACTERS_AT_ONCE) continue;
    characters = 0;
    yield take();
  }
  yield take();
}

function upsertInto(target: string, { columns, key }: Table): string {
  const names = Object.keys(columns).map(quoted);
  const insert = `INSERT INTO ${target} (${names.join(', ')})
    SELECT ${names.join(', ')} FROM jsonb_populate_recordset(NULL::${target}, $1)`;
  if (key.length === 0) return insert;
  const changes = names.map((name) => `${name} = excluded.${name}`);
  return `${insert} ON CONFLICT (${key.map(quoted).join(', ')}) DO UPDATE SET ${changes.join(', ')}`;
}

function ownersOf(client: pg.Client, path: string[], table: Table): Owners {
  return new Owners(client, qualified(path), qualified(path.with(-1, ownersName(path.at(-1)!))), table);
}

/** A record's rows are replaced whenever it is written, and go when it does. So only the columns need owners. */
async function updateSubTable(client: pg.Client, parentPath: string[], parent: Table, sub: SubTable): Promise<void> {
  const path = subTablePath(parentPath, sub);
  const target = qualified(path);
  // PostgreSQL keeps rows in no order.
  const position = freeName('position', sub.columns, '_');
  const table: Table = { ...sub, columns: { ...sub.columns, [position]: 'number' } };
  const ownKey = sub.parentKey.map(quoted).join(', ');
  const owners = ownersOf(client, path, table);
  const isNew = await fitTable(client, target, table);
  if (isNew) await client.query(`CREATE INDEX ON ${target} (${ownKey})`);
  await owners.open(isNew);
  await owners.claim([], 'now');
  const isItsRecord = parent.key.map((name, at) => `parent.${quoted(name)} = sub.${quoted(sub.parentKey[at]!)}`);
  const hasParentIn = (rows: string): string =>
    `EXISTS (SELECT 1 FROM ${rows} parent WHERE ${isItsRecord.join(' AND ')})`;
  await client.query(`DELETE FROM ${target} sub WHERE NOT ${hasParentIn(qualified(parentPath))}`);
  for (const records of batches(parent.rows())) {
    const keys = records.map((record) => Object.fromEntries(parent.key.map((name) => [name, record[name]])));
    const written = `jsonb_populate_recordset(NULL::${qualified(parentPath)}, $1)`;
    await client.query(`DELETE FROM ${target} sub WHERE ${hasParentIn(written)}`, [JSON.stringify(keys)]);
    const rows = records.flatMap((record) => sub.rowsOf(record).map((row, at) => ({ ...row, [position]: at + 1 })));
    for (const batch of batches(rows)) await client.query(upsertInto(target, table), [JSON.stringify(batch)]);
  }
  if (parent.isComplete) await owners.removeStaleColumns();
}

async function update(client: pg.Client, path: string[], table: Table): Promise<void> {
  const target = qualified(path);
  const owners = ownersOf(client, path, table);
  const isNew = await fitTable(client, target, table);
  const hasNotes = await owners.open(isNew);
  // With no notes to go by, the state's history tells what this writer may have put there.
  for (const batch of hasNotes || isNew ? [] : batches(table.earlier?.() ?? [])) await owners.claim(batch, 'earlier');
  // Rows with no key cannot be matched, so they are replaced.
  const isKeyless = table.key.map((name) => `${quoted(name)} IS NULL`).join(' OR ') || 'true';
  await client.query(`DELETE FROM ${target} WHERE ${isKeyless}`);
  await owners.noteOrigin();
  let replaced = 0;
  for (const batch of batches(table.rows())) {
    const clashes = await owners.clashes(batch);
    const ofOtherSite = clashes.find(({ isSameSite }) => !isSameSite);
    if (ofOtherSite)
      throw new Error(
        `a run of another site has other values under the key ${ofOtherSite.key}. ${KEY_ADVICE}. If not, give each site a table with ?table=`,
      );
    replaced += new Set(clashes.map(({ key }) => key)).size;
    await client.query(upsertInto(target, table), [JSON.stringify(batch)]);
    await owners.claim(batch, 'now');
  }
  if (replaced > 0)
    table.warn?.(
      `in PostgreSQL, ${counted(replaced, 'row')} of other runs had a key of this run's, and took its values. ${KEY_ADVICE}`,
    );
  if (!table.isComplete) return;
  await owners.removeStaleColumns();
  if (table.keepsAll) return;
  await owners.removeStaleRows();
  const strays = await owners.countStrayRows();
  if (strays > 0)
    table.warn?.(`${target} in PostgreSQL also holds ${counted(strays, 'row')} that no run is known to have written`);
}

async function transact(table: Table, address: string, ending: 'COMMIT' | 'ROLLBACK'): Promise<void> {
  checkNames(table, address);
  const { main, subTables } = splitTable(table);
  const path = tablePath(table, address);
  let client: pg.Client | undefined;
  try {
    client = await connect(address);
    await client.query('BEGIN');
    // Runs that share the table take turns, however long each needs.
    await client.query('SELECT pg_advisory_xact_lock(hashtext($1))', [`deepcrawl ${path.at(-1)}`]);
    await client.query("SET LOCAL lock_timeout = '30s'");
    await update(client, path, main);
    for (const sub of subTables) await updateSubTable(client, path, main, sub);
    await client.query(ending);
  } catch (error) {
    const verb = ending === 'COMMIT' ? 'did not take' : 'cannot take';
    throw new Error(
      `PostgreSQL ${verb} the records for ${qualified(path)}, and nothing there was changed: ${messageOf(error)}`,
      { cause: error },
    );
  } finally {
    await client?.end().catch(() => undefined);
  }
}

/** Updates the table in one transaction. */
export function writePostgres(table: Table, address: string): Promise<void> {
  return transact(table, address, 'COMMIT');
}

/** Goes through a write of no rows and undoes it, so that a bad connection, right or shape shows before a run begins. */
export function rehearsePostgres(table: Table, address: string): Promise<void> {
  // Taken for complete, it would delete every row, to no purpose. `keepsAll` leaves only the columns to be tried.
  return transact({ ...table, rows: () => [], isComplete: true, keepsAll: true }, address, 'ROLLBACK');
}
