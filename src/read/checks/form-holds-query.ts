import { exactCount } from '../../model/finding.js';
import type { Doubt } from './check.js';
import type { SeenResults } from './seen.js';

const check = 'form-holds-query';

/** A form on a page of results must still show the query, unless this site's pages never do. */
export function formHoldsQuery({ current, form, earlier, habits }: SeenResults): Doubt | undefined {
  const where = `the form on page ${earlier.length + 1}`;
  const changed = form.find(({ state }) => state === 'changed');
  if (changed) {
    const advice = 'If the site limits a range, set `maxSpan`, `min` or `max` to fit';
    const message = `${where} shows ${changed.field} as "${changed.shown}", not "${changed.wanted}", so the site answered another query. ${advice}`;
    return { check, message, ifRepeated: 'gap' };
  }

  const [first] = earlier;
  const total = exactCount(current.total);
  const isVouchedFor = total !== undefined && total === exactCount(first?.total);
  // "Nothing found" often comes with a fresh form.
  if (current.rows.length === 0 || isVouchedFor) return undefined;
  const usual = first ? habits.laterPages : habits.firstPages;
  const reset = form.filter(({ state, field }) => state === 'reset' && (!first || first.keptFields.includes(field)));
  const lost = reset.find(({ field }) => usual.kept.has(field));
  const setting = lost ?? reset.find(({ field }) => !usual.reset.has(field));
  if (!setting) return undefined;
  const message = `${where} no longer shows ${setting.field} as "${setting.wanted}", so the site has lost or ignored the search`;
  return { check, message, ifRepeated: lost ? 'gap' : 'accept' };
}
