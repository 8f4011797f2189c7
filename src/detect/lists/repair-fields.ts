import type { Document, Element } from 'domhandler';
import { readFields } from '../../read/fields.js';
import { fold } from '../../dom/text.js';
import type { Field } from '../../template/template.js';
import { regionOf } from './region.js';
import { inFull, inShort, present, textsIn, toField, type FieldMap, type FieldSpec, type Sample } from './spec.js';

const LEAST_FIT = 0.3;
const MOST_LISTED = 8;

type Samples = Sample<Element | Document>[];

/** A field on one line, ready to paste into a template. */
export function inline(spec: FieldSpec): string {
  if (typeof spec === 'string') return JSON.stringify(spec);
  const quoted = (value: unknown): string =>
    typeof value === 'string' && value.includes('\\') ? `'${value.replaceAll("'", "''")}'` : JSON.stringify(value);
  return `{ ${Object.entries(spec)
    .map(([key, value]) => `${key}: ${quoted(value)}`)
    .join(', ')} }`;
}

/** The share of letter pairs that two names have in common. */
export function resemblance(one: string, other: string): number {
  const pairsOf = (text: string): Set<string> => {
    const letters = ` ${fold(text).replace(/[^\p{L}\p{N}]/gu, '')} `;
    return new Set(Array.from({ length: letters.length - 1 }, (_, at) => letters.slice(at, at + 2)));
  };
  const ours = pairsOf(one);
  const theirs = pairsOf(other);
  return (2 * [...ours].filter((pair) => theirs.has(pair)).length) / (ours.size + theirs.size);
}

function wordingOf({ source }: Field): string {
  if (source.kind === 'select') return source.locator;
  return source.kind === 'column' ? source.header : source.kind === 'label' ? source.caption : '';
}

function valuesOf(field: Field, samples: Samples): string[] {
  return samples.map(({ page, node }) => {
    const { fields } = readFields({ field }, { node }, { ...regionOf(page), page, settings: [] });
    return JSON.stringify(fields.field);
  });
}

/** The lost field, reading from another place. */
function moved({ attr, regex, type, format, many }: Field, { select, column, label }: FieldMap): FieldMap {
  const spec = { select, column, label, attr, regex, type, format, many: many || undefined };
  return Object.fromEntries(Object.entries(spec).filter(([, value]) => value !== undefined));
}

/** Pairs each lost field with what the page has that no working field reads, by name and by the kind of value. */
export function matchFields(
  lost: [string, Field][],
  working: [string, Field][],
  found: Record<string, FieldSpec>,
  samples: Samples,
): string[] {
  const placeOf = (field: Field): string =>
    valuesOf({ ...field, regex: undefined, type: undefined, fields: undefined, download: false }, samples).join();
  const read = new Set(working.map(([, field]) => placeOf(field)));
  const spare = Object.entries(found).filter(([, spec]) => !read.has(placeOf(toField(spec))));
  const pairs = lost.flatMap(([name, field], position) =>
    spare.flatMap(([spareName, spareSpec], sparePosition) => {
      const source = inFull(spareSpec);
      const spec = moved(field, source);
      const [value] = valuesOf(toField(spec), samples).filter((each) => each !== 'null' && each !== '[]');
      if (!value || Boolean(source.attr === 'href') !== (field.attr === 'href' || field.download)) return [];
      const byName = Math.max(resemblance(name, spareName), resemblance(wordingOf(field), wordingOf(toField(source))));
      const byValue = field.regex || field.attr || field.type === 'date' || field.type === 'number' ? 0.3 : 0;
      const byPlace = lost.length === spare.length && position === sparePosition ? 0.3 : 0;
      return [{ name, spareName, spec, value, fit: byName + byValue + byPlace }];
    }),
  );
  const lines = new Map<string, string>();
  const claimed = new Set<string>();
  for (const { name, spareName, spec, value, fit } of pairs.sort((a, b) => b.fit - a.fit)) {
    if (fit < LEAST_FIT || lines.has(name) || claimed.has(spareName)) continue;
    claimed.add(spareName);
    lines.set(name, `${name}: ${inline(inShort(spec))} would read ${value.slice(0, 60)}`);
  }
  const unread = spare.filter(([name]) => !claimed.has(name)).slice(0, lines.size < lost.length ? MOST_LISTED : 0);
  return [
    ...present(lost.map(([name]) => lines.get(name))),
    ...unread.map(
      ([, spec]) =>
        `no field reads ${inline(spec)}, which holds ${JSON.stringify(present(textsIn(spec, samples))[0]?.slice(0, 60) ?? '')}`,
    ),
  ];
}
