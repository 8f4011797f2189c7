import { hubsAndAuthorities } from '../graph.js';
import type { Order } from './order.js';

/** The best authority goes first: the address that the best hubs link to (Kleinberg). A new one waits for the next ranking. */
export function hits(): Order {
  return {
    judge: () => (_, before) => ({ priority: before.priority }),
    rank: (graph) => hubsAndAuthorities(graph).authorities,
  };
}
