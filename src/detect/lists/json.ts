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
  /^(records_filtered|i_total_display_records|num_found|nb_hits|(.*_)?total(_(count|results?|records|hits|items|elements|rows|entries|size|num|value))?|(results?_|records?_|hits?_|row_)?count)$/;
const OF_THE_SEARCH = /^(score|rank|relevance|highlight.*|sort|index|row_?(num|number|no)|rn|typename)$/;

export interface JsonList {
  /** The JSONPath of each record. */
  rows: string;
  records: Value[];
}

const isObject = (value: Value): value is Record<string, Value> => typeof value === 'object' && value !== null;

/** Everything in a value but what lies inside arrays, with the names that lead to it. */
function leavesOf(value: Value, names: string[] = []): [names: string[], value: Value][] {
  if (!isObject(value) || Array.isArray(value) || names.length === MOST_DEPTH) return [[names, value]];
  return Object.entries(value).flatMap(([name, inner]) => leavesOf(inner, [...names, name]));
}

const pathOf = (names: string[]): string =>
  `$${names.map((name) => (/^[\p{L}_][\p{L}\d_]*$/u.test(name) ? `.${name}` : `[${JSON.stringify(name)}]`)).join('')}`;

/** The array of a JSON response that the page shows as these rows. */
export function findJsonList(data: Value, rowTexts: string[]): JsonList | undefined {
  const shown = rowTexts.slice(0, 20).map((text) => text.toLowerCase());
  const lists = leavesOf(data).flatMap(([names, records]) => {
    if (!Array.isArray(records) || records.length < rowTexts.length) return [];
    if (!records.every((record) => isObject(record) && !Array.isArray(record))) return [];
    const texts = records
      .slice(0, 2000)
      .flatMap((record) => leavesOf(record).map(([, value]) => value))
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

/** The fields and key of JSON records. Numbers and booleans keep their own types. */
export function describeJson(records: Value[], { region, dateOrder }: ReadingHints): RowFields {
  const samples = records.slice(0, MOST_SAMPLES);
  const paths = new Map(samples.flatMap((record) => leavesOf(record).map(([names]) => [pathOf(names), names])));
  const taken = new Set<string>();
  const columns = [...paths].flatMap(([select, names]): Column[] => {
    const values = samples.map((record) => byJsonPath(record, select)[0] ?? null).map((v) => (v === '' ? null : v));
    const isParent = [...paths.keys()].some((path) => path.startsWith(`${select}.`));
    if (isParent || names.some((name) => OF_THE_SEARCH.test(fieldName(name)) && name !== 'score')) return [];
    const hint = names.filter((name) => !/^(_source|attributes|properties|fields|node)$/.test(name)).join(' ');
    const name = claimName(fieldName(hint), taken);
    const filled = present(values);
    const type = filled.every((value) => typeof value === 'string') ? inferType(name, filled, region, dateOrder) : {};
    const isMissing = values.some((value) => value === null || (Array.isArray(value) && value.length === 0));
    const spec = { select, ...(type.type === 'date' && type), ...(isMissing && { optional: true as const }) };
    const texts = values.map((value) => (value === null || typeof value === 'string' ? value : JSON.stringify(value)));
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
