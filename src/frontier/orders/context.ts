import { NaiveBayes } from '../../text/bayes.js';
import { layersOf } from './labels.js';
import { runningMean, type Order } from './order.js';

/** What the links of a page are worth if it is on topic, one link from such a page, two links, or further. */
const LAYER_VALUES = [1, 0.5, 0.25, 0];

/**
 * Context graphs (Diligenti and others). A classifier learns what pages look like at each distance from the topic, so
 * the crawl can cross pages that are off topic but lead there. The original asks a search engine for the links that lead
 * to a page; here they are the links crawled so far.
 */
export function context(): Order {
  let classifier = new NaiveBayes(LAYER_VALUES.length);

  return {
    study(pages) {
      classifier = new NaiveBayes(LAYER_VALUES.length);
      layersOf(pages, LAYER_VALUES.length).forEach((layer, label) => {
        for (const page of layer) classifier.train(label, page.terms);
      });
    },
    judge(page) {
      const value = classifier.expect(page.terms, LAYER_VALUES);
      return (_, before) => {
        const carry = runningMean(value, before);
        return { priority: carry, carry };
      };
    },
  };
}
