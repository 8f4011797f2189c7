import { DisallowedError, StaleSessionError, failureError } from '../model/errors.js';
import type { Page } from '../model/page.js';
import { judgeFailedRequest, kindOf, learnWorkingRequests, pageInPlaceOfJson } from '../read/checks/failed-request.js';
import type { TaskScope } from './scope.js';

/** Throws if a request of the page's own has failed and matters. `isConvincing` says that the page shows all that was looked for. */
export function checkOwnRequests({ habits, outbox }: TaskScope, page: Page, isConvincing: boolean): void {
  learnWorkingRequests(page, habits);
  const url = pageInPlaceOfJson(page, habits);
  if (url) throw failureError({ url, message: `${url} answered with a page, where it has given JSON` });
  const { failure, disallowed } = page;
  const failed = failure ?? disallowed;
  if (!failed) return;
  const verdict = judgeFailedRequest(failed, !failure, isConvincing, habits);
  if (verdict === 'matters')
    throw failure ? failureError(failure) : new DisallowedError(failed.url, disallowed!.by, failed.message);
  const kind = kindOf(failed.url);
  if (verdict === 'ask again') {
    habits.requests.suspect.add(kind);
    throw new StaleSessionError(failed.message);
  }
  if (habits.requests.needless.has(kind)) return;
  habits.requests.needless.add(kind);
  outbox.warnings.push(`pages were read without a request of theirs, to ${failed.url}: ${failed.message}`);
}
