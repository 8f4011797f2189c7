import { isRound, type QueryFinding, type Sighting } from '../../model/finding.js';
import type { Split } from '../../template/template.js';
import { words } from '../../text/words.js';
import { exactTotal } from '../cap.js';
import type { Plan, Supply } from '../job.js';
import { divisionOf, partOf } from '../scope.js';
import type { SplitContext, ParentQuery } from '../splits/splitter.js';
import { Tally } from '../tally.js';
import type { Word } from './candidates.js';
import { CoverageEstimator } from './estimator.js';
import { WordIndex } from './vocabulary.js';

/** An estimate from fewer probes than this is too rough to stop by. */
const LEAST_PROBES = 10;
/** Probing ends once this many probes in a row, or this share of all so far, have brought nothing. */
const DRY_PROBES = 50;
const DRY_SHARE = 0.25;
/** A site ignores the box if its first probes, this many, are all capped and bring nothing new. */
const IDENTICAL_ANSWERS = 8;
/** Many sites refuse words of up to this length. Once one does, they are left out. */
const SHORT_WORD = 3;
/** The blank query is asked when the estimate comes this close to `until`. */
const NEAR_END = 0.1;

/** Probes one scope with word after word, until a stop rule holds. */
export class Probing implements Supply {
  readonly #split: Split & { kind: 'keywords' };
  readonly #whole: ParentQuery;
  readonly #context: SplitContext;
  readonly #vocabulary: WordIndex;
  readonly #estimator: CoverageEstimator;
  readonly #seeds: string[];
  readonly #division: string;
  /** The learned words of a run that is being repeated, which have yet to be asked. */
  readonly #repeated: string[];
  /** The probes of such words that are under way. */
  #openRepeats = 0;
  readonly #queriesBefore: number;
  #coverage = 0;
  #open = 0;
  #ended = 0;
  #dry = 0;
  #identicalAnswers = 0;
  #heeded = false;
  /** A probe has stated a total of its own, so no other split has to open the blank query. */
  #statesTotals = false;
  #mayAskBlank: boolean;
  #blank: QueryFinding | undefined;

  constructor(split: Split & { kind: 'keywords' }, whole: ParentQuery, context: SplitContext) {
    this.#split = split;
    this.#whole = whole;
    this.#context = context;
    this.#seeds = [...new Set(split.seeds)];
    this.#division = divisionOf(whole.scope, context.place, split.control);
    const earlier = context.hints?.repeat && context.hints.parts[this.#division];
    this.#repeated = (earlier ?? []).filter((word) => !this.#seeds.includes(word));
    this.#blank = whole.finding;
    this.#mayAskBlank = whole.finding === undefined;
    this.#queriesBefore = whole.tally.queries;
    this.#vocabulary = new WordIndex(split.field, [...this.#seeds, ...this.#repeated]);
    this.#estimator = new CoverageEstimator(this.#vocabulary);
    const seen = whole.finding?.seen ?? [];
    this.#vocabulary.add(seen);
    this.#estimator.addUnsplit(
      seen.map(({ key }) => key),
      whole.finding?.total ?? null,
    );
  }

  more(): boolean {
    return this.#isCountDue() || this.#wantsProbe();
  }

