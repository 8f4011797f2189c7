import type { Link } from '../../model/finding.js';
import { NaiveBayes } from '../../text/bayes.js';
import { addTo, countTerms, type Vector } from '../../text/terms.js';
import { termsOfLink, type TopicScorer } from '../topic.js';
import { layersOf } from './labels.js';
import { runningMean, type Order } from './order.js';

const DISCOUNT = 0.3;

/** The discounted reward of a link whose page is on topic, one link short of that, two links, or further. */
const REWARDS = [1, DISCOUNT, DISCOUNT ** 2, 0];

/**
 * Reinforcement learning (Rennie and McCallum). Each link that was followed is worth the discounted reward that lay
 * behind it. Links are binned by that value, and classifiers learn the bins from a link's words and from its page.
 */
export function reinforce(topic: TopicScorer): Order {
  let byLink = new NaiveBayes(REWARDS.length);
  let byPage = new NaiveBayes(REWARDS.length);

  return {
    study(pages) {
      byLink = new NaiveBayes(REWARDS.length);
      byPage = new NaiveBayes(REWARDS.length);
      byLink.train(0, topic.keywords);
      const bins = new Map(layersOf(pages, REWARDS.length).flatMap((layer, bin) => layer.map(({ url }) => [url, bin])));
      // Each target teaches once, or a menu would be most of the lesson.
      for (const page of pages) {
        for (const link of page.links) {
          const bin = bins.get(link.url);
          if (bin === undefined) continue;
          bins.delete(link.url);
          byLink.train(bin, neighbourhood(link));
          byPage.train(bin, page.terms);
        }
      }
    },
    judge(page) {
      const fromPage = byPage.expect(page.terms, REWARDS);
      return (link, before) => {
        const carry = runningMean(fromPage + byLink.expect(neighbourhood(link), REWARDS), before);
        return { priority: carry, carry };
      };
    },
  };
}

function neighbourhood(link: Link): Vector {
  const terms = termsOfLink(link);
  addTo(terms, countTerms(link.context), 0.25);
  return terms;
}
