import { unescape } from 'node:querystring';
import type { Link } from '../model/finding.js';
import { addTo, countTerms, dot, unit, type Vector } from '../text/terms.js';
import { withoutLinkTargets } from '../text/words.js';

export interface PageText {
  title: string | null;
  text: string | null;
}

/** Enough to tell what a page is about, and it bounds the time for each. */
const MAX_CHARACTERS = 20_000;

/** For the orders that need a yes or a no: the relevance from which a text is on topic. */
export const RELEVANT = 0.15;

/** The title counts twice. */
export function termsOfPage({ title, text }: PageText): Vector {
  return countTerms(`${title ?? ''} ${title ?? ''} ${withoutLinkTargets(text?.slice(0, MAX_CHARACTERS) ?? '')}`);
}

/** The words of a link and of the last step of its address, which often says more than "Read on" does. Each once. */
export function termsOfLink({ url, text }: Pick<Link, 'url' | 'text'>): Vector {
  const name = url.replace(/\/$/, '').split('/').slice(3).at(-1) ?? '';
  const counts = countTerms(`${text} ${unescape(name).replace(/\.[a-z]{3,4}(?=$|\?)/, '')}`);
  for (const term of counts.keys()) counts.set(term, 1);
  return counts;
}

/** What a focused crawl is after. It never changes during a crawl, so a page's relevance depends on that page alone. */
export class TopicScorer {
  /** Term counts. */
  readonly keywords: Vector;
  readonly examples: Vector[];
  readonly #aims: Vector[];

  constructor(keywords: string[], examples: PageText[]) {
    this.keywords = countTerms(keywords.join(' '));
    this.examples = examples.map(termsOfPage);
    const sum: Vector = new Map();
    for (const example of this.examples) addTo(sum, unit(example));
    this.#aims = [unit(this.keywords), unit(sum)];
  }

  /** From 0 to 1: the cosine with the keywords or with the examples, whichever is greater. */
  relevance(counts: Vector): number {
    const vector = unit(counts);
    return Math.max(...this.#aims.map((aim) => dot(vector, aim)));
  }
}
