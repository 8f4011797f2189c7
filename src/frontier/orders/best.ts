import type { Link } from '../../model/finding.js';
import { countTerms, type Vector } from '../../text/terms.js';
import { Profile } from '../profile.js';
import { termsOfLink, type TopicScorer } from '../topic.js';
import { runningMean, type Order, type VisitedPage } from './order.js';

const WEIGHT = { page: 0.75, fetchedSiblings: 0.25, siblingTexts: 0.7, anchor: 0.8, context: 0.3, precedent: 0.3 };

/** How many off-topic votes every address starts with, so that two good pages say more for it than one. */
const DOUBT = 0.7;

/**
 * Best-first by vector-space similarity: of the pages that hold a link, its own words, the words around it and the links
 * beside it. The pages' votes are averaged, not added, or whatever every page links to would come first.
 */
export function best(topic: TopicScorer): Order {
  let profile = new Profile(topic, []);
  let outcomes = new Outcomes([], profile);

  return {
    study(pages) {
      profile = new Profile(
        topic,
        pages.map((page) => page.terms),
      );
      outcomes = new Outcomes(pages, profile);
    },
    judge(page) {
      const promises = new Map<Link, number>();
      const blocks = new Map<number, { sum: number; count: number }>();
      for (const link of page.links) {
        const terms = termsOfLink(link);
        const promise = WEIGHT.anchor * profile.match(terms) + WEIGHT.precedent * outcomes.precedent(terms);
        promises.set(link, promise);
        // A block of one or two links says little, so it starts as three that say nothing.
        const { sum, count } = blocks.get(link.block) ?? { sum: 0, count: 3 };
        blocks.set(link.block, { sum: sum + promise, count: count + 1 });
      }
      const own = profile.likelihood(page.terms);
      const pageVote = WEIGHT.page * own + WEIGHT.fetchedSiblings * outcomes.yieldOf(page, own);

      return (link, before) => {
        const block = blocks.get(link.block)!;
        const around =
          (WEIGHT.siblingTexts * block.sum) / block.count + WEIGHT.context * profile.match(countTerms(link.context));
        const carry = runningMean(pageVote + around, before);
        const votes = before.votes + 1;
        return { priority: (carry * votes) / (votes + DOUBT) + promises.get(link)!, carry };
      };
    },
  };
}

/** How the links that were followed have turned out. */
class Outcomes {
  readonly #pages = new Map<string, { likelihood: number; linksIn: number }>();
  /** For each term of their links, how far the pages were above the mean, summed. */
  readonly #terms = new Map<string, { surplus: number; count: number }>();

  constructor(pages: VisitedPage[], profile: Profile) {
    for (const { url, terms } of pages) this.#pages.set(url, { likelihood: profile.likelihood(terms), linksIn: 0 });
    const mean = [...this.#pages.values()].reduce((sum, page) => sum + page.likelihood, 0) / pages.length;
    for (const link of pages.flatMap((page) => page.links)) {
      const target = this.#pages.get(link.url);
      if (!target || target.linksIn++ > 0) continue;
      for (const term of termsOfLink(link).keys()) {
        const { surplus, count } = this.#terms.get(term) ?? { surplus: 0, count: 1 };
        this.#terms.set(term, { surplus: surplus + target.likelihood - mean, count: count + 1 });
      }
    }
  }

  /** How much better than usual links with these terms have been. */
  precedent(terms: Vector): number {
    let sum = 0;
    for (const term of terms.keys()) {
      const seen = this.#terms.get(term);
      if (seen) sum += seen.surplus / seen.count;
    }
    return sum / Math.sqrt(Math.max(1, terms.size));
  }

  /** How good the page's fetched links were, starting from `prior`. A page that many link to says little about each. */
  yieldOf(page: VisitedPage, prior: number): number {
    let sum = prior;
    let weight = 1;
    for (const link of page.links) {
      const target = this.#pages.get(link.url);
      if (!target) continue;
      sum += target.likelihood / Math.max(1, target.linksIn);
      weight += 1 / Math.max(1, target.linksIn);
    }
    return sum / weight;
  }
}
