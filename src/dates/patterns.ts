import { namesOf, plainText } from './names.js';
import { isToken, piecesOf, unitOf, type CalendarName, type Piece, type Token } from './tokens.js';

/** A format as an expression over `plainText`, with a named group for each unit. */
export interface Pattern {
  expression: RegExp;
  tokens: Token[];
}

const ORDINAL = String.raw`(?:st|nd|rd|th|er|re|eme|e|\.?o|°)?`;
const WORDED = ['d MMMM y', 'd. MMMM y', 'd MMMM, y', 'd-MMM-y', 'MMMM d, y', 'MMMM d y'];
const YEAR_FIRST = ['y-M-d', 'y/M/d', 'y.M.d', 'y年M月d日'];
const ISO_TIMES = ['HH:mm', 'HH:mm:ss', 'HH:mm:ss.S', 'HH:mm:ss,S'].flatMap((time) => [time, `${time}X`]);
const ISO_MOMENTS = ISO_TIMES.flatMap((time) => [`yyyy-MM-dd'T'${time}`, `yyyy-MM-dd ${time}`]);
const TIMES = ['H:mm', 'H:mm:ss', 'h:mm a', 'h:mm:ss a', 'a h:mm', 'a h:mm:ss'];
const compiled = new Map<string, Pattern[]>();

const escaped = (text: string): string => text.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&');

/** Any of these names, with or without dots and spaces, as in "p. m." */
function anyOf(names: Iterable<string>): string {
  const longestFirst = [...new Set(names)].filter(Boolean).sort((a, b) => b.length - a.length);
  return `(?:${longestFirst.map((name) => Array.from(name, escaped).join('[. ]{0,2}')).join('|')})\\.?`;
}

function isNumeric(piece: Piece | undefined): boolean {
  if (!isToken(piece)) return false;
  return /[MLe]/.test(piece.letter) ? piece.width <= 2 : /[ydHhKkmsS]/.test(piece.letter);
}

function digitsOf({ letter, width }: Token, touchesNumber: boolean): string {
  // With nothing between two numbers, as in yyyyMMdd, only their widths part them.
  if (touchesNumber && width > 1) return `\\d{${width}}`;
  if (letter === 'S') return '\\d{1,9}';
  return letter === 'y' ? '\\d{1,4}' : '\\d{1,2}';
}

function compile(pieces: Piece[], locale: string, calendar: CalendarName): Pattern {
  const names = namesOf(locale, calendar);
  const tokens = pieces.filter(isToken);
  const era = `(?<era>${anyOf(names.eras.keys())})`;
  const words: Record<string, () => string> = {
    month: () => anyOf([...names.months.keys(), ...namesOf(locale, 'gregory').months.keys()]),
    weekday: () => anyOf(names.weekdays.keys()),
    half: () => anyOf(names.halves.keys()),
    offset: () => String.raw`z|[+-]\d\d(?::?\d\d)?`,
  };

  function sourceOf(piece: Piece, at: number): string {
    const [before, after] = [-1, 1].map((step) => isNumeric(pieces[at + step]));
    if (!isToken(piece)) {
      const text = plainText(piece);
      if (text === ' ') return before && after ? ' ' : ' ?';
      return ` ?${Array.from(text.replaceAll(' ', ''), escaped).join(' ?')} ?`;
    }
    const unit = unitOf(piece);
    if (unit === 'era') return ` ?(?:${era})? ?`;
    if (!isNumeric(piece)) return ` ?(?<${unit}>${words[unit]!()}) ?`;
    const number = `(?<${unit}>${digitsOf(piece, before! || after!)})`;
    if (unit === 'year' && !tokens.some(({ letter }) => letter === 'G')) return `(?:${era} ?)?${number}`;
    if (piece.isOrdinal) return `${number}${ORDINAL}\\.?`;
    return unit === 'day' ? number + ORDINAL : number;
  }

  return { expression: new RegExp(`^${pieces.map(sourceOf).join('')}$`), tokens };
}

/** How the platform writes a date in this locale, as a format. */
function formatOf(locale: string, options: Intl.DateTimeFormatOptions): string {
  const tokens: Record<string, string> = { year: 'y', day: 'd', weekday: 'EEEE', era: 'G' };
  const parts = new Intl.DateTimeFormat(locale, { ...options, numberingSystem: 'latn' }).formatToParts(0);
  const formats = parts.map(({ type, value }) => {
    if (type === 'month') return /^\d+$/.test(value) ? 'M' : 'MMMM';
    return tokens[type] ?? value.replaceAll("'", "''").replace(/[a-z]+/gi, "'$&'");
  });
  return formats.join('');
}

/** The ways to write a day that can mean only one thing to a reader in this locale. */
function dayFormats(locale: string, calendar: CalendarName): string[] {
  const figures = formatOf(locale, { year: 'numeric', month: 'numeric', day: 'numeric', calendar: 'gregory' });
  const order = figures.replace(/'[^']*'|[^yMd]/g, '');
  // Figures between dots have the day first everywhere, so they are not read where the month comes first.
  const inOrder = { dMy: ['d/M/y', 'd-M-y', 'd.M.y'], Mdy: ['M/d/y', 'M-d-y'] }[order] ?? [];
  const styles = (['medium', 'long', 'full'] as const).flatMap((dateStyle) =>
    [calendar, 'gregory'].map((each) => formatOf(locale, { dateStyle, calendar: each })),
  );
  return [...new Set([...YEAR_FIRST, figures, ...inOrder, ...styles, ...WORDED])];
}

/** `P` stands for any of the locale's ways to write a day, and `p` for a time. */
function expand(format: string, locale: string, calendar: CalendarName): Piece[][] {
  let choices: Piece[][] = [[]];
  for (const piece of piecesOf(format)) {
    const letter = isToken(piece) ? piece.letter : '';
    let ways: Piece[][] = [[piece]];
    if (letter === 'P') ways = dayFormats(locale, calendar).map(piecesOf);
    if (letter === 'p') {
      const joints = format.includes('Pp') ? [' ', ', ', " 'at' "] : [''];
      ways = joints.flatMap((joint) => TIMES.map((time) => piecesOf(joint + time)));
    }
    choices = choices.flatMap((start) => ways.map((way) => [...start, ...way]));
  }
  return choices;
}

/** The patterns of a format, or with none those of ISO and the locale, the likeliest first. */
export function patternsOf(format: string | undefined, locale: string, calendar: CalendarName): Pattern[] {
  const key = `${locale} ${calendar} ${format ?? ''}`;
  if (!compiled.has(key)) {
    const choices = (format ? [format] : ['P', ...ISO_MOMENTS]).flatMap((each) => expand(each, locale, calendar));
    compiled.set(
      key,
      choices.map((pieces) => compile(pieces, locale, calendar)),
    );
  }
  return compiled.get(key)!;
}
