import type { Finding, Total } from '../model/finding.js';
import type { HarvestedRecord } from '../model/record.js';
import type { Account, Outlook, Promised, Shard, TaskSource } from '../model/source.js';
import type { QueryTask, Task } from '../model/task.js';
import type { Split, Template } from '../template/template.js';
import { AnswerLog } from './audits/answer-log.js';
import { Auditor } from './audits/auditor.js';
import { axisOf } from './axis.js';
import { Cap, exactTotal } from './cap.js';
import { Combinations } from './combinations.js';
import { Dispatcher } from './dispatcher.js';
import type { PlanHints } from './hints.js';
import { Sequence } from './job.js';
import type { Job, Plan } from './job.js';
import type { Scope } from './scope.js';
import { PromisedRows } from './promised.js';
import { Resolver } from './resolver.js';
import { KeywordSplitter } from './splits/keywords.js';
import { OptionSplitter } from './splits/options.js';
import { PrefixSplitter } from './splits/prefix.js';
import { RangeSplitter } from './splits/range.js';
import type { SplitContext, Splitter } from './splits/splitter.js';
import { Losses, Tally } from './tally.js';

export interface PlannerOptions {
  /** An ISO date. */
  today: string;
  shard?: Shard;
  /** What an earlier run suggests. A run that is replayed needs the same hints as it had. */
  hints?: PlanHints;
}

function splitterFor(split: Split, context: SplitContext, template: Template, today: string): Splitter {
  switch (split.kind) {
    case 'range':
      return new RangeSplitter(split, context, axisOf(split.scale, template.timezone, today));
    case 'options':
      return new OptionSplitter(split, context, template.form?.split ?? []);
    case 'prefix':
      return new PrefixSplitter(split, context);
    case 'keywords':
      return new KeywordSplitter(split, context);
  }
}

/**
 * The split that shards can divide without losing a proof. A prefix with no `minLength` is not one: only the total of
 * the whole tells whether the alphabet reached every row, and no single shard could check that.
 */
function divisible(splits: Split[]): Split | undefined {
  return (
    splits.find(({ kind }) => kind === 'range') ?? splits.find((split) => split.kind === 'prefix' && split.minLength)
  );
}

/** Decides which queries a form gets, and what their findings prove. The same findings give the same tasks. */
export class Planner implements TaskSource {
  readonly #dispatcher: Dispatcher;
  readonly #losses = new Losses();
  readonly #promisedRows = new PromisedRows();
  readonly #cap: Cap;
  readonly #resolver: Resolver;
  readonly #auditor: Auditor;
  readonly #root: Job;
  readonly #single: boolean;
  #held = 0;
  #promised: number | undefined;
  #isAuditing = false;
  #ended = false;

