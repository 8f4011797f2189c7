import { exactCount, type LateFlaw } from '../../model/finding.js';
import { childElements, closest } from '../../dom/tree.js';
import type { ResultPage } from '../results.js';
import type { Check } from './check.js';
import { formHoldsQuery } from './form-holds-query.js';
import { hasColumns, missingColumns } from './has-columns.js';
import { learnClosingTags, pageIsWhole } from './page-is-whole.js';
import type { SeenResults } from './seen.js';
import { steadyTotal } from './steady-total.js';
import { answerIsNew, answerIsOwn, learnAnswer, showsSameAnswer, submitWasSent } from './submit-took-effect.js';

function hasMarkupAfterRows({ rows }: ResultPage): boolean {
  const last = rows.at(-1)?.element;
  return last !== undefined && closest(last, (around) => childElements(around.parent!).at(-1) !== around) !== undefined;
}

/** A server's script may rightly stop early on a page with no rows, or once it is past all that its total counts. */
const resultsAreWhole: Check<SeenResults> = ({ current, habits }) => {
  const doubt = current.rows.length > 0 ? pageIsWhole(current.page, habits.closingTags) : undefined;
  const hasAllRows = doubt && exactCount(current.total) === current.rows.length && hasMarkupAfterRows(current);
  return hasAllRows ? { ...doubt, ifRepeated: 'accept' } : doubt;
};

/** What every page of results must pass before its rows are taken. */
export const RESULT_CHECKS: Check<SeenResults>[] = [
  submitWasSent,
  answerIsNew,
  answerIsOwn,
  formHoldsQuery,
  steadyTotal,
  resultsAreWhole,
  hasColumns,
];

/**
 * Takes a page that has passed the checks as a sample of what is normal on its site. Gives a flaw for the last row of an
 * earlier page that now turns out to have been cut off.
 */
export function learnFromResults(seen: SeenResults): LateFlaw[] {
  const { current, newRows, form, submission, earlier, habits } = seen;
  const { page, rows, total } = current;
  const previous = earlier.at(-1);
  if (rows.length === 0) {
    if (page.errorReply) habits.emptyReplies.add(page.errorReply.body);
  } else {
    const usual = previous ? habits.laterPages : habits.firstPages;
    for (const { field, state } of form) (state === 'kept' ? usual.kept : usual.reset).add(field);
  }
  const isAnsweredInPage = submission?.before !== undefined && page.exchanges.length === 0;
  if (isAnsweredInPage && !showsSameAnswer(submission.before, current)) habits.filtersInPage = true;
  for (const flaw of missingColumns(seen)) habits.missingColumns.add(flaw);
  learnAnswer(seen);
  if (previous) habits.fullPages.add(previous.newRows);
  habits.longestPage = Math.max(habits.longestPage, newRows);
  if (total && total.count > 0) habits.lowestTotal = Math.min(habits.lowestTotal, total.count);
  const last = rows.at(-1);
  return last ? learnClosingTags(page, habits.closingTags, current.signature, last.id) : [];
}
