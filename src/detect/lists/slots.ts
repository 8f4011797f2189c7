import { isTag, isText, type Element } from 'domhandler';
import { prevElementSibling } from 'domutils';
import { cellsUnder, headersOf } from '../../dom/columns.js';
import { cellsOf } from '../../dom/table.js';
import { textSourceOf } from '../../dom/text-table.js';
import { textOf } from '../../dom/text.js';
import { ancestors, childElements, contains, walk } from '../../dom/tree.js';
import { HIDDEN } from '../../model/snapshot.js';
import { captionSlots } from './captions.js';
import { hasOwnText } from './bulk.js';
import { companionsOf, startsLine } from './groups.js';
import { headingSlots } from './headings.js';
import { innerLocator } from './inner-locator.js';
import { withoutArrows } from './names.js';
import { lastingClasses } from '../../dom/selectors.js';
import { escapeRegex, grouped, present, shareOf, textsIn, type Sample, type Slot } from './spec.js';
import { DATE_PATTERN } from './types.js';

const MOST_PARTS = 300;
const MOST_SLOTS = 30;
const UNREAD = /^(script|style|noscript|template|svg|select|button|textarea|mark)$/;
const EMPHASIS = /^(b|strong|em|i|u|font|sup|sub)$/;
const VAGUE_CLASS =
  /^(row|cell|col|column|item|field|value|content|body|inner|wrap(per)?|container|link|list|muted|views-field|.*colou?r|(text|font).*|.*-(text|body|content|inner)|.{1,2}|.*\d.*)$/i;

/** An element of a row, and the way to it. */
interface Part {
  element: Element;
  path: string;
}

/** Sites mark the words searched for, wherever in a text they fall. */
const isHighlight = (element: Element): boolean =>
  /highl|match|hit$/i.test(element.attribs.class ?? '') ||
  (EMPHASIS.test(element.name) && !element.attribs.class && hasOwnText(element.parent as Element));

/** The elements under a row, in order. Like siblings are numbered, unless their step is among `repeating`. */
export function partsOf(row: Element, repeating: Set<string> = new Set()): Part[] {
  const parts: Part[] = [{ element: row, path: '' }];
  const open = [{ path: '', counts: new Map<string, number>() }];
  walk(row, {
    enter(element) {
      if (parts.length >= MOST_PARTS) return 'stop';
      const isUnread = UNREAD.test(element.name) || HIDDEN in element.attribs;
      if (isUnread || (element.parent !== row && isHighlight(element))) return 'skip';
      const { path: above, counts } = open.at(-1)!;
      const step = `${above}/${element.name}.${element.name === 'td' ? '' : (lastingClasses(element)[0] ?? '')}`;
      counts.set(step, (counts.get(step) ?? 0) + 1);
      const path = `${step}#${repeating.has(step) ? '*' : counts.get(step)}`;
      parts.push({ element, path });
      return void open.push({ path, counts: new Map() });
    },
    leave: () => open.pop(),
  });
  return parts;
}

