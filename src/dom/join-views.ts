import { cloneNode, type Document, type Element, type ParentNode } from 'domhandler';
import { appendChild, prepend, removeElement } from 'domutils';
import type { Place } from '../model/layout.js';
import type { Snapshot } from '../model/snapshot.js';
import { snapshotOf } from './parse.js';
import { ariaIndex, isHeaderRow } from './table.js';
import { textOf } from './text.js';
import { childElements, descendants, lineage, parentOf } from './tree.js';

/** How many of its own heights a row may move, as a list corrects the heights that it had guessed. */
const MOST_DRIFT = 3;
/** Rows that may have moved are sought among the latest few. */
const RECENT_ROWS = 300;

/** One row, or one part of a row, with every cell that any view has drawn. */
interface JoinedRow {
  /** The row with the wrappers that hold nothing else. */
  unit: Element;
  row: Element;
  /** By column index, or else by place. */
  cells: Map<number, Element>;
  text: string;
  /** Its `aria-rowindex`, or else its place. */
  order: number;
}

/** A box of rows in the joined snapshot. */
interface Lane {
  box: Element;
  /** The rows that the first view had in it. */
  originals: Element[];
  rows: Map<number, JoinedRow>;
  recent: JoinedRow[];
}

/** A row of one view. */
interface DrawnRow {
  row: Element;
  unit: Element;
  place: Place;
}

/** The rows of a view by the path to their box. Only the elements that lead to rows count, so overlays change no path. */
function lanesOf(places: Map<Element, Place>): Map<string, DrawnRow[]> {
  const leading = new Set([...places.keys()].flatMap((row) => lineage(row)));
  const leadsToRows = (element: Element): boolean => leading.has(element);
  const pathOf = (box: Element): string =>
    lineage(box)
      .map((step) => childElements(step.parent!).filter(leadsToRows).indexOf(step))
      .join();
  const isWrapper = (box: Element | undefined): box is Element => box !== undefined && childElements(box).length === 1;

  const paths = new Map<Element, string>();
  const lanes = new Map<string, DrawnRow[]>();
  for (const [row, place] of places) {
    let unit = row;
    for (let box = parentOf(row); isWrapper(box) && !isHeaderRow(row); box = parentOf(box)) unit = box;
    const box = parentOf(unit);
    if (!box) continue;
    const path = paths.get(box) ?? pathOf(box);
    paths.set(box, path);
    if (!lanes.has(path)) lanes.set(path, []);
    lanes.get(path)!.push({ row, unit, place });
  }
  return lanes;
}

/** The element of `copy` that stands where `element` does in `original`. */
function counterpart(element: Element, original: ParentNode, copy: ParentNode): Element {
  if (element === original) return copy as Element;
  const parent = element.parent === original ? copy : counterpart(parentOf(element)!, original, copy);
  return parent.children[element.parent!.children.indexOf(element)] as Element;
}

function cellsByPlace(row: Element, { lefts }: Place): Map<number, Element> {
  const children = childElements(row);
  const isIndexed = children.some((cell) => ariaIndex(cell, 'col'));
  const cells = new Map<number, Element>();
  for (const [at, cell] of children.entries()) {
    let key = isIndexed ? ariaIndex(cell, 'col') : Math.round(lefts[at] ?? at);
    // Boxes that are stacked, or have no width, begin at one place.
    while (key !== undefined && cells.has(key)) key += 0.01;
    if (key !== undefined) cells.set(key, cell);
  }
  return cells;
}

/** Gives a row the cells that an earlier view drew and this one does not. */
function carryOver(earlier: JoinedRow, later: JoinedRow): void {
  const isLost = ([key, cell]: [number, Element]): boolean => {
    const now = later.cells.get(key);
    return now === undefined || (textOf(now) === '' && textOf(cell) !== '');
  };
  const lost = [...earlier.cells].filter(isLost);
  if (lost.length === 0) return;
  for (const cell of later.cells.values()) removeElement(cell);
  later.cells = new Map([...later.cells, ...lost].sort(([a], [b]) => a - b));
  for (const cell of later.cells.values()) appendChild(later.row, cell);
}

