import type { Total } from '../../model/finding.js';
import type { Request } from '../../model/http.js';
import type { DetailPage } from '../detail.js';
import type { ShownSetting } from '../form-state.js';
import type { ResultPage } from '../results.js';
import type { Fields } from '../../model/record.js';
import type { Template } from '../../template/template.js';
import type { SiteHabits } from './habits.js';

/** What is remembered of a page of results once its rows are taken. */
export interface TakenPage {
  url: string;
  signature: string;
  newRows: number;
  total: Total | null;
  /** The query's fields that its form showed. */
  keptFields: string[];
}

/** How a search was sent. */
export interface Submission {
  hasChangedFields: boolean;
  /** The form stood on the last query's results. */
  isReused: boolean;
  /** What showed before the form was filled, if the answer came into that same document. */
  before: ResultPage | undefined;
  /** Such as `clicking the button "Search"`. */
  by: string;
  /** The fields that were set through a script of the page, and what the submit sent. */
  scripted?: string[];
  requests?: Request[];
}

/** All that the checks know about a page of results. */
export interface SeenResults {
  current: ResultPage;
  /** How many of its rows were not on the list yet. Only a list that grows shows earlier rows again. */
  newRows: number;
  form: ShownSetting[];
  /** Set on a query's first page. */
  submission?: Submission;
  /** Set on the first page of a query that is no part of another: its settings, as text. */
  search?: string;
  /** The pages of this reading that came before it. */
  earlier: TakenPage[];
  habits: SiteHabits;
}

/** All that the checks know about a detail page. */
export interface SeenDetail {
  current: DetailPage;
  /** What the row and the record's earlier pages gave. */
  known: Fields;
  template: Template;
  habits: SiteHabits;
}

/** Whether the last of these pages has fewer rows than a page can hold, which is a witness that the list ends there. */
export function endsOnPartPage(pages: TakenPage[], habits: SiteHabits): boolean {
  const rows = pages.at(-1)?.newRows ?? 0;
  return rows < habits.longestPage && !habits.fullPages.has(rows);
}