/** Steps that some rows take more often than others do, as with tags or authors, or too often to be fields. */
function repeatingSteps(rows: Element[]): Set<string> {
  const parts = rows.flatMap((row) => partsOf(row).slice(1));
  const steps = [...grouped(parts, ({ path }) => [path.replace(/#\d+$/, '')])];
  const varies = ([step, found]: [string, Part[]]): boolean => {
    const counts = [...grouped(found, ({ element }) => [element.parent]).values()].map(({ length }) => length);
    const mayList = /\/(a\.[^/]*|li\.[^/]*|p\.|span\.[^/]+)$/.test(step);
    return counts[0]! > MOST_SLOTS || (mayList && new Set(counts).size > 1);
  };
  return new Set(steps.filter(varies).map(([step]) => step));
}

export function hintFor(element: Element, row: Element): string {
  const around = [element, ...ancestors(element)];
  const within = around.slice(0, Math.max(1, around.indexOf(row)));
  const marked = within.map(({ attribs }) => attribs.itemprop ?? attribs['data-label'] ?? attribs['data-field']);
  const mark = present(marked).find((name) => name !== 'url');
  if (mark) return mark;
  if (within.some(({ name }) => /^h\d$/.test(name))) return 'title';
  if (element.name === 'time' || element.name === 'address') return element.name === 'time' ? 'date' : 'address';
  const names = within
    .slice(0, 2)
    .flatMap((element) => lastingClasses(element))
    .map((name) => name.replace(/^.*__|^(search-)?(results?|item|card|product|entry|views-field(-field)?)[-_]/, ''));
  return names.find((name) => !VAGUE_CLASS.test(name)) ?? '';
}

/** In a grid that is no table, the text of the cell at this place in the row of headers. */
function headerAbove(element: Element, row: Element, rows: Element[]): string | undefined {
  const headers = prevElementSibling(rows[0]!);
  const cells = childElements(row);
  if (headers?.name !== row.name || cells.length < 2 || childElements(headers).length !== cells.length)
    return undefined;
  const header = childElements(headers)[cells.findIndex((cell) => contains(cell, element))];
  return header && /^\D{1,40}$/.exec(textOf(header))?.[0];
}

/** What stands before the first caption in a box whose other lines have captions. */
function uncaptionedLines(box: Element, row: Element): Slot[] {
  const steps = [box, ...ancestors(box)];
  const path = steps
    .slice(0, steps.indexOf(row))
    .reduce((below, step) => `*[${childElements(step.parent!).indexOf(step) + 1}]/${below}`, '');
  const texts = box.children.filter(isText).filter(({ data }) => /[^ \t\r\n]/.test(data));
  const firstCaptioned = texts.findIndex(({ data, prev }) => /[:：]/.test(data + (prev ? textOf(prev).slice(-1) : '')));
  const [lead] = childElements(box);
  // "SC99977:" is set like a caption, but differs from record to record.
  const isIdentifier = lead !== undefined && EMPHASIS.test(lead.name) && /\d/.test(textOf(lead));
  const id = isIdentifier ? [{ hint: '', spec: { select: `xpath=${path}*[1]`, regex: '^(.+?):?$' } }] : [];
  const lines = texts.slice(0, Math.max(firstCaptioned, 0)).flatMap(({ prev }, at) => {
    const isLine = prev !== null && isTag(prev) && prev.name === 'br';
    return isLine ? { hint: '', spec: { select: `xpath=${path}text()[normalize-space()][${at + 1}]` } } : [];
  });
  return [...id, ...lines];
}

/** The pieces of text that stand in the same place in each row. */
function alignedSlots(samples: Sample[], used: Set<Element>): Slot[] {
  const rows = samples.map(({ node }) => node);
  const repeating = repeatingSteps(rows);
  const parts = rows.flatMap((row, index) => partsOf(row, repeating).map((part) => ({ ...part, index })));
  const slots: Slot[] = [];
  const wholes: string[] = [];
  for (const [path, found] of grouped(parts, (part) => [part.path])) {
    if (wholes.length === MOST_SLOTS) break;
    const { element, index } = found[0]!;
    const isCell =
      element.name === 'td' &&
      element.parent === rows[index] &&
      !found.some((each) => childElements(each.element).length > 1);
    const saysSomething = (each: Element): boolean =>
      hasOwnText(each) || childElements(each).some((child) => child.name === 'mark');
    if (!isCell && !found.some((each) => saysSomething(each.element))) continue;
    if (shareOf(found, (each) => used.has(each.element)) > 0.5) {
      slots.push(...uncaptionedLines(element, rows[index]!));
      continue;
    }
    const isInWhole = wholes.some((whole) => path.startsWith(`${whole}/`));
    const isNamed = /^(a|time)$/.test(element.name) || lastingClasses(element).length > 0;
    if (isInWhole && (found.length < rows.length * 0.9 || (!isNamed && !wholes.includes('')))) continue;
    if (found.length < Math.min(rows.length, 2)) continue;
    wholes.push(path);
    if (path === '') continue;
    const byRow = grouped(found, (each) => [each.index]);
    const select = innerLocator(
      samples,
      rows.map((_, at) => byRow.get(at)?.[0]?.element),
    );
    if (!select) continue;
    const isStamped = element.name === 'time' && found.every((each) => each.element.attribs.datetime);
    const extra = isStamped ? { attr: 'datetime' } : path.includes('*') ? { many: true as const } : {};
    slots.push({
      hint: headerAbove(element, rows[index]!, rows) ?? hintFor(element, rows[index]!),
      spec: { select, ...extra },
    });
  }
  return wholes.includes('') ? [...slots, ...looseText(samples)] : slots;
}

/** Text that lies in the row itself: a date if it is no more than that, else the whole row. */
function looseText(samples: Sample[]): Slot[] {
  const loose = samples.map(({ node }) =>
    node.children.flatMap((child) => (isText(child) ? child.data : [])).join(' '),
  );
  const onlyDate = new RegExp(`^[^\\p{L}\\p{N}]*(${DATE_PATTERN})[^\\p{L}\\p{N}]*$`, 'u');
  const shape = onlyDate.exec(loose[0]!)?.[1] ?? '';
  const date = { regex: escapeRegex(shape).replace(/\d+/g, (digits) => (digits.length === 4 ? '\\d{4}' : '\\d+')) };
  const isDate =
    shape !== '' && textsIn(date, samples).every((text, at) => text && text === onlyDate.exec(loose[at]!)?.[1]);
  return [
    isDate
      ? { hint: 'date', spec: date }
      : { hint: childElements(samples[0]!.node).length > 0 ? 'text' : '', spec: {} },
  ];
}

/** What the siblings that follow each row hold. */
function companionSlots(samples: Sample[]): Slot[] {
  const trails = [...grouped(samples, ({ page }) => [page]).values()].flatMap((onPage) =>
    companionsOf(onPage.map(({ node }) => node)),
  );
  const owners = samples.flatMap(({ page }, at) => (trails[at]!.length > 0 ? [{ page, trail: trails[at]! }] : []));
  const length = owners.length < samples.length / 2 ? 0 : Math.min(...owners.map(({ trail }) => trail.length));
  return Array.from({ length }, (_, at) => {
    const way = owners[0]!.trail
      .slice(0, at + 1)
      .map(({ name }) => `+ ${name}`)
      .join(' ');
    const inner = alignedSlots(
      owners.map(({ page, trail }) => ({ page, node: trail[at]! })),
      new Set(),
    );
    return inner.map(({ hint, spec }) => ({
      hint,
      spec: { ...spec, select: `${way} ${spec.select?.replace(':scope ', '') ?? ''}`.trim() },
    }));
  }).flat();
}

/** The bare text after a row that only starts its record, as in a `<pre>`. */
function restOfLine(samples: Sample[]): Slot[] {
  const goesOn = ({ node }: Sample): boolean =>
    startsLine(node) && node.next !== null && isText(node.next) && /[\p{L}\p{N}]/u.test(node.next.data);
  if (shareOf(samples, goesOn) < 0.5) return [];
  const select = 'xpath=following-sibling::node()[1][self::text()]';
  // The text runs up to the next record, and so may end in that one's number.
  const isNumbered = shareOf(textsIn(select, samples), (text) => /\s\d+\.$/.test(text ?? '')) > 0.5;
  return [{ hint: 'details', spec: { select, ...(isNumbered && { regex: String.raw`^(.+?)(?: \d+\.)?$` }) } }];
}

function columnSlots(samples: Sample[]): Slot[] {
  const { node: row } = samples[0]!;
  const headers = headersOf(row).map(withoutArrows);
  const upper = headers.filter((header) => (cellsUnder(row, header)?.length ?? 0) > 1);
  const lower = [...new Set(headers)];
  // Under two rows of headers, a lower one may need the one above it to tell it from its namesakes.
  const names = [...lower, ...upper.flatMap((top) => lower.map((header) => `${top} ${header}`))];
  const namesOfCells = grouped(names, (name) => (cellsUnder(row, name)?.length === 1 ? cellsUnder(row, name)! : []));
  return cellsOf(row).flatMap((cell, at): Slot[] => {
    const column = namesOfCells.get(cell)?.[0];
    if (column) return [{ hint: column, spec: { column } }];
    const shared = upper.find((header) => cellsUnder(row, header)!.includes(cell));
    if (!shared) return [{ hint: '', spec: { select: `:scope > :nth-child(${at + 1})` } }];
    return cellsUnder(row, shared)![0] === cell ? [{ hint: shared, spec: { column: shared, many: true } }] : [];
  });
}

/** Every field that the rows may have: by header if they are `headed`, else by caption and by place. */
export function slotsOf(samples: Sample[], headed: boolean): Slot[] {
  if (!headed && textSourceOf(samples[0]!.node)) return [{ hint: 'text', spec: {} }];
  if (headed) {
    const widest = samples.toSorted((a, b) => cellsOf(b.node).length - cellsOf(a.node).length);
    return [...columnSlots(widest), ...companionSlots(samples), ...headingSlots(samples)];
  }
  const { slots, used } = captionSlots(samples);
  const all = [...alignedSlots(samples, used), ...slots, ...companionSlots(samples)];
  const own = all.length > 0 || !textOf(samples[0]!.node) ? all : [{ hint: 'text', spec: {} }];
  return [...own, ...restOfLine(samples), ...headingSlots(samples)];
}
