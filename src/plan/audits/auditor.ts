import { counted, figure } from '../../model/figures.js';
import type { QueryFinding } from '../../model/finding.js';
import type { Setting } from '../../model/task.js';
import { exactTotal } from '../cap.js';
import type { Combinations } from '../combinations.js';
import type { Plan } from '../job.js';
import type { Scope } from '../scope.js';
import { RangeSplitter } from '../splits/range.js';
import type { Losses } from '../tally.js';
import type { WholeAnswer } from './answer-log.js';
import { askAgain, type AuditContext } from './context.js';
import { auditHiddenCap } from './hidden-cap.js';
import { IgnoredFields, echoedFields } from './ignored-fields.js';
import { auditRangeEnds } from './range-ends.js';
import { WholeTotalAudit, type Agreement, type QueryGroup } from './whole-total.js';

/** Each kind of audit may cost this share of the pages read, and at least this many queries. */
const BUDGET = { share: 0.01, least: 3 };
const MOST_GROUPS = 1000;

/** What one combination came to. */
export interface Covered {
  scope: Scope;
  /** None if a split opened it, or if it failed. */
  finding: QueryFinding | undefined;
  held: number;
  losses: Losses;
}

/** Once every planned query has ended, spends a few more on looking for what they have missed. */
export class Auditor {
  /** Records that audits have found beyond those of the planned queries. */
  held = 0;
  readonly #context: AuditContext;
  readonly #combinations: Combinations;
  readonly #ignoredFields: IgnoredFields;
  /** The fields whose values the page supplies. Leaving them unset asks for all. */
  readonly #listedFields: string[];
  readonly #echoesOptions: boolean;
  readonly #groups = new Map<string, QueryGroup>();
  readonly #agreements = new Map<QueryGroup, NonNullable<Agreement>>();
  #hasUntrackedGroups = false;

