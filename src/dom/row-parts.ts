import { isTag, type Document, type Element } from 'domhandler';
import type { Snapshot } from '../model/snapshot.js';
import type { Locator } from '../template/template.js';
import { locate } from './locate.js';
import { paneOf, type Pane } from './panes.js';
import { ariaIndex, cellsOf, gridOf, hasColumnIndexes, isHeaderRow, isRow, tableOf } from './table.js';
import { fold, isHidden, textOf } from './text.js';
import { closest, descendants } from './tree.js';

const rowsByIndex = new WeakMap<Element, Map<number, Element[]>>();
const partsByPlace = new WeakMap<Pane, Map<Element, Element[]>>();

/** The whole grid that a row is in, which may be made of several tables. */
export function ariaGridOf(row: Element): Element | undefined {
  return closest(row, ({ attribs }) => /^(grid|treegrid|table)$/.test(attribs.role ?? '')) ?? tableOf(row);
}

/** The visible rows of a grid by their `aria-rowindex`. */
export function indexedRows(grid: Element): Map<number, Element[]> {
  const known = rowsByIndex.get(grid);
  if (known) return known;
  const rows = new Map<number, Element[]>();
  for (const row of descendants(grid).filter(isRow)) {
    const index = ariaIndex(row, 'row');
    if (index && !isHidden(row) && ariaGridOf(row) === grid) rows.set(index, [...(rows.get(index) ?? []), row]);
  }
  rowsByIndex.set(grid, rows);
  return rows;
}

type Texts = Map<string | number, string>;

/** Parts of one row may repeat a column, and then they agree. */
function agree(a: Texts, b: Texts): boolean {
  return [...a].every(([column, text]) => text === '' || [text, ''].includes(b.get(column) ?? ''));
}

function textsByIndex(row: Element): Texts {
  return new Map(cellsOf(row).map((cell) => [ariaIndex(cell, 'col') ?? 0, textOf(cell)]));
}

function textsByHeader(row: Element, { header }: Pane): Texts {
  const slotsOf = (each: Element): Element[] => gridOf(each)!.slots.get(each)!;
  const cells = slotsOf(row);
  const named = slotsOf(header.at(-1)!).flatMap((heading, at): [string, string][] => {
    const name = fold(textOf(heading));
    return name === '' ? [] : [[name, cells[at] ? textOf(cells[at]) : '']];
  });
  return new Map(named);
}

/** Two lists, one below the other, may also be equally long. Their headers or their values tell them from panes. */
function standsBeside(pane: Pane, other: Pane): boolean {
  if (other.rows.length !== pane.rows.length) return false;
  const ours = textsByHeader(pane.rows[0]!, pane);
  const theirs = textsByHeader(other.rows[0]!, other);
  const shared = [...ours.keys()].filter((name) => theirs.has(name)).length;
  if (shared === 0) return true;
  if (ours.size === theirs.size || shared < Math.min(ours.size, theirs.size)) return false;
  return pane.rows.every((row, at) => agree(textsByHeader(row, pane), textsByHeader(other.rows[at]!, other)));
}

function inRowOrder(pane: Pane): Pane {
  return { ...pane, rows: pane.rows.toSorted((a, b) => (ariaIndex(a, 'row') ?? 0) - (ariaIndex(b, 'row') ?? 0)) };
}

function partsInPanes(pane: Pane): Map<Element, Element[]> {
  const known = partsByPlace.get(pane);
  if (known) return known;
  const own = inRowOrder(pane);
  const others = pane.group.filter((other) => other !== pane).map(inRowOrder);
  const beside = others.filter((other) => standsBeside(own, other));
  const parts = new Map(own.rows.map((row, at) => [row, beside.map(({ rows }) => rows[at]!)]));
  partsByPlace.set(pane, parts);
  return parts;
}

/** The rest of a row whose pinned and scrolled columns are drawn apart: by `aria-rowindex`, or else by position. */
export function otherParts(row: Element): Element[] {
  if (!isRow(row)) return [];
  const index = ariaIndex(row, 'row');
  const grid = index && hasColumnIndexes(row) ? ariaGridOf(row) : undefined;
  if (!grid) {
    const pane = paneOf(row);
    return (pane && partsInPanes(pane).get(row)) ?? [];
  }
  const isPart = (other: Element): boolean =>
    other.parent !== row.parent &&
    isHeaderRow(other) === isHeaderRow(row) &&
    agree(textsByIndex(row), textsByIndex(other));
  return (indexedRows(grid).get(index!) ?? []).filter(isPart);
}

/** Each row once, by its widest part. */
export function withoutOtherParts(rows: Element[]): Element[] {
  const places = new Map(rows.map((row, at) => [row, at]));
  const outranks = (other: Element, row: Element): boolean =>
    places.has(other) && (cellsOf(other).length - cellsOf(row).length || places.get(row)! - places.get(other)!) > 0;
  return rows.filter((row) => !otherParts(row).some((other) => outranks(other, row)));
}

/** The matches of a locator in a row, or failing that in its other parts. */
export function locateInRow(dom: Snapshot, locator: Locator, row: Element | Document): Element[] {
  const own = locate(dom, locator, row);
  if (own.length > 0 || !isTag(row)) return own;
  return otherParts(row).flatMap((part) => locate(dom, locator, part));
}
