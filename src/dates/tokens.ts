/** A run of one letter in a date format, such as `MMM`. `do` is an ordinal: 1st. */
export interface Token {
  letter: string;
  width: number;
  isOrdinal: boolean;
}

/** A token, or fixed text. */
export type Piece = Token | string;

export const EPOCH = 'epoch-ms';

export const CALENDARS = ['gregory', 'buddhist', 'roc', 'japanese', 'persian', 'islamic-umalqura'] as const;
export type CalendarName = (typeof CALENDARS)[number];

const PIECE = /''|'((?:[^']|'')*)'?|([a-zA-Z])(\2*)(o?)|[^a-zA-Z']+/g;
const UNITS: Record<string, string> = {
  G: 'era',
  y: 'year',
  M: 'month',
  L: 'month',
  d: 'day',
  E: 'weekday',
  e: 'weekday',
  a: 'half',
  H: 'hour',
  h: 'hour',
  K: 'hour',
  k: 'hour',
  m: 'minute',
  s: 'second',
  S: 'fraction',
  X: 'offset',
  x: 'offset',
  P: 'date',
  p: 'time',
};

export const isToken = (piece: Piece | undefined): piece is Token => typeof piece === 'object';

export const unitOf = ({ letter }: Token): string => UNITS[letter]!;

export function piecesOf(format: string): Piece[] {
  return [...format.matchAll(PIECE)].map(([whole, quoted, letter, repeats, ordinal]) => {
    if (letter) return { letter, width: 1 + repeats!.length, isOrdinal: ordinal === 'o' };
    return (quoted ?? whole).replaceAll("''", "'");
  });
}

/** The letters of a format's tokens, one for each. */
export function lettersOf(format: string): string {
  return piecesOf(format)
    .filter(isToken)
    .map(({ letter }) => letter)
    .join('');
}

/** What is wrong with a date format, if anything is. */
export function formatProblem(format: string): string | undefined {
  if (format === EPOCH) return undefined;
  const letters = lettersOf(format);
  if (format.replace(/'[^']*'/g, '').includes('%')) return 'must use tokens such as yyyy-MM-dd, not %Y-%m-%d';
  if (/[YD]/.test(letters))
    return `must write the year as yyyy and the day as dd: ${format.replaceAll('Y', 'y').replaceAll('D', 'd')}`;
  if (letters.includes('m') && !/[HhKk]/.test(letters))
    return `must write the month as MM, since mm is the minute: ${format.replaceAll('m', 'M')}`;
  const unknown = letters.split('').find((letter) => !UNITS[letter]);
  if (unknown) return `has the letter ${unknown}, which is no date token; put fixed text in single quotes`;
  if (/[Hk]/.test(letters) && letters.includes('a'))
    return `cannot have AM or PM on a 24-hour clock: ${format.replace(/[Hk]/g, 'h')}`;
  if (/[hK]/.test(letters) && !letters.includes('a'))
    return `cannot tell morning from afternoon: add \`a\` for AM or PM, or write ${format.replace(/[hK]/g, 'H')}`;
  return undefined;
}

/** What keeps a format from giving a date when text is read by it. */
export function readingProblem(format: string): string | undefined {
  const problem = formatProblem(format);
  if (problem || format === EPOCH) return problem;
  const units = piecesOf(format.replace(/P+/, 'y M d').replace(/p+/, 'H m s')).filter(isToken).map(unitOf);
  const repeated = units.find((unit, at) => units.indexOf(unit) !== at);
  if (repeated) return `has the ${repeated} twice; the month is MM and the minute is mm`;
  if (!units.includes('year'))
    return 'has no year, and none is ever assumed. Join the year on with xpath=concat(...), or leave the field as text';
  if (units.includes('day') && !units.includes('month')) return 'has a day and no month';
  if (units.includes('hour') && !units.includes('day')) return 'has a time and no day';
  return undefined;
}
