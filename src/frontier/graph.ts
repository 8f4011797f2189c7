import type { Queue } from './queue.js';

/** The links seen so far, in typed arrays. A node is a queue id less `first`. */
export interface Graph {
  first: number;
  size: number;
  /** Where each node that has been read leads. */
  links: Map<number, Uint32Array>;
  /** 1 for an address that is still to be fetched. */
  waiting: Uint8Array;
  /** Relevance for a page that has been read; for any other, what its order carries with it. */
  weights: Float32Array;
}

export function loadGraph(queue: Queue): Graph {
  const { first, size } = queue.span();
  const graph: Graph = {
    first,
    size,
    links: new Map(),
    waiting: new Uint8Array(size),
    weights: new Float32Array(size),
  };
  for (const { id, kind, state, relevance, carry, targets } of queue.entries()) {
    const node = id - first;
    graph.waiting[node] = Number(state === 'waiting');
    graph.weights[node] = relevance ?? carry;
    // A sitemap lists every page alike, which says nothing of their importance.
    if (targets === null || kind === 'sitemap') continue;
    const nodes = Uint32Array.from(JSON.parse(targets) as number[], (target) => target - first);
    graph.links.set(node, nodes);
  }
  return graph;
}

export const DAMPING = 0.85;
const ROUNDS = 20;

/**
 * PageRank, scaled so that the mean is 1. With `weights`, the surfer both picks links and jumps in proportion to the
 * weight of where they lead.
 */
export function pageRank({ size, links }: Graph, weights: Float32Array = new Float32Array(size).fill(1)): Float64Array {
  const allWeight = weights.reduce((sum, weight) => sum + weight, 0);
  let ranks = new Float64Array(size).fill(1);
  let next = new Float64Array(size);
  for (let round = 0; round < ROUNDS; round++) {
    let passedOn = 0;
    next.fill(0);
    for (const [source, targets] of links) {
      if (targets.length === 0) continue;
      const share = DAMPING * ranks[source]!;
      const weight = targets.reduce((sum, target) => sum + weights[target]!, 0);
      for (const target of targets) next[target]! += (share * weights[target]!) / weight;
      passedOn += share;
    }
    for (let node = 0; node < size; node++) next[node]! += ((size - passedOn) * weights[node]!) / allWeight;
    [ranks, next] = [next, ranks];
  }
  return ranks;
}

/** Kleinberg's hubs and authorities, each scaled so that the best is 1. With `weights`, a page counts as far as it weighs. */
export function hubsAndAuthorities(
  { size, links }: Graph,
  weights: Float32Array = new Float32Array(size).fill(1),
): { hubs: Float64Array; authorities: Float64Array } {
  const hubs = new Float64Array(size).fill(1);
  const authorities = new Float64Array(size);
  for (let round = 0; round < ROUNDS; round++) {
    authorities.fill(0);
    for (const [source, targets] of links) {
      for (const target of targets) authorities[target]! += hubs[source]! * weights[source]!;
    }
    scaleToOne(authorities);
    hubs.fill(0);
    for (const [source, targets] of links) {
      hubs[source] = targets.reduce((sum, target) => sum + authorities[target]! * weights[target]!, 0);
    }
    scaleToOne(hubs);
  }
  return { hubs, authorities };
}

function scaleToOne(scores: Float64Array): void {
  const best = scores.reduce((most, score) => Math.max(most, score), 0);
  if (best > 0) for (let node = 0; node < scores.length; node++) scores[node]! /= best;
}
