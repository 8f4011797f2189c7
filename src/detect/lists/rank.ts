import type { Element } from 'domhandler';
import { headersOf } from '../../dom/columns.js';
import { cellsOf } from '../../dom/table.js';
import { textOf } from '../../dom/text.js';
import { contains, lineage } from '../../dom/tree.js';
import type { Snapshot } from '../../model/snapshot.js';
import { companionsOf, likenesses, measure, repeatedGroups, type Bulk, type Bulks } from './groups.js';
import { shareOf, variety } from './spec.js';

export interface ListClues {
  /** The same site showing no results. What it shares with the page is furniture. */
  furniture?: Snapshot;
  /** What was searched for. */
  query?: string;
}

export interface RankedRows {
  elements: Element[];
  score: number;
  /** Whether the page without results has most of these rows too. */
  isFurniture: boolean;
}

const MOST_WEIGHED = 40;
const MOST_SAMPLED = 60;
const LEAST_SCORE = 6;
const AROUND_CONTENT =
  /(^|[\s_-])(nav|navbar|navigation|menu|menubar|sidebar|aside|footer|contentinfo|complementary|breadcrumbs?|pagination|pager|paging|facets?|filters?|related|tabs|social|cookies?|toc|dropdown|carousel|calendar)([\s_-]|$)/i;
const OF_RESULTS = /result|hits?\b|record|listing|search|item|entr(y|ies)/i;

const median = (numbers: number[]): number => numbers.toSorted((a, b) => a - b)[(numbers.length - 1) >> 1] ?? 0;
const mean = (numbers: number[]): number => numbers.reduce((sum, each) => sum + each, 0) / numbers.length;
const namesOf = ({ name, attribs }: Element): string => [name, attribs.role, attribs.id, attribs.class].join(' ');

/** How much a list says: more rows, more text and more parts are better, each with less and less effect. */
function substance(rows: Element[], bulks: Bulks): number {
  const sampled = rows.slice(0, MOST_SAMPLED);
  const parts = companionsOf(sampled).map((trail, at) => [sampled[at]!, ...trail].flatMap((e) => bulks.get(e) ?? []));
  const typical = (read: (bulk: Bulk) => number): number =>
    median(parts.map((part) => part.reduce((sum, bulk) => sum + read(bulk), 0)));
  const [text, pieces] = [typical((bulk) => bulk.text), typical((bulk) => bulk.pieces)];
  const isMenu = typical((bulk) => bulk.linkText) >= text * 0.9 && pieces <= 1 && text < 25;
  const isProse = /^(p|h\d|span|dd)$/.test(rows[0]!.name) && typical((bulk) => bulk.linkText) === 0;
  const isForm = shareOf(sampled, (row) => bulks.get(row)!.controls > 0) >= 0.5 && (pieces < 4 || rows.length < 4);
  const isLayout = pieces > 60 || (rows.length < 4 && Math.max(...parts.map(([bulk]) => bulk!.text)) > text * 6);
  return (
    Math.min(rows.length, MOST_SAMPLED) ** 0.7 *
    Math.sqrt(Math.min(text, 200)) *
    (1 + 0.3 * Math.min(Math.max(pieces - 1, 0), 5)) *
    (isMenu ? 0.2 : 1) *
    (isProse ? 0.3 : 1) *
    (isForm ? 0.05 : 1) *
    (isLayout ? 0.1 : 1) *
    // Of a record spread over several siblings, the first stands for it.
    (parts[0]!.length > 1 && /^(dt|h\d|a)$/.test(rows[0]!.name) ? 1.2 : 1)
  );
}

const boxesAround = (element: Element, most: number): Element[] => {
  const boxes = lineage(element, most);
  const main = boxes.findIndex(({ name, attribs }) => /^(body|main)$/.test(name) || attribs.role === 'main');
  return main < 0 ? boxes : boxes.slice(0, main);
};

