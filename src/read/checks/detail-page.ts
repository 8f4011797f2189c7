import type { LateFlaw } from '../../model/finding.js';
import { isFromSite } from '../fields.js';
import { agreesWithRow, learnAgreement } from './agrees-with-row.js';
import { describeDoubt, type Check } from './check.js';
import { addToProfile } from './detail-profile.js';
import { hasOtherLayout, looksLikeRecord, marksOf } from './looks-like-record.js';
import { learnClosingTags, pageIsWhole } from './page-is-whole.js';
import type { SeenDetail } from './seen.js';

/** The layout is taken as known after this many pages. */
const CONFIRMING_PAGES = 3;
const MOST_UNCONFIRMED = 1000;

const detailIsWhole: Check<SeenDetail> = ({ current, habits }) =>
  pageIsWhole(current.page, habits.details[current.level]!.closingTags);

/** What every detail page must pass before its values are taken. */
export const DETAIL_CHECKS: Check<SeenDetail>[] = [looksLikeRecord, agreesWithRow, detailIsWhole];

/**
 * Takes a page that has passed the checks as a sample of what is normal. Gives a flaw for each earlier page that was
 * believed for want of anything to compare it with, and now turns out to be cut off, no record, or another one.
 */
export function learnFromDetail(seen: SeenDetail, rowId: string | undefined): LateFlaw[] {
  const { current, template, habits } = seen;
  const { page, level, blanks, missing } = current;
  const profile = habits.details[level]!;
  const ofCutPages = learnClosingTags(page, profile.closingTags, rowId ?? page.dom.url, rowId);
  const fromSite = Object.values(template.details[level]!.fields).filter(isFromSite).length;
  const isThin = missing.length > 0 && blanks.length * 2 >= fromSite;
  if (isThin && profile.pages < CONFIRMING_PAGES) {
    profile.barePages++;
    if (rowId && profile.unconfirmed.length < MOST_UNCONFIRMED)
      profile.unconfirmed.push({ rowId, url: page.dom.url, blanks, marks: marksOf(current) });
    return ofCutPages;
  }

  const ofOtherRecords = learnAgreement(seen, rowId);
  addToProfile(profile, current);
  const earlier = profile.pages >= CONFIRMING_PAGES ? profile.unconfirmed.splice(0) : [];
  const ofOtherLayouts = earlier
    .filter((each) => hasOtherLayout(profile, each.blanks, each.marks))
    .map((each) => {
      const message = `${each.url} lacks ${each.blanks.join(', ')}, and does not look like the other records' pages`;
      return { rowId: each.rowId, flaw: `detail page: ${describeDoubt({ check: 'looks-like-record', message })}` };
    });
  return [...ofCutPages, ...ofOtherRecords, ...ofOtherLayouts];
}
