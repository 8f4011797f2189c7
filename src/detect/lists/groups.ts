import { isTag, isText, type Element } from 'domhandler';
import { isBanner } from '../../dom/columns.js';
import { cellsOf, isHeaderRow } from '../../dom/table.js';
import { textOf } from '../../dom/text.js';
import { childElements, descendants } from '../../dom/tree.js';
import { HIDDEN, type Snapshot } from '../../model/snapshot.js';
import { classesOf, lastingClasses } from '../../dom/selectors.js';
import { grouped, shareOf, variety } from './spec.js';

/** What an element holds that a person can see. */
export interface Bulk {
  /** Characters; an ideograph counts as two. */
  text: number;
  linkText: number;
  /** Separate runs of text. */
  pieces: number;
  /** Boxes to type in or choose from. */
  controls: number;
  firstPiece: string;
}

export type Bulks = Map<Element, Bulk>;

const UNSEEN = new Set(['head', 'script', 'style', 'noscript', 'template', 'option', 'optgroup', 'svg', 'datalist']);
const NEVER_ROWS = /^(th|thead|tfoot|label|button|b|i|em|strong|font|code|sup|sub|body|html|form|fieldset|pre)$/;
const SHAPE_SIZE = 40;
const ADVERTISEMENT = /(^|[-_])(ads?|advert\w*|sponsor\w*)([-_]|$)/i;
const HEADERS = /(^|[-_])(t?head(er|ers|ing|ings)?|hdr?|th|titles?|labels)$/i;
const LONGEST_HEADERS = 200;

const isControl = ({ name, attribs }: Element): boolean =>
  name === 'select' ||
  name === 'textarea' ||
  (name === 'input' && !/^(checkbox|submit|button|image|hidden)$/i.test(attribs.type ?? ''));

export const hasOwnText = ({ children }: Element): boolean =>
  children.some((child) => isText(child) && /[\p{L}\p{N}]/u.test(child.data));

/** Measures every visible element, in one pass. */
export function measure({ root }: Snapshot): Bulks {
  const bulks: Bulks = new Map();
  for (const element of descendants(root)) {
    const inSight = element.parent === root || bulks.has(element.parent as Element);
    if (!inSight || UNSEEN.has(element.name) || HIDDEN in element.attribs) continue;
    bulks.set(element, { text: 0, linkText: 0, pieces: 0, controls: Number(isControl(element)), firstPiece: '' });
  }
  for (const [element, bulk] of [...bulks].reverse()) {
    for (const child of element.children) {
      const inner = isTag(child) ? bulks.get(child) : undefined;
      const text = isText(child) ? child.data.replace(/\s+/g, ' ').trim() : '';
      bulk.text += inner?.text ?? text.length + (text.match(/[\u3040-\u9FFF\uAC00-\uD7AF]/g)?.length ?? 0);
      bulk.pieces += inner?.pieces ?? Number(/[\p{L}\p{N}]/u.test(text));
      bulk.linkText += inner?.linkText ?? 0;
      bulk.controls += inner?.controls ?? 0;
      bulk.firstPiece ||= inner?.firstPiece ?? text;
    }
    if (element.name === 'a') bulk.linkText = bulk.text;
  }
  return bulks;
}

/** The paths to an element's nearest descendants. */
function shapeOf(element: Element): Set<string> {
  const queue = [{ element, path: '' }];
  for (const { element: next, path } of queue) {
    for (const child of childElements(next).slice(0, SHAPE_SIZE - queue.length)) {
      if (!/^(br|mark|wbr)$/.test(child.name))
        queue.push({ element: child, path: `${path}/${child.name}.${lastingClasses(child)[0] ?? ''}` });
    }
  }
  return new Set(queue.map(({ path }) => path));
}

/** How like the rest each element is built, from 0 to 1. A part that others lack counts less than one that it lacks. */
export function likenesses(elements: Element[]): number[] {
  const shapes = elements.map(shapeOf);
  const usual = [...grouped(shapes, (shape) => [...shape])].filter(([, have]) => have.length > shapes.length / 2);
  return shapes.map((shape) => {
    const shared = usual.filter(([path]) => shape.has(path)).length;
    return shared / (usual.length + (shape.size - shared) / 3);
  });
}

const hasFigure = (row: Element, bulks: Bulks): boolean => bulks.get(row)!.pieces > 100 || /\d/.test(textOf(row));

/** Old tables write their headers in plain cells, and set them apart by style or by holding no figures. */
function isPlainHeader(first: Element, rest: Element[], bulks: Bulks): boolean {
  const isWordy = (cell: Element): boolean => (bulks.get(cell)?.text ?? 0) > 40 || (bulks.get(cell)?.pieces ?? 0) > 2;
  if (rest.length === 0 || cellsOf(first).some(isWordy) || hasFigure(first, bulks)) return false;
  const look = (row: Element): string =>
    [row, ...descendants(row)]
      .map(({ name, attribs }) => [name, attribs.class, attribs.bgcolor, attribs.style].join())
      .join();
  const looks = rest.slice(0, 20).map(look);
  return (
    shareOf(rest.slice(0, 20), (row) => hasFigure(row, bulks)) > 0.9 ||
    (!looks.includes(look(first)) && variety(looks) < 0.7)
  );
}

