import type { Document, Element } from 'domhandler';
import { locateVisible } from '../extract/locate.js';
import { textOf } from '../extract/text.js';
import { ancestors, childElements, contains, descendants } from '../extract/tree.js';
import type { Snapshot } from '../model/snapshot.js';
import { captionSlots } from './list-captions.js';
import { columnsOf, specsOf, type Reader } from './list-fields.js';
import { measure } from './list-groups.js';
import { namesFor } from './list-locator.js';
import { isAroundContent } from './list-rank.js';
import { hasOwnText, hintFor } from './list-slots.js';
import { textsIn, variety, type FieldSpec, type Sample, type Slot } from './list-spec.js';

const MOST_UNCAPTIONED = 8;
const FILE_LINKS = ['pdf', 'doc', 'docx', 'xls', 'xlsx', 'zip'].map((ending) => `a[href$=".${ending}"]`);

/** The element whose own paragraphs hold the most text, if it is enough to be the body of the page. */
function bodyOf(page: Snapshot): Element | undefined {
  const bulks = measure(page);
  const prose = (box: Element): number =>
    childElements(box)
      .flatMap((child) => (child.name === 'p' ? (bulks.get(child) ?? []) : []))
      .reduce((sum, { text, linkText }) => sum + text - linkText, 0);
  const [best] = [...bulks.keys()]
    .map((box) => ({ box, size: prose(box) }))
    .filter(({ box, size }) => size >= 40 && !isAroundContent(box))
    .sort((a, b) => b.size - a.size);
  return best?.box;
}

/** Elements that have a name of their own on every page, and a different text on each. */
function namedSlots(samples: Sample<Document>[], used: Set<Element>): Slot[] {
  const { page } = samples[0]!;
  const isOwn = (select: string): boolean =>
    samples.every((sample) => locateVisible(sample.page, select).length === 1) &&
    variety(textsIn(select, samples)) * samples.length >= Math.min(samples.length, 2);
  const ownName = (element: Element): string | undefined =>
    [...(/^(h1|h2|article|main)$/.test(element.name) ? [element.name] : []), ...namesFor(element)].find(isOwn);
  const slots: Slot[] = [];
  const body = bodyOf(page);
  const isLong = body !== undefined && childElements(body).filter(({ name }) => name === 'p').length > 1;
  const box = isLong ? [body, ...ancestors(body).slice(0, 3)].find(ownName) : undefined;
  const covered: Element[] = [];
  const candidates = descendants(page.root).filter((element) => hasOwnText(element) && !used.has(element));
  for (const element of candidates.slice(0, 500)) {
    const isHeading = /^h[12]$/.test(element.name);
    if (isAroundContent(element) || (!isHeading && box && contains(box, element))) continue;
    if (covered.some((outer) => contains(outer, element)) || descendants(element).some((inner) => used.has(inner)))
      continue;
    const select = ownName(element);
    if (!select || slots.length === MOST_UNCAPTIONED) continue;
    covered.push(element);
    slots.push({ hint: hintFor(element, element) || (element.attribs.id ?? ''), spec: { select } });
  }
  if (box) return [...slots, { hint: 'text', spec: { select: ownName(box)! } }];
  const paragraph = childElements(body ?? page.root).find(
    (child) => child.name === 'p' && !used.has(child) && textOf(child).length >= 40,
  );
  const select =
    paragraph &&
    !covered.includes(paragraph) &&
    [...namesFor(body!).map((name) => `${name} > p`), 'h1 + p', 'p'].find(
      (each) => locateVisible(page, each)[0] === paragraph,
    );
  return select ? [...slots, { hint: 'description', spec: { select } }] : slots;
}

/**
 * The fields of detail pages, one for each of a few records. `known` gives, for each page, the texts that its row
 * already holds, and `taken` the names of the row's fields; a field that only repeats them is left out.
 */
export function findDetailFields(
  pages: Snapshot[],
  reader: Reader,
  known: string[][] = [],
  taken: string[] = [],
): Record<string, FieldSpec> {
  const samples = pages.map((page) => ({ page, node: page.root }));
  const { slots: captioned, used } = captionSlots(samples);
  const files = FILE_LINKS.filter((select) => variety(textsIn({ select, attr: 'href' }, samples)) > 1 / pages.length)
    .slice(0, 1)
    .map((select): Slot => ({ hint: 'file', spec: { select, attr: 'href', optional: true } }));
  const isNews = ({ spec }: Slot): boolean =>
    textsIn(spec, samples).some((text, at) => text !== null && !known[at]?.includes(text));
  const slots = [...namedSlots(samples, used), ...captioned, ...files].filter(isNews);
  return specsOf(columnsOf(slots, samples, reader, new Set(taken)));
}
