import { exactCount, isRound, type QueryFinding } from '../model/finding.js';
import type { Results } from '../template/template.js';

/** The share of the cap that a planned window leaves free for new records. */
const ROOM_FOR_GROWTH = 0.05;

export function exactTotal(finding: QueryFinding | undefined): number | undefined {
  return exactCount(finding?.total);
}

/** What the template says and the findings show about how many rows one query can give. */
export class Cap {
  readonly #declared: number | undefined;
  readonly #hasSign: boolean;
  /** The most rows of a query that was shown to have more, by its total or by its parts. */
  #longestShort = 0;
  #longestCut = 0;
  #longestWhole = 0;
  /** The length of the answer that is being narrowed to see whether it was cut. */
  #suspected = 0;
  #refusalsSinceLongest = 0;
  #highestTotal = 0;
  #hasMetCap = false;
  #stable = Infinity;

  constructor(results: Results | undefined) {
    this.#declared = results?.cap;
    this.#hasSign = results?.capped !== undefined;
  }

  /** Whether the template names the cap or its sign, so that a cut would be seen. */
  get isDeclared(): boolean {
    return this.#hasSign || this.#declared !== undefined;
  }

  /** Whether the site has stated a total above this, so that it does not stop counting here. */
  countsPast(count: number): boolean {
    return this.#highestTotal > count;
  }

  /** An answer that just reaches the cap is whole if its total agrees, on a site known to count past its cap. */
  clears(finding: QueryFinding): boolean {
    const { end, distinct, showsCappedSign } = finding;
    const isAllShown = end === 'capped' && distinct > 0 && exactTotal(finding) === distinct;
    return isAllShown && !showsCappedSign && this.countsPast(distinct);
  }

  /**
   * Whether a whole answer could have been cut without a trace. A total that equals the rows may have been counted after
   * the cut, and a site may have lowered its cap since the template was written.
   */
  mayHideCut(finding: Pick<QueryFinding, 'rows' | 'total'>): boolean {
    const hasSeenDeclaredCap = this.isDeclared && this.#hasMetCap;
    if (hasSeenDeclaredCap || finding.rows === 0) return false;
    return finding.total?.precision !== 'exact' || !this.countsPast(finding.total.count);
  }

  /** Such an answer looks cut if it is the longest yet, and its length is round or under suspicion. */
  suspects(finding: QueryFinding): boolean {
    const { end, rows } = finding;
    if (end !== 'whole' || !this.mayHideCut(finding)) return false;
    const isLongest = rows >= Math.max(this.#longestWhole, this.#longestCut);
    return isLongest && (isRound(rows) || rows === this.#suspected);
  }

  /** The total of a capped query, unless it may be only where the site stops counting: round, or no more than the cap. */
  trustedTotal(finding: QueryFinding): number | undefined {
    const total = exactTotal(finding);
    const cap = Math.max(this.limit ?? 0, this.#longestCut);
    const isCapKnown = cap > 0 || finding.pagedToEnd;
    if (total === undefined || isRound(total) || !isCapKnown) return undefined;
    return total > Math.max(cap, finding.rows) ? total : undefined;
  }

  /** Takes in an answer that is split on suspicion. */
  suspect(rows: number): void {
    this.#suspected = rows;
  }

  /** The parts of an answer of this length have held more than it did. */
  confirm(rows: number): void {
    this.#longestShort = Math.max(this.#longestShort, rows);
  }

  learn(finding: QueryFinding): void {
    const { end, rows } = finding;
    this.#highestTotal = Math.max(this.#highestTotal, exactTotal(finding) ?? 0);
    this.#hasMetCap ||= end === 'capped' && (finding.showsCappedSign === true || rows === this.#declared);
    if (end === 'whole') {
      if (rows <= this.#longestWhole) return;
      this.#longestWhole = rows;
      this.#refusalsSinceLongest = 0;
    } else if (end === 'unstable') {
      // Rows get lost only between pages, so queries shrink towards one page.
      const page = Math.ceil(rows / Math.max(1, finding.pages));
      this.#stable = Math.min(this.#stable, Math.max(1, page, rows / 2));
    } else {
      // A list that was left before its end says nothing of where the site stops.
      if (end === 'short' && !finding.unusedPager) this.confirm(rows);
      if (finding.pagedToEnd) this.#longestCut = Math.max(this.#longestCut, rows);
      this.#refusalsSinceLongest += 1;
    }
  }

  /** A cap that the template did not declare. A longer answer shows that the short one was a mishap. */
  get hidden(): number | undefined {
    const rows = this.#longestShort;
    const holds = rows > 0 && rows >= Math.max(this.#longestWhole, this.#longestCut);
    return holds && rows < (this.#declared ?? Infinity) ? rows : undefined;
  }

  /** The most rows that the site is known to give. */
  get limit(): number | undefined {
    return this.hidden ?? this.#declared;
  }

  /** The most rows that any query has given in full. */
  get longestWhole(): number {
    return this.#longestWhole;
  }

  /** The most rows that a cut query has given. A total no higher may have been counted after the cut. */
  get longestCut(): number {
    return this.#longestCut;
  }

  /** How many rows a query should stay within. */
  get room(): number {
    return Math.min(this.#stable, this.limit ?? this.#guess());
  }

  /** How many of today's rows a later run's query may hold. Where the cap is unknown, it may lie well above the longest answer. */
  get safeRoom(): number {
    const cap = this.limit ?? (this.#longestCut > this.#longestWhole ? this.#longestCut : undefined);
    const room = cap === undefined ? this.#longestWhole : Math.floor(cap * (1 - ROOM_FOR_GROWTH));
    return Math.max(1, Math.min(this.#stable, room));
  }

  /** Whether anything would have told if this query had been cut. */
  vouches(finding: QueryFinding): boolean {
    const isKnown = this.isDeclared || this.hidden !== undefined;
    return isKnown || finding.rows === 0 || exactTotal(finding) !== undefined;
  }

  /** A site that refuses wide queries never shows its cap: aim above the longest answer, less so with each refusal. */
  #guess(): number {
    const cut = Math.max(this.#longestCut, this.#suspected);
    if (cut > 0) return Math.max(cut, this.#longestWhole);
    return Math.max(10, this.#longestWhole) * (1 + 1 / (1 + 2 * this.#refusalsSinceLongest) ** 2);
  }
}
