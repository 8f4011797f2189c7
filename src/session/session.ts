import type { Element } from 'domhandler';
import type { Route } from '../gate/routes.js';
import type { Evidence } from '../model/finding.js';
import type { Reply, Request } from '../model/http.js';
import type { Page, PassedRows, Patience } from '../model/page.js';
import type { Setting, Validators } from '../model/task.js';
import type { Purpose } from '../read/digest.js';
import type { Form, Locator } from '../template/template.js';

/** Finds what to click. It is a function because the session may first have to draw the page anew. */
export type Finder = (page: Page) => Element | undefined;

/** Which ways the box of a grid is scrolled. */
export type Directions = 'both' | 'sideways';

export interface Search {
  start: string;
  /** With none, `start` is itself the list of results. */
  form: Form | undefined;
  settings: Setting[];
  /** Nothing may be carried over from earlier searches, because an earlier attempt raised a doubt. */
  isFresh: boolean;
  /** With nothing found there is often nothing for `form.after` to act on, so on such a page its steps are optional. */
  hasRows?: (page: Page) => boolean;
}

export interface SearchResult {
  page: Page;
  /** The form as it opened, if it was opened for this search. */
  opened?: Page;
  /** The form just before it was submitted. */
  filled?: Page;
  /** The pages that showed before and while the form was filled, if the results came into that same document. */
  before?: Page[];
  /** The form on the last query's results was used again, so `before` shows that query's rows. */
  isReused?: boolean;
  hasChangedFields?: boolean;
  /** Such as `clicking the button "Search"`. */
  submittedBy?: string;
  /** The fields that were set through a script of the page, which may have ignored them. */
  scripted?: string[];
  /** What the submit itself sent. */
  requests?: Request[];
}

export interface Visit {
  url: string;
  purpose: Purpose;
  referer?: string;
  validators?: Validators;
  /** Whether to read the body of a file that comes in place of the page. */
  keepsFile?: (head: Omit<Reply, 'body'>) => boolean;
  /** As in a search. */
  isFresh?: boolean;
}

/**
 * One visitor, with its cookies and its proxy. It makes pages, and knows nothing of records. It serves one task at a
 * time, since servers keep the search in the cookie.
 */
export interface Session {
  /** Gives the session to a task, whose signal then aborts whatever it does. */
  begin(signal: AbortSignal): void;
  search(search: Search): Promise<SearchResult>;
  options(search: Search, field: string): Promise<string[]>;
  /** Turns a page of the results. */
  turn(find: Finder): Promise<Page>;
  /** Asks again for a page of the results that failed to load. */
  reopen(url: string): Promise<Page>;
  /** Scrolls the results on, past `last` but by less than a screen beyond it. Gives nothing at the end. */
  scroll(last: Finder, box?: Locator): Promise<Page | undefined>;
  /**
   * The page of results that is showing, with the rows and columns that scrolling their box draws. Gives nothing if that
   * adds none. Its `exchanges` are those of the scrolling. A session that draws every row at once needs no such method.
   */
  sweep?(page: Page, directions: Directions): Promise<Page | undefined>;
  /**
   * Leaves elements of the results out of later pages, for as long as none of them changes. Those pages then have `rows`
   * as their `passedRows`. Gives false if the elements are no longer as `page` has them.
   */
  passRows?(page: Page, elements: Element[], rows: PassedRows): Promise<boolean>;
  /** Opens a page beside the results, which stay as they are. */
  visit(visit: Visit): Promise<Page>;
  /**
   * Clicks something that has no address, on the results or on the page last visited. A new document that a click on
   * the results asks for opens beside them. `purpose` is what that document would be read for.
   */
  click(find: Finder, on: Page, expects: 'page' | 'file', purpose?: Purpose): Promise<Page>;
  /** Leaves whatever a click opened, and gives what is now where the results were. */
  backToResults(): Promise<Page>;
  download(url: string, referer?: string, validators?: Validators): Promise<Reply>;
  /** The page after its next change, or nothing if no more is to be expected. */
  waitForChange(page: Page, patience: Patience): Promise<Page | undefined>;
  /** Outlines elements of the last page, for a person who is watching. */
  highlight(elements: Element[]): Promise<void>;
  /** Whether a page shows again what a `before` step had got out of the way. */
  showsObstacle(page: Page): boolean;
  evidence(): Promise<Evidence | undefined>;
  /** Resolves when a person has closed the window. */
  windowClosed(): Promise<void>;
  /** Forgets the pages that are open, after a failure. Cookies stay. */
  reset(): Promise<void>;
  close(): Promise<void>;
}

/** Where a harvester gets its sessions from. */
export interface SessionFactory {
  open(route: Route): Session;
  /** A browser session with no short cut, for pages that the template does not describe. */
  openPlain?(route: Route): Session;
  /** For each kind of step, whether plain HTTP took it over, or why not. */
  shortCuts(): Record<string, string>;
  close(): Promise<void>;
}
