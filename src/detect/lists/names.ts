import { shareOf, variety, type Slot } from './spec.js';
import { DATE_PATTERN } from './types.js';

const WORDED_DATE = String.raw`\p{L}+\.? \d\d?, \d{4}|\d\d?\.? \p{L}+ \d{4}`;
const DATE = new RegExp(String.raw`^\W?(${DATE_PATTERN}|${WORDED_DATE})([ T,]+\d\d?:\d\d.{0,12})?\W?$`, 'u');

/** What all the values of a field may look like, and the names that suit them. */
const KINDS: [pattern: RegExp, names: string[]][] = [
  [DATE, ['date', 'other_date']],
  [/^\d\d?:\d\d(:\d\d)?( ?[ap]\.?m\.?)?$/i, ['time']],
  [/^\p{Sc} ?[\d.,]+$|^[\d., ]+\p{Sc}$/u, ['price', 'amount']],
  [/^\S+@\S+\.\w+$/, ['email']],
  [/^(1[5-9]|20)\d\d$/, ['year']],
  [/^\W*by \p{Lu}/u, ['byline']],
  [/^\S+\.(pdf|docx?|xlsx?|zip)$/i, ['file_name']],
  [/^-?[\d.,]+$/, ['number', 'figure']],
];

/** A header as it reads however the table is sorted. */
export const withoutArrows = (header: string): string => header.replace(/\s*[▲▼△▽▴▾↑↓⇅↕]+$/, '') || header;

/** A header, caption or property as a field's name: "Permit no." gives `permit_no`. */
export function fieldName(hint: string): string {
  const words = hint
    .normalize('NFKC')
    .replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2')
    .toLowerCase()
    .replace(/#/g, ' no ')
    .replace(/['’]/g, '')
    .match(/[\p{L}\p{N}\p{M}]+/gu);
  const name = words?.slice(0, 5).join('_').slice(0, 40) ?? 'field';
  return /^\d/.test(name) ? `field_${name}` : name;
}

/** Names for values that the site gives none, the most fitting first. */
function namesByContent(values: string[], mayBeTitle: boolean): string[] {
  const all = (pattern: RegExp): boolean => values.every((value) => pattern.test(value));
  const kind = KINDS.find(([pattern]) => all(pattern));
  if (kind) return kind[1];
  if (all(/^(?=.*\d)[\w[#][\w./,:\]-]*$/))
    return variety(values) === 1 ? ['id', 'code', 'reference'] : ['code', 'reference'];
  const isWorded = shareOf(values, (value) => /\p{L}/u.test(value)) > 0.8;
  const isLong = values.join('').length / values.length > 80;
  return [
    ...(mayBeTitle && isWorded && variety(values) > 0.7 ? ['title'] : []),
    ...(isLong ? ['description', 'summary'] : []),
    ...(!isLong && values.length >= 8 && variety(values) < 0.4 ? ['category', 'label'] : []),
    'text',
    'details',
    'note',
  ];
}

/** The site's own name for a field. If there is none, or it is a class that another field has, its values name it. */
export function chooseName({ hint, spec }: Slot, values: string[], taken: Set<string>, mayBeTitle: boolean): string {
  const own = hint ? fieldName(hint) : undefined;
  const isCaptioned = spec.column !== undefined || spec.label !== undefined;
  if (own && !taken.has(own)) return own;
  if (own && spec.attr === 'href') return `${own}_url`;
  if (own && isCaptioned) return own;
  const names = namesByContent(values, mayBeTitle);
  return names.find((name) => !taken.has(name)) ?? own ?? names[0]!;
}

/** Takes `name`, or the first of `name_2`, `name_3` and so on that is free. */
export function claimName(name: string, taken: Set<string>): string {
  let free = name;
  for (let count = 2; taken.has(free); count++) free = `${name}_${count}`;
  taken.add(free);
  return free;
}
