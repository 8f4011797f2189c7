import type { Finding } from '../model/finding.js';
import type { HarvestedRecord } from '../model/record.js';
import type { Account, Outlook, Shard, TaskSource } from '../model/source.js';
import type { Task } from '../model/task.js';
import type { Split, Template } from '../template/template.js';
import { axisOf } from './axis.js';
import { Cap, exactTotal } from './cap.js';
import { Combinations } from './combinations.js';
import { Dispatcher } from './dispatcher.js';
import { Sequence } from './job.js';
import type { Job, Plan } from './job.js';
import type { Scope } from './scope.js';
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
  readonly #dispatcher = new Dispatcher();
  readonly #losses = new Losses();
  readonly #cap: Cap;
  readonly #search: Resolver;
  readonly #root: Job;
  readonly #single: boolean;
  #held = 0;
  #promised: number | undefined;
  #ended = false;

  constructor(template: Template, { today, shard }: PlannerOptions) {
    const [dispatcher, splits] = [this.#dispatcher, template.form?.split ?? []];
    const cap = (this.#cap = new Cap(template.results));
    const resolver = (this.#search = new Resolver(dispatcher, cap));
    const combinations = new Combinations(template, today, dispatcher);
    const tooFew = shard !== undefined && (combinations.count ?? Infinity) < shard.count;
    const shared = tooFew ? divisible(splits) : undefined;
    if (tooFew && !shared) {
      dispatcher.warnings.add(
        'Some shards have no work: give the template more values, a range, or a prefix with minLength.',
      );
    }
    for (const [place, split] of splits.entries()) {
      const context = { place, resolver, dispatcher, cap, shard: split === shared ? shard : undefined };
      resolver.splitters.push(splitterFor(split, context, template, today));
    }
    this.#single = combinations.count === 1;
    this.#root = new Sequence(combinations.walk((scope) => this.#cover(scope), shared ? undefined : shard));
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
    this.#dispatcher.deliver(task, finding);
    this.#ended = this.#root.advance();
    return [];
  }

  outlook(): Outlook {
    const { explained, gaps } = this.#losses;
    // Combinations may overlap, so their totals are added up only to say how much a finished run lacks.
    const lacking = this.#ended && gaps.length > 0 && explained < Infinity ? this.#held + explained : undefined;
    const expectedRecords = this.#promised ?? lacking;
    return { done: this.#root.progress(), ...(expectedRecords !== undefined && { expectedRecords }) };
  }

  account(): Account {
    const pending = [...this.#search.unsettled].flatMap(({ losses }) => losses.gaps);
    const warnings = [...this.#dispatcher.warnings];
    const { hidden, suspected } = this.#cap;
    if (hidden)
      warnings.push(`The site seems to give at most ${hidden} rows for a query; set results.cap to ${hidden}.`);
    if (suspected) {
      warnings.push(`The longest answer has exactly ${suspected} rows. If the site stops there, set results.cap.`);
    }
    const { unseen } = this.#losses;
    return {
      gaps: [...this.#dispatcher.gaps, ...this.#losses.gaps, ...pending],
      warnings,
      unverified: this.#dispatcher.unverified,
      limited: false,
      ...(unseen !== undefined && { coverage: this.#held / Math.max(1, this.#held + unseen) }),
    };
  }

  /** Takes one combination to its end. */
  *#cover(scope: Scope): Plan {
    const tally = new Tally();
    if (this.#search.splitters.some((splitter) => splitter.opens(scope))) {
      yield* this.#search.search(scope, tally);
      this.#held += tally.held;
    } else {
      const answer = yield* this.#search.ask(scope, tally);
      if (this.#single) this.#promised = exactTotal(answer?.finding);
      const held = answer ? yield* this.#search.settle(answer, tally) : 0;
      this.#held += held;
      if (held > (this.#promised ?? Infinity)) this.#promised = held;
    }
    this.#losses.absorb(tally.losses);
  }
}
