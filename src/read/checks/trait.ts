import type { LateFlaw } from '../../model/finding.js';

/** If more pages than this lack a trait before it is known to be usual, the site does without it. */
const MOST_LACKING = 1;

/** Something that all the pages or files of one kind may have, such as closing tags. Only the site can show whether they do. */
export class Trait {
  readonly #usualAfter: number;
  #having = 0;
  /** The pages that were believed without it, by name, each with the flaw that its record would then have. */
  readonly #lacking = new Map<string, LateFlaw | undefined>();

  /** `usualAfter` is how many pages must have it before one that lacks it is at fault. */
  constructor(usualAfter: number) {
    this.#usualAfter = usualAfter;
  }

  get isRuledOut(): boolean {
    return this.#lacking.size > MOST_LACKING;
  }

  get isUsual(): boolean {
    return this.#having >= this.#usualAfter;
  }

  get hasBeenSeen(): boolean {
    return this.#having > 0;
  }

  get hasBeenLacked(): boolean {
    return this.#lacking.size > 0;
  }

  /** Takes in a page that has it. Once that makes it usual, gives the flaws of the pages that lacked it. */
  noteHaving(): LateFlaw[] {
    if (this.isRuledOut) return [];
    this.#having++;
    return this.#having === this.#usualAfter ? [...this.#lacking.values()].flatMap((flaw) => flaw ?? []) : [];
  }

  /** Takes in a page that was believed without it. */
  noteLacking(name: string, record?: { rowId: string | undefined; flaw: string }): void {
    if (this.isRuledOut || this.isUsual) return;
    this.#lacking.set(name, record?.rowId === undefined ? undefined : { rowId: record.rowId, flaw: record.flaw });
  }
}
