import type { QueryFinding } from '../../model/finding.js';
import type { Shard } from '../../model/source.js';
import type { Setting } from '../../model/task.js';
import type { Cap } from '../cap.js';
import type { Dispatcher } from '../dispatcher.js';
import type { PlanHints } from '../hints.js';
import type { Plan } from '../job.js';
import type { Scope } from '../scope.js';
import type { Tally } from '../tally.js';

/** A query and how it ended. */
export interface Answer {
  id: string;
  scope: Scope;
  finding: QueryFinding;
  /** It was read to its end and only looks cut. It is split to find out. */
  isSuspect?: boolean;
}

/** What a split divides. */
export interface ParentQuery {
  scope: Scope;
  tally: Tally;
  /** None if the split opens the search, since the site would not take the query undivided. */
  finding?: QueryFinding;
}

/** A query whose parts have ended, and which has not itself been asked. */
export interface SparedQuery {
  scope: Scope;
  tally: Tally;
  doubt: string | undefined;
}

/** One kind of split. To add a kind, implement this and list it in `splitterFor`. */
export interface Splitter {
  /** Its parts leave nothing out by construction, so a shortfall is no reason to try the next split. */
  readonly exhaustive: boolean;
  /** Whether the further pages of a capped query are worth their requests to this split. */
  readonly wantsRows: boolean;
  /** What it puts in the form. */
  settings(scope: Scope): Setting[];
  /** Whether the scope must be divided before anything can be asked. */
  opens(scope: Scope): boolean;
  narrows(scope: Scope): boolean;
  /** Whether the hints say how to divide the scope, so that its own query is needed only for its total. */
  isPlanned?(scope: Scope): boolean;
  /** Sees every answer of the run. */
  observe?(answer: Answer): void;
  /** Asks the parts. Gives the reason if rows may be missing in a way that the tally cannot show. */
  divide(whole: ParentQuery): Plan<string | undefined>;
}

/** How a split gets its parts asked. */
export interface QueryResolver {
  /** Asks one query, and leaves its rows out of the tally. None if it failed. */
  ask(scope: Scope, tally: Tally, read?: boolean): Plan<Answer | undefined>;
  /** Adds an answer's rows to the tally, splitting it as far as needed. Gives how many rows it came to. */
  settle(answer: Answer, tally: Tally): Plan<number>;
  /** Both of the above, after any split that opens the scope. Gives the first finding, if there was one. */
  search(scope: Scope, tally: Tally): Plan<QueryFinding | undefined>;
  /** Asks the parts of a query in its place. `confirm` must follow. */
  spare(scope: Scope, tally: Tally): Plan<SparedQuery>;
  /** Asks a spared query after all, unless the total above it has been met. */
  confirm(spared: SparedQuery, tally: Tally): Plan;
  /** The split whose turn it would be if the scope were capped. */
  splitterOf(scope: Scope): Splitter | undefined;
  settings(scope: Scope): Setting[];
  describe(scope: Scope): string;
}

export interface SplitContext {
  /** The split's place in the template, and so in `Scope.cuts`. */
  place: number;
  resolver: QueryResolver;
  dispatcher: Dispatcher;
  cap: Cap;
  hints?: PlanHints;
  /** Set on the one split that shards divide between them. */
  shard?: Shard;
}
