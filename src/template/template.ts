import type { CalendarName } from '../dates/tokens.js';
import type { Input } from '../model/task.js';
import type { InputTable } from './input-table.js';

/** CSS, `text=...` or `xpath=...`; under `results.response`, JSONPath. */
export type Locator = string;

/** Under `response`, a sign may be sought on the page or in the JSON. */
export const isJsonPath = (sign: Locator | undefined): boolean => sign?.startsWith('$') ?? false;

export type Step = { optional: boolean } & (
  | { kind: 'click' | 'wait'; target: Locator }
  | { kind: 'fill'; fields: [field: string, input: Input][] }
  | { kind: 'press'; key: string }
  | { kind: 'goto'; url: string }
  | { kind: 'hook'; name: string }
);

/** Whole positions along an axis of numbers or days, and how to write one for the site. */
export type Scale =
  | { unit: 'number'; min: number; max: number; step: number }
  /** `min` and `max` are ISO dates, `today` or `today-7d`; `format` is Unicode tokens or `epoch-ms`. */
  | { unit: 'date'; min: string; max: string; stepMs: number; format: string; calendar?: CalendarName };

/** The values that a form field takes, one for each query. */
export type Domain =
  | { kind: 'list'; inputs: Input[] }
  | { kind: 'sequence'; scale: Scale }
  /** A column of `template.tables[table]`. Fields that name one table advance together. Its name is its file's,
   * unless it is one `sheet` of `file`. */
  | { kind: 'column'; table: string; column: string; file?: string; sheet?: string; encoding?: string }
  /** Read from the live page by an options task. */
  | { kind: 'options'; except: string[] };

/** How a value gets into the page. */
export type Widget =
  | { kind: 'control' }
  | { kind: 'links'; each: Locator; open?: Locator }
  | { kind: 'suggest'; pick: Locator }
  /** The steps still hold `${value}`. */
  | { kind: 'steps'; steps: Step[] };

export interface FormField {
  name: string;
  domain: Domain;
  widget: Widget;
}

export type Split = { field?: string } & (
  | {
      kind: 'range';
      from: string;
      to: string;
      /** `from` and `to` are one box, which takes this text with `{from}` and `{to}` filled in. */
      pattern?: string;
      /** The ends that are set by steps, which still hold `${value}`. */
      steps?: [end: string, steps: Step[]][];
      scale: Scale;
      /** The widest range that the site accepts, both ends counted: in the scale's numbers, or in milliseconds. */
      maxSpan?: number;
    }
  | { kind: 'options'; control: string; except: string[] }
  | { kind: 'prefix'; control: string; alphabet?: string; minLength?: number }
  | { kind: 'keywords'; control: string; seeds: string[]; maxQueries?: number; until: number }
);

export interface Form {
  within?: Locator;
  fields: FormField[];
  /** A locator, `enter` or `none`. */
  submit?: string;
  after: Step[];
  split: Split[];
}

export type FieldSource =
  | { kind: 'row' }
  | { kind: 'select'; locator: Locator }
  | { kind: 'column'; header: string }
  | { kind: 'label'; caption: string }
  | { kind: 'input'; field: string }
  | { kind: 'value'; text: string }
  | { kind: 'url' }
  | { kind: 'fetchedAt' }
  | { kind: 'hook'; name: string }
  /** The text of the file that this other field has saved. */
  | { kind: 'textOf'; field: string };

export interface Field {
  source: FieldSource;
  attr?: string;
  stripTags?: boolean;
  regex?: string;
  /** Left out, a page gives text, and JSON gives its own type. */
  type?: 'text' | 'number' | 'date' | 'html';
  format?: string | string[];
  calendar?: CalendarName;
  /** The date is never in the future. */
  past?: boolean;
  many: boolean;
  /** With `many`: each match is an object of these. */
  fields?: Record<string, Field>;
  /** With `fields`: in an output with flat rows, the objects are a table of their own. */
  table?: boolean;
  /** With `textOf`: of a text file. */
  encoding?: string;
  download: boolean;
  optional: boolean;
}

/** Whether a field saves files, itself or inside its objects. */
export const hasDownload = ({ download, fields = {} }: Field): boolean =>
  download || Object.values(fields).some(hasDownload);

/** Whether a field is all of a file's text, so that it is null only for a file with none. */
export const isWholeText = ({ source, regex }: Field): boolean => source.kind === 'textOf' && !regex;

export interface Results {
  /** Empty under `export`. */
  rows: Locator;
  /** Empty if the whole record is the key. */
  key: string[];
  fields: Record<string, Field>;
  total?: Field;
  cap?: number;
  capped?: Locator;
  empty?: Locator;
  rejected?: Locator;
  ready?: Locator;
  response?: string;
  /** What to click for a file of all the rows, or `submit` if the form answers with it. */
  export?: string;
  /** Of that file. */
  encoding?: string;
  revisit?: 'all' | 'changed';
  maxAgeMs?: number;
}

