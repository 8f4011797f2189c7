import { textBeside } from './captions.js';
import { wordsOf, type FormControl } from './fields.js';
import { plain, wordPattern } from '../wording.js';

const LOWER = wordPattern(
  'from|start|begin|beginning|since|after|min(?:imum)?|low(?:est|er)?|earliest|between|gte?|(?:start|from|begin|min)[a-z]+|datefrom',
  'von|ab|du|de|debut|depuis|desde|inicio|inicial|dal?|van|vanaf|od|fran|от|с|开始|起始|起|从|自|最低|最小|開始',
);
const UPPER = wordPattern(
  'to|end|ending|until|till|through|thru|before|max(?:imum)?|high(?:est|er)?|upper|latest|and|lte?|(?:end|to|max)(?:date|year|price)|dateto',
  'bis|au|a|fin|jusqu|hasta|ate|final|al|tot|do|до|по|结束|截止|止|至|到|最高|最大|終了',
);
const JOINER = /^(?:[-–—~～〜]+|to|and|through|bis|au|a|al|tot|至|到|から):?$/;

const isOrdered = ({ domain }: FormControl): boolean => domain === 'date' || domain === 'number';

function listsNumbers({ options }: FormControl): boolean {
  return options.length > 2 && options.slice(1).every(({ text }) => /\d/.test(text));
}

function isRange(from: FormControl, to: FormControl): boolean {
  if (from.kind !== to.kind || from.purpose || to.purpose) return false;
  if (from.kind === 'select' ? !listsNumbers(from) || !listsNumbers(to) : from.kind !== 'text') return false;
  const between = textBeside(to.backing ?? to.element, 'prev');
  const isJoined = JOINER.test(plain(between.text)) && !between.apart;
  // A dash also stands between the parts of one date or telephone number.
  const areParts = /^[-–]$/.test(between.text) && (!(isOrdered(from) || isOrdered(to)) || from.kind === 'select');
  // "First year" and "Last year" make a range, as "First name" and "Last name" do not.
  const areEnds =
    isOrdered(from) && to.domain === from.domain && /\bfirst\b/.test(wordsOf(from)) && /\blast\b/.test(wordsOf(to));
  return (LOWER.test(wordsOf(from)) && UPPER.test(wordsOf(to))) || areEnds || (isJoined && !areParts);
}

/** Neighbouring fields that are the two ends of one range. What either end tells of its domain holds for both. */
export function pairRanges(fields: FormControl[]): [from: FormControl, to: FormControl][] {
  const shown = fields.filter(({ kind }) => kind !== 'hidden');
  const ranges: [FormControl, FormControl][] = [];
  for (const [index, from] of shown.entries()) {
    const to = shown[index + 1];
    if (!to || ranges.at(-1)?.[1] === from || !isRange(from, to)) continue;
    const telling = [from, to].find(({ dateFormat }) => dateFormat) ?? [from, to].find(isOrdered);
    for (const end of telling ? [from, to] : []) {
      end.domain = telling?.domain ?? end.domain;
      if (telling?.dateFormat) end.dateFormat ??= telling.dateFormat;
    }
    ranges.push([from, to]);
  }
  return ranges;
}
