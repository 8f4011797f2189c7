import { NaiveBayes } from '../../text/bayes.js';
import { hubsAndAuthorities } from '../graph.js';
import type { TopicScorer } from '../topic.js';
import { onTopic } from './labels.js';
import { runningMean, type Order } from './order.js';

const HUB_BONUS = 0.1;

/**
 * The soft-focus crawler of Chakrabarti, van den Berg and Dom. A classifier gives each page its chance of being on
 * topic, which the page's links take over. A distiller finds the hubs among the relevant pages and lifts their links.
 */
export function bayes(topic: TopicScorer): Order {
  let classifier = new NaiveBayes(2);

  return {
    study(pages) {
      const wanted = onTopic(pages);
      classifier = new NaiveBayes(2);
      classifier.train(1, topic.keywords);
      for (const page of pages) classifier.train(Number(wanted.has(page)), page.terms);
    },
    judge(page) {
      const chance = classifier.expect(page.terms, [0, 1]);
      return (_, before) => {
        // One vote of 0 is added, so that two good pages say more for an address than one.
        const carry = runningMean(chance, { ...before, votes: before.votes + 1 });
        return { priority: before.priority - before.carry + carry, carry };
      };
    },
    rank(graph) {
      const { hubs } = hubsAndAuthorities(graph, graph.weights);
      const bestHubs = new Float64Array(graph.size);
      for (const [source, targets] of graph.links) {
        for (const target of targets) bestHubs[target] = Math.max(bestHubs[target]!, hubs[source]!);
      }
      return bestHubs.map((hub, node) => graph.weights[node]! + HUB_BONUS * hub);
    },
  };
}
