import { escapeRegex, present, variety, type Column } from './spec.js';

const NAMES_AN_ID =
  /(^|_)(id|uuid|guid|no|nr|number|nummer|num[eé]ro|n[uú]mero|ref|reference|code|key|doi|isbn|sku|aktenzeichen)$|^(id|no|ref)_|[编編序番证案文]号/;
const NAMES_A_SHARED_CODE =
  /zip|post|phone|tel|fax|country|state|area|type|status|category|class|page|year|house|street|of_/;
const NAMES_A_PLACE_IN_LIST = /^(no|nr|s_no|sr_no|sl_no|row|rank|pos|position|index|n|序号|項番|field|text)?$/;
const SESSION_PARAMETER = /sess|^sid$|token|^cf(id|token)$|^utm_/i;

/** Whether values count the rows of a page, which says nothing of a record. */
function counts(values: (string | null)[]): boolean {
  const numbers = values.map((value) => Number(/^\D?(\d+)\D?$/.exec(value ?? '')?.[1]));
  const steps = numbers.filter((number, at) => number === numbers[at - 1]! + 1).length;
  return numbers.every(Number.isInteger) && numbers[0]! <= 1 && steps >= Math.max(1, values.length * 0.6);
}

export const isRowNumber = ({ name, values }: Column): boolean => NAMES_A_PLACE_IN_LIST.test(name) && counts(values);

const isUnique = ({ values, spec }: Column): boolean => !spec.many && !values.includes(null) && variety(values) === 1;

/**
 * A pattern for the part of an address that stays the same, if the rest depends on the search or the session.
 * Null if it does depend on them and no part will do.
 */
export function lastingPart(addresses: string[], queries: string[]): string | null | undefined {
  const urls = present(addresses.map((address) => URL.parse(address)));
  const valuesOf = (name: string): (string | null)[] => urls.map(({ searchParams }) => searchParams.get(name));
  const names = [...(urls[0]?.searchParams.keys() ?? [])];
  const isPassing = (name: string): boolean =>
    SESSION_PARAMETER.test(name) ||
    (/^(pos|position|rank|index|idx|i|n|hit|row|offset)$/i.test(name) && counts(valuesOf(name))) ||
    /^(q|query|search|page|highlight|from|back|return\w*|\w+_filters)$/i.test(name) ||
    valuesOf(name).some((value) => queries.includes(value?.toLowerCase() ?? ''));
  if (!names.some(isPassing) && !/;jsessionid/i.test(addresses[0] ?? '')) return undefined;
  if (variety(addresses.map((address) => address.replace(/[?;#].*/, ''))) === 1) return '^[^?;#]+';
  const id = names.find((name) => !isPassing(name) && variety(valuesOf(name)) === 1);
  return id ? `[?&]${escapeRegex(id)}=([^&#]+)` : null;
}

/**
 * The field that identifies a record. A title or a name may be unique in the samples and not in the database, and a
 * key that is too coarse loses records, so only identifiers and addresses qualify.
 */
export function chooseKey(columns: Column[], address?: Column): string | undefined {
  const unique = columns.filter((column) => column !== address && isUnique(column) && !column.spec.attr);
  const isCode = ({ values, spec }: Column): boolean =>
    !spec.type && values.every((value) => /^[\w./#-]{1,40}( [\w./-]+)?$/.test(value!));
  const codes = unique.filter((column) => isCode(column) && !NAMES_A_SHARED_CODE.test(column.name));
  const isNumbered = ({ values }: Column): boolean => values.every((value) => /\d/.test(value!));
  const isSerial = (column: Column): boolean =>
    isNumbered(column) &&
    column.values.every((value) => /[a-z]/i.test(value!) && /\d{2}/.test(value!) && !value!.includes(' '));
  const hasAddress = address !== undefined && isUnique(address);
  const inAddress = ({ values }: Column): boolean =>
    hasAddress && values.every((value, at) => address.values[at]!.includes(value!));
  const named = codes.filter(({ name }) => NAMES_AN_ID.test(name));
  const key =
    [...named, ...codes.filter(isNumbered)].find(inAddress) ??
    named.find((column) => column.name === 'id' || column === columns[0]) ??
    (hasAddress ? address : undefined) ??
    codes.find((column) => (column === columns[0] || named.includes(column)) && isSerial(column)) ??
    codes.find(
      (column) =>
        column === columns[0] && column.values.length > 5 && column.values.every((value) => /^\d{3,}$/.test(value!)),
    );
  return key?.name;
}
