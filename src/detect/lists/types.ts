import { parseDate, type Region } from '../../read/date.js';
import { parseNumber } from '../../read/number.js';
import type { PageRegion } from './region.js';
import { escapeRegex, type FieldMap } from './spec.js';

const LEAST_SAMPLES = 3;
const NO_VALUE = /^[-–—]+$/;
const NAMES_A_CODE =
  /(^|_)(id|no|nr|num|number|nummer|num[eé]ro|n[uú]mero|ref|reference|code|zip|postcode|postal|plz|phone|tel|fax|isbn|issn|sku|version|section|year)(_|$)|[号號码碼]/;
const NAMES_A_QUANTITY =
  /(^|_)(amount|price|cost|fee|total|count|quantity|qty|value|votes|ratings?|reviews|score|population|salary|pages|age|weight|height|depth|length|area|speed|elevation|number_of|betrag|preis|anzahl|montant|prix|precio|importe)(_|$)|金额|价格|数量|金額|価格/;

/** Formats in one group differ only in the order of day and month. */
const NUMERIC_DATES = [
  ['yyyy-MM-dd'],
  ['yyyy/M/d'],
  ['yyyy.M.d'],
  ['yyyy年M月d日'],
  ['M/d/yyyy', 'd/M/yyyy'],
  ['M-d-yyyy', 'd-M-yyyy'],
  ['d.M.yyyy'],
];
const WORDED_DATES = ['MMMM d, yyyy', 'MMMM d yyyy', 'd MMMM yyyy', 'd. MMMM yyyy', 'd-MMMM-yyyy'];

/** A date in figures, anywhere in a text. */
export const DATE_PATTERN = String.raw`\d{4}[-/.年]\d\d?[-/.月]\d\d?日?|\d\d?[-/.]\d\d?[-/.]\d{4}`;

/**
 * The one format that fits every value. A time without a zone stays text, since the site's zone is not known.
 * `order` is a format that the site is known to use, which settles 01/02/2024.
 */
export function dateFormatOf(values: string[], region: Region, order?: string): string | undefined {
  if (!values.every((value) => value.length <= 40 && /\d{4}/.test(value))) return undefined;
  const fits = (format: string): boolean => values.every((value) => parseDate(value, format, region));
  const isPadded = values.every((value) => !/(?<!\d)\d(?!\d)/.test(value));
  for (const group of NUMERIC_DATES) {
    const fitting = group.filter(fits);
    if (fitting.length === 0) continue;
    const format = fitting.length === 1 ? fitting[0] : fitting.find((each) => each[0] === order?.[0]);
    return isPadded ? format?.replace(/M+/, 'MM').replace(/d+/, 'dd') : format;
  }
  const hasWords = values.every((value) => /\p{L}/u.test(value));
  const worded = hasWords ? [...WORDED_DATES, 'PPP'].find(fits) : undefined;
  // Either width reads both short and long names, but a form may be filled in the format that the results show.
  const hasLongName = values.some((value) => /\p{L}{5}|ju(ne|ly|ni|li)/iu.test(value));
  return hasLongName ? worded : worded?.replace('MMMM', 'MMM');
}

function isQuantity(name: string, values: string[], { locale, showsDecimalPoint }: PageRegion): boolean {
  if (NAMES_A_CODE.test(name) && !name.includes('number_of')) return false;
  if (values.some((value) => typeof parseNumber(value, locale) !== 'number' || /^[0+]\d|^\(/.test(value))) return false;
  // 1.226 is a thousand in much of the world, and a page that does not name its language may be from there.
  const dotted = values.filter((value) => value.includes('.'));
  const isInDoubt = locale === 'en-US' && !showsDecimalPoint;
  if (isInDoubt && dotted.length > 0 && dotted.every((value) => /^\D*[1-9]\d{0,2}\.\d{3}\D*$/.test(value)))
    return false;
  return NAMES_A_QUANTITY.test(name) || values.some((value) => /\d[.,]\d|\p{Sc}|%|^-\d/u.test(value));
}

/** The type that every sample agrees on; none where there is any doubt, since text can never fail to parse. */
export function inferType(name: string, samples: string[], region: PageRegion, dateOrder?: string): FieldMap {
  const values = samples.filter((value) => !NO_VALUE.test(value));
  if (values.length < LEAST_SAMPLES) return {};
  if (
    values.every(
      (value) => /^\d{4}-\d\d-\d\dT[\d:.]+(Z|[+-]\d\d:\d\d)$/.test(value) && parseDate(value, undefined, region),
    )
  )
    return { type: 'date' };
  const format = dateFormatOf(values, region, dateOrder);
  if (format) return format === 'yyyy-MM-dd' ? { type: 'date' } : { type: 'date', format };
  return isQuantity(name, values, region) ? { type: 'number' } : {};
}

/** For values such as "1,204 ratings": the word after the number, and a pattern that leaves it out. */
export function countedThing(values: string[]): { word: string; regex: string } | undefined {
  const words = values.map((value) => /^\d[\d,.]* (\p{L}{3,20})$/u.exec(value)?.[1]);
  const stems = new Set(words.map((word) => word?.replace(/s$/, '')));
  const [stem] = stems;
  if (!stem || stems.size > 1 || values.length < LEAST_SAMPLES) return undefined;
  return { word: words.find((word) => word !== stem) ?? stem, regex: String.raw`([\d,.]+) ${escapeRegex(stem)}` };
}
