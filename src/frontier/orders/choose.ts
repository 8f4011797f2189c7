import type { OrderName } from '../../template/template.js';
import type { Topic } from '../topic.js';
import { backlinks } from './backlinks.js';
import { best } from './best.js';
import { breadth } from './breadth.js';
import { depth } from './depth.js';
import { forwardlinks } from './forwardlinks.js';
import { hits } from './hits.js';
import { location } from './location.js';
import type { Order } from './order.js';
import { pagerank } from './pagerank.js';
import { varied } from './varied.js';

const ORDERS: Partial<Record<OrderName, (topic: Topic) => Order>> = {
  breadth,
  depth,
  backlinks,
  forwardlinks,
  location,
  pagerank,
  hits,
  best,
};

export function chooseOrder(name: OrderName | undefined, topic: Topic | undefined): Order {
  if (!name && !topic) return varied();
  return (ORDERS[name ?? 'best'] ?? best)(topic!);
}
