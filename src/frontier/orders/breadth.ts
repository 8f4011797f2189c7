import { better, type Order } from './order.js';

/** The pages nearest to the start go first. */
export function breadth(): Order {
  return { judge: (page) => (_, before) => ({ priority: better(-page.depth, before) }) };
}
