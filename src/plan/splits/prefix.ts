import type { Sighting } from '../../model/finding.js';
import type { Setting } from '../../model/task.js';
import type { Split } from '../../template/template.js';
import { exactTotal } from '../cap.js';
import { Parallel } from '../job.js';
import type { Job, Plan } from '../job.js';
import { Alphabet } from '../prefix/alphabet.js';
import { Depth } from '../prefix/depth.js';
import { MARK, matchOf } from '../prefix/match.js';
import type { PrefixMatch } from '../prefix/match.js';
import { divisionOf, inputOf, narrowed, partOf, textCut } from '../scope.js';
import type { Scope } from '../scope.js';
import { shortfall } from '../shortfall.js';
import { Losses, Tally } from '../tally.js';
import type { Answer, SplitContext, Splitter, ParentQuery } from './splitter.js';

/** Ever longer beginnings of a name. */
export class PrefixSplitter implements Splitter {
  readonly exhaustive = false;
  /** They teach the alphabet, and hold the names that equal the prefix. */
  readonly wantsRows = true;
  readonly #split: Split & { kind: 'prefix' };
  readonly #context: SplitContext;
  readonly #alphabet: Alphabet;
  readonly #depth = new Depth();
  /** The prefixes that were found inside a word. One alone may have been given the wrong answer. */
  readonly #foundInside = new Set<string>();

  constructor(split: Split & { kind: 'prefix' }, context: SplitContext) {
    this.#split = split;
    this.#context = context;
    this.#alphabet = new Alphabet(split.alphabet);
  }

  settings(scope: Scope): Setting[] {
    return this.#isTop(scope) ? [] : [[this.#split.control, this.#prefixOf(scope)]];
  }

