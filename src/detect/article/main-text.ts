import type { Element } from 'domhandler';
import { textOf } from '../../dom/text.js';
import { childElements } from '../../dom/tree.js';
import type { Snapshot } from '../../model/snapshot.js';
import { isNeverContent, partReader } from './boilerplate.js';
import { findMainBox, isHeading, isLinks, isMain, proseIn, totals, type Layout } from './main-box.js';
import { readPassages, type Box, type Passage } from './passages.js';
import { plain } from '../wording.js';

export interface MainText {
  /** The page's `<title>`, or else its headline. */
  title: string | null;
  /** One line for each paragraph. */
  text: string;
}

/** A page with less prose than this is a notice or an index, and all but its furniture counts. */
const LITTLE_PROSE = 200;
const LONGEST_NOTICE = 60;
const NOTICE =
  /^\P{L}*(?:advertisements?|ads?|sponsored|anzeige|publicidade?|publicité|广告|(?:story|article) continues below.*|loading|share(?: this.{0,12})?|comments?)\P{L}*$/iu;

/** A figure that holds a table, a listing or a quotation is part of the text. */
const isPicture = (element: Element): boolean =>
  element.name === 'figure' && !childElements(element).some(({ name }) => /^(?:table|pre|blockquote|div)$/.test(name));

/** The passages of a box without those in its furniture. What holds most of the box is no furniture, whatever its name. */
function contentOf(main: Box, { boxes, passages, partOf }: Layout): Passage[] {
  const said = totals(passages.map(({ length, linked }) => length - linked));
  const kept = new Set([main]);
  for (const box of boxes) {
    const { element, parent } = box;
    if (!parent || !kept.has(parent)) continue;
    const isClutter = (partOf(element) ?? 'body') !== 'body' || isPicture(element);
    const isBulk = said(box) > 0.5 * said(main) && !isNeverContent(element);
    if (!isClutter || isBulk) kept.add(box);
  }
  return passages.slice(main.from, main.to).filter(({ box }) => kept.has(box));
}

/** Drops links, notices, the headline that the title already gives, and headings that are left with nothing under them. */
function trim(passages: Passage[], title: string): Passage[] {
  const known = plain(title);
  const kept = passages.filter((passage) => {
    const { text } = passage;
    if (isLinks(passage) || (text.length < LONGEST_NOTICE && NOTICE.test(text))) return false;
    return !(isHeading(passage) && known.includes(plain(text)));
  });
  return kept.slice(0, kept.findLastIndex((passage) => !isHeading(passage)) + 1);
}

function mainPassages(page: Layout, title: string): Passage[] {
  const box = findMainBox(page);
  const prose = box ? trim(contentOf(box, page), title) : [];
  if (prose.reduce((sum, passage) => sum + proseIn(passage), 0) >= LITTLE_PROSE) return prose;
  const whole = page.boxes.find((each) => isMain(each) && each.to > each.from) ?? page.boxes[0];
  const content = whole ? contentOf(whole, page) : [];
  return [trim(content, title), prose, content, page.passages].find(({ length }) => length > 0) ?? [];
}

/** A page's title, and its text without navigation, advertising and comments. */
export function mainText(snapshot: Snapshot): MainText {
  const [html] = childElements(snapshot.root);
  if (!html) return { title: null, text: '' };
  const partOf = partReader();
  const isClutter = (element: Element): boolean => element.name !== 'a' && partOf(element) === 'furniture';
  const page: Layout = { ...readPassages(html, isClutter), partOf };

  const nearTop = childElements(html).flatMap(childElements);
  const declared = nearTop.find(({ name }) => name === 'title');
  const headline = page.passages.find(({ box }) => box.element.name === 'h1');
  const title = (declared && textOf(declared)) || headline?.text || null;
  const lines = mainPassages(page, title ?? '').map(({ text }) => text);
  return { title, text: lines.join('\n') };
}
