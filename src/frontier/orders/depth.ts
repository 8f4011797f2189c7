import { better, type Order } from './order.js';

/** The links of the deepest page go first. */
export function depth(): Order {
  return { judge: (page) => (_, before) => ({ priority: better(page.depth, before) }) };
}
