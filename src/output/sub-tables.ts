import type { Fields } from '../model/record.js';
import type { Table } from './table.js';

/** The objects of one list field, as rows that are led by their record's key. */
export interface SubTable extends Table {
  /** Its columns that hold the record's key, in the key's order. */
  parentKey: string[];
  rowsOf(record: Fields): Fields[];
}

/** `name`, or if a column has it already in any case, that name behind `prefix`. */
export function freeName(name: string, columns: Table['columns'], prefix: string): string {
  const isTaken = Object.keys(columns).some((other) => other.toLowerCase() === name.toLowerCase());
  return isTaken ? freeName(prefix + name, columns, prefix) : name;
}

function subTable(parent: Table, name: string, own: Table['columns']): SubTable {
  const leading: Table['columns'] = {};
  for (const field of parent.key) leading[freeName(field, { ...leading, ...own }, 'parent_')] = parent.columns[field]!;
  const parentKey = Object.keys(leading);
  function rowsOf(record: Fields): Fields[] {
    const key = parentKey.map((column, at) => [column, record[parent.key[at]!] ?? null]);
    const items = Array.isArray(record[name]) ? (record[name] as (Fields | null)[]) : [];
    return items.map((item) =>
      Object.fromEntries([...key, ...Object.keys(own).map((column) => [column, item?.[column] ?? null])]),
    );
  }
  return {
    name,
    columns: { ...leading, ...own },
    key: [],
    parentKey,
    rowsOf,
    writer: parent.writer,
    warn: (message) => parent.warn?.(message),
    *rows() {
      for (const record of parent.rows()) yield* rowsOf(record);
    },
  };
}

/**
 * A table for a format with flat rows: `main` lacks the columns that have become `subTables`. With no key, as in a list
 * of changes, rows could not be tied together, and the lists stay in their cells.
 */
export function splitTable(table: Table): { main: Table; subTables: SubTable[] } {
  const lists = table.key.length > 0 ? (table.subTables ?? {}) : {};
  const columns = Object.entries(table.columns).filter(([name]) => !Object.hasOwn(lists, name));
  return {
    main: { ...table, columns: Object.fromEntries(columns), subTables: undefined },
    subTables: Object.entries(lists).map(([name, own]) => subTable(table, name, own)),
  };
}
