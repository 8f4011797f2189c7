import type { Element } from 'domhandler';
import { textOf } from '../extract/text.js';
import { childElements } from '../extract/tree.js';
import type { Snapshot } from '../model/snapshot.js';
import { partReader, type Part } from './boilerplate.js';
import { readPassages, type Box, type Passage } from './passages.js';
import { plain } from './wording.js';

export interface MainText {
  title: string | null;
  /** One line for each paragraph. */
  text: string;
}

interface Page {
  boxes: Box[];
  passages: Passage[];
  partOf: (element: Element) => Part;
}

/** A passage shorter than this is no evidence of prose. */
const SHORT = 40;
/** A page with less prose than this is a notice or an index, and all but its furniture counts. */
const LITTLE_PROSE = 200;
const CREDIT_BY_LEVEL = [1, 1, 0.5, 0.25, 0.15];

const isLinks = ({ linked, length }: Passage): boolean => linked > 0.7 * length;
const isHeading = ({ box }: Passage): boolean => /^h\d$/.test(box.element.name);
const proseIn = (passage: Passage): number =>
  isLinks(passage) || isHeading(passage) ? 0 : Math.max(0, passage.length - passage.linked - SHORT);

/** Returns the sum of `values` over any box's passages, in constant time. */
function totals(values: number[]): (box: Box) => number {
  const sums = [0];
  for (const value of values) sums.push((sums.at(-1) ?? 0) + value);
  return ({ from, to }) => (sums[to] ?? 0) - (sums[from] ?? 0);
}

/** How far each box is believed to be content. A name such as `sidebar-layout` on the page's wrapper is no evidence. */
function trustIn({ boxes, passages, partOf }: Page): Map<Box, number> {
  const prose = totals(passages.map(proseIn));
  const all = boxes[0] ? prose(boxes[0]) : 0;
  const holdsBody = new Set<Box | undefined>();
  for (const box of boxes.toReversed()) {
    const isBody = partOf(box.element) === 'body' || box.element.name === 'main';
    if (holdsBody.has(box) || (isBody && prose(box) > 0.25 * all)) holdsBody.add(box.parent);
  }
  const trust = new Map<Box, number>();
  for (const box of boxes) {
    const part = partOf(box.element);
    const isWrapper = holdsBody.has(box) || (part === 'furniture' && prose(box) > 0.7 * all);
    const own = isWrapper ? 1 : part === 'discussion' ? 0.05 : part === 'furniture' ? 0.25 : 1;
    trust.set(box, own * ((box.parent && trust.get(box.parent)) ?? 1));
  }
  return trust;
}

/** The box with the most prose close under it. */
function findCore(page: Page, trust: Map<Box, number>): Box | undefined {
  const credit = new Map<Box, number>();
  for (const passage of page.passages) {
    const value = proseIn(passage) * (trust.get(passage.box) ?? 1);
    let box: Box | undefined = passage.box;
    for (let level = 0; box && value > 0 && level < CREDIT_BY_LEVEL.length; box = box.parent) {
      credit.set(box, (credit.get(box) ?? 0) + value * (CREDIT_BY_LEVEL[level] ?? 0));
      if (level === 0 || box.to - box.from > 1) level++;
    }
  }
  let best: { box: Box; score: number } | undefined;
  for (const [box, value] of credit) {
    const score = value * (page.partOf(box.element) === 'body' ? 1.5 : 1);
    if (!best || score >= best.score) best = { box, score };
  }
  return best?.box;
}

/** Widens the core while that adds much more prose than clutter, as when a text is cut into sections. */
function widen(core: Box, page: Page, trust: Map<Box, number>): Box {
  const believed = (passage: Passage): boolean => (trust.get(passage.box) ?? 1) >= (trust.get(core) ?? 1);
  const worth = totals(
    page.passages.map((passage) => {
      if (!believed(passage)) return -0.1 * Math.min(passage.length, 100);
      return isLinks(passage) ? -passage.length : proseIn(passage);
    }),
  );
  let best = core;
  for (let box = core.parent; box; box = box.parent) if (worth(box) > 1.3 * Math.max(worth(best), 0)) best = box;
  return best;
}

/** The passages of a box, without those in its furniture. */
function contentOf(main: Box, { boxes, passages, partOf }: Page): Passage[] {
  const prose = totals(passages.map(proseIn));
  const kept = new Set([main]);
  for (const box of boxes) {
    if (!box.parent || !kept.has(box.parent)) continue;
    const part = partOf(box.element);
    const isClutter =
      part === 'furniture' ||
      part === 'discussion' ||
      (box.element.name === 'figure' &&
        !box.element.children.some((child) => 'name' in child && /^(table|pre|blockquote|div)$/.test(child.name)));
    if (!isClutter || prose(box) > 0.5 * prose(main)) kept.add(box);
  }
  return passages.slice(main.from, main.to).filter(({ box }) => kept.has(box));
}

function trim(passages: Passage[], title: string): Passage[] {
  const repeatsTitle = (passage: Passage): boolean => isHeading(passage) && plain(title).includes(plain(passage.text));
  const kept = passages.filter((passage) => !isLinks(passage) && !repeatsTitle(passage));
  return kept.slice(0, kept.findLastIndex((passage) => !isHeading(passage)) + 1);
}

/** A page's title, and its text without navigation, advertising and comments. */
export function mainText(snapshot: Snapshot): MainText {
  const [html] = childElements(snapshot.root);
  if (!html) return { title: null, text: '' };
  const partOf = partReader();
  const isClutter = (element: Element): boolean => element.name !== 'a' && partOf(element) === 'furniture';
  const page: Page = { ...readPassages(html, isClutter), partOf };

  const titleElement = childElements(html)
    .flatMap(childElements)
    .find(({ name }) => name === 'title');
  const headline = page.passages.find(({ box }) => box.element.name === 'h1');
  const title = (titleElement && textOf(titleElement)) || headline?.text || null;

  const trust = trustIn(page);
  const core = findCore(page, trust);
  let passages = core ? trim(contentOf(widen(core, page, trust), page), title ?? '') : [];
  if (passages.reduce((sum, passage) => sum + proseIn(passage), 0) < LITTLE_PROSE) {
    const main =
      page.boxes.find(({ element }) => element.name === 'main' || element.attribs.role === 'main') ?? page.boxes[0];
    const all = main ? contentOf(main, page) : [];
    const unlinked = trim(all, title ?? '');
    passages = [unlinked, passages, all, page.passages].find(({ length }) => length > 0) ?? [];
  }
  return { title, text: passages.map(({ text }) => text).join('\n') };
}
