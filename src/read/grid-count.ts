import { ariaGridOf, indexedRows } from '../dom/row-parts.js';
import { isHeaderRow } from '../dom/table.js';
import { textOf } from '../dom/text.js';
import type { ResultPage } from './results.js';

/**
 * Holds a grid to its `aria-rowcount`, over the pages of one reading. Grids differ in whether they count their header,
 * and one page or all, and they count only what the site has sent. So the count can show a loss, and vouches for nothing.
 */
export class GridCount {
  #stated = 0;
  #headers = 0;
  #onEarlierPages = 0;
  #onThisPage = new Set<number>();

  /** How many of the rows that the grid counts were never drawn. */
  get missing(): number {
    return Math.max(0, this.#stated - this.#headers - this.#onEarlierPages - this.#onThisPage.size);
  }

  add({ rows }: ResultPage, hasGrown: boolean): void {
    const element = rows[0]?.element;
    const grid = element && ariaGridOf(element);
    const indexed = grid ? [...indexedRows(grid)] : [];
    if (!grid || indexed.length === 0) return;
    if (!hasGrown) {
      this.#onEarlierPages += this.#onThisPage.size;
      this.#onThisPage = new Set();
    }
    const body = indexed.filter(([, parts]) => !parts.some(isHeaderRow));
    // A row that is still to be fetched is drawn blank.
    for (const [index, parts] of body) if (parts.some((part) => textOf(part) !== '')) this.#onThisPage.add(index);
    // Rows above the body, such as one of filters, need be no headers by their markup.
    if (this.#stated === 0) this.#headers = Math.max(1, indexed.length - body.length, this.#rowsAbove(body));
    this.#stated = Number(grid.attribs['aria-rowcount']) || 0;
  }

  #rowsAbove(body: [index: number, parts: unknown[]][]): number {
    return body.reduce((first, [index]) => Math.min(first, index), Infinity) - 1;
  }
}
