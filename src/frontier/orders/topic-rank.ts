import { countTerms } from '../../text/terms.js';
import { DAMPING, pageRank } from '../graph.js';
import { termsOfLink, type TopicScorer } from '../topic.js';
import { runningMean, type Order } from './order.js';

/** Keeps every page within the surfer's reach. */
const LEAST_WEIGHT = 0.01;
/** Sharpens the weights, without which the sheer number of links to a site's general pages wins. */
const SHARPNESS = 3;

/**
 * PageRank with links weighted by topic relevance, known as EPR. A page hands its rank on in proportion to how relevant
 * each target is; for a target not yet fetched, that is guessed from the links to it and the pages that hold them.
 */
export function topicRank(topic: TopicScorer): Order {
  return {
    judge(page) {
      const share = (DAMPING * page.standing.priority) / page.links.length;
      return (link, before) => {
        const words = topic.relevance(termsOfLink(link)) + topic.relevance(countTerms(link.context)) / 2;
        const carry = runningMean(words + Math.min(page.relevance, 0.5) / 2, before);
        return { priority: before.priority + share * carry, carry };
      };
    },
    rank: (graph) =>
      pageRank(
        graph,
        graph.weights.map((weight) => (weight + LEAST_WEIGHT) ** SHARPNESS),
      ),
  };
}
