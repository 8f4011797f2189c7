import type { QueryFinding } from '../../model/finding.js';
import type { Setting } from '../../model/task.js';
import type { Split } from '../../template/template.js';
import { exactTotal } from '../cap.js';
import { plain, type Options } from '../dispatcher.js';
import { Parallel, times } from '../job.js';
import type { Plan } from '../job.js';
import { divisionOf, inputOf, merged, narrowed, partOf, textCut } from '../scope.js';
import type { Scope } from '../scope.js';
import { shortfall } from '../shortfall.js';
import type { SparedQuery, SplitContext, Splitter, ParentQuery } from './splitter.js';

/** A site ignores the control if its first options, this many, all answer as the whole did. */
const IDENTICAL_ANSWERS = 3;

/** One query for each option of a select or radio group. */
export class OptionSplitter implements Splitter {
  readonly exhaustive = false;
  readonly wantsRows = false;
  readonly #split: Split & { kind: 'options' };
  readonly #context: SplitContext;
  readonly #earlier: Split[];

  constructor(split: Split & { kind: 'options' }, context: SplitContext, splits: Split[]) {
    this.#split = split;
    this.#context = context;
    this.#earlier = splits.slice(0, context.place);
  }

  settings(scope: Scope): Setting[] {
    const option = textCut(scope, this.#context.place);
    return option === undefined ? [] : [[this.#split.control, option]];
  }

  opens(): boolean {
    return false;
  }

  narrows(scope: Scope): boolean {
    return textCut(scope, this.#context.place) === undefined;
  }

  *divide(whole: ParentQuery): Plan<string | undefined> {
    const { scope, tally, finding } = whole;
    const { resolver, place, hints } = this.#context;
    const { control } = this.#split;
    const listing = yield* this.#list(scope);
    if (!listing) return `is capped, and the options of ${control} could not be read`;
    const listed = listing.wanted;
    if (listed.length === 0) return `is capped, and ${control} has no options to split it by`;

    // Parts that replace a real option reach beyond the whole, so its total says nothing about them.
    const replaced = inputOf(scope, control);
    if (typeof replaced === 'string' && listed.some((option) => plain(option) === plain(replaced)))
      tally.target = undefined;

    const division = divisionOf(scope, place, control);
    const offered = new Set(listed);
    const hinted = (hints?.parts[division] ?? []).filter((option) => offered.has(option));
    // A repeated run reads what the first one read, even though it has no use for the order.
    const needsOrder = hinted.length === 0 || hints?.repeat !== undefined;
    const options = [...new Set([...hinted, ...(needsOrder ? yield* this.#likeliestFirst(listed, whole) : listed)])];
    const spared: SparedQuery[] = [];
    let identicalAnswers = 0;
    let differed = false;
    const ignored = (): boolean => identicalAnswers >= IDENTICAL_ANSWERS && !differed;
    function* part(index: number): Plan {
      const option = partOf(scope, { split: place, of: division, value: options[index] ?? '' });
      // The whole's total can vouch for an option that would only be capped again.
      if (tally.target !== undefined && resolver.splitterOf(option)?.isPlanned?.(option)) {
        spared.push(yield* resolver.spare(option, tally));
        return;
      }
      const found = yield* resolver.search(option, tally);
      if (found && finding && repeatsParent(found, finding)) identicalAnswers += 1;
      else differed = true;
    }
    let taken = 0;
    yield new Parallel({
      more: () => taken < options.length && !tally.enough && !ignored(),
      // The hinted parts of other queries may yet meet a total above, and make the rest needless.
      take: (spare) => (spare || hinted.length === 0 || taken < hinted.length ? part(taken++) : undefined),
      progress: (ended) => ended / options.length,
    });
    yield times(spared.length, (at) => resolver.confirm(spared[at]!, tally));
    if (!ignored()) return yield* this.#explainExcepted(listing.excepted, whole);
    tally.losses.gaps = [];
    return `gives the same rows for every ${control}: the filter did not take`;
  }

  /** The rows under an option that the template leaves out count towards the parent's total, and are no gap. */
  *#explainExcepted(excepted: string[], { scope, tally, finding }: ParentQuery): Plan<undefined> {
    const { resolver, dispatcher, place } = this.#context;
    for (const option of shortfall(finding, tally) ? excepted : []) {
      const found = yield* dispatcher.audit(scope.start, resolver.settings(narrowed(scope, place, option)));
      const count = exactTotal(found) ?? (found?.rows === 0 ? 0 : Infinity);
      // An option that counts everything is an "all" that was excepted as such.
      if (found && !repeatsParent(found, finding!) && count !== exactTotal(finding)) tally.losses.explained += count;
    }
    return undefined;
  }

  /** Ranges, prefixes and words have no bearing on a list of options, so one reading serves all of them. */
  *#list(scope: Scope): Plan<Options | undefined> {
    const { control, except } = this.#split;
    const together = inputOf(scope, control);
    if (Array.isArray(together)) return { wanted: together, excepted: [] };
    const own = scope.fields.findIndex(([name]) => name === control);
    const chosen = this.#earlier.flatMap((split, place): Setting[] => {
      const option = textCut(scope, place);
      return split.kind === 'options' && option !== undefined ? [[split.control, option]] : [];
    });
    const above = merged(own < 0 ? scope.fields : scope.fields.slice(0, own), chosen);
    return yield* this.#context.dispatcher.options(scope.start, above, control, except);
  }

  /** Where the whole showed most of its rows, the few that it hid lie under the options that it showed last or never. */
  *#likeliestFirst(options: string[], { scope, tally, finding }: ParentQuery): Plan<string[]> {
    const { field } = this.#split;
    const { room } = this.#context.cap;
    if (field === undefined || !finding || (tally.target ?? Infinity) > 2 * room) return options;
    let { seen } = finding;
    const pagesToRead = (room * finding.pages) / Math.max(1, finding.rows);
    if (!finding.pagedToEnd && options.length > 3 * pagesToRead) {
      seen = (yield* this.#context.resolver.ask(scope, tally, true))?.finding.seen ?? seen;
      tally.show(seen);
    }
    const lastShown = new Map(seen.map(({ fields }, at) => [plain(JSON.stringify(fields[field] ?? '')), at]));
    const rank = (option: string): number => lastShown.get(plain(JSON.stringify(option))) ?? seen.length;
    return options.toSorted((a, b) => rank(b) - rank(a));
  }
}

function repeatsParent(part: QueryFinding, whole: QueryFinding): boolean {
  if (part.end === 'whole' || whole.seen.length === 0) return false;
  const keys = new Set(part.seen.map(({ key }) => key));
  return exactTotal(part) === exactTotal(whole) && whole.seen.every(({ key }) => keys.has(key));
}
