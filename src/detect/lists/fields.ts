import type { Document, Element } from 'domhandler';
import type { Region } from '../../read/date.js';
import { chooseKey, isRowNumber, lastingPart } from './key.js';
import { linksOf } from './links.js';
import { claimName, fieldName } from './names.js';
import { slotsOf } from './slots.js';
import {
  inShort,
  present,
  shareOf,
  textsIn,
  variety,
  type Column,
  type FieldSpec,
  type Sample,
  type Slot,
} from './spec.js';
import { countedThing, DATE_PATTERN, inferType } from './types.js';

const MOST_SAMPLES = 200;
const MOST_FIELDS = 60;
const OF_THE_SEARCH = /^(relevance|relevancy|rank|ranking|match|matching|相关度)$/;

export interface ReadingHints {
  region: Region;
  /** A date format that the site is known to use. */
  dateOrder?: string;
  /** What was searched for, in lower case. */
  queries?: string[];
}

export interface RowFields {
  fields: Record<string, FieldSpec>;
  key?: string;
  detailLink?: string;
}

/** A name for values that the site gives none. */
function nameByContent(values: string[], isFirst: boolean): string {
  const all = (pattern: RegExp): boolean => values.every((value) => pattern.test(value));
  if (all(new RegExp(`^\\W?(${DATE_PATTERN})\\W?$|^\\p{L}+\\.? \\d\\d?, \\d{4}$|^\\d\\d?\\.? \\p{L}+ \\d{4}$`, 'u')))
    return 'date';
  if (all(/^\p{Sc} ?[\d.,]+$|^[\d., ]+\p{Sc}$/u)) return 'price';
  if (all(/^\S+@\S+\.\w+$/)) return 'email';
  if (all(/^(1[5-9]|20)\d\d$/)) return 'year';
  if (all(/^[A-Z]+[-/]?\d[\w/-]*$/) && variety(values) === 1) return 'id';
  if (isFirst && shareOf(values, (value) => /\p{L}/u.test(value)) > 0.8 && variety(values) > 0.7) return 'title';
  return values.join('').length / values.length > 80 ? 'description' : 'text';
}

/** Reads each slot, drops those that say nothing or repeat another, and names and types the rest. */
export function columnsOf(
  slots: Slot[],
  samples: Sample<Element | Document>[],
  reader: ReadingHints,
  taken = new Set<string>(),
): Column[] {
  const columns: Column[] = [];
  const seen = new Set<string>();
  for (const { hint, spec } of slots.slice(0, MOST_FIELDS * 2)) {
    const values = textsIn(spec, samples);
    const filled = present(values);
    const isCaptioned = spec.column !== undefined || spec.label !== undefined;
    const isFixed = filled.length === samples.length && filled.length > 2 && new Set(filled).size === 1;
    const isBlank = !filled.some((value) => /[\p{L}\p{N}]/u.test(value));
    if (isCaptioned ? isBlank && !spec.column : isBlank || isFixed || seen.has(JSON.stringify(values))) continue;
    if (isFixed && /^(actions?|details?|view|options|操作)$/i.test(hint)) continue;
    const counted = isCaptioned || spec.many || spec.regex ? undefined : countedThing(filled);
    const isFirst = !taken.has('title') && !slots.some((slot) => /title|name|headline/i.test(slot.hint));
    const wanted = fieldName(counted?.word ?? (hint || nameByContent(filled, isFirst)));
    if (isRowNumber({ name: wanted, hint, spec, values }) || OF_THE_SEARCH.test(wanted)) continue;
    seen.add(JSON.stringify(values));
    const narrow = counted ? { ...spec, regex: counted.regex } : spec;
    const type = spec.many ? {} : inferType(wanted, present(textsIn(narrow, samples)), reader.region, reader.dateOrder);
    const optional = values.includes(null) ? { optional: true as const } : {};
    columns.push({
      name: claimName(wanted, taken),
      hint,
      values,
      spec: { ...(type.type ? narrow : spec), ...type, ...optional },
    });
  }
  return columns.slice(0, MOST_FIELDS);
}

export const specsOf = (columns: Column[]): Record<string, FieldSpec> =>
  Object.fromEntries(columns.map(({ name, spec }) => [name, inShort(spec)]));

/** The fields, key and detail link of rows, which may come from several pages. No row should be given twice. */
export function describeRows(rows: Sample[], headed: boolean, reader: ReadingHints): RowFields {
  const samples = rows.slice(0, MOST_SAMPLES);
  const taken = new Set<string>();
  const links = linksOf(samples, headed);
  const repeatsAddress = ({ spec }: Slot): boolean =>
    !headed && links.length > 0 && textsIn(spec, samples).every((text) => /^(https?:\/)?\/\S+$/.test(text ?? ''));
  const columns = columnsOf(
    slotsOf(samples, headed).filter((slot) => !repeatsAddress(slot)),
    samples,
    reader,
    taken,
  );
  const [page, file] = [false, true].map((isFile) => links.find((link) => link.spec && link.isFile === isFile));
  const linkSlots = [page && { hint: 'url', spec: page.spec! }, file && { hint: 'file', spec: file.spec! }];
  const addresses = columnsOf(present(linkSlots), samples, reader, taken);
  const [address] = addresses;
  const regex = address && lastingPart(present(address.values), reader.queries ?? []);
  if (address && regex) {
    const spec = { ...address.spec, regex };
    const lasting = { ...address, spec, values: textsIn(spec, samples) };
    if (regex.startsWith('^')) addresses[0] = lasting;
    else addresses.unshift({ ...lasting, name: claimName('id', taken) });
  }
  if (columns.length + addresses.length === 0) return { fields: { text: { type: 'text' } } };
  return {
    fields: specsOf([...columns, ...addresses]),
    key: chooseKey(columns, regex === null ? undefined : addresses[0]),
    detailLink: links.find((link) => link.detail)?.detail,
  };
}
