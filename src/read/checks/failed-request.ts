import { mediaType } from '../../model/http.js';
import type { FailedRequest, Page } from '../../model/page.js';
import type { SiteHabits } from './habits.js';

const MOST_KINDS = 10_000;

/** Requests that differ only in their query or their numbers are of one kind. */
export const kindOf = (url: string): string => url.replace(/[?#].*/s, '').replace(/\d+/g, '0');

export function learnWorkingRequests({ exchanges, scripts = [], failure }: Page, { requests }: SiteHabits): void {
  const answered = exchanges.filter(({ kind, status }) => kind !== 'page' && status !== undefined && status < 400);
  for (const url of [...answered.map(({ request }) => request.url), ...scripts]) {
    if (url !== failure?.url && requests.working.size < MOST_KINDS) requests.working.add(kindOf(url));
  }
}

/**
 * Learns which of the site's addresses give JSON, and gives one that has now answered with a page, as in an outage. The
 * query counts too, since one script may serve both.
 */
export function pageInPlaceOfJson({ exchanges, dom }: Page, { requests }: SiteHabits): string | undefined {
  const origin = URL.parse(dom.url)?.origin;
  for (const { kind, request, status, headers = {}, isUnread } of exchanges) {
    if (kind !== 'data' || request.method !== 'GET' || status !== 200 || isUnread) continue;
    if (new URL(request.url).origin !== origin) continue;
    const shape = request.url.replace(/\d+/g, '0');
    const type = mediaType({ headers });
    if (type === 'text/html' && requests.json.has(shape)) return request.url;
    if (type.endsWith('json') && requests.json.size < MOST_KINDS) requests.json.add(shape);
  }
  return undefined;
}

/**
 * A request of a page's own that failed or was ruled out is taken to matter, unless it never works and pages are whole
 * without it, as with a broken counter. `isConvincing` says that the page shows all that was looked for.
 */
export function judgeFailedRequest(
  failed: FailedRequest,
  isDisallowed: boolean,
  isConvincing: boolean,
  { requests }: SiteHabits,
): 'matters' | 'ask again' | 'needless' {
  const kind = kindOf(failed.url);
  if (requests.working.has(kind)) return 'matters';
  if (requests.needless.has(kind)) return 'needless';
  if (!isConvincing || failed.status === 429) return 'matters';
  return isDisallowed || requests.suspect.has(kind) ? 'needless' : 'ask again';
}
