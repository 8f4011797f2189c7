import { isText, type Element } from 'domhandler';
import { cellsOf, isRow } from '../../dom/table.js';
import { textOf } from '../../dom/text.js';
import { contains } from '../../dom/tree.js';
import type { Snapshot } from '../../model/snapshot.js';
import { measure, totalOf, type Bulk, type Bulks } from './bulk.js';
import { companionsOf, likenesses, startsLine } from './groups.js';
import { isHeaded } from './locator.js';
import { placeWeight } from './place.js';
import { repeatedGroups } from './sections.js';
import { textLists } from './text-lines.js';
import { median, shareOf, variety } from './spec.js';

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

const mean = (numbers: number[]): number => numbers.reduce((sum, each) => sum + each, 0) / numbers.length;

/** The length of the bare text that follows a row at the start of a line. */
function restOfLine(row: Element): number {
  return row.next && isText(row.next) && startsLine(row) ? row.next.data.trim().length : 0;
}

/** How much a list says: more rows, more text and more parts are better, each with less and less effect. */
function substance(rows: Element[], bulks: Bulks): number {
  const sampled = rows.slice(0, MOST_SAMPLED);
  const parts = companionsOf(sampled).map((trail, at) => [sampled[at]!, ...trail].flatMap((e) => bulks.get(e) ?? []));
  const typical = (read: (bulk: Bulk) => number): number =>
    median(parts.map((part) => part.reduce((sum, bulk) => sum + read(bulk), 0)));
  const trailing = rows.length > 2 ? median(sampled.map(restOfLine)) : 0;
  const text = typical((bulk) => bulk.text) + trailing;
  const pieces = typical((bulk) => bulk.pieces) + Math.sign(trailing);
  const isLinks = trailing === 0 && totalOf(sampled, bulks, 'linkText') >= totalOf(sampled, bulks, 'text') * 0.85;
  // Records have dates and numbers, or else long titles. Menus have neither.
  const isWordsOnly = (): boolean => shareOf(sampled, (row) => /\d/.test(textOf(row))) < 0.5;
  const isMenu = isLinks && !isHeaded(rows.slice(0, 1)) && text / pieces < 25 && (pieces <= 1 || isWordsOnly());
  const isProse = /^(p|h\d|span|dd)$/.test(rows[0]!.name) && typical((bulk) => bulk.linkText) === 0;
  const isForm = shareOf(sampled, (row) => bulks.get(row)!.controls > 0) >= 0.5 && (pieces < 4 || rows.length < 4);
  const isLayout = pieces > 60 || (rows.length < 4 && Math.max(...parts.map(([bulk]) => bulk!.text)) > text * 6);
  return (
    Math.min(rows.length, MOST_SAMPLED) ** 0.7 *
    Math.sqrt(Math.min(text, 200)) *
    (1 + 0.3 * Math.min(Math.max(pieces - 1, 0), 5)) *
    placeWeight(rows[0]!, isLinks) *
    (isMenu ? 0.2 : 1) *
    (isProse ? 0.3 : 1) *
    (isForm ? 0.05 : 1) *
    (isLayout ? 0.1 : 1) *
    // Of a record spread over several siblings, the first stands for it.
    (parts[0]!.length > 1 && /^(dt|h\d|a)$/.test(rows[0]!.name) ? 1.2 : 1)
  );
}

/** Whether rows are the captions and values of a single record. */
function isOneRecord(rows: Element[], bulks: Bulks, hasHeaders: boolean): boolean {
  const captions = rows.map((row) => bulks.get(row)!.firstPiece);
  if (variety(captions) < 0.9) return false;
  if (shareOf(captions, (caption) => /^\D+[:：]$/.test(caption)) > 0.6) return true;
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
  const hasHeaders = isRow(rows[0]!) && isHeaded(rows.slice(0, 1));
  const score =
    substance(elements, bulks) *
    mean(likenesses(rows)) ** 2 *
    variety(texts) *
    (hasHeaders ? 2 : rows.length === 1 ? 0 : 1) *
    (isOneRecord(rows, bulks, hasHeaders) ? 0.02 : 1) *
    (isFurniture ? 0.1 : 1) *
    (query ? 1 + shareOf(texts, (text) => text.toLowerCase().includes(query)) : 1);
  return { elements, score, isFurniture };
}

/** The runs of elements that may be lists of records, best first. None lies inside another. */
export function rankRows(page: Snapshot, { furniture, query = '' }: ListClues = {}): RankedRows[] {
  const bulks = measure(page);
  const furnitureText = furniture ? textOf(furniture.root) : '';
  const groups = repeatedGroups(bulks);
  for (const rows of textLists(bulks)) {
    groups.push(rows);
    for (const [element, bulk] of measure({ root: rows[0]!.parent! })) bulks.set(element, bulk);
  }
  const ranked = groups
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
