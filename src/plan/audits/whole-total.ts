import { figure } from '../../model/figures.js';
import type { QueryFinding } from '../../model/finding.js';
import { describeSettings, type Setting } from '../../model/task.js';
import { exactTotal } from '../cap.js';
import { plain } from '../dispatcher.js';
import { isLikelyCap } from './hidden-cap.js';
import { times, type Plan } from '../job.js';
import { merged, type Scope } from '../scope.js';
import type { RangeSplitter } from '../splits/range.js';
import type { WholeAnswer } from './answer-log.js';
import { askAgain, type AuditContext } from './context.js';

/** With more options left out than this, counting them would cost too much. */
const MOST_EXCEPTED = 10;

/** The queries that together should hold all that one wider query counts: those that differ only in `each: option` fields. */
export interface QueryGroup {
  start: string;
  /** The values that the user chose. */
  settings: Setting[];
  /** Whether a scope is one of its queries or their parts. */
  includes(scope: Scope): boolean;
  held: number;
  /** The options that `except` leaves out, with the fields above them. */
  excepted: Setting[][];
  /** Its one query was whole, so its own total has said all that an audit could. */
  isOneWholeQuery: boolean;
  hasLosses: boolean;
  /** The query with the highest exact total, where records say which option gave them. */
  largest?: { scope: Scope; count: number };
  /** A locator lists the values, and the user may have meant it to match only some. */
  mayBeSelection: boolean;
}

/** `outside` counts the site's records that the template's own range or `except` leaves out. */
export type Agreement = { outside: number } | undefined;

/** How many rows a query has at least, as far as its first page tells. */
function leastOf(finding: QueryFinding | undefined): number | undefined {
  if (finding?.total?.precision === 'over') return finding.total.count + 1;
  return exactTotal(finding);
}

/** The exact count of a query, which is 0 if it says that nothing matches. */
const countOf = (finding: QueryFinding | undefined): number | undefined =>
  exactTotal(finding) ?? (finding?.rows === 0 && finding.end === 'whole' ? 0 : undefined);

/** Counts a group's records by another road: the total of the widest query that the form takes. */
export class WholeTotalAudit {
  readonly #group: QueryGroup;
  readonly #range: RangeSplitter | undefined;
  readonly #context: AuditContext;

  constructor(group: QueryGroup, range: RangeSplitter | undefined, context: AuditContext) {
    this.#group = group;
    this.#range = range;
    this.#context = context;
  }

