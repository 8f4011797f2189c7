import type { Template } from '../../template/template.js';
import { newDetailProfile, type DetailProfile } from './detail-profile.js';
import { Trait } from './trait.js';

/** The form fields that pages of results have been seen to keep, and those that they come back without. */
export interface FormHabits {
  kept: Set<string>;
  reset: Set<string>;
}

/** What the files of one field have been like. */
export interface FileProfile {
  binaries: number;
  texts: number;
  pdfEndMark: Trait;
  /** For each record whose file was refused, how often the sign-in has been renewed for it. */
  renewals: Map<string, number>;
  /** For each way of refusing a file, the records for which renewing did not help. */
  sealed: Map<string, Set<string>>;
}

/** What the believed pages of one site have shown to be normal there. The checks compare each new page with it. */
export interface SiteHabits {
  /** Once the form has been filled in, a page without it is a passing fault and no mistake in the template. */
  hasFilledForm: boolean;
  /** What each form field shows when the form opens. */
  openingValues: Map<string, string>;
  /** For each field that is known to have an effect, what a search without it asked and was told. */
  printsWithout: Map<string, string>;
  firstPages: FormHabits;
  laterPages: FormHabits;
  /** The first pages of the latest searches, and how often two searches have rightly given the same. */
  recentAnswers: { search: string; answer: string }[];
  twinAnswers: number;
  /** A search has changed the rows without any request. */
  filtersInPage: boolean;
  /** Replies that read like an error, and are how the site says that nothing matches. */
  emptyReplies: Set<string>;
  /** Of pages of results. */
  closingTags: Trait;
  /** The flaws about missing columns that asking again has not mended. */
  missingColumns: Set<string>;

  /** The template's `pages` has matched a control. */
  hasPager: boolean;
  /** The most new rows that a page has had. */
  longestPage: number;
  /** The lengths of pages that were followed by more rows. */
  fullPages: Set<number>;
  /** The lengths of first pages that looked full, and had no pager when asked for again. */
  onlyPages: Set<number>;
  /** By its length, how often a last page with a live Next has proved to be the last. */
  confirmedEnds: Map<number, number>;
  /** The lowest total above 0 that a page has stated, and the most rows that a query has had with none. */
  lowestTotal: number;
  mostRowsWithoutTotal: number;
  /** Fields that depend on the query as well as the record: ranks, scores and extracts. */
  unsteadyFields: Set<string>;

  /** The kinds of request, among those that pages make, that have worked; have failed once; never work; and give JSON. */
  requests: Record<'working' | 'suspect' | 'needless' | 'json', Set<string>>;
  details: DetailProfile[];
  files: Map<string, FileProfile>;

  /** How many records were read whole in the session of their list. */
  recordsInSession: number;
  /** Whether a record's addresses also work in a session that has made no search. */
  addresses: 'untested' | 'testing' | 'independent' | 'session-bound';
  /** How many clicks in a row have worked only once the search was sent again. */
  clicksNeedingSearch: number;
}

export const newFileProfile = (): FileProfile => ({
  binaries: 0,
  texts: 0,
  pdfEndMark: new Trait(1),
  renewals: new Map(),
  sealed: new Map(),
});

export function newHabits({ details }: Template): SiteHabits {
  return {
    hasFilledForm: false,
    openingValues: new Map(),
    printsWithout: new Map(),
    firstPages: { kept: new Set(), reset: new Set() },
    laterPages: { kept: new Set(), reset: new Set() },
    recentAnswers: [],
    twinAnswers: 0,
    filtersInPage: false,
    emptyReplies: new Set(),
    closingTags: new Trait(1),
    missingColumns: new Set(),
    hasPager: false,
    longestPage: 0,
    fullPages: new Set(),
    onlyPages: new Set(),
    confirmedEnds: new Map(),
    lowestTotal: Infinity,
    mostRowsWithoutTotal: 0,
    unsteadyFields: new Set(),
    requests: { working: new Set(), suspect: new Set(), needless: new Set(), json: new Set() },
    details: details.map(() => newDetailProfile()),
    files: new Map(),
    recordsInSession: 0,
    addresses: 'untested',
    clicksNeedingSearch: 0,
  };
}
