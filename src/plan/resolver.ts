import type { QueryFinding } from '../model/finding.js';
import { describeTask } from '../model/task.js';
import type { Setting } from '../model/task.js';
import { exactTotal } from './cap.js';
import { figure } from '../model/figures.js';
import type { AnswerLog } from './audits/answer-log.js';
import type { Cap } from './cap.js';
import type { Dispatcher } from './dispatcher.js';
import { times, type Plan } from './job.js';
import { merged } from './scope.js';
import type { Scope } from './scope.js';
import { shortfall, unsplit } from './shortfall.js';
import type { Shortfall } from './shortfall.js';
import type { Answer, QueryResolver, SparedQuery, Splitter } from './splits/splitter.js';
import { Losses, Tally } from './tally.js';

const LISTED_TWICE =
  'A row came on two pages at each reading, and is taken to be listed twice. It may have pushed another out: a split would tell.';

/** Takes one query to its end: asks it, splits it if it is capped, and checks that the parts add up. */
export class Resolver implements QueryResolver {
  readonly splitters: Splitter[] = [];
  /** The capped queries whose parts are under way. */
  readonly unsettled = new Set<Tally>();
  readonly #dispatcher: Dispatcher;
  readonly #cap: Cap;
  readonly #log: AnswerLog;

  constructor(dispatcher: Dispatcher, cap: Cap, log: AnswerLog) {
    this.#log = log;
    this.#dispatcher = dispatcher;
    this.#cap = cap;
  }

  *search(scope: Scope, parent: Tally): Plan<QueryFinding | undefined> {
    // An exhaustive split opens last, so that it can size its parts by their answers.
    const openers = this.splitters.filter((splitter) => splitter.opens(scope));
    const opener = openers.find((splitter) => !splitter.exhaustive) ?? openers[0];
    if (!opener) {
      const answer = yield* this.ask(scope, parent);
      if (answer) yield* this.settle(answer, parent);
      return answer?.finding;
    }
    const tally = this.#open(parent);
    const doubt = yield* opener.divide({ scope, tally });
    const lack = doubt ? { reason: doubt } : shortfall(undefined, tally);
    if (lack && !tally.cancelled) tally.losses.addGap({ query: this.describe(scope), reason: lack.reason });
    this.#close(tally);
    return undefined;
  }

