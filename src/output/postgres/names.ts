import { createHash } from 'node:crypto';
import { UsageError } from '../../model/halt.js';
import { splitTable } from '../sub-tables.js';
import type { Table } from '../table.js';

/** PostgreSQL cuts a longer name short without an error. */
const LONGEST_NAME_BYTES = 63;

const isTooLong = (name: string): boolean => Buffer.byteLength(name) > LONGEST_NAME_BYTES;

/** The table that `?table=` names, after its schema if it has one, else the one named like the template. */
export function tablePath(table: Table, address: string): string[] {
  const named = /[?&]table=([^&]+)/.exec(address)?.[1];
  return named ? decodeURIComponent(named).split('.') : [table.name];
}

/** A sub-table stands beside its parent, as PARENT_FIELD. */
export const subTablePath = (parent: string[], { name }: Table): string[] =>
  parent.with(-1, `${parent.at(-1)}_${name}`);

/** The name of the table that notes who wrote what to the table `name`. */
export function ownersName(name: string): string {
  const plain = `_deepcrawl_${name}`;
  return isTooLong(plain) ? `_deepcrawl_${createHash('sha256').update(name).digest('hex').slice(0, 16)}` : plain;
}

export function checkNames(table: Table, address: string): void {
  const refusal = (what: string, name: string, advice: string): UsageError =>
    new UsageError(
      `PostgreSQL's names hold ${LONGEST_NAME_BYTES} bytes, and the ${what} "${name}" has ${Buffer.byteLength(name)}. ${advice}`,
    );
  const { main, subTables } = splitTable(table);
  const path = tablePath(table, address);
  const tableName = [...path, ...subTables.flatMap((sub) => subTablePath(path, sub))].find(isTooLong);
  if (tableName) throw refusal('table', tableName, 'Name a shorter one with ?table= in the address');
  const field = [main, ...subTables].flatMap(({ columns }) => Object.keys(columns)).find(isTooLong);
  if (field) throw refusal('field', field, 'Give the field a shorter name');
}
