import type { Document, Element } from 'domhandler';
import type { Region } from '../../read/date.js';
import { readFields, type Item } from '../../read/fields.js';
import type { Value } from '../../model/record.js';
import type { Snapshot } from '../../model/snapshot.js';
import type { Field, FieldSource } from '../../template/template.js';

/** A field as a template writes it in full. */
export interface FieldMap {
  select?: string;
  column?: string;
  label?: string;
  input?: string;
  attr?: string;
  regex?: string;
  type?: 'text' | 'number' | 'date';
  format?: string;
  many?: true;
  optional?: true;
  /** With `many`: each match is an object with these. */
  fields?: Record<string, FieldSpec>;
}

/** A field as a template writes it: a locator alone, or a map. */
export type FieldSpec = string | FieldMap;

/** A row, or a whole detail page, with the page that it is on. */
export interface Sample<Node extends Element | Document = Element> {
  page: Snapshot;
  node: Node;
}

/** A field that may be worth keeping. `hint` is what the site calls it. */
export interface Slot {
  hint: string;
  spec: FieldMap;
}

/** A named field, and its text in each sample. */
export interface Column extends Slot {
  name: string;
  values: (string | null)[];
}

export const DEFAULT_REGION: Region = { locale: 'en-US', timezone: 'UTC' };

function sourceOf({ select, column, label, input }: FieldMap): FieldSource {
  if (select !== undefined) return { kind: 'select', locator: select };
  if (column !== undefined) return { kind: 'column', header: column };
  if (label !== undefined) return { kind: 'label', caption: label };
  return input === undefined ? { kind: 'row' } : { kind: 'input', field: input };
}

export const inFull = (spec: FieldSpec): FieldMap => (typeof spec === 'string' ? { select: spec } : spec);

export function inShort(spec: FieldMap): FieldSpec {
  const keys = Object.keys(spec);
  if (keys.length === 0) return { type: 'text' };
  return keys.length === 1 && spec.select !== undefined ? spec.select : spec;
}

export function toField(spec: FieldSpec): Field {
  const map = inFull(spec);
  const { attr, regex, type, format, many = false, optional = false } = map;
  const inner = map.fields && { fields: toFields(map.fields) };
  return { source: sourceOf(map), attr, regex, type, format, many, optional, download: false, ...inner };
}

export function toFields(specs: Record<string, FieldSpec>): Record<string, Field> {
  return Object.fromEntries(Object.entries(specs).map(([name, spec]) => [name, toField(spec)]));
}

/** The elements that a field reads. */
export function sourcesOf(spec: FieldSpec, { page, node }: Sample<Element | Document>): Element[] {
  return readFields({ value: toField(spec) }, { node }, { ...DEFAULT_REGION, page, settings: [] }).sources;
}

/** What a run would read with this field. Every guess is tested through it. */
export function readSpec(spec: FieldSpec, item: Item, page: Snapshot): Value {
  return readFields({ value: toField(spec) }, item, { ...DEFAULT_REGION, page, settings: [] }).fields.value ?? null;
}

export function textsIn(spec: FieldSpec, samples: Sample<Element | Document>[]): (string | null)[] {
  return samples.map(({ page, node }) => {
    const value = readSpec(spec, { node }, page);
    return (Array.isArray(value) ? value.map((each) => JSON.stringify(each)).join() : (value as string | null)) || null;
  });
}

export const present = <T>(values: (T | null | undefined)[]): T[] =>
  values.filter((value): value is T => value !== null && value !== undefined);

export const shareOf = <T>(items: T[], test: (item: T) => unknown): number =>
  items.filter(test).length / (items.length || 1);

/** Of two middle numbers it is the lower, so that one large box beside a small one is not taken for typical. */
export const median = (numbers: number[]): number => numbers.toSorted((a, b) => a - b)[(numbers.length - 1) >> 1] ?? 0;

/** 1 if no two are alike. */
export const variety = (values: unknown[]): number => new Set(values).size / (values.length || 1);

export function grouped<T, K>(items: Iterable<T>, keysOf: (item: T) => K[]): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const item of items) {
    for (const key of keysOf(item)) {
      if (!groups.has(key)) groups.set(key, []);
      groups.get(key)!.push(item);
    }
  }
  return groups;
}

export const escapeRegex = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

/** The field as it reads its text, before that becomes a date or a number. */
export const untyped = (spec: FieldSpec): FieldSpec => ({ ...inFull(spec), type: undefined, format: undefined });