  *ask(scope: Scope, tally: Tally, read?: boolean): Plan<Answer | undefined> {
    const { start, parent, recordedCuts: cuts } = scope;
    const pending = this.#dispatcher.query(() => {
      tally.countQuery();
      const whenCapped = (read ?? this.splitterOf(scope)?.wantsRows ?? true) ? 'read' : 'stop';
      const cap = this.#cap.hidden;
      return {
        start,
        settings: this.settings(scope),
        whenCapped,
        ...(parent && { parent }),
        ...(cap && { cap }),
        ...(cuts && { cuts }),
      };
    }, scope.tentative);
    yield pending;
    const { task, finding } = pending;
    if (!task || finding?.kind !== 'query') {
      // The failure is already a gap of unknown size, so no shortfall is reported on top of it.
      tally.losses.explained = Infinity;
      return undefined;
    }
    const answer = this.#weigh({ id: task.id, scope, finding });
    for (const splitter of this.splitters) splitter.observe?.(answer);
    return answer;
  }

  *settle(answer: Answer, parent: Tally): Plan<number> {
    const { scope, finding } = answer;
    if (finding.end === 'whole') {
      const repeats = Math.max(0, Math.min(finding.rows, exactTotal(finding) ?? Infinity) - finding.distinct);
      parent.claim(finding.seen, repeats);
      if (finding.rows === 0) parent.noteEmpty(scope);
      this.#log.add(answer, finding.distinct + repeats);
      return finding.distinct + repeats;
    }
    const tally = this.#open(parent);
    tally.show(finding.seen);
    tally.target = this.#cap.trustedTotal(finding);
    let lack = yield* this.#split(answer, tally);
    if (tally.overshot) {
      tally.target = undefined;
      tally.restart(finding.seen);
      lack = yield* this.#split(answer, tally);
    }
    // Parts that hold nothing more have shown that the answer was whole, whatever they lack themselves.
    const holdsMore = tally.held > finding.distinct;
    const hasWorkingSplit = tally.unclaimed < finding.distinct;
    const isCleared = answer.isSuspect && !holdsMore && hasWorkingSplit;
    if (answer.isSuspect && holdsMore) this.#cap.confirm(finding.rows);
    if (lack && !isCleared && !tally.enough) lack = yield* this.#askEmptyPartsAgain(answer, tally, lack);
    if (lack && !isCleared && !tally.enough) yield* this.#reportGap(answer, tally, lack);
    if (tally.proven || isCleared) tally.losses = new Losses();
    this.#close(tally);
    return Math.max(tally.held, finding.distinct);
  }

  *spare(scope: Scope, parent: Tally): Plan<SparedQuery> {
    const tally = this.#open(parent);
    const doubt = yield* this.splitterOf(scope)!.divide({ scope, tally });
    return { scope, tally, doubt };
  }

  *confirm({ scope, tally, doubt }: SparedQuery, parent: Tally): Plan {
    const answer = tally.cancelled ? undefined : yield* this.ask(scope, tally);
    if (answer) tally.show(answer.finding.seen);
    const isCounted = answer !== undefined && this.#cap.trustedTotal(answer.finding) !== undefined;
    const addsUp = isCounted && !doubt && !shortfall(answer.finding, tally);
    if (answer && !addsUp) {
      tally.discard();
      yield* this.settle(answer, parent);
    }
    this.#close(tally);
  }

  /** A whole answer as a capped one, for `settle` to split. */
  suspect(answer: Answer): Answer {
    this.#cap.suspect(answer.finding.rows);
    return { ...answer, finding: { ...answer.finding, end: 'capped' }, isSuspect: true };
  }

  splitterOf(scope: Scope): Splitter | undefined {
    return this.splitters.find((splitter, place) => !scope.spent.includes(place) && splitter.narrows(scope));
  }

  describe(scope: Scope): string {
    return describeTask({
      kind: 'query',
      id: '',
      start: scope.start,
      settings: this.settings(scope),
      whenCapped: 'stop',
    });
  }

  /** Tries each split in turn until one accounts for the whole: a row with no option may still have a date. */
  *#split(answer: Answer, tally: Tally): Plan<Shortfall | undefined> {
    const { id, scope: asked, finding } = answer;
    let scope: Scope = { ...asked, parent: id };
    let first: { lack: Shortfall; losses: Losses } | undefined;
    for (let splitter = this.splitterOf(scope); splitter && !tally.enough; splitter = this.splitterOf(scope)) {
      if (first) tally.restart(finding.seen);
      const doubt = yield* splitter.divide({ scope, tally, finding });
      const lack = doubt ? { reason: doubt } : shortfall(finding, tally);
      if (!lack && (!first || tally.losses.gaps.length === 0)) return undefined;
      if (lack) first ??= { lack, losses: tally.losses };
      if (splitter.exhaustive) break;
      scope = { ...scope, spent: [...scope.spent, this.splitters.indexOf(splitter)] };
    }
    if (!first) {
      const lack = unsplit(finding);
      if (!lack) this.#doubtCount(answer);
      return lack;
    }
    // The later splits were a rescue, and their failures would only hide the cause.
    tally.losses = first.losses;
    return first.lack;
  }

  /** A site that is briefly down often says that nothing matches. */
  *#askEmptyPartsAgain({ finding }: Answer, tally: Tally, lack: Shortfall): Plan<Shortfall | undefined> {
    const { held, unclaimed } = tally;
    const parts = tally.emptyParts.splice(0);
    yield times(
      parts.length,
      (at) => this.search(parts[at]!, tally),
      () => !tally.enough,
    );
    return tally.held > held || tally.unclaimed < unclaimed ? shortfall(finding, tally) : lack;
  }

  /** Rows, total and cap that are all equal are a cut, unless the site is ever seen to count higher. */
  #doubtCount({ id, scope, finding }: Answer): void {
    const count = finding.distinct;
    if (finding.end !== 'capped' || count !== this.#cap.limit) return;
    const reason = `has exactly ${figure(count)}, which is the cap, and the site has never counted higher; add a split [count-at-cap]`;
    this.#dispatcher.gapsUnlessCountsPast.push({ gap: { query: this.describe(scope), reason, task: id }, count });
  }

  *#reportGap({ id, scope, finding }: Answer, tally: Tally, lack: Shortfall): Plan {
    if (!finding.pagedToEnd) {
      // The pages left unread may be the only way to rows that no part holds.
      const again = yield* this.ask({ ...scope, parent: id }, tally, true);
      tally.show(again?.finding.seen ?? []);
    }
    const { reason, missing } = lack.counted ? (shortfall(finding, tally) ?? lack) : lack;
    tally.losses.addGap({ query: this.describe(scope), reason, task: id }, missing);
  }

  /** An answer that only looks cut is split too, if it can be: its parts will tell. */
  #weigh(answer: Answer): Answer {
    const cap = this.#cap;
    const finding: QueryFinding = { ...answer.finding, end: this.#endOf(answer) };
    if (cap.suspects(finding) && this.splitterOf(answer.scope)) return this.suspect({ ...answer, finding });
    cap.learn(finding);
    if (finding.end === 'whole' && !cap.vouches(finding)) this.#dispatcher.unverified += 1;
    return { ...answer, finding };
  }

  #endOf({ scope, finding }: Answer): QueryFinding['end'] {
    const { end, distinct, hasRepeatsAcrossPages } = finding;
    if (this.#cap.clears(finding)) return 'whole';
    const needsRepeats = end === 'whole' && hasRepeatsAcrossPages && distinct < (exactTotal(finding) ?? 0);
    if (!needsRepeats) return end;
    // A database can page through rows that tie in the same wrong way each time. Narrower queries have fewer pages.
    if (this.splitterOf(scope)) return 'unstable';
    this.#dispatcher.warnings.add(LISTED_TWICE);
    return end;
  }

  settings(scope: Scope): Setting[] {
    return merged(scope.fields, ...this.splitters.map((splitter) => splitter.settings(scope)));
  }

  #open(parent: Tally): Tally {
    const tally = new Tally(parent);
    this.unsettled.add(tally);
    return tally;
  }

  #close(tally: Tally): void {
    this.unsettled.delete(tally);
    tally.parent?.losses.absorb(tally.losses);
  }
}
