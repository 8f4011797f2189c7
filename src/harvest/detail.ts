import { NonRetryableError, StaleSessionError } from '../model/errors.js';
import type { Page } from '../model/page.js';
import type { Fields } from '../model/record.js';
import type { Setting } from '../model/task.js';
import { describeDoubt, doubtsOf } from '../read/checks/check.js';
import { DETAIL_CHECKS, learnFromDetail } from '../read/checks/detail-page.js';
import { BARE_PAGES_RETRIED } from '../read/checks/looks-like-record.js';
import type { DetailPage } from '../read/detail.js';
import { asksForPassword, isSignedOut, notFoundReason } from '../read/signs.js';
import { SIGNED_OUT } from './await-results.js';
import { checkOwnRequests } from './own-requests.js';
import { Retries } from './retry.js';
import { notePage, type TaskScope } from './scope.js';

export interface DetailRequest {
  level: number;
  settings: Setting[];
  /** What the row and the record's earlier pages gave. */
  known: Fields;
  /** The row's id, if it means anything beyond its query. */
  rowId: string | undefined;
  /** Brings the page. `isFresh` is set once an attempt has raised a doubt. */
  open(isFresh: boolean): Promise<Page>;
  /** The last copy of the page, for a site that answers that it still holds. */
  stored?: DetailPage;
}

/** Waits for as long as a script may still fill a blank. */
async function awaitDetail(
  { session, reader, template }: TaskScope,
  first: Page,
  { level, settings }: DetailRequest,
): Promise<DetailPage> {
  let current = reader.detail(first, level, settings);
  while (current.blanks.length > 0 && !notFoundReason(current.page)) {
    const { page, isBare, missing } = current;
    const isExplained = page.failure !== undefined || (template.login !== undefined && asksForPassword(page.dom));
    const later = await session.waitForChange(page, isBare && missing.length > 0 && !isExplained ? 'long' : 'brief');
    if (!later) break;
    current = reader.detail(later, level, settings);
  }
  return current;
}

function throwIfSessionStale(
  { template, session, habits, gate }: TaskScope,
  { page, level, isBare }: DetailPage,
): void {
  const profile = habits.details[level]!;
  // Some sites leave their frame off detail pages, so there the sign's absence counts only once it has been seen.
  const lacksSign = isSignedOut(page, template.login) && page.status !== 404;
  const isSure = profile.showsSignedIn || page.status === 401 || (lacksSign && asksForPassword(page.dom));
  if (lacksSign && isSure) throw new StaleSessionError(SIGNED_OUT);
  profile.showsSignedIn ||= !lacksSign && !page.isPopup && !notFoundReason(page);
  if (isBare && session.showsObstacle(page)) throw new StaleSessionError('the target of a `before` step has come back');
  // Under `login`, redirects may pass through any host, so where they end is checked here.
  if (template.login && /^https?:/.test(page.dom.url)) gate.checkScope(page.dom.url);
}

/** Asks for a detail page until the checks believe it, or throws. */
export function harvestDetail(scope: TaskScope, request: DetailRequest): Promise<DetailPage> {
  const { template, habits, outbox } = scope;
  const { level, known, rowId } = request;
  const profile = habits.details[level]!;
  const retries = new Retries(scope);
  return retries.run(async () => {
    const opened = await request.open(retries.isFresh);
    if (opened.status === 304 && request.stored) return request.stored;
    const current = await awaitDetail(scope, opened, request);
    const { page, missing, isBare } = current;
    throwIfSessionStale(scope, current);
    const notFound = notFoundReason(page);
    if (notFound) retries.raise([{ check: 'is-found', message: notFound, ifRepeated: 'accept' }]);
    if (notFound) throw new NonRetryableError(notFound);
    checkOwnRequests(scope, page, missing.length === 0);
    notePage(scope, level + 1, page);
    if (scope.settings.headed) await scope.session.highlight(current.sources);

    const seen = { current, known, template, habits };
    const doubts = doubtsOf(DETAIL_CHECKS, seen);
    if (isBare && missing.length > 0 && profile.pages === 0) {
      const { suggestDetailRepairs } = await import('../detect/lists/repair.js');
      outbox.warnings.push(...suggestDetailRepairs(page.dom, template.details[level]!.fields));
      const gap = doubts.find(({ ifRepeated }) => ifRepeated === 'gap');
      if (gap && !retries.isFresh && ++profile.barePages > BARE_PAGES_RETRIED)
        throw new NonRetryableError(describeDoubt(gap));
    }
    retries.raise(doubts);
    if (!scope.isTrial) outbox.lateFlaws.push(...learnFromDetail(seen, rowId));
    return current;
  });
}
