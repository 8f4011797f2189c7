import type { Element } from 'domhandler';
import type { DisallowedError, RetryableError } from '../model/errors.js';
import type { HeaderMap, Reply, Request } from '../model/http.js';
import type { Evidence } from '../model/finding.js';
import type { Value } from '../model/record.js';
import type { Snapshot } from '../model/snapshot.js';
import type { Setting, Validators } from '../model/task.js';
import type { Locator } from '../template/template.js';

/** A document or data request that an action set off, and what came of it. */
export interface Exchange {
  request: Request;
  /** `page` is the document of a tab or window. */
  kind: 'page' | 'frame' | 'data';
  status?: number;
  headers?: HeaderMap;
  /** Kept only where someone has asked for it. */
  body?: Buffer;
}

/** What the site shows once an action has settled. */
export interface View {
  page: Snapshot;
  status: number;
  headers: HeaderMap;
  /** The last `results.response` that the action brought. */
  json?: Value;
  /** Earlier pages of it that the same action brought, as when an app fetches the next page ahead. */
  earlierJson?: Value[];
  /** A file that came in place of a page. Its body is empty unless a download was asked for. */
  file?: Reply;
  /** Polling aside. */
  exchanges: Exchange[];
  /** A request of the page's own that failed, so what it shows may be stale or falsely empty. */
  trouble?: RetryableError;
  /** A request of the page's own that robots.txt ruled out. */
  disallowed?: DisallowedError;
  /** It is in a window that the action opened. */
  isPopup?: boolean;
  /** Its scripts watch for scrolling, so more rows may come that way. */
  mayScroll?: boolean;
  /** No page was drawn: `json` came by plain HTTP. */
  isReplayed?: boolean;
}

/** All that the harvester would make of a view. Two views with one digest give the same records. */
export interface Digest {
  text: string;
  hasRecords: boolean;
  /** The fields, or other things looked for, that it lacks. */
  blanks: string[];
}

/** How the harvester reads one kind of page, so that the short cut can compare the engines by it. */
export interface Reader {
  step: string;
  digest(view: View): Digest;
}

/** Finds what to click. It is a function because the page may have to move to the browser first. */
export type Finder = (view: View) => Element | undefined;

export interface Search {
  start: string;
  settings: Setting[];
  /** Opens the form anew and keeps to the browser, as when an earlier reading raised doubt. */
  careful: boolean;
}

export interface Searched {
  view: View;
  /** What was there before the form was filled and on the way, if the results may have replaced it in place. */
  before?: View[];
  /** The form was not opened anew, so `before` shows another query's results. */
  isReused?: boolean;
}

export interface Visit {
  url: string;
  referer?: string;
  validators?: Validators;
  /** Keeps to the browser. */
  careful?: boolean;
}

/**
 * `brief` waits only for what the last action is still known to be doing, such as a long timer.
 * `long` waits for as long as anything on the page is alive, up to the deadline.
 */
export type Patience = 'brief' | 'long';

/** The sign-in or a `before` step has lapsed, or the short cut cannot go on. The query is redone. */
export class StaleSessionError extends Error {}

/** One visitor: its cookies and its proxy. It serves one task at a time, since servers keep the search in the cookie. */
export interface Session {
  /** Gives the session to a task, whose signal then aborts whatever it does. */
  begin(signal: AbortSignal): void;
  search(search: Search, reader: Reader): Promise<Searched>;
  options(search: Search, field: string): Promise<string[]>;
  /** Turns a page of the results. */
  turn(find: Finder, reader: Reader): Promise<View>;
  /** Asks again for a page of the results that failed to load. */
  reopen(url: string): Promise<View>;
  /** Scrolls the results on, past `last` but by less than a screen beyond it. Gives nothing at the end. */
  scroll(last: Finder, box?: Locator): Promise<View | undefined>;
  /** Opens a page beside the results, which stay as they are. */
  visit(visit: Visit, reader: Reader): Promise<View>;
  /** Clicks something that has no address, on the results or on the page last visited. */
  click(find: Finder, on: View, expects: 'page' | 'file'): Promise<View>;
  /** Leaves whatever a click opened, and gives what is now where the results were. */
  backToResults(): Promise<View>;
  download(visit: Visit): Promise<Reply>;
  /** The view after its next change, or nothing if no more is to be expected. */
  linger(view: View, patience: Patience): Promise<View | undefined>;
  /** Outlines elements of the last view, for a person who is watching. */
  highlight(view: View, elements: Element[]): Promise<void>;
  /** Whether a view shows again what a `before` step had got out of the way. */
  showsObstacle(view: View): boolean;
  evidence(): Promise<Evidence | undefined>;
  /** Resolves when a person has closed the window. */
  windowClosed(): Promise<void>;
  /** Forgets the pages that are open, after a failure. Cookies stay. */
  reset(): Promise<void>;
  close(): Promise<void>;
}
