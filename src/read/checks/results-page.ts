import type { Check } from './check.js';
import { formHoldsQuery } from './form-holds-query.js';
import { learnClosingTags, pageIsWhole } from './page-is-whole.js';
import { exactCount, type SeenResults } from './seen.js';
import { steadyTotal } from './steady-total.js';
import { answerIsNew, showsSameAnswer, submitWasSent } from './submit-took-effect.js';

/** A script may rightly stop early on a page with no rows, or with all that its total counts. */
const resultsAreWhole: Check<SeenResults> = ({ current, habits }) => {
  const doubt = current.rows.length > 0 ? pageIsWhole(current.page, 'results', habits) : undefined;
  return doubt && exactCount(current.total) === current.rows.length ? { ...doubt, ifRepeated: 'accept' } : doubt;
};

/** What every page of results must pass before its rows are taken. */
export const RESULT_CHECKS: Check<SeenResults>[] = [
  submitWasSent,
  answerIsNew,
  formHoldsQuery,
  steadyTotal,
  resultsAreWhole,
];

/** Takes a page that has passed the checks as a sample of what is normal on its site. */
export function learnFromResults({ current, newRows, form, submission, earlier, habits }: SeenResults): void {
  const { page, rows, total } = current;
  const previous = earlier.at(-1);
  if (rows.length === 0) {
    if (page.errorReply) habits.emptyReplies.add(page.errorReply.body);
  } else {
    const usual = previous ? habits.laterPages : habits.firstPages;
    for (const { field, state } of form) (state === 'kept' ? usual.kept : usual.reset).add(field);
    if (page.hasClosingTags || !habits.closesMarkup.has('results')) learnClosingTags(page, 'results', habits);
  }
  const isAnsweredInPage = submission?.before !== undefined && page.exchanges.length === 0;
  if (isAnsweredInPage && !showsSameAnswer(submission.before, current)) habits.filtersInPage = true;
  if (previous) habits.fullPages.add(previous.newRows);
  habits.longestPage = Math.max(habits.longestPage, newRows);
  if (total && total.count > 0) habits.lowestTotal = Math.min(habits.lowestTotal, total.count);
}
