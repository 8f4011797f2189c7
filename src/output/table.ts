import type { Capture } from '../model/finding.js';
import type { Fields, Value } from '../model/record.js';
import { scopeOf } from '../store/scope.js';
import { fieldsOf, keyOf, type Template } from '../template/template.js';

/** `any` is whatever a JSON response holds. */
export type ColumnType = 'text' | 'number' | 'date' | 'list' | 'any';

/** What an output is made from. Rows are read as they are written, and may be asked for more than once. */
export interface Table {
  name: string;
  columns: Record<string, ColumnType>;
  key: string[];
  rows(): Iterable<Fields>;
  /** Whose records these are, for an output that several may share: a template with one set of variables. */
  writer?: string;
  /** Whether they are all of the writer's records, so that an output which is updated drops its other rows and fields. */
  isComplete?: boolean;
  /** Whether rows stay all the same, under `keep: all`. */
  keepsAll?: boolean;
  /** Every record that the writer's earlier runs have held. */
  earlier?(): Iterable<Fields>;
  captures?(): Iterable<Omit<Capture, 'bodyBase64'> & { body: Buffer }>;
  warn?(message: string): void;
}

/** Writes a table to a new file. */
export type Format = (table: Table, path: string) => Promise<void>;

/** A template's records as a table. Each row gets exactly the declared fields, between any further columns. */
export function tableOf(
  template: Template,
  rows: () => Iterable<Fields>,
  before: Table['columns'] = {},
  after: Table['columns'] = {},
): Table {
  const declared = Object.entries(fieldsOf(template)).map(([name, { type, many, source }]): [string, ColumnType] => {
    const isFree =
      !type &&
      (source.kind === 'hook' || (template.results?.response !== undefined && name in template.results.fields));
    return [name, many ? 'list' : isFree ? 'any' : type === 'number' || type === 'date' ? type : 'text'];
  });
  const columns = { ...before, ...Object.fromEntries(declared), ...after };
  const names = Object.keys(columns);
  return {
    name: template.name,
    columns,
    key: keyOf(template),
    writer: `${template.name} ${scopeOf(template)}`,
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
