import type { Document, Element } from 'domhandler';
import { textOf } from '../../dom/text.js';
import { closest, contains, descendants } from '../../dom/tree.js';
import type { PageRegion } from './region.js';
import { chooseKey, isRowNumber, lastingPart } from './key.js';
import { linksOf } from './links.js';
import { chooseName, claimName, fieldName } from './names.js';
import { slotsOf } from './slots.js';
import {
  inShort,
  present,
  sourcesOf,
  textsIn,
  type FieldMap,
  type Column,
  type FieldSpec,
  type Sample,
  type Slot,
} from './spec.js';
import { countedThing, inferType } from './types.js';

const MOST_SAMPLES = 200;
const MOST_FIELDS = 60;
const NAMES_AN_ACTION = /^(actions?|details?|view|options|操作)$/i;
const SAYS_AN_ACTION =
  /^\W*(view|details?|more|show|open|read|edit|delete|remove|download|print|select|listen|watch|pdf|html|link|click|go|bearbeiten|anzeigen|voir|ver)\b|^\W*(查看|详情|编辑|删除|下载|詳細)/i;
const OF_THE_SEARCH = /^(relevance|relevancy|rank|ranking|match|matching|相关度)$/;

export interface ReadingHints {
  region: PageRegion;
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

/** Whether a field reads nothing but the text of links or buttons. */
function isClickable(spec: FieldMap, samples: Sample<Element | Document>[]): boolean {
  const isControl = ({ name }: Element): boolean => name === 'a' || name === 'button';
  const sources = samples.slice(0, 5).flatMap((sample) => sourcesOf(spec, sample).filter((source) => textOf(source)));
  return (
    !spec.attr &&
    sources.length > 0 &&
    sources.every((source) => {
      const inner = descendants(source).filter(isControl);
      const rest = inner.reduce((text, control) => text.replace(textOf(control), ''), textOf(source));
      return closest(source, isControl) !== undefined || (inner.length > 0 && !/[\p{L}\p{N}]/u.test(rest));
    })
  );
}

/** Whether a field is another with fixed words around it, as "Filed under Roads" is to "Roads". */
function onlyWraps(outer: Column, inner: Column, [sample]: Sample<Element | Document>[]): boolean {
  if (outer.spec.select === undefined || outer.spec.type || outer.values.length < 3) return false;
  const rests = outer.values.map((text, at) => {
    const part = inner.values[at];
    return text && part && text.includes(part) ? text.replace(part, '') : '';
  });
  if (rests[0] === '' || new Set(rests).size > 1) return false;
  const [part] = sourcesOf(inner.spec, sample!);
  return part !== undefined && sourcesOf(outer.spec, sample!).some((box) => contains(box, part));
}

/** Reads each slot, drops those that say nothing or repeat another, and names and types the rest. */
export function columnsOf(
  slots: Slot[],
  samples: Sample<Element | Document>[],
  hints: ReadingHints,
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
    // A column that is the same in every sample may differ in other records, unless it is a link such as "Edit".
    const isUniform = filled.length > 2 && new Set(filled).size === 1;
    if (isUniform && (NAMES_AN_ACTION.test(hint) || (SAYS_AN_ACTION.test(filled[0]!) && isClickable(spec, samples))))
      continue;
    const counted = isCaptioned || spec.many || spec.regex ? undefined : countedThing(filled);
    const isFirst = !taken.has('title') && !slots.some((slot) => /title|name|headline/i.test(slot.hint));
    const given = counted?.word ?? hint;
    // A number that is a link is the record's identifier, even where it counts from 1.
    const isRank = isRowNumber({ name: given && fieldName(given), hint, spec, values }) && !isClickable(spec, samples);
    if (isRank || OF_THE_SEARCH.test(fieldName(given))) continue;
    const wanted = chooseName({ hint: given, spec }, filled, taken, isFirst);
    seen.add(JSON.stringify(values));
    const narrow = counted ? { ...spec, regex: counted.regex } : spec;
    const type = spec.many ? {} : inferType(wanted, present(textsIn(narrow, samples)), hints.region, hints.dateOrder);
    const optional = values.includes(null) ? { optional: true as const } : {};
    columns.push({
      name: claimName(wanted, taken),
      hint,
      values,
      spec: { ...(type.type ? narrow : spec), ...type, ...optional },
    });
  }
  return columns.filter((column) => !columns.some((inner) => onlyWraps(column, inner, samples))).slice(0, MOST_FIELDS);
}

export const specsOf = (columns: Column[]): Record<string, FieldSpec> =>
  Object.fromEntries(columns.map(({ name, spec }) => [name, inShort(spec)]));

/** The fields, key and detail link of rows, which may come from several pages. No row should be given twice. */
export function describeRows(rows: Sample[], headed: boolean, hints: ReadingHints): RowFields {
  const samples = rows.slice(0, MOST_SAMPLES);
  const taken = new Set<string>();
  const links = linksOf(samples, headed);
  const repeatsAddress = ({ spec }: Slot): boolean =>
    !headed && links.length > 0 && textsIn(spec, samples).every((text) => /^(https?:\/)?\/\S+$/.test(text ?? ''));
  const columns = columnsOf(
    slotsOf(samples, headed).filter((slot) => !repeatsAddress(slot)),
    samples,
    hints,
    taken,
  );
  const [page, file] = [false, true].map((isFile) => links.find((link) => link.spec && link.isFile === isFile));
  const linkSlots = [page && { hint: 'url', spec: page.spec! }, file && { hint: 'file', spec: file.spec! }];
  const addresses = columnsOf(present(linkSlots), samples, hints, taken);
  const [address] = addresses;
  const regex = address && lastingPart(present(address.values), hints.queries ?? []);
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
