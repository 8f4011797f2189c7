import type { Element } from 'domhandler';
import { isHidden, textOf } from './text.js';
import { cellsOf, gridOf, isHeaderRow, isRow, tableOf } from './table.js';
import { ancestors, childElements, descendants, parentOf } from './tree.js';

/** Kits wrap the body of a grid in many boxes. */
const MOST_CLIMBS = 10;
/** This near, a table of nothing but headers belongs to the next table whatever their widths. */
const NEAR = 3;

/** Rows whose header is kept apart from them. A grid with pinned columns has several panes, side by side. */
export interface Pane {
  header: Element[];
  rows: Element[];
  /** All the panes of its grid, itself included. */
  group: Pane[];
}

/** The rows that one table, or one box of an ARIA grid, shows. */
interface Section {
  box: Element;
  rows: Element[];
  isHeader: boolean;
}

const knownSections = new WeakMap<Element, Section[]>();
const knownHeaders = new WeakMap<Element[], boolean>();
const knownPanes = new WeakMap<Element, Pane | undefined>();

const sectionBoxOf = (row: Element): Element | undefined => (row.name === 'tr' ? tableOf(row) : parentOf(row));

function sectionsIn(around: Element): Section[] {
  const known = knownSections.get(around);
  if (known) return known;
  const byBox = new Map<Element, Element[]>();
  for (const row of descendants(around).filter((element) => isRow(element) && !isHidden(element))) {
    const box = sectionBoxOf(row);
    if (box && gridOf(row) && cellsOf(row).length > 0)
      byBox
        .set(box, byBox.get(box) ?? [])
        .get(box)!
        .push(row);
  }
  const sections = [...byBox].map(([box, rows]): Section => {
    // A blank row often sets the widths of the columns.
    const isHeader = rows.some(isHeaderRow) && rows.every((row) => isHeaderRow(row) || textOf(row) === '');
    return { box, rows: isHeader ? rows.filter(isHeaderRow) : rows, isHeader };
  });
  knownSections.set(around, sections);
  return sections;
}

function widthOf({ rows }: Section): number {
  const shownSlots = (row: Element): number =>
    gridOf(row)!
      .slots.get(row)!
      .filter((cell) => !isHidden(cell)).length;
  return rows.reduce((most, row) => Math.max(most, shownSlots(row)), 0);
}

/** A header may have one cell more, above the scroll bar. */
const fits = (header: Section, body: Section): boolean => [0, 1].includes(widthOf(header) - widthOf(body));

function paneAmong(sections: Section[], body: Section, isNear: boolean): Pane | undefined {
  const headers = sections.filter(({ isHeader }) => isHeader);
  const bodies = sections.filter(({ isHeader }) => !isHeader);
  const group: Pane[] = [];
  const isPaired = (header: Section, at: number): boolean =>
    sections.indexOf(header) < sections.indexOf(bodies[at]!) && fits(header, bodies[at]!);
  if (headers.length === bodies.length && headers.every(isPaired)) {
    group.push(...bodies.map(({ rows }, at) => ({ header: headers[at]!.rows, rows, group })));
    return group[bodies.indexOf(body)];
  }
  const previous = sections[sections.indexOf(body) - 1];
  if (!previous?.isHeader || !(isNear || fits(previous, body))) return undefined;
  group.push({ header: previous.rows, rows: body.rows, group });
  return group[0];
}

function findPane(box: Element): Pane | undefined {
  let alone: Pane | undefined;
  let climbsLeft = MOST_CLIMBS;
  for (const [climbs, around] of ancestors(box).entries()) {
    if (climbsLeft-- === 0) break;
    if (childElements(around).length === 1) continue;
    const sections = sectionsIn(around);
    const body = sections.find((section) => section.box === box && !section.isHeader);
    const pane = body && paneAmong(sections, body, climbs < NEAR);
    if (!pane) continue;
    if (pane.group.length > 1) return alone && alone.header[0] !== pane.header[0] ? alone : pane;
    // Each pane may have a box of its own, with the others a little further out.
    if (!alone) climbsLeft = NEAR;
    alone ??= pane;
  }
  return alone;
}

function isInOneBox(header: Element[]): boolean {
  if (!knownHeaders.has(header)) {
    const marked = header.filter((each) => isHeaderRow(each) && !isHidden(each));
    knownHeaders.set(header, new Set(marked.map(sectionBoxOf)).size === 1);
  }
  return knownHeaders.get(header)!;
}

/** The pane of a row, found by shape: a table or box before it that holds nothing but headers, and is as wide. */
export function paneOf(row: Element): Pane | undefined {
  const box = isRow(row) ? sectionBoxOf(row) : undefined;
  const header = gridOf(row)?.headers.get(row);
  if (!box || !header) return undefined;
  if (isInOneBox(header)) return undefined;
  if (!knownPanes.has(box)) knownPanes.set(box, findPane(box));
  return knownPanes.get(box);
}
