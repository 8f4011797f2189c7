import { LEADING_SHARE } from '../profile.js';
import { RELEVANT } from '../topic.js';
import type { VisitedPage } from './order.js';

/**
 * The pages that a learning order takes as on topic, since nobody labels them: the most relevant so far, so that there
 * is something to learn from at the start and the bar rises as the crawl finds its topic.
 */
export function onTopic(pages: VisitedPage[]): Set<VisitedPage> {
  const ranked = pages.filter((page) => page.relevance >= RELEVANT / 3).sort((a, b) => b.relevance - a.relevance);
  const examples = ranked.filter((page) => page.relevance === 1).length;
  return new Set(ranked.slice(0, examples + Math.ceil(pages.length * LEADING_SHARE)));
}

/** The pages on topic, those that link to them, those that link to these, and so on. The last layer holds the rest. */
export function layersOf(pages: VisitedPage[], count: number): VisitedPage[][] {
  const wanted = onTopic(pages);
  const layers = [[...wanted]];
  let rest = pages.filter((page) => !wanted.has(page));
  while (layers.length < count - 1) {
    const inner = new Set(layers.at(-1)!.map((page) => page.url));
    const layer = new Set(rest.filter((page) => page.links.some((link) => inner.has(link.url))));
    rest = rest.filter((page) => !layer.has(page));
    layers.push([...layer]);
  }
  return [...layers, rest];
}
