import type { QueryFinding, Sighting } from '../../model/finding.js';
import type { Setting } from '../../model/task.js';
import type { Split } from '../../template/template.js';
import { exactTotal } from '../cap.js';
import { Parallel, Sequence } from '../job.js';
import type { Job, Plan } from '../job.js';
import { Alphabet } from '../prefix/alphabet.js';
import { matchOf } from '../prefix/match.js';
import type { Match } from '../prefix/match.js';
import { inputOf, narrowed, textCut } from '../scope.js';
import type { Scope } from '../scope.js';
import { shortfall } from '../shortfall.js';
import { Tally } from '../tally.js';
import type { Answer, SplitContext, Splitter, Whole } from './splitter.js';

/** No name goes on like this, so a site that finds too many rows for it ignores the field. */
const NONSENSE = 'qzxjq';
/** Ends the descent on a site that reads only the start of what is typed. */
const MAX_LENGTH = 60;

/** Ever longer beginnings of a name. */
export class PrefixSplitter implements Splitter {
  readonly exhaustive = false;
  /** They teach the alphabet, and hold the names that equal the prefix. */
  readonly wantsRows = true;
  readonly #split: Split & { kind: 'prefix' };
  readonly #context: SplitContext;
  readonly #alphabet: Alphabet;
  #filter: 'unknown' | 'works' | 'ignored' = 'unknown';
  #test: Job | undefined;
  #insideWords = false;

  constructor(split: Split & { kind: 'prefix' }, context: SplitContext) {
    this.#split = split;
    this.#context = context;
    this.#alphabet = new Alphabet(split.alphabet);
  }

  settings(scope: Scope): Setting[] {
    const prefix = textCut(scope, this.#context.place);
    return prefix === undefined ? [] : [[this.#split.control, prefix]];
  }

  opens(scope: Scope): boolean {
    return Array.from(this.#prefixOf(scope)).length < (this.#split.minLength ?? 0);
  }

  narrows(scope: Scope): boolean {
    return this.#filter !== 'ignored' && this.#prefixOf(scope).length < MAX_LENGTH;
  }

  observe({ scope, finding }: Answer): void {
    const prefix = textCut(scope, this.#context.place);
    if (prefix && finding.end === 'whole' && this.#filter === 'unknown') this.#filter = 'works';
    for (const row of finding.seen) {
      const value = this.#valueOf(row);
      if (value === undefined) continue;
      this.#alphabet.learn(value);
      if (prefix && matchOf(value, prefix)?.inside) this.#insideWords = true;
    }
  }

  *divide(whole: Whole): Plan<string | undefined> {
    const { scope, tally, finding } = whole;
    const { control } = this.#split;
    const prefix = this.#prefixOf(scope);
    const isTop = textCut(scope, this.#context.place) === undefined;
    if (finding && !isTop && this.#filter === 'unknown') yield (this.#test ??= new Sequence(this.#testFilter(scope)));

    const rows = finding?.seen ?? [];
    const matches = rows.map((row) => matchOf(this.#valueOf(row), prefix));
    const equal = rows.filter((_, at) => matches[at]?.rest === '' && prefix !== '');
    tally.claim(equal);
    // A site that drops a final space or mark has answered for the shorter prefix, whose own parts are checked.
    const trimmed = dropsMark(prefix, matches);
    const nothingLonger = rows.length > 0 && equal.length === rows.length && this.#laterSplit(scope);
    if (!nothingLonger) yield this.#parts(whole, prefix, matches);

    if (this.#filter === 'ignored') {
      tally.balance.gaps = [];
      if (isTop) return `gives too many rows whatever ${control} holds: the filter did not take`;
    }
    if (this.#filter === 'ignored' || (trimmed && finding)) tally.waive();
    else if (this.#insideWords) this.#estimate(whole, isTop);
    else if (nothingLonger || (finding && mayHideEquals(finding, matches, equal.length))) {
      return `has more rows equal to "${prefix}" than the site may have shown; add another split`;
    }
    if (isTop && !finding) this.#context.desk.unverified += 1;
    return undefined;
  }

  #parts({ scope, tally, finding }: Whole, prefix: string, matches: (Match | undefined)[]): Job {
    const { searcher, place, shard } = this.#context;
    const rests = matches.flatMap((match) => match?.rest || []);
    const share = textCut(scope, place) === undefined ? shard : undefined;
    const letters = this.#alphabet.after(prefix, rests, share);
    const lacking = (): boolean => (exactTotal(finding) ?? 0) > tally.held + tally.balance.excused;
    let open = 0;
    function* part(letter: string): Plan {
      open += 1;
      yield* searcher.search(narrowed(scope, place, prefix + letter), tally);
      open -= 1;
    }
    return new Parallel({
      more: () => !tally.enough && this.#filter !== 'ignored' && letters.any(open === 0 && lacking()),
      take: () => part(letters.take()),
      progress: (ended) => ended / letters.size,
    });
  }

  *#testFilter(scope: Scope): Plan {
    const { searcher, place } = this.#context;
    const answer = yield* searcher.ask(narrowed(scope, place, this.#prefixOf(scope) + NONSENSE), new Tally(), false);
    this.#filter = answer && answer.finding.end !== 'whole' ? 'ignored' : 'works';
  }

  /** Text that ends a word has no longer part, so the parts prove nothing and only the top's total gives a figure. */
  #estimate({ tally, finding }: Whole, isTop: boolean): void {
    const lacking = shortfall(finding, tally)?.missing ?? tally.unclaimed;
    tally.balance.gaps = [];
    if (isTop && finding?.total) tally.balance.unseen = 0;
    tally.balance.addEstimate(isTop && finding?.total ? Math.max(0, finding.total.count - tally.held) : lacking);
    if (isTop) tally.target = undefined;
    this.#context.desk.warnings.add(`${this.#split.control} matches inside words, so prefixes cannot prove coverage.`);
  }

  #laterSplit(scope: Scope): boolean {
    const { searcher, place } = this.#context;
    return searcher.splitterOf({ ...scope, spent: [...scope.spent, place] }) !== undefined;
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

function dropsMark(prefix: string, matches: (Match | undefined)[]): boolean {
  return /[^\p{L}\p{N}]$/u.test(prefix) && matches.includes(undefined);
}

/** With no total, names equal to the prefix are all in hand only if they head the list and longer ones follow. */
function mayHideEquals(finding: QueryFinding, matches: (Match | undefined)[], equal: number): boolean {
  if (equal === 0 || exactTotal(finding) !== undefined) return false;
  return equal === matches.length || matches.slice(0, equal).some((match) => match?.rest !== '');
}