/** Whether markup says that an element is in a menu, a sidebar or a footer. */
export function isAroundContent(element: Element): boolean {
  return boxesAround(element, 12).some(
    (box, at) => /^(nav|aside|footer)$/.test(box.name) || (at < 5 && AROUND_CONTENT.test(namesOf(box))),
  );
}

function placeWeight(row: Element): number {
  return (
    (isAroundContent(row) ? 0.15 : 1) * (boxesAround(row, 3).some((box) => OF_RESULTS.test(namesOf(box))) ? 1.3 : 1)
  );
}

/** Whether rows are the captions and values of a single record. */
function isOneRecord(rows: Element[], bulks: Bulks, hasHeaders: boolean): boolean {
  const captions = rows.map((row) => bulks.get(row)!.firstPiece);
  if (variety(captions) < 0.9) return false;
  if (shareOf(captions, (caption) => /[:：]$/.test(caption)) > 0.6) return true;
  const [row] = rows as [Element];
  const isPairs = row.name === 'tr' ? !hasHeaders && cellsOf(row).length === 2 : /^d[td]$/.test(row.name);
  const isLinked = shareOf(rows, (each) => bulks.get(each)!.linkText > 0) > 0.8;
  // The second column of a list holds one kind of value, and that of a record many.
  const withFigures = shareOf(rows, (each) => /\d/.test(textOf(each)));
  const isCaptioned = row.name !== 'tr' || cellsOf(row)[0]!.name === 'th' || (withFigures > 0.1 && withFigures < 0.9);
  const areCaptions = row.name === 'dd' || captions.every((caption) => caption.length < 30 && !/\d/.test(caption));
  return isPairs && isCaptioned && areCaptions && !isLinked && rows.length <= 30;
}

function weigh(elements: Element[], bulks: Bulks, furniture: string, query: string): RankedRows {
  const rows = elements.slice(0, MOST_SAMPLED);
  const texts = rows.map((row) => textOf(row));
  const isFurniture = shareOf(texts, (text) => furniture.includes(text)) > 0.7;
  const hasHeaders = rows[0]!.name === 'tr' && !texts[0]!.startsWith(headersOf(rows[0]!).join(' '));
  const score =
    substance(elements, bulks) *
    mean(likenesses(rows)) ** 2 *
    variety(texts) *
    placeWeight(rows[0]!) *
    (hasHeaders ? 1.5 : rows.length === 1 ? 0 : 1) *
    (isOneRecord(rows, bulks, hasHeaders) ? 0.02 : 1) *
    (isFurniture ? 0.1 : 1) *
    (query ? 1 + shareOf(texts, (text) => text.toLowerCase().includes(query)) : 1);
  return { elements, score, isFurniture };
}

/** The runs of elements that may be lists of records, best first. None lies inside another. */
export function rankRows(page: Snapshot, { furniture, query = '' }: ListClues = {}): RankedRows[] {
  const bulks = measure(page);
  const furnitureText = furniture ? textOf(furniture.root) : '';
  const ranked = repeatedGroups(bulks)
    .map((elements) => ({ elements, rough: substance(elements, bulks) }))
    .sort((a, b) => b.rough - a.rough)
    .slice(0, MOST_WEIGHED)
    .map(({ elements }) => weigh(elements, bulks, furnitureText, query.toLowerCase()))
    .filter(({ score, isFurniture }) => score >= LEAST_SCORE * (isFurniture ? 0.1 : 1))
    .sort((a, b) => b.score - a.score);

  const kept: RankedRows[] = [];
  const holds = ({ elements }: RankedRows, { elements: [first] }: RankedRows): boolean => {
    const rows = elements.slice(0, MOST_SAMPLED);
    return [...rows, ...companionsOf(rows).flat()].some((row) => contains(row, first!));
  };
  for (const list of ranked) if (!kept.some((better) => holds(better, list) || holds(list, better))) kept.push(list);
  return kept;
}
