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
    const stated = Number(grid.attribs['aria-rowcount']) || 0;
    // A row that is still to be fetched is drawn blank, and so is many a footer.
    const read = body.filter(([index, parts]) => index === stated || parts.some((part) => textOf(part) !== ''));
    for (const [index] of read) this.#onThisPage.add(index);
    // Rows above the body, such as one of filters, need be no headers by their markup.
    if (this.#headers === 0) this.#headers = Math.max(1, indexed.length - body.length, this.#rowsAbove(body));
    // Some grids also count the closed row of details under each row.
    const skipsRows = body.every(([index]) => !indexedRows(grid).has(index + 1));
    this.#stated = skipsRows ? 0 : stated;
  }

  #rowsAbove(body: [index: number, parts: unknown[]][]): number {
    return body.reduce((first, [index]) => Math.min(first, index), Infinity) - 1;
  }
}
