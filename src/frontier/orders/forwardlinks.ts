import { better, type Order } from './order.js';

/**
 * A page with many links is a directory, and so worth having (Cho, Garcia-Molina and PageCopy). Its links cannot be
 * counted before it is fetched, so an address takes the count of the richest page that links to it.
 */
export function forwardlinks(): Order {
  return { judge: (page) => (_, before) => ({ priority: better(page.links.length, before) }) };
}
