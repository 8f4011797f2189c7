import type { Fields } from './record.js';
import type { ListRef } from './page-ref.js';

/** What goes in one form field: text or an option, a checkbox's state (`true`, `false`), or several options. */
export type Input = string | string[];

/** A form field's name and what goes in it. A list of these is filled in order. */
export type Setting = [field: string, input: Input];

interface FormTask {
  /** Unique in a run, and the same when the run is planned again. */
  id: string;
  start: string;
  settings: Setting[];
}

/** Lists the real options of `field` once `settings` are in place. */
export interface OptionsTask extends FormTask {
  kind: 'options';
  field: string;
}

/** How one split has narrowed a query. */
export interface Cut {
  /** The split's place in the template. */
  split: number;
  /** Names what was divided, alike in every run. */
  of: string;
  /** An option, a prefix, a word, or the first and last step of a window, counted from a fixed point. */
  value: string | [lo: number, hi: number];
}

/** Submits one search, and reads its pages and their details. */
export interface QueryTask extends FormTask {
  kind: 'query';
  /** The query that this one narrows. */
  parent?: string;
  /** How it was narrowed, the latest cut last. A later run plans from these. */
  cuts?: Cut[];
  /** Whether to turn further pages once the query is known to be capped. */
  whenCapped: 'stop' | 'read';
  /** A cap that the template did not declare and earlier queries have shown. */
  cap?: number;
  /** It only checks other queries' work: it reads one page for its total and keys, and gives no records. */
  isAudit?: boolean;
  /** It is read only for an estimate: this many pages, this many of the first page's records, and only once. */
  sample?: { pages: number; records: number };
  /** The same query had rows in the last good run. */
  hadRows?: boolean;
  /** Its details and files must be fetched in its own session. */
  keepsRecords?: boolean;
}

/** A file that a field asks for. */
export interface FileField {
  field: string;
  /** For a download inside the list `field`: which object and which of its fields, and so on inwards. */
  inside?: [item: number, name: string][];
  optional: boolean;
  many: boolean;
  url?: string;
}

/** What in a row says nothing about its record. */
export interface RowNoise {
  /** The fields that hold its place in the list. */
  ranks: string[];
  /** The codes that every address on its page holds. */
  tokens: string[];
  hasPlacesInLinks: boolean;
}

/** What a row of results says, and where it leads. A link or file with no `url` has to be clicked. */
export interface RowData {
  fields: Fields;
  flaws: string[];
  /** For each entry of `detail`, the row's link to it, if it has one. */
  links: ({ url?: string } | null)[];
  files: FileField[];
  /** The address of the page of results. */
  referer: string;
  noise?: RowNoise;
}

/** Reads the detail pages and files of one row, whose addresses work in any session. `settings` are its query's. */
export interface RecordTask extends FormTask {
  kind: 'record';
  /** The query that showed the row. */
  parent: string;
  rowId: string;
  row: RowData;
  /** The page that showed the row. */
  list?: ListRef;
  /** As in `HarvestedRecord`. */
  comparable: string[];
}

export interface Validators {
  etag?: string;
  lastModified?: string;
}

/** Fetches one address of a link crawl. */
export interface PageTask {
  kind: 'page';
  id: string;
  url: string;
  depth: number;
  validators?: Validators;
  /** The copy that `validators` stand for is also kept for a WARC file. */
  isCaptured?: boolean;
}

/** Reads one sitemap, or those that a host's robots.txt names. */
export interface SitemapTask {
  kind: 'sitemap';
  id: string;
  url: string;
}

/** Takes one step through a search form that a crawl has come to. */
export interface CrawlFormTask {
  kind: 'form';
  /** The same for every step. */
  id: string;
  /** The page that has the form. */
  url: string;
  /** Where the form is sent, and after the # the names of its fields. */
  form: string;
  /** What the step before has left for this one. */
  state?: string;
}

export type Task = (OptionsTask | QueryTask | RecordTask | PageTask | SitemapTask | CrawlFormTask) & {
  /** It has failed before, retries included, and is asked just once more. */
  isLastTry?: boolean;
};

export function describeSettings(settings: Setting[]): string {
  return settings.map(([field, input]) => `${field}: ${[input].flat().join(' + ')}`).join(', ');
}

/** A task in the user's words, for gaps and progress. */
export function describeTask(task: Task): string {
  if (task.kind === 'form') return `the search form on ${task.url}`;
  if ('url' in task) return task.url;
  const settings = describeSettings(task.settings);
  if (task.kind === 'options') return `the options of ${task.field}${settings && ` under ${settings}`}`;
  return settings || task.start;
}
