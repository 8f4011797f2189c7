import type { Element } from 'domhandler';
import { parseTree } from '../../dom/parse.js';
import { childElements, descendants } from '../../dom/tree.js';

const SHORTEST_CHUNK = 400;
const MOST_CHUNKS = 12;

const runsOrStyles = (element: Element): boolean =>
  [element, ...descendants(element)].some(
    ({ name, attribs }) =>
      /^(script|style|link|meta|base|i?frame|template)$/.test(name) || 'onload' in attribs || 'onerror' in attribs,
  );

/** The markup inside each of the largest elements that two pages have, byte for byte, in common. */
function sharedChunks(one: string, other: string): string[] {
  const chunks: string[] = [];
  const elements = childElements(parseTree(one, true));
  for (const element of elements) {
    const { startTag, endTag } = element.sourceCodeLocation ?? {};
    const inner = startTag && endTag ? one.slice(startTag.endOffset, endTag.startOffset) : undefined;
    if (inner !== undefined && inner.length < SHORTEST_CHUNK) continue;
    if (inner && other.includes(inner) && !runsOrStyles(element)) chunks.push(inner);
    else elements.push(...childElements(element).slice(0, 200));
  }
  return chunks.sort((a, b) => b.length - a.length).slice(0, MOST_CHUNKS);
}

/** Menus and footers are most of a page and most of the time that it takes to parse. Those that no field reads are cut out first. */
export class Boilerplate {
  #first: string | undefined;
  #chunks: string[] | undefined;

  /** Learns from the first two pages that were proven. `read` gives all that is made of a page. */
  study(html: string, read: (html: string) => string): void {
    const first = this.#first;
    this.#first ??= html;
    if (this.#chunks || first === undefined || first === html) return;
    const truths = [first, html].map((page) => ({ page, truth: read(page) }));
    this.#chunks = sharedChunks(first, html).filter((chunk) =>
      truths.every(({ page, truth }) => read(page.replace(chunk, '')) === truth),
    );
  }

  cut(html: string): string {
    return (this.#chunks ?? []).reduce((rest, chunk) => rest.replace(chunk, ''), html);
  }
}
