import type { HaltStatus } from './halt.js';
import type { Fields, HarvestedRecord } from './record.js';
import type { ArchivedPage, DetailRef, ProofPair } from './sources.js';
import type { RecordTask, Validators } from './task.js';

/** How many rows the site says match. "1,000+" is `over` 1,000; "about 1,000" proves nothing. */
export interface Total {
  count: number;
  precision: 'exact' | 'over' | 'about';
}

/** Numbers that people choose as limits. */
export function isRound(count: number): boolean {
  return count > 0 && count % 50 === 0;
}

/** What a failure looked like, already free of secrets. */
export interface Evidence {
  url: string;
  html: string;
  screenshotBase64?: string;
  steps: string[];
}

/** One distinct row of a query, as the planner needs it. */
export interface Sighting {
  key: string;
  /** The fields that splits name; under a `keywords` split, all of the row's fields. */
  fields: Fields;
}

export interface OptionsFinding {
  kind: 'options';
  options: string[];
}

export interface QueryFinding {
  kind: 'query';
  /**
   * - `whole`: read to its end, and nothing says that more exists.
   * - `capped`: the `capped` sign showed, the total exceeds the cap, or the rows reached the cap.
   * - `short`: paging twice ended short of the total, at `rows` rows: a cap that nobody declared.
   * - `unstable`: rows change places between pages, and further readings did not make up the count.
   */
  end: 'whole' | 'capped' | 'short' | 'unstable';
  total: Total | null;
  /** Rows in the longest reading, repeats included. */
  rows: number;
  pages: number;
  /** False if pages were left unread because of `whenCapped: 'stop'`. */
  pagedToEnd: boolean;
  /** In the order that the site first showed them. Empty if the template has no split. */
  seen: Sighting[];
  distinct: number;
  /** The `capped` sign showed. */
  showsCappedSign?: boolean;
  /** Equal for two queries whose first pages show the same rows. */
  signature?: string;
  /** A key came on two different pages. */
  hasRepeatsAcrossPages?: boolean;
  /** Whether its pages with rows end in closing tags. Unset where that cannot be told. */
  hasClosingTags?: boolean;
  /** On an audit: what the form's fields show when it opens, which is what they send if they are left alone. */
  openingValues?: [field: string, shown: string][];
  /** On a query that ended short: how the template could name the pager that its last page has. */
  unusedPager?: string;
}

/** The record was delivered, with its flaws if it has any. */
export interface RecordFinding {
  kind: 'record';
  /** A page or file of it could not be had. */
  hasFailed: boolean;
}

export interface Link {
  url: string;
  text: string;
  /** The words around the link. */
  context: string;
  /** Links of one paragraph, list or cell share a number. */
  block: number;
}

/** The status of a link to which no connection could be made. Like that of any dead link, it is over 400. */
export const NO_ANSWER = 1000;

export interface PageFinding {
  kind: 'page';
  /** Where redirects ended. */
  url: string;
  /** 304 means that the stored record and links still hold. */
  status: number;
  /** Under `NO_ANSWER`: the scheme, host and port that gave none, and what came instead. */
  unreachable?: { origin: string; reason: string };
  /** Such as `text/html`; empty if the site names none. */
  contentType: string;
  title: string | null;
  text: string | null;
  searchForms: number;
  /** Its words, if it read like a notice that the site cannot answer, also when it was asked for again. */
  notice?: string;
  /** Under `crawl.forms`, those that may be sent, as a task names them. */
  forms?: string[];
  links: Link[];
  validators: Validators;
  source?: DetailRef;
}

export interface SitemapFinding {
  kind: 'sitemap';
  pages: string[];
  sitemaps: string[];
}

/**
 * - `whole`: its results were read to their end. `partial`: it has more, or may have.
 * - `nothing`: it gave no links, or was not sent. `failed`: the site did not answer, which is a gap.
 */
export interface FormEnding {
  kind: 'whole' | 'partial' | 'nothing' | 'failed';
  note: string;
}

/** One step through a form of a crawl. It has `state` if another step follows, and else an `ending`. */
export interface CrawlFormFinding {
  kind: 'form';
  /** Those of the rows that it read. */
  links: Link[];
  queries: number;
  state?: string;
  ending?: FormEnding;
}

/** An address that robots.txt or the scope rules out. */
export interface Skip {
  url: string;
  reason: string;
}

export interface SkippedFinding extends Skip {
  kind: 'skipped';
}

/** The task ended without an answer, retries included. It is a gap. */
export interface FailedFinding {
  kind: 'failed';
  reason: string;
  evidence?: Evidence;
  /** The site has turned the query down, so it is not asked once more. */
  isRejected?: boolean;
}

/** The run cannot go on, and the task stays open. */
export interface HaltFinding {
  kind: 'halt';
  status: HaltStatus;
  reason: string;
  evidence?: Evidence;
}

/** How a task ended. */
export type Finding =
  | OptionsFinding
  | QueryFinding
  | RecordFinding
  | PageFinding
  | SitemapFinding
  | CrawlFormFinding
  | SkippedFinding
  | FailedFinding;

/** A page as it was fetched, kept only when an output is a WARC file. */
export interface Capture {
  url: string;
  /** The address of the page that it led to or gave data for. */
  page?: string;
  method: string;
  status: number;
  headers: Record<string, string>;
  bodyBase64: string;
  at: string;
}

/** A flaw that came to light after its record had been delivered. */
export interface LateFlaw {
  rowId: string;
  flaw: string;
}

/** What a task hands over as it goes. Each is committed in one transaction, and may arrive twice. */
export interface Batch {
  /** New to the run, as far as the task knew. */
  records: HarvestedRecord[];
  /** Rows whose details and files are left to tasks of their own. */
  deferred?: RecordTask[];
  /** The keys of records that this task has delivered, and that have turned out not to exist. */
  withdrawn?: string[];
  /** What the query's first page says, for progress. */
  total?: Total;
  lateFlaws?: LateFlaw[];
  warnings?: string[];
  skipped?: Skip[];
  captures?: Capture[];
  pages?: ArchivedPage[];
  proofs?: ProofPair[];
}

export const exactCount = (total: Total | null | undefined): number | undefined =>
  total?.precision === 'exact' ? total.count : undefined;
