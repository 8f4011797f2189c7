import type { Element } from 'domhandler';
import { nextElementSibling } from 'domutils';
import { lastingClasses } from '../../dom/selectors.js';
import { cellsOf } from '../../dom/table.js';
import { textOf } from '../../dom/text.js';
import { childElements, lineage, parentOf } from '../../dom/tree.js';
import { totalOf, type Bulks } from './bulk.js';
import { alike, isWideRow, likenesses } from './groups.js';
import { grouped, median, present, shareOf, variety } from './spec.js';
import { headerTexts } from './table-rows.js';

/** Levels between a record and the section that holds it. */
const MOST_LEVELS = 10;
const MOST_SAMPLED = 200;
/** Runs of text that a section may have of its own: a heading, a count, a link to the top. */
const MOST_HEADING_PIECES = 4;
const MOST_KINDS_OF_TABLE = 20;

/** A list that is dealt into several boxes: days, committees, like tables, or the rows of a grid. */
interface Spread {
  rows: Element[];
  /** Whether those boxes hold little but the rows, and so are no records themselves. */
  fillsSections: boolean;
}

/** Gives elements the same number if the same tags and classes lead to their parents. */
function placesOf(bulks: Bulks): Map<Element, number> {
  const numbers = new Map<string, number>();
  const places = new Map<Element, number>();
  for (const element of bulks.keys()) {
    const parent = parentOf(element);
    const path = parent ? `${places.get(parent)} ${parent.name}.${lastingClasses(parent)[0] ?? ''}` : '';
    if (!numbers.has(path)) numbers.set(path, numbers.size);
    places.set(element, numbers.get(path)!);
  }
  return places;
}

/** The boxes that hold the rows, just below the one that holds them all. */
function sectionsOf(rows: Element[]): Element[] {
  let sections = rows;
  for (let level = 0; level < MOST_LEVELS; level++) {
    const parents = [...new Set(present(sections.map(parentOf)))];
    if (parents.length < 2) return sections;
    sections = parents;
  }
  return [];
}

/** Whether these are the captioned values of records: each box has them once, and the next box has the same. */
function areCaptioned(rows: Element[], bulks: Bulks): boolean {
  const boxes = new Set(rows.map(({ parent }) => parent)).size;
  const byStart = grouped(rows, (row) => [bulks.get(row)!.firstPiece.replace(/[:：].*/, '')]);
  const captions = [...byStart.values()].filter(
    (same) => same.length >= Math.max(2, boxes / 2) && variety(same.map(({ parent }) => parent)) === 1,
  );
  return captions.flat().length > rows.length / 2;
}

function fillsSections(rows: Element[], bulks: Bulks, leastShare: number, headerCells = 0): boolean {
  const sections = sectionsOf(rows);
  if (sections.length === 0) return false;
  const ownPieces = (totalOf(sections, bulks, 'pieces') - totalOf(rows, bulks, 'pieces')) / sections.length;
  const share = totalOf(rows, bulks, 'text') / totalOf(sections, bulks, 'text');
  return share > leastShare && ownPieces <= MOST_HEADING_PIECES + headerCells;
}

/** Whether like elements of several boxes are records, and not the parts of records. */
function areRecords(rows: Element[], bulks: Bulks): boolean {
  const counts = [...grouped(rows, ({ parent }) => [parent]).values()].map(({ length }) => length);
  if (counts.length < 2 || rows.length <= counts.length * 1.3) return false;
  const sampled = rows.slice(0, MOST_SAMPLED);
  const sizes = sampled.map((row) => bulks.get(row)!);
  const hasParts = shareOf(sizes, ({ pieces }) => pieces > 1) > 0.9;
  const isTitle = rows[0]!.name === 'li' && median(sizes.map(({ linkText }) => linkText)) >= 20;
  if (!(hasParts || isTitle) || !fillsSections(rows, bulks, hasParts ? 0.7 : 0.85)) return false;
  // Where every box has as many, they may be its fields.
  const isRegular = new Set(counts).size === 1;
  if (isRegular && variety(sizes.map(({ firstPiece }) => firstPiece)) <= 0.8) return false;
  return (
    !areCaptioned(rows, bulks) &&
    variety(sampled.map((row) => textOf(row))) > 0.8 &&
    shareOf(likenesses(sampled), (likeness) => likeness > 0.7) > (isRegular ? 0.9 : 0.8)
  );
}

/** The rows of tables that have the same headers, or have none and are built alike in like places. */
function likeTables(tables: Element[][], places: Map<Element, number>, bulks: Bulks): Spread[] {
  const kinds: { headers: string[]; width: number; place: number; bodies: Element[][] }[] = [];
  for (const rows of tables.toSorted((a, b) => b.length - a.length)) {
    const headers = headerTexts(rows);
    const width = median(rows.map((row) => cellsOf(row).length));
    const place = places.get(rows[0]!)!;
    const kind = kinds.find((other) => {
      if (other.width !== width) return false;
      if (headers.length === 0 || other.headers.length === 0) return other.place === place;
      return shareOf(headers, (header) => other.headers.includes(header)) > (other.place === place ? 0.6 : 0.99);
    });
    if (kind) kind.bodies.push(rows);
    else if (kinds.length < MOST_KINDS_OF_TABLE) kinds.push({ headers, width, place, bodies: [rows] });
  }
  return kinds.flatMap(({ headers, bodies }) => {
    const members = new Set(bodies.flat());
    if (bodies.length < 2 || members.size <= bodies.length * 1.3) return [];
    const rows = [...bulks.keys()].filter((element) => members.has(element));
    if (areCaptioned(rows, bulks)) return [];
    if (headers.length > 0) return [{ rows, fillsSections: fillsSections(rows, bulks, 0.3, headers.length) }];
    return areRecords(rows, bulks) ? [{ rows, fillsSections: true }] : [];
  });
}

/** Every run of elements that repeats. A list that is dealt into sections takes the place of them and of its parts. */
export function repeatedGroups(bulks: Bulks): Element[][] {
  const siblings = [...bulks.keys()].flatMap((parent) => alike(childElements(parent), bulks));
  const places = placesOf(bulks);
  const cousins = grouped(bulks.keys(), (element) => (isWideRow(element) ? [] : [places.get(element)]));
  const spreads = [...cousins.values()]
    .filter((elements) => elements[0]!.parent !== elements.at(-1)!.parent)
    .flatMap((elements) => alike(elements, bulks))
    .filter((rows) => areRecords(rows, bulks))
    .map((rows): Spread => ({ rows, fillsSections: true }));
  const tables = siblings.filter(([row]) => isWideRow(row!));
  spreads.push(...likeTables(tables, places, bulks));

  const parts = new Set(spreads.flatMap(({ rows }) => rows));
  const filling = spreads.filter((spread) => spread.fillsSections);
  const sections = new Set(filling.flatMap(({ rows }) => rows.flatMap((row) => lineage(row, MOST_LEVELS).slice(1))));
  const isAmong = (group: Element[], known: Set<Element>): boolean => shareOf(group, (each) => known.has(each)) > 0.5;
  const whole = siblings.filter((group) => !group.every((each) => parts.has(each)));
  const areHeadings = (group: Element[]): boolean => isAmong(present(group.map(nextElementSibling)), sections);
  const others = whole.filter((group) => !areHeadings(group));
  return [...others, ...spreads.map(({ rows }) => rows)].filter((group) => !isAmong(group, sections));
}
