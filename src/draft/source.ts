import type { RowFields } from '../detect/lists/fields.js';
import { present } from '../detect/lists/spec.js';
import { addressPattern, type Details } from './details.js';
import type { ExportRecords } from './export-records.js';
import type { JsonRecords } from './json-records.js';
import { fieldEntries, type Entry } from './entry.js';
import type { Coverage } from './splits.js';

export const splitsOf = ({ moves, reserves }: Coverage): Entry[] => [
  ...present(moves.map(({ split }) => split)),
  ...reserves,
];

/** Where a template takes its records from. */
export interface Source extends RowFields {
  /** The lines of `results` that say so. */
  head: Entry[];
  total?: unknown;
  /** The way to a record's own page. */
  way: Entry;
  kind: 'page' | 'json' | 'export';
  /** What it calls the page's fields, where that is known. */
  aliases?: Record<string, string>;
  /** No pages need be turned. */
  isWhole?: boolean;
}

export function resultsSection({ head, key, fields, total, kind }: Source, seen: number, signs: Entry[]): Entry {
  const json = kind === 'json';
  const entries: Entry[] = [
    ...head,
    key
      ? { key: 'key', value: key, guess: true, note: `different in all ${seen} records seen` }
      : {
          key: 'key',
          value: Object.keys(fields)[0],
          off: true,
          note: 'no field is surely unique, so the whole record is the key',
        },
    { key: 'fields', entries: fieldEntries(fields) },
    total
      ? { key: 'total', value: total }
      : {
          key: 'total',
          value: json ? '$.total' : '.count',
          off: true,
          note: 'the site states none, so a run cannot check its count',
        },
    ...signs.filter((sign) => !json || sign.key !== 'empty'),
  ];
  return { key: 'results', entries };
}

export function jsonSource(json: JsonRecords, details: Details): Source {
  const head = [
    { key: 'response', value: json.response, note: 'records are read from this JSON, not from the page' },
    { key: 'rows', value: json.rows },
  ];
  return { ...json, kind: 'json', head, way: { key: 'url', value: addressPattern(details, json) } };
}

export function exportSource(file: ExportRecords, details: Details, total: unknown): Source {
  const head = [{ key: 'export', value: file.control, note: "records are read from the site's own file" }];
  const way = { key: 'url', value: addressPattern(details, file.cells) };
  return { ...file, kind: 'export', head, total, way, isWhole: true };
}

/** A split names a field of the page's rows, which data may call something else. */
export function forFields(coverage: Coverage, { fields, aliases = {} }: Source): Coverage {
  const copy = structuredClone(coverage);
  for (const { value } of splitsOf(copy)) {
    const split = value as { field?: string };
    if (!split.field || split.field in fields) continue;
    if (aliases[split.field]) split.field = aliases[split.field];
    else delete split.field;
  }
  return copy;
}