export type Pages =
  | { kind: 'next' | 'numbers' | 'more'; locator: Locator }
  | { kind: 'scroll'; locator?: Locator }
  | { kind: 'none' }
  | { kind: 'detect' };

export type Detail = { fields: Record<string, Field> } & ({ link: Locator } | { url: string });

export interface Login {
  url: string;
  /** Empty if a person signs in, with `deepcrawl login`. */
  fields: [field: string, input: Input][];
  submit?: string;
  signedIn: Locator;
  parallel: boolean;
}

export interface Pace {
  /** The least time between two requests to a host; 0 for `unlimited`. */
  intervalMs: number;
  concurrency: number;
  timeoutMs: number;
  retries: number;
  /** How many shards share the rate. */
  shards?: number;
}

/** Shares are 0 to 1. */
export interface Expect {
  records: { min?: number; max?: number; maxDrop?: number };
  filled: Record<string, number>;
  maxGaps: number;
}

export const LINK_ORDERS = ['breadth', 'depth', 'backlinks', 'forwardlinks', 'location', 'pagerank', 'hits'] as const;
export const TOPIC_ORDERS = ['best', 'fish', 'shark', 'topic-rank', 'bayes', 'context', 'reinforce'] as const;
export type OrderName = (typeof LINK_ORDERS)[number] | (typeof TOPIC_ORDERS)[number];

export interface Topic {
  keywords: string[];
  examples: string[];
  minRelevance: number;
}

/** What a crawl may spend on search forms. Queries and pages are counted for each form, once it is drafted. */
export interface FormBudget {
  maxForms: number;
  maxQueries: number;
  /** Of results. */
  maxPages: number;
}

export interface Crawl {
  order?: OrderName;
  include: string[];
  exclude: string[];
  maxDepth?: number;
  maxPages?: number;
  sitemaps: boolean;
  topic?: Topic;
  revisit: 'all' | 'changed' | 'adaptive';
  markdown?: boolean;
  forms?: FormBudget | false;
}

/**
 * A checked template with its defaults, variables and files in place. It is plain JSON. Text still holds
 * `${env.NAME}` where a secret goes, so it can be stored, compared and sent; `Secrets.reveal` fills those in.
 */
export interface Template {
  name: string;
  /** The file as the user named it, for messages. */
  file?: string;
  /** `file:line:column` of form fields, splits and keys, by path, such as `form.fields.County` or `results.rows`. */
  places: Record<string, string>;
  start: string[];
  locale: string;
  timezone: string;
  vars: Record<string, string>;
  /** `name` holds a variable, so it alone identifies the history. */
  isNamedByVars?: true;
  /** The template that it starts from, as written. */
  extends?: string;
  login?: Login;
  before: Step[];
  form?: Form;
  /** The rows of each input file. */
  tables: Record<string, InputTable>;
  results?: Results;
  pages: Pages;
  details: Detail[];
  crawl?: Crawl;
  pace: Pace;
  skip: string[];
  robots: 'obey' | 'ignore';
  hosts: string[];
  blocked?: Locator;
  /** Each entry is one proxy or several lines of them. */
  proxies: string[];
  userAgent?: string;
  headers: Record<string, string>;
  /** Certificates, as PEM text. */
  ca?: string;
  expect: Expect;
  output: string[];
  changes?: string[];
  keep: 'run' | 'all';
  /** Left out, it is `latest`. */
  archive?: 'latest' | 'all' | 'none';
  /** The absolute path of the hooks module. */
  hooks?: string;
}

const PAGE_FIELDS = {
  url: 'text',
  status: 'number',
  title: 'text',
  text: 'text',
  depth: 'number',
  searchForms: 'number',
  duplicateOf: 'text',
} as const;

/** The fields of a record, in order: the row's, then the details'; for a crawl without `results`, a page's. */
export function fieldsOf({ results, details, crawl }: Template): Record<string, Field> {
  if (results) {
    const all = [results, ...details].flatMap(({ fields }) => Object.entries(fields));
    return Object.fromEntries(all.filter(([name], at) => all.findIndex(([other]) => other === name) === at));
  }
  const relevance = crawl?.topic && { relevance: 'number' as const };
  const types = Object.entries({ ...PAGE_FIELDS, ...relevance, contentType: 'text' as const });
  return Object.fromEntries(
    types.map(([name, type]) => [
      name,
      { source: { kind: 'row' }, type, many: false, download: false, optional: true },
    ]),
  );
}

/** The names of fields, with those inside lists of objects written as `docket.paper`. */
export function fieldPaths(fields: Record<string, Field> = {}): string[] {
  return Object.entries(fields).flatMap(([name, field]) => [
    name,
    ...fieldPaths(field.fields).map((inner) => `${name}.${inner}`),
  ]);
}

/** The fields that identify a record; none if the whole record does. */
export function keyOf({ results }: Template): string[] {
  return results?.key ?? ['url'];
}
