import type { Topic as TopicSettings } from '../template/template.js';
import { addTo, countTerms, dot, unit, type Vector } from '../text/terms.js';

export interface Content {
  title: string | null;
  text: string | null;
}

/** Enough to tell what a page is about, and it bounds the time for each. */
const MAX_CHARACTERS = 20_000;

/** The title counts twice. */
export function termsOfPage({ title, text }: Content): Vector {
  return countTerms(`${title ?? ''} ${title ?? ''} ${text?.slice(0, MAX_CHARACTERS) ?? ''}`);
}

/** What a focused crawl is after. It never changes during a crawl, so a page's relevance depends on that page alone. */
export class Topic {
  /** Of length 1, or empty. */
  readonly keywords: Vector;
  /** The term counts of each example page. */
  readonly examples: Vector[];
  readonly #centre: Vector;

  constructor({ keywords }: Pick<TopicSettings, 'keywords'>, examples: Content[]) {
    this.keywords = unit(countTerms(keywords.join(' ')));
    this.examples = examples.map(termsOfPage);
    const sum: Vector = new Map();
    for (const example of this.examples) addTo(sum, unit(example));
    this.#centre = unit(sum);
  }

  /** From 0 to 1: the cosine with the keywords or with the examples, whichever is greater. */
  relevance(counts: Vector): number {
    const vector = unit(counts);
    return Math.max(dot(vector, this.keywords), dot(vector, this.#centre));
  }
}
