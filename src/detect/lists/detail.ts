import type { Document, Element } from 'domhandler';
import { locateVisible } from '../../dom/locate.js';
import { textOf } from '../../dom/text.js';
import { ancestors, childElements, closest, contains, descendants } from '../../dom/tree.js';
import type { Snapshot } from '../../model/snapshot.js';
import { captionSlots } from './captions.js';
import { fileSlots, tableSlots } from './detail-parts.js';
import { columnsOf, specsOf, type ReadingHints } from './fields.js';
import { hasOwnText, measure } from './bulk.js';
import { namesFor } from '../../dom/selectors.js';
import { fieldName } from './names.js';
import { isAroundContent } from './place.js';
import { hintFor } from './slots.js';
import { inShort, present, sourcesOf, textsIn, type FieldSpec, type Sample, type Slot } from './spec.js';

const MOST_UNCAPTIONED = 8;
const LONGEST_CONSTANT = 40;
const MOST_CANDIDATES = 500;
/** In a text this long, a colon is only punctuation. */
const LONG_TEXT = 3000;

/** Comments and the form for them follow a record's text, and are not part of it. */
function isForComments({ attribs }: Element): boolean {
  return /(^|\s)(comments?|comments-area|comment-(form|respond|list)|respond)(\s|$)/i.test(
    `${attribs.id} ${attribs.class}`,
  );
}

/** The element whose own paragraphs hold the most text, if it is enough to be the body of the page. */
function bodyOf(page: Snapshot): Element | undefined {
  const bulks = measure(page);
  const prose = (box: Element): number =>
    childElements(box)
      .flatMap((child) => (child.name === 'p' ? (bulks.get(child) ?? []) : []))
      .reduce((sum, { text, linkText }) => sum + text - linkText, 0);
  const [best] = [...bulks.keys()]
    .map((box) => ({ box, size: prose(box) }))
    .filter(({ box, size }) => size >= 40 && !isAroundContent(box) && !closest(box, isForComments))
    .sort((a, b) => b.size - a.size);
  return best?.box;
}

/** A selector that gives one element on every page, and not the same text on all. */
function ownName(element: Element, samples: Sample<Document>[]): string | undefined {
  const isOwn = (select: string): boolean =>
    samples.every(({ page }) => locateVisible(page, select).length === 1) &&
    new Set(textsIn(select, samples)).size >= Math.min(samples.length, 2);
  return [...(/^(h1|h2|article|main)$/.test(element.name) ? [element.name] : []), ...namesFor(element)].find(isOwn);
}

/** The page's running text: the named box around its paragraphs, or its only paragraph. */
function textSlot(samples: Sample<Document>[]): Slot | undefined {
  const { page } = samples[0]!;
  const body = bodyOf(page);
  const paragraphs = childElements(body ?? page.root).filter(
    (child) => child.name === 'p' && textOf(child).length >= 40,
  );
  if (!body || paragraphs.length === 0) return undefined;
  if (paragraphs.length === 1) {
    const selectors = [...namesFor(paragraphs[0]!), ...namesFor(body).map((name) => `${name} > p`), 'h1 + p', 'p'];
    const select = selectors.find((each) => locateVisible(page, each)[0] === paragraphs[0]);
    return select && !/^[^.]{1,30}[:：]/.test(textOf(paragraphs[0]!))
      ? { hint: 'description', spec: { select } }
      : undefined;
  }
  const boxes = [body, ...ancestors(body).slice(0, 6)].filter((box) => !descendants(box).some(isForComments));
  const [select] = present(boxes.map((box) => ownName(box, samples)));
  return select ? { hint: 'text', spec: { select } } : undefined;
}

/** Headings, and other elements outside `body` that have a name of their own. */
function namedSlots(samples: Sample<Document>[], used: Set<Element>, body: Element | undefined): Slot[] {
  const slots: Slot[] = [];
  const covered: Element[] = [];
  const candidates = descendants(samples[0]!.node).filter((element) => hasOwnText(element) && !used.has(element));
  for (const element of candidates.slice(0, MOST_CANDIDATES)) {
    const isInBody = body !== undefined && contains(body, element) && !/^h[12]$/.test(element.name);
    if (closest(element, isForComments)) continue;
    if (isInBody || isAroundContent(element) || covered.some((outer) => contains(outer, element))) continue;
    const select = descendants(element).some((inner) => used.has(inner)) ? undefined : ownName(element, samples);
    if (!select) continue;
    covered.push(element);
    slots.push({ hint: hintFor(element, element) || (element.attribs.id ?? ''), spec: { select } });
    if (slots.length === MOST_UNCAPTIONED) break;
  }
  return slots;
}

export interface DetailFields {
  /** What the pages add to their rows. */
  added: Record<string, FieldSpec>;
  /** What they repeat, under the row's names. */
  repeated: Record<string, FieldSpec>;
}

/** The fields of a few records' detail pages. `known` gives the text of each field of their rows, page by page. */
export function findDetailFields(
  pages: Snapshot[],
  hints: ReadingHints,
  known: Record<string, (string | null)[]> = {},
  taken = Object.keys(known),
): DetailFields {
  const samples = pages.map((page) => ({ page, node: page.root }));
  const text = textSlot(samples);
  const bodies = pages.map((page) => text && locateVisible(page, text.spec.select!)[0]);
  const { slots: captioned, used } = captionSlots(
    samples,
    bodies.map((body) => (body && textOf(body).length > LONG_TEXT ? body : undefined)),
  );
  const tables = tableSlots(samples, hints, Object.keys(known));
  const inTables = new Set(tables.rows.flatMap((row) => descendants(row.parent!)));
  const isInTable = ({ spec }: Slot): boolean => sourcesOf(spec, samples[0]!).some((source) => inTables.has(source));
  // A short value may be the same by chance, as a status often is. A sentence on every page is the site's own.
  const isBoilerplate = ({ spec }: Slot): boolean => {
    const texts = textsIn(spec, samples);
    return samples.length > 2 && new Set(texts).size === 1 && (texts[0]?.length ?? 0) > LONGEST_CONSTANT;
  };
  const single = [...namedSlots(samples, used, bodies[0]), ...captioned].filter(
    (slot) => !isInTable(slot) && !isBoilerplate(slot),
  );
  const slots = [...single, ...present([text]), ...tables.slots, ...fileSlots(samples)];

  const repeats = ({ spec }: Slot): string | undefined => {
    const texts = textsIn(spec, samples);
    return Object.keys(known).find((name) => texts.every((each, at) => each === null || each === known[name]![at]));
  };
  const added = slots
    .filter((slot) => !repeats(slot))
    .map(({ hint, spec }) => ({ hint: taken.includes(fieldName(hint)) ? `detail ${hint}` : hint, spec }));
  return {
    added: specsOf(columnsOf(added, samples, hints, new Set(taken))),
    repeated: Object.fromEntries(
      slots.flatMap((slot) => present([repeats(slot)]).map((name) => [name, inShort(slot.spec)])),
    ),
  };
}
