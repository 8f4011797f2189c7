import type { Finding, Total } from './finding.js';
import type { HarvestedRecord } from './record.js';
import type { QueryTask, Task } from './task.js';

/** Something known or feared to be missing. */
export interface Gap {
  query: string;
  reason: string;
  /** The task that it belongs to, if any. */
  task?: string;
}

/** What the findings so far prove. It is final once no task is open and `next` gives none. */
export interface Account {
  gaps: Gap[];
  warnings: string[];
  /** Queries that no total or cap could vouch for. */
  unverified: number;
  /** Queries that were asked only to check the others. */
  audits?: number;
  /** What it rests on if no gap is found, in a few words. */
  basis?: string;
  /** Set if a stop rule, and not proof, ended part of the work: the estimated share of records held, 0 to 1. */
  coverage?: number;
  /** `crawl.maxPages`, or the limits of `crawl.forms`, cut the work off. */
  limited: boolean;
}

/** A cheap look ahead, for progress and the closing line. */
export interface Outlook {
  /** How many records the site's totals promise, where they do. */
  expectedRecords?: number;
  /** The share of the work that is done, 0 to 1, where it can be told. */
  done?: number;
}

/** The rows of the combinations that have ended, or whose total the site has stated. */
export interface Promised {
  rows: number;
  /** Those of the combinations that have ended. */
  endedRows: number;
  combinations: number;
  /** Their share of all combinations, 0 to 1. */
  share: number;
  /** The loosest among the stated totals. */
  precision: Total['precision'];
}

/** Shard `index` of `count`, from 1. */
export interface Shard {
  index: number;
  count: number;
}

/** Decides what to ask next: the planner of a form, or the frontier of a link crawl. */
export interface TaskSource {
  /** The best task to start now; none if all work waits on open tasks, or if there is no more. */
  next(): Task | undefined;
  /** Takes in how a task ended, and gives the records that only the source can make: a crawl's pages. */
  learn(task: Task, finding: Finding): Iterable<HarvestedRecord>;
  outlook(): Outlook;
  /** Takes in the total on the first page of a query that is under way. Only `promised` depends on it. */
  hearTotal?(task: QueryTask, total: Total): void;
  promised?(): Promised;
  account(): Account;
}
