import { isRound, type Total } from '../../model/finding.js';
import { Captures } from './captures.js';
import { CappedWords } from './recount.js';
import type { WordIndex } from './vocabulary.js';

/** What one word brought. */
export interface ProbeResult {
  word: string;
  /** In the site's order. */
  keys: string[];
  /** For each of those rows, whether it shows the word. The rest matched by its stem, or on text that is not shown. */
  showsWord: boolean[];
  isCapped: boolean;
  total: Total | null;
}

// The weights are fitted, with a high estimate as much the worse error. `npm run bench keywords` tests them on other seeds.
/** Chao's estimate is a lower bound. It is raised by a fixed factor, and by a margin that falls as the evidence grows. */
const CHAO_WEIGHT = { fixed: 1.4, margin: 9 };
/** The same for the records that only the ranking has brought, which may be unlike the rest. */
const RANKED_WEIGHT = { fixed: 0.1, margin: 5 };
/** How the two measures add up where there are totals to recount. */
const RECOUNT_WEIGHT = { recount: 1.4, captures: 0.3 };
/** The recount is half trusted when the rows held back are this share of the rows held. */
const EVEN_TRUST = 0.02;
/** Totals can be compared with the words of the records only if this share of the rows show the word asked. */
const LITERAL = 0.9;
/** A capped answer that ends in this many rows without the word has run out of rows with it. */
const LESSER_MATCHES = 5;
/** A site is hardly larger than its longest answer if that is `share` of all that so many whole answers have found. */
const SMALL_SITE = { share: 0.7, wholeAnswers: 20 };

/** Estimates the share of the database that is held, from the overlap between queries and from their totals. */
export class CoverageEstimator {
  /** The most rows that the site has counted for a word. */
  highestTotal = 0;
  readonly #vocabulary: WordIndex;
  readonly #captures = new Captures();
  readonly #cappedWords: CappedWords;
  #leastSize = 0;
  #rows = 0;
  #rowsShowingWord = 0;

  constructor(vocabulary: WordIndex) {
    this.#vocabulary = vocabulary;
    this.#cappedWords = new CappedWords(vocabulary);
  }

  /** Takes in the capped query that the words narrow. */
  addUnsplit(keys: string[], total: Total | null): void {
    this.#captures.add(keys, true);
    this.#leastSize = Math.max(this.#leastSize, leastOf(total));
  }

  add({ word, keys, showsWord, isCapped, total }: ProbeResult): void {
    const rows = keys.length;
    const showing = showsWord.filter(Boolean).length;
    this.#rows += rows;
    this.#rowsShowingWord += showing;
    this.highestTotal = Math.max(this.highestTotal, leastOf(total));
    this.#leastSize = Math.max(this.#leastSize, this.highestTotal);

    const showingComeFirst = showing > 0 && showsWord.indexOf(false) === showing;
    if (isCapped && showingComeFirst && rows - showing >= LESSER_MATCHES) {
      this.#captures.add(keys.slice(0, showing), false);
      this.#captures.add(keys.slice(showing), true);
      return;
    }
    const isNew = this.#captures.add(keys, isCapped);
    if (!isNew || !total || total.count <= rows || showing < Math.max(1, LITERAL * rows)) return;
    const mayBeWhereCountStops =
      total.precision === 'over' || (isRound(total.count) && total.count >= this.highestTotal);
    if (!mayBeWhereCountStops) this.#cappedWords.add({ word, rows, total: total.count });
  }

  /** At most 1, and above 0 once a record is held. */
  coverage(): number {
    const held = this.#vocabulary.size;
    return held === 0 ? 0 : Math.min(this.mostCoverage(), held / (held + this.#missing()));
  }

  /** The most that the site's totals allow. */
  mostCoverage(): number {
    const held = this.#vocabulary.size;
    const { heldBack, found } = this.#cappedWords.recount(1);
    const lacking = this.#isLiteral() ? heldBack - found : 0;
    return held / Math.max(1, this.#leastSize, held + lacking);
  }

  #isLiteral(): boolean {
    return this.#rowsShowingWord >= LITERAL * this.#rows;
  }

  /** The commonest capped word's total says how many with that word are missing. Only the rest need an estimate. */
  #missing(): number {
    const held = this.#vocabulary.size;
    const byCaptures = this.#missingByCaptures();
    if (!this.#isLiteral()) return byCaptures;

    const { stated, heldBack, found } = this.#cappedWords.recount();
    const byRecount = (held * (heldBack - found)) / (stated - heldBack + found + 1);
    const blended = RECOUNT_WEIGHT.recount * byRecount + RECOUNT_WEIGHT.captures * byCaptures;
    const trust = heldBack / (heldBack + EVEN_TRUST * held);
    const estimated = trust * blended + (1 - trust) * byCaptures;

    const commonest = this.#cappedWords.recount(1);
    const heldByOtherWords = held - (commonest.stated - commonest.heldBack);
    const shareWithWord = commonest.found / (heldByOtherWords + 1);
    return commonest.heldBack - commonest.found + (1 - shareWithWord) * estimated;
  }

  #missingByCaptures(): number {
    const captures = this.#captures;
    const held = this.#vocabulary.size;
    const twice = captures.foundTimes(2);
    const noise = 1 / Math.sqrt(twice + 1);
    const chao = (captures.foundTimes(1) + 1) ** 2 / (2 * twice + 1);
    const rankedShare = captures.rankedOnly / held;
    const ranked = captures.rankedOnly / (1.05 - rankedShare);
    const missing =
      chao * (CHAO_WEIGHT.fixed + CHAO_WEIGHT.margin * noise) +
      ranked * (RANKED_WEIGHT.fixed + RANKED_WEIGHT.margin * noise);

    // Where one answer has brought nearly everything, no record can be found independently, and none needs to be.
    const { longestAnswer, wholeAnswers } = captures;
    const isSmallSite = wholeAnswers >= SMALL_SITE.wholeAnswers && longestAnswer >= SMALL_SITE.share * held;
    return isSmallSite ? Math.min(missing, held - longestAnswer + 1) : missing;
  }
}

/** How many rows a total proves. */
function leastOf(total: Total | null): number {
  if (!total || total.precision === 'about') return 0;
  return total.precision === 'over' ? total.count + 1 : total.count;
}
