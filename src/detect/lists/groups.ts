import { isTag, isText, type AnyNode, type Element } from 'domhandler';
import { classesOf, lastingClasses } from '../../dom/selectors.js';
import { cellsOf, gridOf, isHeaderRow, isRow } from '../../dom/table.js';
import { childElements, closest } from '../../dom/tree.js';
import type { Bulks } from './bulk.js';
import { grouped, shareOf } from './spec.js';
import { hasFigure, recordRows } from './table-rows.js';

const NEVER_ROWS = /^(td|th|thead|tfoot|label|button|i|em|code|sup|sub|body|html|form|fieldset|pre)$/;
const WITHIN_LINE = /^(a|b|strong|font|span)$/;
const SHAPE_SIZE = 40;
const ADVERTISEMENT = /(^|[-_])(ads?|advert\w*|sponsor\w*)([-_]|$)/i;
const HEADERS = /(^|[-_])(t?head(er|ers|ing|ings)?|hdr?|th|titles?|labels)$/i;
const LONGEST_HEADERS = 200;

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

/** Whether only a number or a bullet stands between an element and the line break before it. */
export function startsLine(element: Element): boolean {
  if (!WITHIN_LINE.test(element.name)) return false;
  const before: AnyNode | null = element.prev;
  const lead = before && isText(before) ? before.data : '';
  const earlier = before && isText(before) ? before.prev : before;
  const hasBreak = lead.includes('\n') && closest(element, ({ name }) => name === 'pre') !== undefined;
  if (/\p{L}/u.test(hasBreak ? lead.slice(lead.lastIndexOf('\n')) : lead)) return false;
  return hasBreak || !earlier || (isTag(earlier) && /^(br|hr)$/.test(earlier.name));
}

/** The first row of a table that is one record, or of one that may be. */
const firstRowOf = (table: Element): Element | undefined => childElements(table).flatMap(childElements).find(isRow);

/** Sets of siblings that their tag alone does not tell apart. */
function kindOf(element: Element): string[] {
  if (element.name === 'table') {
    const row = firstRowOf(element);
    return [`table ${row ? cellsOf(row).length : 0}`];
  }
  // Bold or coloured text is a record only as the linked start of a line.
  const isStyle = /^(b|strong|font)$/.test(element.name);
  const isLinkedLine = (): boolean => startsLine(element) && childElements(element).some(({ name }) => name === 'a');
  return !isStyle || isLinkedLine() ? [element.name] : [];
}

export const isWideRow = (element: Element): boolean => isRow(element) && (gridOf(element)?.width ?? 2) > 1;

/** The ways in which some of these elements may be the rows of one list. */
export function alike(elements: Element[], bulks: Bulks): Element[][] {
  const filled = elements.filter((element) => bulks.get(element)?.text && !NEVER_ROWS.test(element.name));
  return [...grouped(filled, kindOf).values()].flatMap((all) => {
    if (isWideRow(all[0]!)) return [recordRows(all, bulks)].filter((rows) => rows.length > 0);
    const same = withoutStrangers(
      all.filter((element) => !isHeaderRow(element)),
      bulks,
    );
    if (same.length < 2) return [];
    const byClass = [...grouped(same, (element) => lastingClasses(element).slice(0, 3)).values()];
    if (byClass.some((group) => group.length === same.length)) return [same];
    const likeness = likenesses(same);
    const similar = same[0]!.name === 'li' ? same : same.filter((_, at) => likeness[at]! >= 0.5);
    return [...byClass, similar].filter((group) => group.length > 1);
  });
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
