import { asciiDigits } from '../model/characters.js';
import type { Total } from '../model/finding.js';
import type { Field } from '../template/template.js';
import { textsOf, type Item, type ReadContext } from './fields.js';
import { numbersIn, parseNumber } from './number.js';

const ABOUT =
  /(\b(about|approx\w*|around|roughly|estimated|circa|ca|etwa|ungefähr|environ|unos|cerca de|ongeveer)\.?|[~≈约約])\s*$/i;
const ESTIMATED = /estimat|approx|geschätzt|estimé|估计/i;
const OVER = /(\b(more than|over|mehr als|plus de|más de|mais de|oltre|più di|meer dan)|über|>|超过|超過)\s*$/i;
const AT_LEAST = /(\b(at least|mindestens|au moins|al menos)|≥|至少)\s*$/i;

/** The total that a page states, or what is wrong with the way that the template reads it. */
export function readTotal(field: Field, root: Item, context: ReadContext): Total | { problem: string } | null {
  for (const text of textsOf({ ...field, type: field.type ?? 'number' }, root, context).map(asciiDigits)) {
    const match = field.regex ? new RegExp(field.regex, 'd').exec(text) : undefined;
    if (match === null) continue;
    const [from, to] = match?.indices?.[1] ?? match?.indices?.[0] ?? [0, text.length];
    const part = text.slice(from, to);
    const numbers = numbersIn(part, context.locale);
    if (numbers.length === 0) continue;
    const count = parseNumber(numbers[0]!, context.locale);
    if (numbers.length > 1 || typeof count !== 'number' || !Number.isInteger(count)) {
      return {
        problem: `\`total\` reads "${part}", which is not one whole number in ${context.locale}; narrow it with \`regex\``,
      };
    }
    const at = from + part.indexOf(numbers[0]!);
    const before = text.slice(0, at);
    const after = text.slice(at + numbers[0]!.length);
    if (AT_LEAST.test(before) || /^\s*(or more|[件条]?以上)/i.test(after))
      return { count: count - 1, precision: 'over' };
    if (OVER.test(before) || /^\s*[+余多]/.test(after)) return { count, precision: 'over' };
    return {
      count,
      precision:
        ABOUT.test(before) ||
        ESTIMATED.test(before.slice(-30) + after.slice(0, 25)) ||
        /^\s?([万亿]|[kKM]\b)/.test(after)
          ? 'about'
          : 'exact',
    };
  }
  return null;
}
