import { DAMPING, pageRank } from '../graph.js';
import type { Order } from './order.js';

/** The highest PageRank over the links seen so far goes first. Between two rankings, a page hands its own rank on. */
export function pagerank(): Order {
  // The rank of a page that nothing links to.
  let least = 0;

  return {
    judge(page) {
      const share = (DAMPING * page.standing.priority) / page.links.length;
      return (_, before) => ({ priority: (before.votes > 0 ? before.priority : least) + share });
    },
    rank(graph) {
      const ranks = pageRank(graph);
      least = ranks.reduce((a, b) => Math.min(a, b));
      return ranks;
    },
  };
}
