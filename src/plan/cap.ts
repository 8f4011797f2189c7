import { isRound, type QueryFinding } from '../model/finding.js';
import type { Results } from '../template/template.js';

export function exactTotal(finding: QueryFinding | undefined): number | undefined {
  return finding?.total?.precision === 'exact' ? finding.total.count : undefined;
}

/** This many answers of one suspect length make it a cap. */
const SUSPICIONS = 3;

/** What the template says and the findings show about how many rows one query can give. */
export class Cap {
  readonly #declared: number | undefined;
  readonly #signed: boolean;
  #longestShort = 0;
  #longestCut = 0;
  #longestWhole = 0;
  #longestUnverified = false;
  #refusalsSinceLongest = 0;
  #highestTotal = 0;
  #suspicions = 0;
  #stable = Infinity;

  constructor(results: Results | undefined) {
    this.#declared = results?.cap;
    this.#signed = results?.capped !== undefined;
  }

  /** An answer that just reaches the cap is whole if its total agrees, on a site known to count past its cap. */
  clears(finding: QueryFinding): boolean {
    const total = exactTotal(finding);
    return (
      finding.end === 'capped' &&
      total !== undefined &&
      total > 0 &&
      total === finding.distinct &&
      total < this.#highestTotal
    );
  }

  /** With nothing to vouch for it, an answer that is the longest yet and a round number looks cut. */
  suspects(finding: QueryFinding): boolean {
    const { end, rows } = finding;
    return (
      end === 'whole' &&
      !this.vouches(finding) &&
      isRound(rows) &&
      rows >= Math.max(this.#longestWhole, this.#longestCut)
    );
  }

  /** Takes in an answer that is split on suspicion. */
  learnSuspect(rows: number): void {
    this.#suspicions = rows === this.#longestCut ? this.#suspicions + 1 : 1;
    this.#longestCut = rows;
    if (this.#suspicions >= SUSPICIONS) this.#longestShort = rows;
  }

  learn(finding: QueryFinding): void {
    const { end, rows } = finding;
    this.#highestTotal = Math.max(this.#highestTotal, exactTotal(finding) ?? 0);
    if (end === 'whole') {
      if (rows <= this.#longestWhole) return;
      this.#longestWhole = rows;
      this.#longestUnverified = !this.vouches(finding);
      this.#refusalsSinceLongest = 0;
    } else if (end === 'unstable') {
      // Rows get lost only between pages, so queries shrink towards one page.
      const page = Math.ceil(rows / Math.max(1, finding.pages));
      this.#stable = Math.min(this.#stable, Math.max(1, page, rows / 2));
    } else {
      if (end === 'short') this.#longestShort = Math.max(this.#longestShort, rows);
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

  /** The most rows that any query has given in full. */
  get longestWhole(): number {
    return this.#longestWhole;
  }

  /** How many rows a query should stay within. */
  get room(): number {
    return Math.min(this.#stable, this.hidden ?? this.#declared ?? this.#guess());
  }

  /** Whether anything would have told if this query had been cut. */
  vouches(finding: QueryFinding): boolean {
    const known = this.#signed || (this.#declared ?? this.hidden) !== undefined;
    return known || finding.rows === 0 || exactTotal(finding) !== undefined;
  }

  /** A round number of rows that unverified queries reach and never pass. */
  get suspected(): number | undefined {
    return this.#longestUnverified && isRound(this.#longestWhole) ? this.#longestWhole : undefined;
  }

  /** A site that refuses wide queries never shows its cap: aim above the longest answer, less so with each refusal. */
  #guess(): number {
    if (this.#longestCut > 0) return Math.max(this.#longestCut, this.#longestWhole);
    return Math.max(10, this.#longestWhole) * (1 + 1 / (1 + 2 * this.#refusalsSinceLongest) ** 2);
  }
}
