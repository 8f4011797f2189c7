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

/** Where the main text lies: in this element, but for these inside it. */
export interface MainContent {
  element: Element;
  leftOut: Set<Element>;
}

/** A page with less prose than this is a notice or an index, and all but its furniture counts. */
const LITTLE_PROSE = 200;
const LONGEST_NOTICE = 60;
const NOTICE =
  /^\P{L}*(?:advertisements?|ads?|sponsored|anzeige|publicidade?|publicité|广告|(?:story|article) continues below.*|loading|share(?: this.{0,12})?|comments?)\P{L}*$/iu;

/** A figure that holds a table, a listing or a quotation is part of the text. */
const isPicture = (element: Element): boolean =>
  element.name === 'figure' && !childElements(element).some(({ name }) => /^(?:table|pre|blockquote|div)$/.test(name));

type BoxContent = MainContent & { passages: Passage[] };

/** A box without its furniture. What holds most of the box is no furniture, whatever its name. */
function contentOf(main: Box, { boxes, passages, partOf }: Layout): BoxContent {
  const said = totals(passages.map(({ length, linked }) => length - linked));
  const kept = new Set([main]);
  const leftOut = new Set<Element>();
  for (const box of boxes) {
    const { element, parent } = box;
    if (!parent || !kept.has(parent)) continue;
    const isClutter = (partOf(element) ?? 'body') !== 'body' || isPicture(element);
    const isBulk = said(box) > 0.5 * said(main) && !isNeverContent(element);
    if (!isClutter || isBulk) kept.add(box);
    else leftOut.add(element);
  }
  const own = passages.slice(main.from, main.to).filter(({ box }) => kept.has(box));
  return { element: main.element, leftOut, passages: own };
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

function mainContent(page: Layout, title: string): BoxContent {
  const trimmed = (content: BoxContent): BoxContent => ({ ...content, passages: trim(content.passages, title) });
  const box = findMainBox(page);
  const prose = box && trimmed(contentOf(box, page));
  if (prose && prose.passages.reduce((sum, passage) => sum + proseIn(passage), 0) >= LITTLE_PROSE) return prose;
  const root = page.boxes[0]!;
  const content = contentOf(page.boxes.find((each) => isMain(each) && each.to > each.from) ?? root, page);
  const everything = { element: root.element, leftOut: new Set<Element>(), passages: page.passages };
  return [trimmed(content), prose, content].find((each) => each?.passages.length) ?? everything;
}

/** A page's title, and its text without navigation, advertising and comments. `write` may set that text in another form. */
export function mainText(snapshot: Snapshot, write?: (content: MainContent) => string): MainText {
  const [html] = childElements(snapshot.root);
  if (!html) return { title: null, text: '' };
  const partOf = partReader();
  const isClutter = (element: Element): boolean => element.name !== 'a' && partOf(element) === 'furniture';
  const page: Layout = { ...readPassages(html, isClutter), partOf };

  const nearTop = childElements(html).flatMap(childElements);
  const declared = nearTop.find(({ name }) => name === 'title');
  const headline = page.passages.find(({ box }) => box.element.name === 'h1');
  const title = (declared && textOf(declared)) || headline?.text || null;
  const content = mainContent(page, title ?? '');
  const lines = content.passages.map(({ text }) => text);
  return { title, text: write && lines.length > 0 ? write(content) : lines.join('\n') };
}
