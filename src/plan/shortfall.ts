import type { QueryFinding } from '../model/finding.js';
import { exactTotal } from './cap.js';
import { figure } from '../model/figures.js';
import type { Tally } from './tally.js';

/** Why a query cannot be called complete, and by how many rows if that is known. */
export interface Shortfall {
  reason: string;
  missing?: number;
  /** Its figures come from the tally, and change as that grows. */
  counted?: boolean;
}

/** What a capped query lacks when no split can narrow it. */
export function unsplit(finding: QueryFinding): Shortfall | undefined {
  const { end, total, distinct, showsCappedSign, unusedPager } = finding;
  const exact = exactTotal(finding);
  const isAllShown = exact === distinct && distinct > 0 && !showsCappedSign;
  if (isAllShown && end !== 'unstable') return undefined;
  const missing = exact !== undefined && exact > distinct ? exact - distinct : undefined;
  const stated = total && { exact: '', over: 'over ', about: 'about ' }[total.precision] + figure(total.count);
  const shown = figure(distinct);
  if (end === 'unstable') {
    const held = stated && !isAllShown ? `${shown} of ${stated} were seen` : 'some may be lost';
    return { reason: `rows change places between pages and ${held}; add a split, or sort by a unique column`, missing };
  }
  if (unusedPager)
    return { reason: `has ${stated} and ${shown} were read; the page has a pager, so try \`${unusedPager}\``, missing };
  if (stated && exact !== distinct)
    return { reason: `has ${stated} and the site shows ${distinct > 0 ? shown : 'none'}; add a split`, missing };
  const cut = distinct > 0 ? `the site shows only the first ${shown}` : 'the site refuses it as too wide';
  return { reason: `${cut}; add a split` };
}

/** What the parts lack, beyond what their own gaps explain: they must reach the total and hold every key shown. */
export function shortfall(whole: QueryFinding | undefined, tally: Tally): Shortfall | undefined {
  const { held, unclaimed, losses } = tally;
  if (tally.proven || tally.checkedByParent) return undefined;
  const stated = whole?.total;
  const least = !stated || stated.precision === 'about' ? 0 : stated.count + (stated.precision === 'over' ? 1 : 0);
  const missing = least - held - losses.explained;
  if (stated && missing > 0) {
    const has = `${stated.precision === 'over' ? 'over ' : ''}${figure(stated.count)}`;
    const reason = `has ${has} and its parts hold ${figure(held)}; the rest have a value that the split does not reach, or one that changed during the run`;
    return { reason, missing, counted: true };
  }
  if (unclaimed <= losses.explained) return undefined;
  if (exactTotal(whole) === held && held > (whole?.distinct ?? 0)) return undefined;
  return { reason: `showed ${figure(unclaimed)} that none of its parts holds, so more like them may be missing` };
}
