import type { OrderName } from '../../template/template.js';
import { TopicScorer } from '../topic.js';
import { backlinks } from './backlinks.js';
import { bayes } from './bayes.js';
import { best } from './best.js';
import { breadth } from './breadth.js';
import { context } from './context.js';
import { depth } from './depth.js';
import { fish } from './fish.js';
import { forwardlinks } from './forwardlinks.js';
import { hits } from './hits.js';
import { location } from './location.js';
import type { Order } from './order.js';
import { pagerank } from './pagerank.js';
import { reinforce } from './reinforce.js';
import { shark } from './shark.js';
import { topicRank } from './topic-rank.js';
import { varied } from './varied.js';

const ORDERS: Record<OrderName, (topic: TopicScorer) => Order> = {
  breadth,
  depth,
  backlinks,
  forwardlinks,
  location,
  pagerank,
  hits,
  best,
  fish,
  shark,
  'topic-rank': topicRank,
  bayes,
  context,
  reinforce,
};

export function chooseOrder(name: OrderName | undefined, topic: TopicScorer | undefined): Order {
  if (name) return ORDERS[name](topic ?? new TopicScorer([], []));
  return topic ? best(topic) : varied();
}
