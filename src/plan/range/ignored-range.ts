import type { QueryFinding } from '../../model/finding.js';
import { exactTotal } from '../cap.js';

/** This many single steps must answer alike. */
const ENOUGH = 3;
/** A refusal shows no rows to compare, so it counts for this much. */
const REFUSAL = 1 / 8;

/** Notices a site that ignores the range where no field shows it: different single steps give the same capped answer. */
export class IgnoredRange {
  readonly #total: number | undefined;
  readonly #keys = new Set<string>();
  #count = 0;
  #refuted = false;

  constructor(whole: QueryFinding | undefined) {
    this.#total = exactTotal(whole);
  }

  get convincing(): boolean {
    return !this.#refuted && this.#count >= ENOUGH;
  }

  /** One whole answer shows that the range is heeded. */
  refute(): void {
    this.#refuted = true;
    this.#keys.clear();
  }

  /** Takes in a capped single step. `fruitful` means that it or its parts brought new rows. */
  observe(finding: QueryFinding, fruitful: boolean): void {
    if (this.#refuted) return;
    const { seen } = finding;
    const repeated = seen.filter(({ key }) => this.#keys.has(key)).length;
    for (const { key } of seen) this.#keys.add(key);
    if (this.#total !== undefined && exactTotal(finding) === this.#total) this.#count += 1;
    else if (!fruitful && seen.length === 0) this.#count += REFUSAL;
    else if (!fruitful && repeated * 2 > seen.length) this.#count += 1;
  }
}
