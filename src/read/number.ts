import { asciiDigits, withoutInvisibles } from '../model/characters.js';
import { hasDoubtfulMark, withoutFootnotes } from './footnotes.js';

const LONGEST_NUMBER = 400;
/** An accountant's negative, with its currency or percent sign inside the brackets or outside. */
const IN_BRACKETS = /^([^\d()]*)\(\s*([^()]*?)\s*\)([^\d()]*)$/;
const CURRENCY = /^(?:[A-Z]{0,3}\p{Sc}|[A-Z]{3}\s|人民币)\s*|\s*(?:\p{Sc}|\s[A-Z]{3}|元|円|%)$/gu;
const MYRIADS: Record<string, number> = { 万: 4, 萬: 4, 亿: 8, 億: 8 };
const patterns = new Map<string, RegExp>();

/** A number as the locale writes it: whole digits, then the fraction. */
function numberPattern(locale: string): RegExp {
  const known = patterns.get(locale);
  if (known) return known;
  const parts = new Intl.NumberFormat(locale, { numberingSystem: 'latn' }).formatToParts(12_345_678.9);
  const mark = (type: string): string => parts.find((part) => part.type === type)!.value;
  // Where a locale has digits of its own, its sites use either those or Western ones, each with their own marks.
  const own = new Intl.NumberFormat(locale).formatToParts(12_345_678.9);
  const marks = (type: string): string => mark(type) + own.find((part) => part.type === type)!.value;
  const group = /\s/.test(mark('group')) ? '\\s' : /['’]/.test(mark('group')) ? "['’]" : `[${marks('group')}]`;
  const inner = parts.filter(({ type }) => type === 'integer').at(-2)!.value.length;
  const grouped = `[1-9]\\d{0,2}(?:${group}\\d{${inner},3})*${group}\\d{3}`;
  const pattern = new RegExp(`(${grouped}(?!\\d)|\\d*)(?:[${marks('decimal')}](\\d+))?`, 'g');
  patterns.set(locale, pattern);
  return pattern;
}

/**
 * Reads a number strictly by its locale, with a currency or percent sign allowed. An integer too long for a double
 * stays text, to keep every digit. Anything else gives undefined.
 */
export function parseNumber(text: string, locale: string): number | string | undefined {
  if (text.length > LONGEST_NUMBER || hasDoubtfulMark(text)) return undefined;
  const plain = asciiDigits(withoutFootnotes(withoutInvisibles(text)).normalize('NFKC'))
    .replace(/[−–]/g, '-')
    .replace(IN_BRACKETS, '-$1$2$3')
    .replace(/^([^-]*\d)-$/, '-$1');
  const [, sign = '', rest = ''] = /^([+-]?)\s*(.*)$/s.exec(plain)!;
  const [, lateSign = '', digits = '', myriad = ''] = /^(-?)(.*?)\s?([万萬亿億]?)$/s.exec(rest.replace(CURRENCY, ''))!;
  const [match] = digits.matchAll(numberPattern(locale));
  if (!digits || match?.[0] !== digits || (sign && lateSign)) return undefined;
  const whole = (sign === '-' ? sign : lateSign) + (match[1]!.replace(/\D/g, '') || '0');
  const value = Number(`${whole}.${match[2] ?? 0}e${MYRIADS[myriad] ?? 0}`);
  return match[2] === undefined && !myriad && !Number.isSafeInteger(value) ? whole : value + 0;
}

/** The numbers in a text, as written. */
export function numbersIn(text: string, locale: string): string[] {
  return [...text.matchAll(numberPattern(locale))].map(([match]) => match).filter(Boolean);
}
