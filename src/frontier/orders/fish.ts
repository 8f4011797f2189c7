import { RELEVANT } from '../topic.js';
import { better, type Order } from './order.js';

/** How many off-topic pages in a row a line of links survives. */
const LIFE = 3;
/** How many new links of a page are favoured; half as many again if the page is on topic. */
const WIDTH = 10;

/**
 * Fish search (De Bra and Post). A page is on topic or not. The first links of one that is score 1, those of one that
 * is not 0.5, and the rest 0. A line that has died out goes last, where the original drops it.
 */
export function fish(): Order {
  return {
    judge(page) {
      const isFed = page.relevance >= RELEVANT;
      const life = isFed || page.standing.votes === 0 ? LIFE : page.standing.carry - 1;
      let room = isFed ? WIDTH * 1.5 : WIDTH;
      return (_, before) => {
        const favour = isFed ? 1 : 0.5;
        const isFavoured = (before.votes === 0 || before.priority < favour) && room-- > 0;
        const potential = life <= 0 ? -1 : favour * Number(isFavoured);
        return { priority: better(potential, before), carry: Math.max(life, before.carry) };
      };
    },
  };
}
