import { countTerms } from '../../text/terms.js';
import type { Topic } from '../topic.js';
import { better, type Order } from './order.js';

export function best(topic: Topic): Order {
  return {
    judge: (page) => (link, before) => ({
      priority: better(page.relevance + topic.relevance(countTerms(link.text)), before),
    }),
  };
}
