import type { Sighting } from '../../model/finding.js';
import type { Split } from '../../template/template.js';
import { words } from '../../text/words.js';
import { exactTotal } from '../cap.js';
import type { Plan, Supply } from '../job.js';
import { narrowed } from '../scope.js';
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

/** Probes one scope with word after word, until a stop rule holds. */
export class Probing implements Supply {
  readonly #split: Split & { kind: 'keywords' };
  readonly #whole: ParentQuery;
  readonly #context: SplitContext;
  readonly #vocabulary: WordIndex;
  readonly #estimator: CoverageEstimator;
  readonly #seeds: string[];
  readonly #queriesBefore: number;
  #coverage = 0;
  #open = 0;
  #ended = 0;
  #dry = 0;
  #identicalAnswers = 0;
  #heeded = false;

  constructor(split: Split & { kind: 'keywords' }, whole: ParentQuery, context: SplitContext) {
    this.#split = split;
    this.#whole = whole;
    this.#context = context;
    this.#seeds = [...new Set(split.seeds)];
    this.#queriesBefore = whole.tally.queries;
    this.#vocabulary = new WordIndex(split.field, this.#seeds);
    this.#estimator = new CoverageEstimator(this.#vocabulary);
    this.#vocabulary.add(whole.finding?.seen ?? []);
  }

  more(): boolean {
    if (this.#spent() || this.#whole.tally.enough) return false;
    if (this.#seeds.length > 0) return true;
    const reached = this.#coverage >= this.#split.until && (this.#ended >= LEAST_PROBES || this.#total() !== undefined);
    const dry = this.#dry >= Math.max(DRY_PROBES, DRY_SHARE * this.#ended);
    return !reached && !dry && this.#identicalAnswers < IDENTICAL_ANSWERS && this.#vocabulary.candidates.any;
  }

  take(): Plan | undefined {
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

  *#probe(text: string, word?: Word): Plan {
    const { resolver, place } = this.#context;
    // The probe's own tally keeps its gaps from the whole: a probe is expected to hit the cap.
    const tally = new Tally(this.#whole.tally);
    const rows = new Map<string, Sighting>();
    tally.listener = (seen) => seen.forEach((row) => rows.set(row.key, row));
    tally.stopRule = () => this.#spent();
    this.#open += 1;
    const tentative = word !== undefined && text.length <= SHORT_WORD;
    const finding = yield* resolver.search({ ...narrowed(this.#whole.scope, place, text), tentative }, tally);
    this.#open -= 1;

    const { gaps, unseen, explained } = tally.losses;
    const cut = gaps.length > 0 || unseen !== undefined;
    const asked = words(text).join(' ');
    const { fresh, showing } = this.#vocabulary.add([...rows.values()], asked);
    const { candidates } = this.#vocabulary;
    if (word) candidates.reward(word, fresh / Math.max(1, tally.queries, finding?.pages ?? 1));
    if (tentative && !finding && rows.size === 0 && explained === Infinity) candidates.dropShort(text.length);
    const stated = cut && finding?.total?.precision !== 'over' ? (finding?.total?.count ?? 0) : 0;
    this.#estimator.add({
      word: asked,
      rows: rows.size,
      fresh,
      showing,
      total: stated > rows.size ? stated : undefined,
    });
    this.#score(rows.size, fresh, cut);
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
    return total === undefined ? this.#estimator.coverage() : Math.min(1, this.#vocabulary.size / total);
  }

  #total(): number | undefined {
    const { finding } = this.#whole;
    const total = exactTotal(finding);
    return finding && total !== undefined && total > finding.distinct && total >= this.#vocabulary.size
      ? total
      : undefined;
  }

  #asked(): number {
    return this.#whole.tally.queries - this.#queriesBefore;
  }

  #spent(): boolean {
    return this.#asked() >= (this.#split.maxQueries ?? Infinity);
  }
}