/** Makes one snapshot of the views of a list whose box draws only the rows and columns that are in sight. */
export class ViewJoiner {
  /** Whether the later views have drawn any row or cell that the first did not. */
  hasGrown = false;
  readonly #first: Snapshot;
  readonly #root: Document;
  readonly #lanes = new Map<string, Lane>();

  constructor(first: Snapshot, places: Map<Element, Place>) {
    this.#first = first;
    this.#root = cloneNode(first.root, true);
    const copies = descendants(this.#root);
    const copyOf = new Map(descendants(first.root).map((element, at) => [element, copies[at]!]));
    for (const [path, rows] of lanesOf(places)) {
      const originals = rows.map(({ unit }) => copyOf.get(unit)!);
      this.#lanes.set(path, { box: parentOf(originals[0]!)!, originals, rows: new Map(), recent: [] });
    }
    this.add(places);
    this.hasGrown = false;
  }

  add(places: Map<Element, Place>): void {
    for (const [path, rows] of lanesOf(places)) {
      const lane = this.#lanes.get(path) ?? this.#longestLane();
      const taken = new Set<number>();
      for (const [at, drawn] of rows.entries()) {
        // A header stays in sight, so its place in the content changes.
        const index =
          ariaIndex(drawn.row, 'row') ?? (isHeaderRow(drawn.row) ? at - Number.MAX_SAFE_INTEGER : undefined);
        const order = index ?? this.#orderByPlace(lane, drawn, taken);
        taken.add(order);
        this.#put(lane, drawn, order);
      }
    }
  }

  /** The first view, with every row and cell in its place. No view can be added after this. */
  join(): Snapshot {
    for (const { box, originals, rows } of this.#lanes.values()) {
      const sorted = [...rows.values()].sort((a, b) => a.order - b.order);
      const after = originals[0]!;
      for (const { unit } of sorted) prepend(after, unit);
      for (const original of originals) if (original.parent === box) removeElement(original);
    }
    const { url, base, dialogs } = this.#first;
    return { ...snapshotOf(this.#root, url, base), dialogs };
  }

  #longestLane(): Lane {
    return [...this.#lanes.values()].reduce((best, lane) => (lane.rows.size > best.rows.size ? lane : best));
  }

  /** The place under which a row is known already, or else its own. */
  #orderByPlace({ recent, rows }: Lane, { row, place }: DrawnRow, taken: Set<number>): number {
    const text = textOf(row);
    const distance = ({ order }: JoinedRow): number => Math.abs(order - place.top) / Math.max(place.height, 1);
    const near = recent.filter((each) => distance(each) < MOST_DRIFT && !taken.has(each.order));
    const alike = near.filter((each) => each.text === text).sort((a, b) => distance(a) - distance(b));
    const inPlace = near.find((each) => distance(each) < 0.1);
    // Twins next to each other are a whole height apart, which no drift is by chance.
    const drifted = alike.find((each) => Math.abs(distance(each) - Math.round(distance(each))) > 0.01);
    const known = inPlace?.text === text ? inPlace : (drifted ?? inPlace);
    if (known) return known.order;
    let order = place.top;
    // Cards may stand side by side.
    while (rows.has(order)) order += 0.001;
    return order;
  }

  #put(lane: Lane, drawn: DrawnRow, order: number): void {
    const earlier = lane.rows.get(order);
    const text = textOf(drawn.row);
    if (earlier && text === '') return;
    const unit = cloneNode(drawn.unit, true);
    const row = counterpart(drawn.row, drawn.unit, unit);
    const joined = { unit, row, cells: cellsByPlace(row, drawn.place), text, order };
    const showsSameColumns = drawn.place.lefts.length === 0;
    if (earlier && !showsSameColumns) carryOver(earlier, joined);
    this.hasGrown ||= !earlier || textOf(row) !== textOf(earlier.row);
    lane.rows.set(order, joined);
    lane.recent = [...lane.recent.filter((each) => each !== earlier).slice(-RECENT_ROWS), joined];
  }
}