  constructor(template: Template, { today, shard, hints }: PlannerOptions) {
    const dispatcher = new Dispatcher(hints?.repeat);
    const splits = template.form?.split ?? [];
    const cap = new Cap(template.results);
    const log = new AnswerLog((scope) => resolver.splitterOf(scope) !== undefined);
    const resolver: Resolver = new Resolver(dispatcher, cap, log);
    const combinations = new Combinations(template, today, dispatcher);
    const tooFew = shard !== undefined && (combinations.count ?? Infinity) < shard.count;
    const shared = tooFew ? divisible(splits) : undefined;
    if (tooFew && !shared) {
      dispatcher.warnings.add(
        'Some shards have no work: give the template more values, a range, or a prefix with minLength.',
      );
    }
    for (const [place, split] of splits.entries()) {
      const context = { place, resolver, dispatcher, cap, hints, shard: split === shared ? shard : undefined };
      resolver.splitters.push(splitterFor(split, context, template, today));
    }
    this.#dispatcher = dispatcher;
    this.#cap = cap;
    this.#resolver = resolver;
    this.#auditor = new Auditor({ template, dispatcher, resolver, cap, log, losses: this.#losses }, combinations);
    this.#single = combinations.count === 1;
    const walk = combinations.walk((scope, share) => this.#cover(scope, share), shared ? undefined : shard);
    this.#root = new Sequence(this.#plan(walk, shard !== undefined));
  }

  next(): Task | undefined {
    for (;;) {
      const task = this.#root.next(false) ?? this.#root.next(true);
      if (task || !this.#dispatcher.idle) return task;
      this.#ended = this.#root.advance();
      if (this.#ended) return undefined;
    }
  }

  learn(task: Task, finding: Finding): HarvestedRecord[] {
    if (task.kind === 'query' && finding.kind === 'query' && finding.total) this.hearTotal(task, finding.total);
    this.#dispatcher.deliver(task, finding);
    this.#ended = this.#root.advance();
    return [];
  }

  outlook(): Outlook {
    const { explained, gaps } = this.#losses;
    const held = this.#held + this.#auditor.held;
    // Combinations may overlap, so their totals are added up only to say how much a finished run lacks.
    const withLacking = this.#ended && gaps.length > 0 && explained < Infinity ? held + explained : undefined;
    const expectedRecords = withLacking ?? (this.#promised === undefined ? undefined : Math.max(this.#promised, held));
    return {
      done: this.#isAuditing ? 1 : this.#root.progress(),
      ...(expectedRecords !== undefined && { expectedRecords }),
    };
  }

  hearTotal(task: QueryTask, total: Total): void {
    // Some sites count no further than their cap.
    const isCut = total.count === this.#cap.limit && !this.#cap.countsPast(total.count);
    this.#promisedRows.hear(task, isCut ? { ...total, precision: 'over' } : total);
  }

  promised(): Promised {
    const sum = this.#promisedRows.sum();
    // A field may have had no options under some value, whose share has then gone to no combination.
    return this.#isAuditing ? { ...sum, share: 1 } : sum;
  }

  account(): Account {
    const dispatcher = this.#dispatcher;
    const pending = [...this.#resolver.unsettled].flatMap(({ losses }) => losses.gaps);
    const atCap = dispatcher.gapsUnlessCountsPast.flatMap(({ gap, count }) => (this.#cap.countsPast(count) ? [] : gap));
    const warnings = [...dispatcher.warnings];
    const { hidden } = this.#cap;
    if (hidden)
      warnings.push(`The site seems to give at most ${hidden} rows for a query; set results.cap to ${hidden}.`);
    const { unseen } = this.#losses;
    return {
      gaps: [...dispatcher.gaps, ...this.#losses.gaps, ...atCap, ...pending],
      warnings,
      unverified: dispatcher.unverified,
      audits: dispatcher.audits,
      basis: this.#auditor.basis(),
      limited: false,
      ...(unseen !== undefined && { coverage: this.#held / Math.max(1, this.#held + unseen) }),
    };
  }

  *#plan(walk: Plan, isShard: boolean): Plan {
    yield* walk;
    this.#isAuditing = true;
    yield* this.#auditor.run(isShard);
  }

  /** Takes one combination to its end. */
  *#cover(scope: Scope, share: number): Plan {
    const resolver = this.#resolver;
    const tally = new Tally();
    const isOpenedBySplit = resolver.splitters.some((splitter) => splitter.opens(scope));
    if (isOpenedBySplit) yield* resolver.search(scope, tally);
    else this.#promisedRows.begin(scope, share);
    const answer = isOpenedBySplit ? undefined : yield* resolver.ask(scope, tally);
    if (this.#single) this.#promised = exactTotal(answer?.finding);
    const held = answer ? yield* resolver.settle(answer, tally) : tally.held;
    this.#held += held;
    this.#promisedRows.end(scope, share, held);
    this.#losses.absorb(tally.losses);
    this.#auditor.observe({ scope, finding: answer?.finding, held, losses: tally.losses });
  }
}
