import type { Element } from 'domhandler';
import { isNeverContent, type PageRegion } from './boilerplate.js';
import type { Box, Passage } from './passages.js';

export interface Layout {
  boxes: Box[];
  passages: Passage[];
  partOf: (element: Element) => PageRegion;
}

/** A passage shorter than this is no evidence of prose. */
const SHORT = 40;
/** The share of a passage's prose that its own box is credited with, then each box around it. */
const CREDIT_BY_LEVEL = [1, 1, 0.5, 0.25, 0.15];
const TRUST = { body: 1, furniture: 0.25, discussion: 0.05 };
/** How much more a wider box must be worth. */
const GAIN = 1.2;
const SMALL_PRINT = 600;
/** The end of an excerpt from some other page. */
const TEASER = /(?:\.\.\.|…)[\])]?(?: ?(?:read more|continue reading|more)\W*)?$/i;
/** Boxes that are a piece of a text and never the whole of it. */
const PIECES = new Set(['p', 'li', 'ul', 'ol', 'dd', 'dt', 'dl', 'blockquote', 'pre']);

export const isMain = ({ element }: Box): boolean => element.name === 'main' || element.attribs.role === 'main';

export const isLinks = ({ linked, length }: Passage): boolean => linked > 0.7 * length && length - linked < 2 * SHORT;

export const isHeading = ({ box }: Passage): boolean => /^h\d$/.test(box.element.name);

export function proseIn(passage: Passage): number {
  if (isLinks(passage) || isHeading(passage)) return 0;
  const prose = Math.max(0, passage.length - passage.linked - SHORT);
  return prose > 0 && TEASER.test(passage.text.slice(-30)) ? 0.2 * prose : prose;
}

/** Returns the sum of `values` over any box's passages, in constant time. */
export function totals(values: number[]): (box: Box) => number {
  const sums = [0];
  for (const value of values) sums.push((sums.at(-1) ?? 0) + value);
  return ({ from, to }) => (sums[to] ?? 0) - (sums[from] ?? 0);
}

/** How far each box is believed to be content. A name such as `sidebar-layout` on the page's wrapper is no evidence. */
function trustIn({ boxes, passages, partOf }: Layout): Map<Box, number> {
  const prose = totals(passages.map(proseIn));
  const all = boxes[0] ? prose(boxes[0]) : 0;
  const holdsBody = new Set<Box | undefined>();
  for (const box of boxes.toReversed()) {
    const isBody = (partOf(box.element) === 'body' && prose(box) > 0.25 * all) || (isMain(box) && prose(box) > 0);
    if (isBody || holdsBody.has(box)) holdsBody.add(box.parent);
  }
  const trust = new Map<Box, number>();
  for (const box of boxes) {
    const part = partOf(box.element) ?? 'body';
    const standsBeside = holdsBody.has(box.parent) && !holdsBody.has(box);
    const isWrapper =
      holdsBody.has(box) ||
      (part === 'furniture' && !standsBeside && !isNeverContent(box.element) && prose(box) > 0.7 * all);
    trust.set(box, (isWrapper ? 1 : TRUST[part]) * ((box.parent && trust.get(box.parent)) ?? 1));
  }
  return trust;
}

/** The box with the most prose close under it. */
function findCore({ passages, partOf }: Layout, trust: Map<Box, number>): Box | undefined {
  const credit = new Map<Box, number>();
  for (const passage of passages) {
    const value = proseIn(passage) * (trust.get(passage.box) ?? 1);
    let box: Box | undefined = passage.box;
    for (let level = 0; box && value > 0 && level < CREDIT_BY_LEVEL.length; box = box.parent) {
      credit.set(box, (credit.get(box) ?? 0) + value * (CREDIT_BY_LEVEL[level] ?? 0));
      if (level === 0 || box.to - box.from > 1) level++;
    }
  }
  let best: { box: Box; score: number } | undefined;
  for (const [box, value] of credit) {
    const score = value * (partOf(box.element) === 'body' ? 1.5 : 1);
    if (!best || score >= best.score) best = { box, score };
  }
  let core = best?.box;
  while (core?.parent && PIECES.has(core.element.name)) core = core.parent;
  return core;
}

/** Widens the core while that adds much more prose than clutter, as when a text is cut into sections. */
function widen(core: Box, { passages }: Layout, trust: Map<Box, number>): Box {
  const worthOf = (passage: Passage): number => {
    if ((trust.get(passage.box) ?? 1) < (trust.get(core) ?? 1)) return -0.1 * Math.min(passage.length, 100);
    return isLinks(passage) ? -passage.length : proseIn(passage);
  };
  const worth = totals(passages.map(worthOf));
  let best = core;
  for (let box = core; box.parent && !isMain(box); box = box.parent) {
    const isSection = box === best && box.element.name === 'section' && box.parent.element.name === 'section';
    if (isSection || worth(box.parent) > GAIN * Math.max(worth(best), 0)) best = box.parent;
  }
  return best;
}

/** The box that holds the page's prose, if it has any. */
export function findMainBox(page: Layout): Box | undefined {
  const trust = trustIn(page);
  const core = findCore(page, trust);
  if (!core) return undefined;
  // On a short page, the longest text is often the small print.
  const isSmallPrint = (trust.get(core) ?? 1) < 1 && totals(page.passages.map(proseIn))(core) < SMALL_PRINT;
  return isSmallPrint ? undefined : widen(core, page, trust);
}
