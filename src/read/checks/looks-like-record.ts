import type { Element } from 'domhandler';
import { childElements } from '../../dom/tree.js';
import { BARE_DETAIL } from '../../model/record.js';
import type { DetailPage } from '../detail.js';
import { isFromSite } from '../fields.js';
import type { Doubt } from './check.js';
import { layoutLacked, marksIn, usualFields, type DetailProfile } from './detail-profile.js';
import { noticeIn } from './notice.js';
import type { SeenDetail } from './seen.js';

const check = 'looks-like-record';
/** A page that lacks more than this share of the usual layout is some other kind of page. */
const MOST_LACKED = 0.6;
/** Until a page has fitted, the template is the likelier fault, and only this many bare pages are asked for again. */
export const BARE_PAGES_RETRIED = 3;

export const marksOf = ({ page }: DetailPage): Set<string> => marksIn(childElements(page.dom.root)[0] as Element);

const lacksHalf = (blanks: string[], expected: string[]): boolean =>
  expected.length > 0 && expected.filter((name) => blanks.includes(name)).length * 2 >= expected.length;

/** Whether a page lacks half of the usual fields, and the layout around them too. */
export function hasOtherLayout(profile: DetailProfile, blanks: string[], marks: Set<string>): boolean {
  return lacksHalf(blanks, usualFields(profile)) && (layoutLacked(profile, marks) ?? 0) > MOST_LACKED;
}

/** A page that lacks what the others have is asked for again. Then it is a record with blanks, or a notice and so a gap. */
export function looksLikeRecord({ current, template, habits }: SeenDetail): Doubt | undefined {
  const { page, level, blanks, missing, isBare } = current;
  if (blanks.length === 0) return undefined;
  const profile = habits.details[level]!;
  const { fields } = template.details[level]!;
  const fromSite = Object.keys(fields).filter((name) => isFromSite(fields[name]!));
  const expected = profile.pages > 0 ? usualFields(profile).filter((name) => fromSite.includes(name)) : fromSite;
  const isThin = isBare || lacksHalf(blanks, expected);
  const marks = isThin ? marksOf(current) : undefined;
  const hasUsualLayout = marks !== undefined && (layoutLacked(profile, marks) ?? 1) <= 1 - MOST_LACKED;

  const notice = isThin && !hasUsualLayout ? noticeIn(page.dom) : undefined;
  if (notice) return { check, message: `${page.dom.url} shows a notice: "${notice}"`, ifRepeated: 'gap' };
  if (missing.length === 0) return undefined;
  if (isBare && blanks.length > 1 && !hasUsualLayout)
    return { check, message: `${page.dom.url} ${BARE_DETAIL}`, ifRepeated: 'gap' };
  const message = `${page.dom.url} lacks ${missing.join(', ')}`;
  if (marks && hasOtherLayout(profile, blanks, marks)) {
    const advice = 'If such pages are records, mark those fields `optional: true`';
    return {
      check,
      message: `${message}, and does not look like the other records' pages. ${advice}`,
      ifRepeated: 'gap',
    };
  }
  const isFirstBlank = (name: string): boolean => profile.filled.get(name) === profile.pages;
  const isOdd = profile.pages > 0 ? missing.some(isFirstBlank) : isThin && profile.barePages < BARE_PAGES_RETRIED;
  return isOdd ? { check, message, ifRepeated: 'accept' } : undefined;
}
