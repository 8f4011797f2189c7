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

/** How the page's language writes numbers and dates. */
export function regionOf({ $ }: Snapshot): Region {
  const language = /^[a-z]{2,3}(-[a-z]{2}(?![a-z]))?/i.exec($('html').attr('lang')?.replace('_', '-') ?? '')?.[0];
  const [locale] = language && language !== 'en' ? Intl.NumberFormat.supportedLocalesOf(language) : [];
  return locale ? { ...DEFAULT_REGION, locale } : DEFAULT_REGION;
}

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
  return { source: sourceOf(map), attr, regex, type, format, many, optional, download: false };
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