  opens(scope: Scope): boolean {
    return Array.from(this.#prefixOf(scope).trim()).length < (this.#split.minLength ?? 0);
  }

  narrows(scope: Scope): boolean {
    return this.#prefixOf(scope).length < this.#depth.heeded;
  }

  observe({ scope, finding }: Answer): void {
    const prefix = textCut(scope, this.#context.place);
    // Under a further cut, a whole answer may be the other split's doing.
    const isLastCut = Object.keys(scope.cuts).every((place) => Number(place) <= this.#context.place);
    if (prefix && isLastCut && !scope.tentative && finding.end === 'whole') this.#depth.answered(prefix);
    for (const row of finding.seen) {
      const value = this.#valueOf(row);
      if (value !== undefined) this.#alphabet.learn(value);
      if (prefix && matchOf(value, prefix)?.inside) this.#foundInside.add(prefix);
    }
  }

  *divide(whole: ParentQuery): Plan<string | undefined> {
    const { scope, tally, finding } = whole;
    const prefix = this.#prefixOf(scope);
    const isTop = this.#isTop(scope);
    const rows = finding?.seen ?? [];
    const matches = rows.map((row) => matchOf(this.#valueOf(row), prefix));
    if (prefix) tally.claim(rows.filter((_, at) => matches[at]?.rest === ''));

    // A site that drops a final space or mark has answered for the shorter prefix, whose own parts are checked.
    tally.checkedByParent = !isTop && MARK.test(prefix.slice(-1)) && matches.includes(undefined);
    const dropsMark = tally.checkedByParent && this.#split.field !== undefined && !prefix.endsWith(' ');
    if (dropsMark && !matches.some(Boolean)) return undefined;
    if (finding) yield* this.#depth.check(prefix, finding, tally, (start) => this.#control(scope, start));
    yield this.#parts(whole, matches);

    if (!this.narrows(scope)) return this.#unheeded(whole);
    if (isTop && !finding) this.#context.dispatcher.unverified += 1;
    if (this.#foundInside.size > 1) this.#estimate(whole);
    else if (prefix && !tally.checkedByParent && this.#mayHideEquals(whole, matches)) {
      return `may have more rows equal to "${prefix}" than the site shows; add another split`;
    }
    return undefined;
  }

  #parts({ scope, tally, finding }: ParentQuery, matches: (PrefixMatch | undefined)[]): Job {
    const { resolver, place, shard, hints } = this.#context;
    const prefix = this.#prefixOf(scope);
    const rests = matches.flatMap((match) => match?.rest || []);
    const division = divisionOf(scope, place, prefix);
    const hinted = (hints?.parts[division] ?? []).map((longer) => longer.slice(prefix.length));
    const letters = this.#alphabet.after(prefix, rests, hinted, this.#isTop(scope) ? shard : undefined);
    const lacking = (): boolean =>
      !tally.checkedByParent && (exactTotal(finding) ?? 0) > tally.held + tally.losses.explained;
    let open = 0;
    let taken = 0;
    function* part(letter: string): Plan {
      open += 1;
      taken += 1;
      yield* resolver.search(partOf(scope, { split: place, of: division, value: prefix + letter }), tally);
      open -= 1;
    }
    return new Parallel({
      more: () => !tally.enough && this.narrows(scope) && letters.any(open === 0 && lacking()),
      take: (spare) => (spare || hinted.length === 0 || taken < hinted.length ? part(letters.take()) : undefined),
      progress: (ended) => ended / letters.size,
    });
  }

  *#control(scope: Scope, prefix: string): Plan<boolean> {
    const { resolver, place } = this.#context;
    const control = { ...narrowed(scope, place, prefix + this.#alphabet.nonsense), tentative: true };
    const answer = yield* resolver.ask(control, new Tally(), false);
    return answer !== undefined && answer.finding.end !== 'whole';
  }

  /** The longest prefix that the site heeds reports the gap for all that go on from it. */
  #unheeded({ scope, tally }: ParentQuery): string | undefined {
    const { heeded } = this.#depth;
    const { control } = this.#split;
    tally.losses = new Losses();
    tally.checkedByParent = this.#prefixOf(scope).length > heeded && !this.#isTop(scope);
    if (tally.checkedByParent) return undefined;
    if (heeded === 0) return `is capped whatever ${control} holds: the filter did not take`;
    return `is capped, and the site reads only ${heeded} characters of ${control}; add another split`;
  }

  /** Text that ends a word has no longer part, so the parts prove nothing and only the top's total gives a figure. */
  #estimate({ scope, tally, finding }: ParentQuery): void {
    const total = this.#isTop(scope) ? finding?.total?.count : undefined;
    const lacking = shortfall(finding, tally)?.missing ?? tally.unclaimed;
    tally.losses.gaps = [];
    if (total !== undefined) tally.losses.unseen = 0;
    tally.losses.addEstimate(total === undefined ? lacking : Math.max(0, total - tally.held));
    if (this.#isTop(scope)) tally.target = undefined;
    this.#context.dispatcher.warnings.add(
      `${this.#split.control} matches inside words, so prefixes cannot prove coverage.`,
    );
  }

  /** No longer prefix reaches a name that equals this one, and with no total nothing counts such names. */
  #mayHideEquals({ scope, tally, finding }: ParentQuery, matches: (PrefixMatch | undefined)[]): boolean {
    if (!finding || exactTotal(finding) !== undefined) return false;
    if (finding.rows === 0) {
      // It was refused as too wide, and yet its parts hold no more than the site is known to give.
      const few = tally.held + tally.losses.explained <= this.#context.cap.longestWhole;
      return few && this.#prefixOf(scope).length >= this.#depth.shortestAnswered;
    }
    // They are all in hand only if they head the list and longer names follow.
    const firstLonger = matches.findIndex((match) => match?.rest !== '');
    return firstLonger < 0 || matches.slice(firstLonger).some((match) => match?.rest === '');
  }

  #isTop(scope: Scope): boolean {
    return textCut(scope, this.#context.place) === undefined;
  }

  #prefixOf(scope: Scope): string {
    const typed = inputOf(scope, this.#split.control);
    return textCut(scope, this.#context.place) ?? (typeof typed === 'string' ? typed : '');
  }

  #valueOf({ fields }: Sighting): string | undefined {
    const value = this.#split.field === undefined ? undefined : fields[this.#split.field];
    return typeof value === 'string' || typeof value === 'number' ? String(value) : undefined;
  }
}
