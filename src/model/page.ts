import type { HeaderMap, Reply, Request } from './http.js';
import type { Value } from './record.js';
import type { Snapshot } from './snapshot.js';

/** A document or data request that an action set off, and what came of it. */
export interface Exchange {
  request: Request;
  /** `page` is the document of a tab or window. */
  kind: 'page' | 'frame' | 'data';
  status?: number;
  headers?: HeaderMap;
  /** Kept only where someone has asked for it. */
  body?: Buffer;
  /** It was never sent: the page was given an earlier reply. */
  isLeftOut?: boolean;
  /** A script sent it, and has looked at neither the status nor the body of the reply. */
  isUnread?: boolean;
}

/** A request of a page's own that brought no usable answer. */
export interface FailedRequest {
  url: string;
  message: string;
  status?: number;
}

/** Some rows of a list: how many they are, and the sum of their hashes. */
export interface PassedRows {
  count: number;
  sum: number;
}

/** The pages that one proof of the short cut has found to read alike, and that are not yet in the archive. */
export interface ProofLog {
  name: string;
  pairs: { sent: Page; drawn: Page }[];
}

/**
 * What the site shows once an action has settled. It is data, with no tie to the session that made it:
 * `dom/stored-page.ts` gives its content as JSON, and reads that back.
 */
export interface Page {
  dom: Snapshot;
  status: number;
  headers: HeaderMap;
  /** An ISO time. */
  fetchedAt: string;
  /** The requests behind it, polling aside. */
  exchanges: Exchange[];
  /** All of the document as it was sent, if `dom` was parsed from that and no browser drew it. */
  markup?: string;
  /** The comparisons on whose strength the short cut took it as it was sent, or left some of its requests out. */
  proof?: ProofLog;
  /** The last `results.response` that the action brought. */
  json?: Value;
  /** Earlier pages of that response which the same action brought, as when an app fetches the next page ahead. */
  earlierJson?: Value[];
  /** A file that came in place of a page. Its body is empty unless a download was asked for. */
  file?: Reply;
  /** The file that a click on `results.export` brought from this page. */
  exported?: Reply;
  /** A request that failed, so what the page shows may be stale or falsely empty. */
  failure?: FailedRequest;
  /** A request that robots.txt or the scope ruled out. */
  disallowed?: FailedRequest & { by: 'robots' | 'scope' };
  /** The action's last data request, if that got status 200 and JSON that reports an error. */
  errorReply?: { url: string; body: string };
  /** The addresses of the scripts that loaded. */
  scripts?: string[];
  /** Whether markup that opens `<html>` or `<body>` also closes it. Unset where that cannot be told. */
  hasClosingTags?: boolean;
  /** It is in a window that the action opened. */
  isPopup?: boolean;
  /** Its scripts watch for scrolling, so more rows may come that way. */
  mayScroll?: boolean;
  /** Set once a list has grown long. `dom` lacks these rows, which earlier pages had and which have not changed. */
  passedRows?: PassedRows;
  /** It has `json` and an empty `dom`, so no sign and no pager can be seen on it. */
  isJsonOnly?: boolean;
}

/** What a page is read as. `level` is the place of an entry in the template's `detail`, from 0. */
export type PageKind = { kind: 'results' } | { kind: 'detail'; level: number } | { kind: 'crawled' };

/**
 * How long to wait for a page to change. `brief` waits only for what the last action is still known to be doing, such
 * as a long timer. `long` waits for as long as anything on the page is alive, up to the deadline.
 */
export type Patience = 'brief' | 'long';

/** Whether the action loaded a new document, rather than changing the one that was there. */
export function isNewDocument({ exchanges }: Page): boolean {
  return exchanges.some(({ kind }) => kind === 'page');
}
