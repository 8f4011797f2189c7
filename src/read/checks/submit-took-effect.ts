import { textOf } from '../../dom/text.js';
import type { ResultPage } from '../results.js';
import type { Doubt } from './check.js';
import { NOTICE_WORDS } from './notice.js';
import type { SeenResults } from './seen.js';

export const SUBMIT_WAS_SENT = 'submit-was-sent';

const RECENT_ANSWERS = 8;
/** After this many, a site is taken to give different searches the same rows. */
const MOST_TWIN_ANSWERS = 3;

const answerOf = ({ signature, total }: ResultPage): string => `${signature} ${total?.count}`;

export function showsSameAnswer(before: ResultPage | undefined, after: ResultPage): boolean {
  return before !== undefined && answerOf(before) === answerOf(after);
}

/** A submit that changed the fields, sent no request and changed no row was not sent. */
export function submitWasSent({ current, submission, habits }: SeenResults): Doubt | undefined {
  if (!submission?.before || !showsSameAnswer(submission.before, current)) return undefined;
  const { before, hasChangedFields, isReused, by } = submission;
  if (current.page.exchanges.length > 0) return undefined;
  // Rows that come from JSON stay the same while a script filters what is drawn.
  const isRedrawn = current.page.json !== undefined && textOf(before.page.dom.root) !== textOf(current.page.dom.root);
  const isExplained = !hasChangedFields || habits.filtersInPage || isRedrawn;
  if (isExplained && !isReused) return undefined;
  const message = `${by} sent no request and changed no row, so the search was not sent. Name the control that sends it in \`form.submit\``;
  return { check: SUBMIT_WAS_SENT, message, ifRepeated: 'gap' };
}

/** The rows that were there before the submit are no answer, and nor is an empty list drawn from an error. */
export function answerIsNew({ current, submission, habits }: SeenResults): Doubt | undefined {
  const check = 'answer-is-new';
  const { errorReply, exchanges } = current.page;
  if (!submission || exchanges.length === 0) return undefined;
  const hasRows = current.rows.length > 0;
  const isUnchanged = showsSameAnswer(submission.before, current);
  if (hasRows && !isUnchanged) return undefined;
  if (errorReply && !habits.emptyReplies.has(errorReply.body)) {
    const isSure = hasRows || NOTICE_WORDS.test(errorReply.body);
    return { check, message: `${errorReply.url} answered ${errorReply.body}`, ifRepeated: isSure ? 'gap' : 'accept' };
  }
  // Two queries may rightly give the same rows.
  const isSuspect = hasRows && submission.hasChangedFields;
  return isSuspect
    ? { check, message: 'the page shows the rows that it showed before the search', ifRepeated: 'accept' }
    : undefined;
}

function repeatsRecentAnswer({ current, search, habits }: SeenResults): boolean {
  if (search === undefined || current.rows.length === 0) return false;
  const twins = habits.recentAnswers.filter(({ answer }) => answer === answerOf(current));
  return twins.length > 0 && twins.every((twin) => twin.search !== search);
}

/** A site that keeps the search in the cookie, or behind a cache, may answer with the rows of the search before. */
export function answerIsOwn(seen: SeenResults): Doubt | undefined {
  if (seen.habits.twinAnswers >= MOST_TWIN_ANSWERS || !repeatsRecentAnswer(seen)) return undefined;
  const isVouchedFor = seen.form.length > 0 && seen.form.every(({ state }) => state === 'kept');
  const message = 'the page shows the rows of an earlier search';
  return isVouchedFor ? undefined : { check: 'answer-is-new', message, ifRepeated: 'accept' };
}

export function learnAnswer(seen: SeenResults): void {
  const { current, search, habits } = seen;
  if (search === undefined || current.rows.length === 0) return;
  if (repeatsRecentAnswer(seen)) habits.twinAnswers++;
  habits.recentAnswers = [{ search, answer: answerOf(current) }, ...habits.recentAnswers].slice(0, RECENT_ANSWERS);
}
