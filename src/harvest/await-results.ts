import { NonRetryableError, RejectedError, RetryableError, StaleSessionError } from '../model/errors.js';
import { isNewDocument, type Page, type Patience } from '../model/page.js';
import type { Setting } from '../model/task.js';
import type { ResultPage } from '../read/results.js';
import { asksForPassword } from '../read/signs.js';
import { checkOwnRequests } from './own-requests.js';
import { notePage, type TaskScope } from './scope.js';

export const SIGNED_OUT = 'the site has signed the session out';

export interface Expectation {
  settings: Setting[];
  /** The signatures of what showed before the action, the earliest first. */
  before: string[];
  isFirstPage: boolean;
}

/** How long a page is worth watching for a better answer; undefined if it is final. */
function patienceFor(
  { template, session, isTrial }: TaskScope,
  current: ResultPage,
  expectation: Expectation,
): Patience | undefined {
  const { page, outcome, rows, total, isReady, signature } = current;
  const { response, cap } = template.results!;
  if (outcome.kind === 'signed out') return asksForPassword(page.dom) ? undefined : 'long';
  if (!isReady) return 'long';
  if (outcome.kind === 'unknown') {
    // An app that has all its rows already turns its pages with no response at all.
    const needsNoResponse = response !== undefined && !expectation.isFirstPage;
    const isExplained = page.failure !== undefined || page.status >= 400 || session.showsObstacle(page);
    // Many sites answer an audit's blank form with a plain page, and no evidence is lost by not watching that.
    const isPlainAudit = isTrial && isNewDocument(page) && page.exchanges.every(({ kind }) => kind === 'page');
    return needsNoResponse || isExplained || isPlainAudit ? 'brief' : 'long';
  }
  const mustShowAll = template.pages.kind === 'none' && cap === undefined;
  const lacksRows = mustShowAll && total !== null && total.count > rows.length;
  return outcome.kind !== 'rows' || lacksRows || expectation.before.includes(signature) ? 'brief' : undefined;
}

/** Old rows that stay up, or none, are no answer if the request for new ones was turned down. Some sites say "none" by 404. */
function throwIfTurnedDown({ gate, template }: TaskScope, page: Page, showsEmpty: boolean): void {
  const last = page.exchanges.findLast(({ request }) => gate.inScope(request.url));
  const status = last?.status ?? 0;
  if (!last || status < 400 || isNewDocument(page)) return;
  if (status === 404 && showsEmpty) return;
  if (status === 401 && template.login) throw new StaleSessionError(SIGNED_OUT);
  throw new RetryableError(`${last.request.url} answered ${status}`, { url: last.request.url, status });
}

/** Waits until the page that an action brought has a final outcome, and throws for those that are no answer at all. */
export async function awaitResults(scope: TaskScope, first: Page, expectation: Expectation): Promise<ResultPage> {
  const { session, reader, template } = scope;
  let current = reader.results(first, expectation.settings);
  for (;;) {
    const patience = patienceFor(scope, current, expectation);
    const later = patience && (await session.waitForChange(current.page, patience));
    if (!later) break;
    current = reader.results(later, expectation.settings);
  }

  const { page, outcome, rows, isReady, signature } = current;
  if (outcome.kind === 'signed out' || (page.status === 401 && template.login)) throw new StaleSessionError(SIGNED_OUT);
  if (outcome.kind === 'unknown' && session.showsObstacle(page))
    throw new StaleSessionError('the target of a `before` step has come back');
  const isUnchanged = expectation.before[0] === signature;
  const hasNewRows = rows.length > 0 && !isUnchanged;
  if (!hasNewRows) throwIfTurnedDown(scope, page, outcome.kind === 'empty' && !isUnchanged);
  checkOwnRequests(scope, page, hasNewRows);
  if (!isReady) throw new RetryableError(`\`ready\` (${template.results!.ready}) never showed`);
  if (outcome.kind === 'rejected') throw new RejectedError(`the site rejected the query: ${outcome.message}`);
  if (outcome.kind === 'download')
    throw new NonRetryableError(
      `the site answered with a file (${page.file!.url}), not with results. \`export: submit\` reads its rows`,
    );
  notePage(scope, 0, page);
  await session.highlight(rows.flatMap(({ element }) => element ?? []));
  return current;
}
