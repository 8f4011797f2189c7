// Finds the record that a person means by the words of its key.
import type { Database } from 'better-sqlite3';
import { canonical } from '../frontier/identity.js';
import { asciiDigits, withoutInvisibles } from '../model/characters.js';
import { UsageError } from '../model/halt.js';
import type { Value } from '../model/record.js';
import { parseDate } from '../read/date.js';
import { parseNumber } from '../read/number.js';
import { isStored, storedKeys } from '../store/versions.js';
import { didYouMean } from '../template/nearest.js';
import { fieldsOf, keyOf, type Template } from '../template/template.js';

const MOST_NAMED = 5;
/** The search for a near miss is slow, so it looks at no more keys than this. */
const MOST_COMPARED = 20_000;

const textOf = (value: Value): string => (typeof value === 'string' ? value : JSON.stringify(value ?? undefined)) ?? '';

/** A key's values, one text for each field. */
const wordsOf = (key: string): string[] => (JSON.parse(key) as Value[]).map(textOf);
const quoted = (words: string[]): string => words.map((word) => JSON.stringify(word)).join(' ');

/** Without what people leave out or add unawares: case, spaces, leading zeros, and the scheme and last slash of an address. */
function loosely(text: string): string {
  return asciiDigits(withoutInvisibles(text).normalize('NFKC'))
    .toLowerCase()
    .replace(/\s+/g, '')
    .replace(/^https?:\/\/|\/$/g, '')
    .replace(/(?<![\d.,])0+(?=\d)/g, '');
}

/** A word as its field would have stored it. */
function storedValue(word: string, name: string, template: Template): Value {
  const { type, format, calendar } = fieldsOf(template)[name]!;
  const { locale, timezone, results } = template;
  if (word === '') return null;
  if (!results) return canonical(word)?.href ?? word;
  if (type === 'number') return parseNumber(word, locale) ?? word;
  if (type === 'date') return parseDate(word, format, { locale, timezone, calendar }) ?? word;
  return word;
}

function wordForEachField(typed: string[], template: Template): string[] {
  const names = keyOf(template);
  if (names.length === 0)
    throw new UsageError(
      `${template.name} has no \`key\`, so its records have no names and no versions. Set \`results.key\`, or find a record with \`deepcrawl search\``,
    );
  if (names.length === 1) return [typed.join(' ').trim()];
  if (typed.length === names.length) return typed.map((word) => word.trim());
  throw new UsageError(
    `the key of ${template.name} is ${names.join(', ')}, so give ${names.length} values in that order, not ${typed.length}. Put quotes round one that has spaces`,
  );
}

/** The stored key that the words give exactly, or else the only one that is like them. */
export function findKey(db: Database, scope: string, template: Template, typed: string[]): string {
  const names = keyOf(template);
  const words = wordForEachField(typed, template);
  const values = words.map((word, at) => storedValue(word, names[at]!, template));
  const exact = JSON.stringify(values);
  if (isStored(db, scope, exact)) return exact;

  const spellings = words.map((word, at) => [loosely(word), loosely(textOf(values[at]!))]);
  const alike = new Set<string>();
  const others: string[][] = [];
  for (const key of storedKeys(db, scope)) {
    const parts = wordsOf(key);
    if (parts.length !== words.length) continue;
    if (parts.every((part, at) => spellings[at]!.includes(loosely(part)))) alike.add(key);
    else if (others.length < MOST_COMPARED) others.push(parts);
  }
  // A field of JSON may hold a number with no `type` to say so.
  const asTyped = [...alike].filter((key) => quoted(wordsOf(key)) === quoted(words));
  const found = asTyped.length > 0 ? asTyped : [...alike];
  if (found.length === 1) return found[0]!;
  if (found.length > 1) {
    const some = found.slice(0, MOST_NAMED).map((key) => quoted(wordsOf(key)));
    throw new UsageError(`${quoted(words)} may be ${some.join(' or ')}. Give the key exactly`);
  }
  const known = others.map((parts) => parts.join(' '));
  const example = others[0] ? ` One of its keys is ${quoted(others[0])}.` : '';
  const hint = didYouMean(words.join(' '), known) || example;
  throw new UsageError(
    `${template.name} has no record whose ${names.join(', ')} is ${quoted(words)}.${hint} \`deepcrawl search\` finds a record by any of its words`,
  );
}