  /** Reports a gap if the records fall short of the total. Gives nothing where the site gave no evidence either way. */
  *run(): Plan<Agreement> {
    const group = this.#group;
    const bounds = this.#range?.bounds;
    // A site that limits the width of a range would refuse all of these.
    if (bounds === null) return undefined;
    const widest = bounds && (yield* this.#ask(bounds.blank));
    if (exactTotal(widest) === group.held) return { outside: 0 };

    const inRange = group.isOneWholeQuery ? undefined : yield* this.#ask(bounds?.whole ?? []);
    const least = leastOf(inRange);
    const count = exactTotal(inRange);
    if (count !== undefined && count < group.held) return yield* this.#explainSurplus(count, inRange!);
    const excepted = least !== undefined && least > group.held ? yield* this.#countExcepted(least) : 0;
    if (excepted === undefined) return undefined;
    const fallsShort = (): boolean => least !== undefined && least > group.held + excepted;
    if (fallsShort() && group.mayBeSelection) return this.#noteSelection(least!);
    if (fallsShort()) yield* this.#askChangedAgain();
    if (group.hasLosses) return undefined;
    if (fallsShort())
      return this.#reportGap(
        bounds?.whole ?? [],
        least!,
        excepted,
        'The rest have a blank or unlisted value in a field that is gone through',
      );

    const agreement = exactTotal(inRange) === group.held + excepted ? { outside: excepted } : undefined;
    const all = leastOf(widest);
    if (!bounds || all === undefined || all <= group.held + excepted) return agreement;
    const beyond = yield* this.#countBeyond([bounds.below, bounds.above], all);
    if (beyond === undefined) return agreement;
    const outside = excepted + beyond;
    if (all > group.held + outside) yield* this.#askChangedAgain();
    if (group.hasLosses) return undefined;
    if (all <= group.held + outside) return { outside: all - group.held };
    return this.#reportGap(
      bounds.blank,
      all,
      outside,
      'The rest have no value in the field of the range, or lie at an end that the site leaves out',
    );
  }

  #ask(settings: Setting[]): Plan<QueryFinding | undefined> {
    const { start, settings: chosen } = this.#group;
    return this.#context.dispatcher.audit(start, merged(chosen, settings));
  }

  /** An option that counts the `whole` is an "all" that was excepted as such. */
  *#countExcepted(whole: number): Plan<number | undefined> {
    const { start, excepted, settings } = this.#group;
    if (excepted.length > MOST_EXCEPTED) return undefined;
    let sum = 0;
    for (const option of excepted) {
      const asked = merged(option, settings, this.#range?.bounds?.whole ?? []);
      const count = countOf(yield* this.#context.dispatcher.audit(start, asked));
      if (count === undefined) return undefined;
      if (count !== whole) sum += count;
    }
    return sum;
  }

  /** A site that ignores a range with one end blank counts the `whole` again, which is no evidence. */
  *#countBeyond(ranges: Setting[][], whole: number): Plan<number | undefined> {
    let sum = 0;
    for (const range of ranges) {
      const count = countOf(yield* this.#ask(range));
      if (count === undefined || (count >= whole && this.#group.held > 0)) return undefined;
      sum += count;
    }
    return sum;
  }

  /** The rest may have been added since their query was read, or hidden by a false "nothing found". One page of each query tells. */
  *#askChangedAgain(): Plan {
    const { log, dispatcher, resolver } = this.#context;
    const answers = log.answers.filter(({ scope }) => this.#group.includes(scope));
    const changed = new Set<WholeAnswer>();
    function* recount(answer: WholeAnswer): Plan {
      const count = countOf(yield* dispatcher.audit(answer.scope.start, resolver.settings(answer.scope)));
      if (count !== answer.held) changed.add(answer);
    }
    yield times(answers.length, (at) => recount(answers[at]!));
    const gaps = this.#context.losses.gaps.length + dispatcher.gaps.length;
    yield* askAgain(
      log.take((answer) => changed.has(answer)),
      this.#context,
    );
    this.#group.hasLosses = this.#context.losses.gaps.length + dispatcher.gaps.length > gaps;
  }

  /** The parts hold more than the whole counts. Options may overlap, or the site has stopped counting, or one part was not filtered. */
  *#explainSurplus(count: number, whole: QueryFinding): Plan<undefined> {
    const { cap, log, losses, resolver } = this.#context;
    const { largest } = this.#group;
    if (cap.limit === count) return undefined;
    if (isLikelyCap(count) && !cap.countsPast(count)) {
      if (this.#isOnePart(whole)) return undefined;
      cap.confirm(count);
      yield* askAgain(
        log.take(({ rows }) => rows === count),
        this.#context,
      );
    } else if (largest?.count === count && (!this.#isOnePart(whole) || this.#othersAddUpTo(count))) {
      const reason = `has all the site's ${figure(count)}, so its option was ignored and \`input\` fields are untrue. If it means "all", list it under \`except\` [values-differ]`;
      losses.addGap({ query: resolver.describe(largest.scope), reason });
    }
    return undefined;
  }

  /** A select with no blank choice opens with one of its options, so the form as it opens asks for just that part. */
  #isOnePart({ openingValues = [] }: QueryFinding): boolean {
    const group = this.#group;
    const leftAlone = openingValues.filter(([field]) => !group.settings.some(([name]) => name === field));
    const isOpeningValue = ([name, input]: Setting): boolean =>
      leftAlone.some(([field, shown]) => field === name && shown !== '' && plain(shown) === plain(String(input)));
    return this.#context.log.answers.some(({ scope }) => group.includes(scope) && scope.fields.some(isOpeningValue));
  }

  /** Whether several other options together hold just as many records as the largest, which then seems to mean "all". */
  #othersAddUpTo(largest: number): boolean {
    const group = this.#group;
    const parts = this.#context.log.answers.filter(({ scope, held }) => group.includes(scope) && held > 0);
    return parts.length > 2 && group.held === 2 * largest;
  }

  #noteSelection(total: number): undefined {
    const { dispatcher } = this.#context;
    dispatcher.warnings.add(
      `The links that \`each\` matches hold ${figure(this.#group.held)} of the site's ${figure(total)} records.`,
    );
    return undefined;
  }

  #reportGap(range: Setting[], total: number, outside: number, cause: string): undefined {
    const { start, settings, held } = this.#group;
    const besides = outside > 0 ? `, of which ${figure(outside)} lie outside the template's range or \`except\`,` : '';
    const reason = `has ${figure(total)}${besides} and the run holds ${figure(held)}. ${cause} [whole-total]`;
    const query =
      describeSettings(merged(settings, range).filter(([, input]) => input !== '')) || `the blank form at ${start}`;
    this.#context.losses.addGap({ query, reason }, total - outside - held);
    return undefined;
  }
}
