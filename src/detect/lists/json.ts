import { byJsonPath } from '../../read/json.js';
import type { Value } from '../../model/record.js';
import { specsOf, type ReadingHints, type RowFields } from './fields.js';
import { chooseKey } from './key.js';
import { claimName, fieldName } from './names.js';
import { present, shareOf, type Column } from './spec.js';
import { inferType } from './types.js';

const MOST_DEPTH = 5;
const MOST_FIELDS = 60;
const MOST_SAMPLES = 200;
const NAMES_A_TOTAL =
  /^(records|records_filtered|i_total_display_records|num_found|nb_hits|(.*_)?total(_(count|results?|records|hits|items|elements|rows|entries|size|num|value))?|(results?_|records?_|hits?_|row_)?count)$/;
const OF_THE_SEARCH = /^(score|rank|relevance|highlight.*|sort|index|row_?(num|number|no)|rn|typename)$/;

export interface JsonList {
  /** The JSONPath of each record. */
  rows: string;
  records: Value[];
}

const isObject = (value: Value): value is Record<string, Value> => typeof value === 'object' && value !== null;

type Steps = (string | number)[];

/** Everything in a value, with the steps that lead to it. An array is one value unless `isCells` says otherwise. */
function leavesOf(value: Value, isCells = (_names: Steps): boolean => false, names: Steps = []): [Steps, Value][] {
  if (!isObject(value) || names.length === MOST_DEPTH) return [[names, value]];
  if (Array.isArray(value))
    return isCells(names) ? value.map((cell: Value, at): [Steps, Value] => [[...names, at], cell]) : [[names, value]];
  return Object.entries(value).flatMap(([name, inner]) => leavesOf(inner, isCells, [...names, name]));
}

/** Grids often get a row as an array of cells, which is the record itself or its `cell`. */
const holdsCells = (names: Steps): boolean => names.length === 0 || /^(cells?|values|columns|row)$/.test(names.join());

const stepOf = (name: string | number): string =>
  typeof name === 'string' && /^[\p{L}_][\p{L}\d_]*$/u.test(name) ? `.${name}` : `[${JSON.stringify(name)}]`;
const pathOf = (names: Steps): string => `$${names.map(stepOf).join('')}`;

/** The array of a JSON response that the page shows as these rows. */
export function findJsonList(data: Value, rowTexts: string[]): JsonList | undefined {
  const shown = rowTexts.slice(0, 20).map((text) => text.toLowerCase());
  const lists = leavesOf(data).flatMap(([names, records]) => {
    if (!Array.isArray(records) || records.length < rowTexts.length) return [];
    if (!records.every(isObject)) return [];
    const texts = records
      .slice(0, 2000)
      .flatMap((record) => leavesOf(record, holdsCells).map(([, value]) => value))
      .filter((value) => typeof value === 'string' && value.length > 3) as string[];
    // Some responses carry markup for the page to paste in, which the page reads better than JSON does.
    if (shareOf(texts, (text) => /<\/\w+>/.test(text)) > 0.1) return [];
    const lower = texts.map((text) => text.toLowerCase());
    const isIn = (row: string, text: string): boolean =>
      (row.includes(text) && text.length > row.length / 10) || text.startsWith(row.replace(/\s*(…|\.{3})$/, ''));
    const match = shareOf(shown, (row) => lower.some((text) => isIn(row, text)));
    return match >= 0.9 ? [{ rows: `${pathOf(names)}[*]`, records }] : [];
  });
  return lists.sort((a, b) => JSON.stringify(b.records[0]).length - JSON.stringify(a.records[0]).length)[0];
}

/** The JSONPath of the number that counts all results. `least` is the least that it can be. */
export function findJsonTotal(data: Value, least: number, stated?: number): string | undefined {
  const totals = leavesOf(data).filter(([names, value]) => {
    const isNamed = [names.slice(-1), names.slice(-2)].some((last) => NAMES_A_TOTAL.test(fieldName(last.join(' '))));
    const count = isObject(value) ? NaN : Number(value);
    return isNamed && (stated === undefined ? count >= least : count === stated);
  });
  const [names] = totals.find(([each]) => /filtered|display/i.test(each.join())) ?? totals[0] ?? [];
  return names && pathOf(names);
}

/** The fields and key of JSON records. Numbers and booleans keep their own types. `shown` names an array's cells. */
export function describeJson(
  records: Value[],
  { region, dateOrder }: ReadingHints,
  shown: Record<string, (string | null)[]> = {},
): RowFields {
  const samples = records.slice(0, MOST_SAMPLES);
  const paths = new Map(
    samples.flatMap((record) => leavesOf(record, holdsCells).map(([names]) => [pathOf(names), names])),
  );
  const taken = new Set<string>();
  const columns = [...paths].flatMap(([select, names]): Column[] => {
    const values = samples.map((record) => byJsonPath(record, select)[0] ?? null).map((v) => (v === '' ? null : v));
    const isParent = [...paths.keys()].some((path) => path.startsWith(`${select}.`));
    if (isParent || names.some((name) => OF_THE_SEARCH.test(fieldName(String(name))) && name !== 'score')) return [];
    const texts = values.map((value) => (value === null || typeof value === 'string' ? value : JSON.stringify(value)));
    const isCell = typeof names.at(-1) === 'number';
    const isShownAs = (column: string): boolean =>
      shown[column]!.every((text, at) => text === (texts[at]?.trim() ?? null));
    const path = names.filter((name) => !/^(_source|attributes|properties|fields|node)$/.test(String(name))).join(' ');
    const hint = (isCell ? Object.keys(shown).find(isShownAs) : undefined) ?? path;
    const name = claimName(fieldName(hint), taken);
    const filled = present(values);
    const type = filled.every((value) => typeof value === 'string') ? inferType(name, filled, region, dateOrder) : {};
    const isMissing = values.some((value) => value === null || (Array.isArray(value) && value.length === 0));
    const spec = { select, ...(type.type === 'date' && type), ...(isMissing && { optional: true as const }) };
    return [{ name, hint, spec, values: texts }];
  });
  const kept = columns.slice(0, MOST_FIELDS);
  return {
    fields: specsOf(kept),
    key: chooseKey(
      kept,
      kept.find(({ name }) => /^(url|link|href|slug)$/.test(name)),
    ),
  };
}
