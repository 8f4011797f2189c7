import type { IdentifiedRow } from './identity.js';

/** A row and its place on its page. */
export interface PlacedRow {
  row: IdentifiedRow;
  at: number;
}

/** Follows one reading of a list, to tell which rows of each page are new on it. */
export class NewRows {
  /** A row with no key has come again on a later page. One with a key is known by that. */
  hasKeylessRepeats = false;
  /** The most times that each row has stood on one page. */
  readonly #counts = new Map<string, number>();

  /**
   * A list that has grown shows its earlier rows again, and those are neither new nor repeats. `timesPassed` counts
   * those that its page leaves out.
   */
  of(rows: IdentifiedRow[], hasGrown: boolean, timesPassed: (id: string) => number = () => 0): PlacedRow[] {
    const onPage = new Map<string, number>();
    const placed = rows.flatMap((row, at) => {
      const count = (onPage.get(row.id) ?? timesPassed(row.id)) + 1;
      onPage.set(row.id, count);
      const before = this.#counts.get(row.id) ?? 0;
      if (!hasGrown && !row.showsKey && before > 0) this.hasKeylessRepeats = true;
      return hasGrown && count <= before ? [] : { row, at };
    });
    const isKnown = ({ row }: PlacedRow): boolean => (row.showsKey || Boolean(row.linkUrl)) && this.#counts.has(row.id);
    // A list that only adds its earlier rows again would do so for ever.
    const hasWrappedRound = hasGrown && placed.length > 1 && placed.every(isKnown);
    for (const [id, count] of onPage) this.#counts.set(id, Math.max(count, this.#counts.get(id) ?? 0));
    return hasWrappedRound ? [] : placed;
  }
}
