import type pg from 'pg';
import { messageOf } from '../../model/halt.js';
import { quoted } from '../sql.js';
import type { ColumnType, Table } from '../table.js';

const DECLARED: Record<ColumnType, string> = {
  text: 'text',
  any: 'text',
  number: 'numeric',
  date: 'date',
  list: 'jsonb',
};
const BY_KIND: Record<string, string> = { number: 'numeric', boolean: 'boolean', object: 'jsonb' };
const TIMESTAMP = 'timestamp with time zone';

/** The types besides its own that hold each type's values as they are. */
const ALSO_FITS: Record<string, string[]> = {
  text: ['character varying', 'citext'],
  numeric: ['double precision'],
  date: [TIMESTAMP],
  jsonb: ['json'],
};

interface Column {
  name: string;
  type: string;
  isRequired: boolean;
  hasDefault: boolean;
}

/** The type that each column needs. Dates and JSON values show theirs only in the rows, and with none any type will do. */
function typesOf(table: Table): Map<string, string | undefined> {
  const types = new Map<string, string | undefined>();
  for (const [name, type] of Object.entries(table.columns))
    types.set(name, type === 'any' ? undefined : DECLARED[type]);
  const undecided = Object.entries(table.columns).filter(([, type]) => type === 'date' || type === 'any');
  for (const row of undecided.length > 0 ? table.rows() : []) {
    for (const [name, type] of undecided) {
      const value = row[name] ?? null;
      if (type === 'date' && typeof value === 'string' && value.includes('T')) types.set(name, TIMESTAMP);
      if (type === 'date' || value === null) continue;
      const needed = BY_KIND[typeof value] ?? 'text';
      types.set(name, (types.get(name) ?? needed) === needed ? needed : 'text');
    }
  }
  return types;
}

async function columnsOf(client: pg.Client, target: string): Promise<Column[]> {
  const { rows } = await client.query<Column>(
    `SELECT attname AS name, format_type(atttypid, atttypmod) AS type, attnotnull AS "isRequired",
        atthasdef OR attidentity <> '' AS "hasDefault"
      FROM pg_attribute WHERE attrelid = to_regclass($1) AND attnum > 0 AND NOT attisdropped`,
    [target],
  );
  return rows;
}

/** The columns of each unique index that an upsert could use. */
async function keysOf(client: pg.Client, target: string): Promise<string[][]> {
  const { rows } = await client.query<{ names: string[] }>(
    `SELECT array_agg(attname::text ORDER BY attnum) AS names
      FROM pg_index JOIN pg_attribute ON attrelid = indrelid AND attnum = ANY ((indkey::int2[])[0:indnkeyatts - 1])
      WHERE indrelid = to_regclass($1) AND indisunique AND indpred IS NULL AND indexprs IS NULL GROUP BY indexrelid`,
    [target],
  );
  return rows.map(({ names }) => names);
}

async function fitKey(client: pg.Client, target: string, { key }: Table, columns: Column[]): Promise<void> {
  const all = await keysOf(client, target);
  if (all.some((names) => names.length === key.length && key.every((name) => names.includes(name)))) return;
  // A serial number is the table's own affair.
  const isGenerated = (name: string): boolean => columns.some((column) => column.name === name && column.hasDefault);
  const other = all.find((names) => !names.some(isGenerated));
  if (other) {
    const ours = key.length > 0 ? `(${key.join(', ')})` : 'none';
    throw new Error(
      `its key is (${other.join(', ')}), and the template's is ${ours}. Drop the table, or name another with ?table=`,
    );
  }
  if (key.length > 0) await client.query(`ALTER TABLE ${target} ADD UNIQUE (${key.map(quoted).join(', ')})`);
}

async function changeType(client: pg.Client, target: string, column: Column, type: string): Promise<void> {
  const name = quoted(column.name);
  const value = type === 'jsonb' ? `to_jsonb(${name})` : `${name}::text::${type}`;
  try {
    await client.query(`ALTER TABLE ${target} ALTER COLUMN ${name} TYPE ${type} USING ${value}`);
  } catch (error) {
    throw new Error(
      `its column ${name} is ${column.type}, and cannot be made ${type} (${messageOf(error)}). Drop the column, or name another table with ?table=`,
      { cause: error },
    );
  }
}

/**
 * Creates the table, or changes it to fit the records, or throws. Gives whether it is new. Altering a table waits for
 * all its readers, so one that fits is left alone.
 */
export async function fitTable(client: pg.Client, target: string, table: Table): Promise<boolean> {
  const columns = await columnsOf(client, target);
  const unfilled = columns.find((each) => each.isRequired && !each.hasDefault && !(each.name in table.columns));
  if (unfilled)
    throw new Error(`its column ${quoted(unfilled.name)} needs a value, and the template has no such field`);
  const isNew = columns.length === 0;
  if (isNew) await client.query(`CREATE TABLE IF NOT EXISTS ${target} ()`);
  for (const [name, type] of typesOf(table)) {
    const column = columns.find((each) => each.name === name);
    if (!column) await client.query(`ALTER TABLE ${target} ADD COLUMN ${quoted(name)} ${type ?? 'text'}`);
    if (!column || !type || column.type === type || ALSO_FITS[type]?.includes(column.type)) continue;
    // A JSON value has no declared type, so its column only ever widens, to text.
    const wanted = table.columns[name] === 'any' ? 'text' : type;
    if (column.type !== wanted) await changeType(client, target, column, wanted);
  }
  await fitKey(client, target, table, columns);
  return isNew;
}
