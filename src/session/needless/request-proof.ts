import type { Exchange } from '../../model/page.js';
import { PROOFS_NEEDED, ProofStatus } from '../short-cut/proof.js';
import { kindOfRequest, nameOfRequest } from './names.js';

/** Each trial draws a page again, so only this many requests of a step are tried. */
const MOST_TRIED = 40;
const MOST_REMEMBERED = 2000;
/** After this many pages in a row that could not be drawn again, a step stops trying. */
const MOST_FAILED_REDRAWS = 3;
const MOST_PATHS_SHOWN = 5;

/** What the trials of one request have shown so far. */
interface Trials {
  path: string;
  /** The digests of the pages that gave their records without it. */
  pages: Set<string>;
  isNeeded: boolean;
  /** No script looked at the reply, and none may on a page where it is left out. */
  isUnread: boolean;
  firstBody?: Buffer;
}

/** The names and kinds of request that the latest pages made. All steps share it. */
export class RecentRequests {
  readonly #seen = new Set<string>();

  has(key: string): boolean {
    return this.#seen.has(key);
  }

  add(requests: Exchange[]): void {
    for (const key of requests.flatMap(({ request }) => [nameOfRequest(request), kindOfRequest(request)])) {
      this.#seen.delete(key);
      this.#seen.add(key);
    }
    for (const key of this.#seen) {
      if (this.#seen.size <= MOST_REMEMBERED) break;
      this.#seen.delete(key);
    }
  }
}

/** Which of the requests that one step's pages make are needless. Each goes by a key: its name, or else its kind. */
export class RequestProof extends ProofStatus {
  /** Nothing is clicked on these pages and nothing is fetched from them, so their requests prepare no later step. */
  readonly isLastStep: boolean;
  /** The blanks that a page has had with all its requests made. */
  readonly coveredBlanks = new Set<string>();
  /** One session at a time tries requests, since the others would only repeat it. */
  isInTrial = false;
  /** A check costs turns here, and the page's scripts do run, so it is rarer than that of plain HTTP. */
  protected override readonly usesBetweenChecks = 100;
  readonly #trials = new Map<string, Trials>();
  #failedRedraws = 0;

  constructor(step: string, isLastStep: boolean) {
    super(step);
    this.isLastStep = isLastStep;
  }

  override get verdict(): string {
    const paths = [...new Set([...this.#trials].flatMap(([key, { path }]) => (this.isNeedless(key) ? path : [])))];
    const listed = paths.slice(0, MOST_PATHS_SHOWN).join(', ') + (paths.length > MOST_PATHS_SHOWN ? ' and more' : '');
    const leftOut = `left out ${this.uses}, with ${this.spotChecks}${listed && `: ${listed}`}`;
    if (this.refusal) return `${this.uses > 0 ? `${leftOut}; then all` : 'all'} were made: ${this.refusal}`;
    return this.uses > 0 ? leftOut : 'all were made: none was proven needless in time';
  }

  override get wasTried(): boolean {
    return this.isOff || this.#trials.size > 0;
  }

  get hasNeedless(): boolean {
    return !this.isOff && this.inputs.size >= PROOFS_NEEDED;
  }

  isNeedless(key: string): boolean {
    const trials = this.#trials.get(key);
    return trials !== undefined && !trials.isNeeded && trials.pages.size >= PROOFS_NEEDED;
  }

  mustBeUnread(key: string): boolean {
    return this.#trials.get(key)?.isUnread === true;
  }

  /** The key under which a request is proven needless, if it is. */
  keyOf({ request }: Exchange): string | undefined {
    return [nameOfRequest(request), kindOfRequest(request)].find((key) => this.isNeedless(key));
  }

  /**
   * The key to try a request under, if it is still to be tried. One that differs from page to page may be about the
   * record, and matter for one in a thousand, so no trial can clear it unless its reply is never read.
   */
  keyToTry(exchange: Exchange, recent: RecentRequests): string | undefined {
    if (this.keyOf(exchange)) return undefined;
    const kinds = exchange.isUnread && this.isLastStep ? [kindOfRequest(exchange.request)] : [];
    const key = [...kinds, nameOfRequest(exchange.request)].find((each) => recent.has(each));
    if (key === undefined) return undefined;
    const trials = this.#trials.get(key);
    const isOpen = trials ? !trials.isNeeded : this.#trials.size < MOST_TRIED;
    return isOpen ? key : undefined;
  }

  firstBodyOf(key: string): Buffer | undefined {
    return this.#trials.get(key)?.firstBody;
  }

  /** A page with this digest gave its records without the request. */
  passed(key: string, exchange: Exchange, body: Buffer, digest: string): void {
    const trials = this.#trialsOf(key, exchange);
    trials.firstBody ??= body;
    trials.isUnread &&= exchange.isUnread === true;
    trials.pages.add(digest);
    if (this.isNeedless(key)) for (const page of trials.pages) this.proved(page);
  }

  needed(key: string, exchange: Exchange): void {
    this.#trialsOf(key, exchange).isNeeded = true;
  }

  noteRedraw(agrees: boolean): void {
    this.#failedRedraws = agrees ? 0 : this.#failedRedraws + 1;
    if (this.#failedRedraws >= MOST_FAILED_REDRAWS) this.giveUp('the pages cannot be drawn again from their replies');
  }

  #trialsOf(key: string, { request }: Exchange): Trials {
    const path = new URL(request.url).pathname;
    const trials = this.#trials.get(key) ?? { path, pages: new Set(), isNeeded: false, isUnread: true };
    this.#trials.set(key, trials);
    return trials;
  }
}