  take(): Plan | undefined {
    if (this.#isCountDue()) return this.#countWhole();
    if (this.#seeds.length === 0 && this.#repeated.length > 0) return this.#repeat(this.#repeated.shift()!);
    if (this.#openRepeats > 0) return undefined;
    // Early words rest on few records, so the probes under way never outnumber a share of those that have ended.
    if (this.#seeds.length === 0 && this.#open > this.#ended / 4) return undefined;
    const seed = this.#seeds.shift();
    if (seed !== undefined) return this.#probe(seed);
    const word = this.#vocabulary.candidates.take();
    return word && this.#probe(word.text, word);
  }

  progress(): number {
    return Math.max(this.#coverage / this.#split.until, this.#asked() / (this.#split.maxQueries ?? Infinity));
  }

  /** Records the estimate, or gives the reason why there is none. */
  conclude(): string | undefined {
    const { tally } = this.#whole;
    const { control } = this.#split;
    if (this.#identicalAnswers >= IDENTICAL_ANSWERS)
      return `gives the same rows whatever ${control} holds: the filter did not take`;
    const { size } = this.#vocabulary;
    if (size === 0) return `gave no rows to learn words from; give ${control} seeds that match something`;
    tally.losses.addEstimate(Math.max(0, size / this.#estimate() - Math.max(size, tally.held)));
    return undefined;
  }

  *#repeat(text: string): Plan {
    this.#openRepeats += 1;
    yield* this.#probe(text);
    this.#openRepeats -= 1;
  }

  *#probe(text: string, word?: Word): Plan {
    const { resolver, place, cap } = this.#context;
    // The probe's own tally keeps its gaps from the whole: a probe is expected to hit the cap.
    const tally = new Tally(this.#whole.tally);
    const rows = new Map<string, Sighting>();
    tally.listener = (seen) => seen.forEach((row) => rows.set(row.key, row));
    tally.stopRule = () => this.#spent();
    this.#open += 1;
    const tentative = !this.#split.seeds.includes(text) && text.length <= SHORT_WORD;
    const scope = partOf(this.#whole.scope, { split: place, of: this.#division, value: text });
    const finding = yield* resolver.search({ ...scope, tentative }, tally);
    this.#open -= 1;

    const { gaps, unseen, explained } = tally.losses;
    const cut = gaps.length > 0 || unseen !== undefined;
    const asked = words(text).join(' ');
    const { fresh, showsWord } = this.#vocabulary.add([...rows.values()], asked);
    const { candidates } = this.#vocabulary;
    if (word) candidates.reward(word, fresh / Math.max(1, tally.queries, finding?.pages ?? 1));
    if (tentative && !finding && rows.size === 0 && explained === Infinity) candidates.dropShort(text.length);
    if (finding?.total) this.#statesTotals = true;
    // A cap that nobody declared leaves no trace, so the longest answers may all be cut.
    const mayBeCut =
      finding !== undefined && !cap.isDeclared && cap.mayHideCut(finding) && rows.size >= cap.longestWhole;
    const isCapped = cut || mayBeCut;
    this.#estimator.add({ word: asked, keys: [...rows.keys()], showsWord, isCapped, total: finding?.total ?? null });
    this.#score(rows.size, fresh, cut);
  }

  /** Seeds take the place of the blank query, but a site may still answer it, and its total is better than any estimate. */
  *#countWhole(): Plan {
    const { dispatcher, resolver } = this.#context;
    const { scope } = this.#whole;
    this.#mayAskBlank = false;
    this.#blank = yield* dispatcher.audit(scope.start, resolver.settings(scope));
    this.#coverage = this.#estimate();
  }

  /** It waits until probing is near its end. By then, a blank query that lists only a selection counts less than is held. */
  #isCountDue(): boolean {
    if (!this.#mayAskBlank || !this.#statesTotals || this.#whole.tally.enough) return false;
    return this.#coverage >= this.#split.until - NEAR_END || (this.#open === 0 && !this.#wantsProbe());
  }

  #wantsProbe(): boolean {
    if (this.#spent() || this.#whole.tally.enough) return false;
    if (this.#seeds.length + this.#repeated.length > 0) return true;
    if (this.#identicalAnswers >= IDENTICAL_ANSWERS || !this.#vocabulary.candidates.any) return false;
    const { until } = this.#split;
    if (this.#total() !== undefined) return this.#coverage < until;
    if (this.#coverage >= until && this.#ended >= LEAST_PROBES) return false;
    const isTotalUnmet = this.#estimator.mostCoverage() < until;
    return isTotalUnmet || this.#dry < Math.max(DRY_PROBES, DRY_SHARE * this.#ended);
  }

  #score(rows: number, fresh: number, cut: boolean): void {
    this.#ended += 1;
    this.#dry = fresh > 0 ? 0 : this.#dry + 1;
    if (!cut || (fresh > 0 && this.#ended > 1)) this.#heeded = true;
    else if (!this.#heeded && fresh === 0 && rows > 0) this.#identicalAnswers += 1;
    this.#coverage = this.#estimate();
  }

  #estimate(): number {
    const total = this.#total();
    return total === undefined ? this.#estimator.coverage() : this.#vocabulary.size / total;
  }

  /** The exact total of the blank query, unless it is where the site stops counting, or less than there must be. */
  #total(): number | undefined {
    const finding = this.#blank;
    const total = exactTotal(finding);
    if (!finding || total === undefined) return undefined;
    if (finding.end !== 'whole' && total <= finding.distinct) return undefined;
    const { highestTotal } = this.#estimator;
    if (isRound(total) && total === highestTotal) return undefined;
    return total >= Math.max(1, highestTotal, this.#vocabulary.size) ? total : undefined;
  }

  #asked(): number {
    return this.#whole.tally.queries - this.#queriesBefore;
  }

  #spent(): boolean {
    return this.#asked() >= (this.#split.maxQueries ?? Infinity);
  }
}
