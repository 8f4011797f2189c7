import type { Element } from 'domhandler';
import { headerOf } from '../../dom/columns.js';
import { ViewJoiner } from '../../dom/join-views.js';
import { locateVisible } from '../../dom/locate.js';
import { ariaGridOf, indexedRows, otherParts } from '../../dom/row-parts.js';
import { ariaIndex, cellsOf, isHeaderRow } from '../../dom/table.js';
import { closest } from '../../dom/tree.js';
import type { PageDriver } from '../../forms/driver.js';
import { sweep, type Drawn, type View } from '../../forms/sweep.js';
import type { Page } from '../../model/page.js';
import type { Locator } from '../../template/template.js';
import type { Directions, Finder } from '../session.js';

function hasAllColumns(row: Element, grid: Element): boolean | undefined {
  const stated = Number(grid.attribs['aria-colcount']);
  const drawn = new Set([row, ...otherParts(row)].flatMap(cellsOf).flatMap((cell) => ariaIndex(cell, 'col') ?? []));
  return stated > 0 && drawn.size > 0 ? drawn.size >= stated : undefined;
}

/** The rows of the results, with their headers, their pinned parts and the other rows of their grid. */
function drawnRows({ dom }: Page, rows: Locator): Drawn {
  const matches = new Set(locateVisible(dom, rows));
  const isInMatch = ({ parent }: Element): boolean => Boolean(parent && closest(parent, (box) => matches.has(box)));
  const items = [...matches].filter((row) => !isInMatch(row) && !isHeaderRow(row));
  const grid = items[0] && ariaGridOf(items[0]);
  const parts = [...items, ...items.flatMap(otherParts)];
  const all = new Set([...parts, ...new Set(parts.map(headerOf)), ...(grid ? indexedRows(grid).values() : [])].flat());
  const own = new Set(items);
  return {
    items,
    others: [...all].filter((row) => !own.has(row)),
    hasAllColumns: grid && hasAllColumns(items[0]!, grid),
  };
}

function views(driver: PageDriver, rows: Locator, directions: Directions): AsyncGenerator<View> {
  const down = directions === 'both' ? 'undrawn' : 'never';
  return sweep(driver, (page) => drawnRows(page, rows), { down, across: true });
}

/** The page that the driver shows, with all the rows and columns that scrolling their box draws. Nothing if that adds none. */
export async function sweptPage(driver: PageDriver, rows: Locator, directions: Directions): Promise<Page | undefined> {
  const start = driver.page;
  let first: View | undefined;
  let joiner: ViewJoiner | undefined;
  const exchanges = new Set<Page['exchanges'][number]>();
  for await (const view of views(driver, rows, directions)) {
    if (first) (joiner ??= new ViewJoiner(first.page.dom, first.places)).add(view.places);
    first ??= view;
    for (const exchange of view.page.exchanges) exchanges.add(exchange);
  }
  if (driver.page === start) return undefined;
  if (!joiner?.hasGrown) return driver.page.failure || first!.page !== start ? driver.page : undefined;
  // Some grids keep their position when the page is turned.
  const last = await driver.scrollTo({ across: 0, down: directions === 'both' ? 0 : undefined });
  return { ...last, dom: joiner.join(), exchanges: [...exchanges] };
}

/** Scrolls the box of the rows until `find` finds what it looks for. */
export async function scrollToFind(driver: PageDriver, rows: Locator, find: Finder): Promise<void> {
  for await (const { page } of views(driver, rows, 'both')) if (find(page)) return;
}
