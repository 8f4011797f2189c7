import type { Reply } from '../../model/http.js';
import type { Exchange } from '../../model/page.js';
import type { RequestFilter } from '../browser/operation.js';
import { kindOfRequest, nameOfRequest, requestsOfDocument } from './names.js';
import { PageReplies } from './replies.js';
import type { RequestProof } from './request-proof.js';

/** A reply may hold a token that lapses, which only a later step would miss. */
const GOOD_FOR_MS = 5 * 60_000;
const MOST_KEPT = 100;

/** The replies that one session has had, which stand in for those of needless requests. Another session's never do. */
export class StandIns {
  readonly replies = new PageReplies();
  readonly #latest = new Map<string, { exchange: Exchange; at: number; isProven: boolean }>();

  /** Takes in the requests that a page has made. Those that are not proven needless are held only until the next page. */
  note(requests: Exchange[], proof: RequestProof): void {
    for (const [key, { isProven }] of this.#latest)
      if (!isProven || this.#latest.size > MOST_KEPT) this.#latest.delete(key);
    for (const exchange of requests.filter(({ isLeftOut, status = 500 }) => !isLeftOut && status < 300)) {
      for (const key of [nameOfRequest(exchange.request), kindOfRequest(exchange.request)]) {
        const isProven = proof.isNeedless(key) || this.#latest.get(key)?.isProven === true;
        this.#latest.set(key, { exchange, at: performance.now(), isProven });
      }
    }
  }

  /** The replies for a step's needless requests, by their keys. */
  async for(proof: RequestProof): Promise<Map<string, Reply>> {
    const standIns = new Map<string, Reply>();
    for (const [key, latest] of this.#latest) {
      const isGood = proof.isLastStep || performance.now() - latest.at < GOOD_FOR_MS;
      if (!isGood || !proof.isNeedless(key)) continue;
      latest.isProven = true;
      const reply = await this.replies.of(latest.exchange);
      if (reply) standIns.set(key, reply);
    }
    return standIns;
  }

  /** Answers what a document asks as it loads, and nothing that a click or a typed value sets off. */
  filter(proof: RequestProof, standIns: Map<string, Reply>): RequestFilter {
    return {
      keep: (exchange, body) => this.replies.keep(exchange, body),
      answer: (exchange, earlier) => {
        const isLoading = exchange.kind !== 'page' && earlier.some(({ kind }) => kind === 'page');
        if (!isLoading || standIns.size === 0) return undefined;
        const name = nameOfRequest(exchange.request);
        const reply = standIns.get(proof.keyOf(exchange) ?? name);
        if (!reply) return undefined;
        // A page that asks again wants another answer.
        if (requestsOfDocument({ exchanges: earlier }).some(({ request }) => nameOfRequest(request) === name))
          return undefined;
        this.replies.keep(exchange, Promise.resolve(reply.body));
        return reply;
      },
    };
  }

  forget(): void {
    this.#latest.clear();
  }
}
