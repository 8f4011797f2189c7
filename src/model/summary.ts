import type { Skip, Total } from './finding.js';
import type { Gap } from './source.js';

/** Each way that a run can end, gravest first, with its exit code. SIGTERM makes `interrupted` 143. */
export const EXIT_CODES = {
  interrupted: 130,
  failed: 1,
  blocked: 4,
  incomplete: 3,
  unexpected: 5,
  paused: 6,
  limited: 0,
  estimated: 0,
  accepted: 0,
  complete: 0,
};

export type Status = keyof typeof EXIT_CODES;

export interface Changes {
  added: number;
  changed: number;
  removed: number;
}

export interface ProxyTally {
  /** Scheme, host and port, never the password. */
  proxy: string;
  requests: number;
  failures: number;
}

/** What a run has cost the site. */
export interface Traffic {
  requests: number;
  proxies: ProxyTally[];
}

export interface ReportedGap extends Gap {
  /** The folder that holds `screenshot.png`, `page.html` and `steps.txt`. */
  evidence?: string;
  /** The key of the record that lacks something, if the gap is no more than that. */
  record?: string;
}

/** How a run ended. `--summary` writes it as JSON. */
export interface Summary extends Traffic {
  name: string;
  /** The name with the variables that the run was given, such as `court (county=Ash)`. */
  label: string;
  /** All of the run's variables. */
  vars: Record<string, string>;
  status: Status;
  /** Why, for a run that was stopped or whose `expect` does not hold. */
  reason?: string;
  /** What a `complete` rests on, such as "the site's own total agrees". */
  basis?: string;
  startedAt: string;
  seconds: number;
  resumed: boolean;
  /** The same command will carry on with it. */
  unfinished?: boolean;
  records: number;
  /** How many records the site's totals promise, where they do. */
  expectedRecords?: number;
  coverage?: number;
  /** Under `revisit: changed`: how many records were taken over from earlier runs, since their rows had not changed. */
  carried?: number;
  /** The share of those, 0 to 1, that a sample shows to be out of date. */
  stale?: number;
  /** In a link crawl, the pages that were fetched. */
  queries: number;
  isCrawl?: boolean;
  /** Queries that were asked only to check the others. They are not among `queries`. */
  audits?: number;
  unverified: number;
  /** How many saved files gave a `textOf` field no text, as scans do. */
  documentsWithoutText?: number;
  gaps: ReportedGap[];
  warnings: string[];
  skipped: Skip[];
  changes: Changes;
  robots: 'obey' | 'ignore';
  /** For each kind of step, whether plain HTTP took it over, or why not. */
  shortCuts: Record<string, string>;
  outputs: string[];
}

export interface Progress {
  name: string;
  /** As in the summary. */
  label: string;
  queries: number;
  isCrawl?: boolean;
  records: number;
  requests: number;
  gaps: number;
  seconds: number;
  /** The best known total, never fewer than `records`. */
  expectedRecords?: number;
  /** Whether the site has stated that total, it is an estimate, or there are surely more. */
  expectedIs?: Total['precision'];
  /** 0 to 1, where it can be told: the share of `expectedRecords`, or with none, of the queries or addresses known. */
  done?: number;
}
