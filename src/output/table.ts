import type { Capture } from '../model/finding.js';
import type { Fields, Value } from '../model/record.js';
import { fieldsOf, keyOf, type Field, type Template } from '../template/template.js';
import { writerOf, type Writer } from './writer.js';

/** `any` is whatever a JSON response holds. */
export type ColumnType = 'text' | 'number' | 'date' | 'list' | 'any';

export interface FeedEntry {
  id: string;
  title: string;
  summary: string;
  /** An ISO time. */
  updated: string;
  category?: string;
  link?: string;
}

export interface Feed extends Pick<FeedEntry, 'id' | 'title' | 'updated'> {
  author: string;
  entries: FeedEntry[];
}

/** What an output is made from. Rows are read as they are written, and may be asked for more than once. */
export interface Table {
  name: string;
  columns: Record<string, ColumnType>;
  key: string[];
  /** The list columns that are tables of their own where rows are flat, each with the columns of its objects. */
  subTables?: Record<string, Record<string, ColumnType>>;
  rows(): Iterable<Fields>;
  /** With none, the table replaces a whole SQLite file. */
  writer?: Writer;
  /** Whether they are all of the writer's records, so that an output which is updated drops its other rows and fields. */
  isComplete?: boolean;
  /** Whether rows stay all the same, under `keep: all`. */
  keepsAll?: boolean;
  /** Every record that the writer's earlier runs have held. */
  earlier?(): Iterable<Fields>;
  captures?(): Iterable<Omit<Capture, 'bodyBase64'> & { body: Buffer }>;
  /** Only a table of changes has one. */
  feed?(): Feed;
  warn?(message: string): void;
}

/** Writes a table to a new file, which is to replace the one at `oldPath`. */
export type Format = (table: Table, path: string, oldPath: string) => Promise<void>;

function columnType({ type, many, source }: Field, isJson: boolean): ColumnType {
  if (many) return 'list';
  if (type) return type === 'html' ? 'text' : type;
  return source.kind === 'hook' || isJson ? 'any' : 'text';
}

/** The name of a column that stands beside the fields. A record's own field keeps its name. */
export function addedColumn(template: Template, name: string): string {
  return Object.hasOwn(fieldsOf(template), name) ? addedColumn(template, `_${name}`) : name;
}

/** Under `keep: all`, every output of records has this column, so that a database keeps one shape. */
const removalColumn = (template: Template): Table['columns'] =>
  template.keep === 'all' ? { [addedColumn(template, 'removedAt')]: 'date' } : {};

/** A template's records as a table. Each row gets exactly the declared fields, between any further columns. */
export function tableOf(
  template: Template,
  rows: () => Iterable<Fields>,
  before: Table['columns'] = {},
  after: Table['columns'] = removalColumn(template),
): Table {
  const fields = Object.entries(fieldsOf(template));
  const isJson = (name: string): boolean => template.results?.response !== undefined && name in template.results.fields;
  const declared = fields.map(([name, field]) => [name, columnType(field, isJson(name))]);
  const subTables = fields
    .filter(([, { table }]) => table)
    .map(([list, field]) => {
      const own = Object.entries(field.fields!).map(([name, inner]) => [name, columnType(inner, isJson(list))]);
      return [list, Object.fromEntries(own)];
    });
  const columns = { ...before, ...Object.fromEntries(declared), ...after };
  const names = Object.keys(columns);
  return {
    name: template.name,
    columns,
    key: keyOf(template),
    subTables: Object.fromEntries(subTables),
    writer: writerOf(template),
    keepsAll: template.keep === 'all',
    *rows() {
      for (const row of rows()) yield Object.fromEntries(names.map((name) => [name, row[name] ?? null]));
    },
  };
}

/** A value in one cell: lists and objects become JSON. */
export function flat(value: Value | undefined): string | number | boolean | null {
  return typeof value === 'object' && value !== null ? JSON.stringify(value) : (value ?? null);
}

/** Joins small pieces of text into few large ones, which are much quicker to write. */
export function* chunked(pieces: Iterable<string>): Generator<string> {
  let chunk = '';
  for (const piece of pieces) {
    chunk += piece;
    if (chunk.length < 65_536) continue;
    yield chunk;
    chunk = '';
  }
  if (chunk) yield chunk;
}