function tableRows(rows: Element[], bulks: Bulks): Element[][] {
  const body = rows.filter((row) => !isHeaderRow(row) && !isBanner(row));
  const widths = [...grouped(body, (row) => [cellsOf(row).length]).values()].sort((a, b) => b.length - a.length);
  const [first, ...rest] = body;
  if (!first || cellsOf(widths[0]![0]!).length < 2) return [body];
  const isHeaded = childElements(rows[0]!.parent!.parent!).some((part) => childElements(part).some(isHeaderRow));
  return [!isHeaded && isPlainHeader(first, rest, bulks) ? rest : body];
}

/** Leaves out advertisements, and a first row that is built like the rest but holds their headers. */
function withoutStrangers(rows: Element[], bulks: Bulks): Element[] {
  const isMarked =
    (pattern: RegExp) =>
    (row: Element): boolean =>
      classesOf(row).some((name) => pattern.test(name));
  const own = shareOf(rows, isMarked(ADVERTISEMENT)) < 0.5 ? rows.filter((row) => !isMarked(ADVERTISEMENT)(row)) : rows;
  const [first, ...rest] = own;
  if (!first || rest.length < 2 || bulks.get(first)!.pieces < 2 || bulks.get(first)!.text > LONGEST_HEADERS) return own;
  const isPlain = (): boolean =>
    bulks.get(first)!.pieces > 2 &&
    bulks.get(first)!.linkText === 0 &&
    !hasFigure(first, bulks) &&
    rest.slice(0, 20).every((row) => hasFigure(row, bulks));
  return (isMarked(HEADERS)(first) && !rest.some(isMarked(HEADERS))) || (rest.length > 4 && isPlain()) ? rest : own;
}

/** The ways in which some of these elements may be the rows of one list. */
function alike(elements: Element[], bulks: Bulks): Element[][] {
  const filled = elements.filter((element) => bulks.get(element)?.text && !NEVER_ROWS.test(element.name));
  return [...grouped(filled, ({ name }) => [name])].flatMap(([name, all]) => {
    if (name === 'tr' || all[0]!.attribs.role === 'row') return tableRows(all, bulks);
    const same = withoutStrangers(all, bulks);
    if (same.length < 2) return [];
    const byClass = [...grouped(same, (element) => lastingClasses(element).slice(0, 3)).values()];
    if (byClass.some((group) => group.length === same.length)) return [same];
    const likeness = likenesses(same);
    const similar = name === 'li' ? same : same.filter((_, at) => likeness[at]! >= 0.5);
    return [...byClass, similar].filter((group) => group.length > 1);
  });
}

/** Records may be dealt into the rows of a grid, or into sections. These are the records, if `boxes` are such. */
function dealtInto(boxes: Element[], bulks: Bulks): Element[] | undefined {
  const textOfAll = (elements: Element[]): number => elements.reduce((sum, each) => sum + bulks.get(each)!.text, 0);
  let inner = boxes;
  for (let depth = 0; depth < 3; depth++) {
    inner = inner.flatMap(childElements).filter((element) => bulks.has(element));
    const records = alike(inner, bulks).find(
      (group) =>
        group.length > boxes.length * 1.3 &&
        textOfAll(group) > textOfAll(boxes) * 0.75 &&
        shareOf(group, (element) => bulks.get(element)!.pieces > 1) > 0.9 &&
        variety(group.map((element) => bulks.get(element)!.firstPiece)) > 0.8 &&
        shareOf(likenesses(group), (likeness) => likeness > 0.7) > 0.9,
    );
    if (records) return records;
  }
  return undefined;
}

/** Every run of elements that repeats. */
export function repeatedGroups(bulks: Bulks): Element[][] {
  const groups = [...bulks.keys()].flatMap((parent) => alike(childElements(parent), bulks));
  return groups
    .filter((group) => group.length > 0 && group[0]!.name !== 'td')
    .map((group) => dealtInto(group, bulks) ?? group);
}

/** The elements after each row that belong to its record, as a `<dd>` does to its `<dt>`. */
export function companionsOf(rows: Element[]): Element[][] {
  const members = new Set(rows);
  const trails = rows.map((row) => {
    const trail: Element[] = [];
    for (let next = row.next; next && trail.length < 6; next = next.next) {
      if (isTag(next) && members.has(next)) break;
      if (isTag(next)) trail.push(next);
    }
    return trail;
  });
  const [first = []] = trails;
  const differsAt = first.findIndex(({ name }, at) => trails.some((trail) => trail[at]?.name !== name));
  const length = rows.length < 2 || first.length === 6 ? 0 : differsAt < 0 ? first.length : differsAt;
  return trails.map((trail) => trail.slice(0, length));
}
