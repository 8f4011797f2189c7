import { Originals } from '../text/simhash.js';
import type { Graph } from './graph.js';
import { REDIRECT, type PageHistory } from './history.js';
import type { QueueEntry, Queue } from './queue.js';

/** A page of the crawl's result, with what could only be told once all pages were in. */
export interface Settled extends Pick<QueueEntry, 'id' | 'url' | 'depth'> {
  duplicateOf: string | null;
  /** The depth that its record has stated so far; null if it was not fetched, and its stored copy stands in. */
  recordDepth: number | null;
}

/**
 * Works out depths and duplicates from the finished crawl, so that neither depends on which page happened to arrive
 * first. Depth is the fewest links from a start, and of near-duplicates the original is the one nearest to a start.
 */
export function settle(queue: Queue, history: PageHistory, graph: Graph): Settled[] {
  const roots: number[] = [];
  const sitemaps: number[] = [];
  const moved = new Set<number>();
  const pages: Settled[] = [];
  for (const { id, kind, url, lane, state, depth, recordDepth } of queue.entries()) {
    if (kind === 'page' && depth === 0) roots.push(id - graph.first);
    if (kind === 'sitemap') sitemaps.push(id);
    // Like a redirect, a form adds no depth: its results are one link from its page.
    if (kind === 'form') moved.add(id - graph.first);
    const carried = lane === 'known' && state === 'waiting';
    if (state === 'moved' || (carried && history.trace(url)?.status === REDIRECT)) moved.add(id - graph.first);
    else if (carried || recordDepth !== null) pages.push({ id, url, depth, duplicateOf: null, recordDepth });
  }
  const listed = sitemaps.flatMap((id) => queue.targets(id).map((target) => target - graph.first));
  const depths = depthsFrom([roots, listed], graph, moved);

  // A stored page that nothing links to any more has left the site.
  const reached = pages.filter((page) => page.recordDepth !== null || depths[page.id - graph.first]! >= 0);
  for (const page of reached) {
    const depth = depths[page.id - graph.first]!;
    if (depth >= 0) page.depth = depth;
  }
  reached.sort((a, b) => a.depth - b.depth || a.url.length - b.url.length || (a.url < b.url ? -1 : 1));

  const originals = new Originals<string>();
  const prints = reached.flatMap((page) => {
    const { simhash, contentType } = history.trace(page.url) ?? {};
    return simhash ? { page, simhash, isFile: !/html|plain|json|^$/.test(contentType ?? '') } : [];
  });
  // A text that is offered both as a page and as a file has the page for its original.
  prints.sort((a, b) => Number(a.isFile) - Number(b.isFile));
  for (const { page, simhash } of prints) page.duplicateOf = originals.match(page.url, simhash) ?? null;
  return reached;
}

/** Breadth-first from the nodes that `levels` gives for each depth. A redirect adds no depth, and -1 is out of reach. */
function depthsFrom(levels: number[][], { size, links }: Graph, moved: Set<number>): Int32Array {
  const depths = new Int32Array(size).fill(-1);
  for (const [depth, level] of levels.entries()) {
    for (const node of level) {
      if (depths[node]! >= 0) continue;
      depths[node] = depth;
      for (const target of links.get(node) ?? []) {
        if (depths[target]! < 0) (levels[moved.has(node) ? depth : depth + 1] ??= []).push(target);
      }
    }
  }
  return depths;
}
