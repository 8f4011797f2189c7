import type { Order } from './order.js';

/** The address that most pages link to goes first (Cho, Garcia-Molina and PageCopy). */
export function backlinks(): Order {
  return { judge: () => (_, before) => ({ priority: before.votes + 1 }) };
}