  constructor(context: Omit<AuditContext, 'addHeld'>, combinations: Combinations) {
    const addHeld = (scope: Scope, count: number): void => {
      this.held += count;
      const group = this.#groups.get(this.#groupName(scope));
      if (group) group.held += count;
    };
    this.#context = { ...context, addHeld };
    this.#combinations = combinations;
    this.#ignoredFields = new IgnoredFields(context.template);
    this.#listedFields = (context.template.form?.fields ?? []).flatMap(({ name, domain }) =>
      domain.kind === 'options' ? name : [],
    );
    this.#echoesOptions = echoedFields(context.template).some((name) => this.#listedFields.includes(name));
  }

  observe({ scope, finding, held, losses }: Covered): void {
    if (finding) this.#ignoredFields.observe(scope, finding);
    const name = this.#groupName(scope);
    const group = this.#groups.get(name) ?? this.#newGroup(scope, name);
    if (this.#groups.size < MOST_GROUPS) this.#groups.set(name, group);
    this.#hasUntrackedGroups ||= !this.#groups.has(name);
    group.held += held;
    const count = exactTotal(finding) ?? 0;
    if (this.#echoesOptions && count > (group.largest?.count ?? 0)) group.largest = { scope, count };
    group.hasLosses ||= losses.gaps.length > 0 || losses.explained === Infinity;
    group.isOneWholeQuery = this.#listedFields.length === 0 && finding?.end === 'whole';
    const isCounted = exactTotal(finding) !== undefined && exactTotal(finding)! <= held;
    if (group.isOneWholeQuery && isCounted && this.#groups.has(name)) this.#agreements.set(group, { outside: 0 });
  }

  /** A shard holds only a part of each group, so it has no whole to count. */
  *run(isShard: boolean): Plan {
    const { resolver, losses, log, dispatcher, template, cap } = this.#context;
    for (const gap of this.#ignoredFields.gaps()) losses.addGap(gap);
    if (template.results?.total && !template.results.total.optional && log.withRows > 0 && !dispatcher.hasSeenTotal) {
      const reason = '`total` has matched nothing on any page. Mend it, or mark it `optional: true` [total-is-stated]';
      losses.addGap({ query: 'every query', reason });
    }
    yield* this.#askCutOffAgain();
    yield* auditHiddenCap(this.#context);

    const range = resolver.splitters.find((splitter) => splitter instanceof RangeSplitter);
    // A failed task has left a gap already, which a total would only count again.
    const hasFailures =
      dispatcher.gaps.length > 0 || dispatcher.gapsUnlessCountsPast.some(({ count }) => !cap.countsPast(count));
    const mayCount = !isShard && !hasFailures && template.results?.total !== undefined;
    const groups = [...this.#groups.values()].filter(
      (group) => mayCount && !group.hasLosses && (range || !group.isOneWholeQuery),
    );
    for (const group of groups.sort((a, b) => b.held - a.held).slice(0, this.#budget)) {
      group.excepted = this.#exceptedIn(group);
      const agreement = yield* new WholeTotalAudit(group, range, this.#context).run();
      if (agreement) this.#agreements.set(group, agreement);
    }
    if (range && !range.areEndsProven && losses.gaps.length + dispatcher.gaps.length === 0)
      yield* auditRangeEnds(range, this.#context);
    yield* this.#sampleEmptyAnswers();
  }

  /** What the claim that nothing is missing rests on, in a few words. */
  basis(): string {
    const { log, cap, dispatcher } = this.#context;
    const agreements = [...this.#agreements.values()];
    const outside = agreements.reduce((sum, agreement) => sum + agreement.outside, 0);
    const isOneWhole = agreements.length === 1 && this.#groups.size === 1 && !this.#hasUntrackedGroups;
    const beyond = outside > 0 ? `; ${figure(outside)} more lie outside the template's range or \`except\`` : '';
    if (isOneWhole) return `the site's own total agrees${beyond}`;

    let counts = 'the site states no total';
    if (log.withRows === 0) counts = 'the site says that nothing matches';
    else if (log.withTotal === log.withRows) counts = "the site's total for each query agrees";
    else if (log.withTotal > 0)
      counts = `the site's total agrees for ${figure(log.withTotal)} of ${figure(log.withRows)} queries`;
    else if (cap.isDeclared) counts = 'the site states no total, and every answer is under its cap';
    return (
      counts + beyond + (dispatcher.audits > 0 ? `; ${counted(dispatcher.audits, 'audit')} found nothing more` : '')
    );
  }

  get #budget(): number {
    return Math.max(BUDGET.least, Math.floor(this.#context.log.pages * BUDGET.share));
  }

  /** A run's first page has no others to be compared with, so it was believed even if its markup broke off. */
  *#askCutOffAgain(): Plan {
    const { log } = this.#context;
    const isCutOff = ({ mayBeCutOff }: WholeAnswer): boolean => mayBeCutOff;
    if (log.hasSeenClosingTags && log.answers.filter(isCutOff).length <= BUDGET.least)
      yield* askAgain(log.take(isCutOff), this.#context);
  }

  /** Where no total has vouched for them, some empty answers are asked again, and all if one of those has rows. */
  *#sampleEmptyAnswers(): Plan {
    const { log, dispatcher, resolver, losses } = this.#context;
    if (losses.unseen !== undefined) return;
    const isVouchedFor = (scope: Scope): boolean => {
      const group = this.#groups.get(this.#groupName(scope));
      return group !== undefined && !group.isOneWholeQuery && this.#agreements.has(group);
    };
    const empty = log.answers.filter(({ rows, scope }) => rows === 0 && !isVouchedFor(scope));
    const count = Math.min(empty.length, this.#budget);
    for (let at = 0; at < count; at++) {
      const { scope } = empty[Math.floor((at * empty.length) / count)]!;
      const found = yield* dispatcher.audit(scope.start, resolver.settings(scope));
      if (!found || (found.rows === 0 && found.end === 'whole')) continue;
      const all = new Set(empty);
      yield* askAgain(
        log.take((answer) => all.has(answer)),
        this.#context,
      );
      return;
    }
  }

  #chosen({ fields }: Pick<Scope, 'fields'>): Setting[] {
    return fields.filter(([name]) => !this.#listedFields.includes(name));
  }

  #groupName(scope: Scope): string {
    return JSON.stringify([scope.start, this.#chosen(scope)]);
  }

  #newGroup(scope: Scope, name: string): QueryGroup {
    const includes = (other: Scope): boolean => this.#groupName(other) === name;
    return {
      start: scope.start,
      settings: this.#chosen(scope),
      includes,
      held: 0,
      excepted: [],
      isOneWholeQuery: false,
      hasLosses: false,
      mayBeSelection: this.#context.template.form?.fields.some(({ widget }) => widget.kind === 'links') ?? false,
    };
  }

  #exceptedIn({ start, settings }: QueryGroup): Setting[][] {
    const chosen = new Set(settings.map((setting) => JSON.stringify(setting)));
    const isOfGroup = (option: { start: string; settings: Setting[] }): boolean =>
      option.start === start &&
      this.#chosen({ fields: option.settings }).every((setting) => chosen.has(JSON.stringify(setting)));
    return this.#combinations.excepted.filter(isOfGroup).map((option) => option.settings);
  }
}
