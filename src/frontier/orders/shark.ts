import { countTerms } from '../../text/terms.js';
import { RELEVANT, termsOfLink, type TopicScorer } from '../topic.js';
import { better, type Order } from './order.js';

const DECAY = 0.5;
const ANCHOR_SHARE = 0.8;
const INHERITED_SHARE = 0.5;

/**
 * Shark search (Hersovici and others). A link inherits its page's relevance, which fades over off-topic pages, and adds
 * that of its own words and the words around it.
 */
export function shark(topic: TopicScorer): Order {
  return {
    judge(page) {
      const inherited = DECAY * (page.relevance >= RELEVANT ? page.relevance : page.standing.carry);
      return (link, before) => {
        const anchor = topic.relevance(termsOfLink(link));
        const context = anchor >= RELEVANT ? 1 : topic.relevance(countTerms(link.context));
        const neighbourhood = ANCHOR_SHARE * anchor + (1 - ANCHOR_SHARE) * context;
        const potential = INHERITED_SHARE * inherited + (1 - INHERITED_SHARE) * neighbourhood;
        return { priority: better(potential, before), carry: Math.max(inherited, before.carry) };
      };
    },
  };
}
