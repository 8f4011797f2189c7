import type { Route } from '../../gate/routes.js';
import { RetryableError } from '../../model/errors.js';
import type { Reply } from '../../model/http.js';
import { isNewDocument, type Exchange, type Page, type Patience, type ProofLog } from '../../model/page.js';
import type { Digest, Purpose } from '../../read/digest.js';
import type { Locator } from '../../template/template.js';
import { BrowserSession, type BrowserVisit } from '../browser/browser-session.js';
import type { RequestFilter } from '../browser/operation.js';
import type { SessionEnvironment } from '../environment.js';
import { documentOf } from '../replies.js';
import type { Finder, Search } from '../session.js';
import type { PageStep } from '../short-cut/proof.js';
import { kindOfRequest, nameOfRequest, requestsOfDocument } from './names.js';
import { OfflineTab } from './offline-tab.js';
import type { RequestProof } from './request-proof.js';
import type { RequestProofs } from './request-proofs.js';
import { StandIns } from './stand-ins.js';
import { Trial } from './trial.js';

/** One step that brings a page. */
interface Step {
  kind: PageStep;
  purpose: Purpose;
  isFresh: boolean;
  take(): Promise<Page>;
  /** Draws the step's document again in the same tab, with no request for it. */
  redraw(document: Reply): Promise<Page>;
}

/** A browser session that does not send those requests of a page which no record needs, once that is proven. */
export class FrugalSession extends BrowserSession {
  readonly #environment: SessionEnvironment;
  readonly #route: Route;
  readonly #proofs: RequestProofs;
  readonly #mayGoByHttp: (step: PageStep) => boolean;
  readonly #standIns = new StandIns();
  /** The search under way, and which of its pages is showing. */
  #results: Purpose & { number: number } = { kind: 'results', settings: [], number: 1 };
  #isFresh = false;
  /** Until the task at hand has done without a request, a doubt is no reason to make them all. */
  #hasLeftOut = false;
  /** Set while the document of the results is one that did without requests. */
  #resultsProof: ProofLog | undefined;

  /** A step that `mayGoByHttp` is left as it is, since the short cut's proofs need pages with all their requests made. */
  constructor(
    environment: SessionEnvironment,
    route: Route,
    proofs: RequestProofs,
    mayGoByHttp: (step: PageStep) => boolean,
  ) {
    super(environment, route);
    this.#environment = environment;
    this.#route = route;
    this.#proofs = proofs;
    this.#mayGoByHttp = mayGoByHttp;
  }

  override begin(signal: AbortSignal): void {
    super.begin(signal);
    this.#hasLeftOut = false;
  }

  override async search(search: Search): ReturnType<BrowserSession['search']> {
    this.#isFresh = search.isFresh && this.#hasLeftOut;
    this.#results = { kind: 'results', settings: search.settings, number: 1 };
    // The steps after a submit could not be taken again on a page that is drawn anew.
    if (search.form?.after.length) return super.search(search);
    let result!: Awaited<ReturnType<BrowserSession['search']>>;
    const page = await this.#resultsBy('search', async () => (result = await super.search(search)).page);
    return { ...result, page };
  }

  override async turn(find: Finder): Promise<Page> {
    this.#results = { ...this.#results, number: this.#results.number + 1 };
    const page = await this.#resultsBy('turn', () => super.turn(find));
    return Object.assign(page, { proof: this.#resultsProof });
  }

  override async scroll(last: Finder, box?: Locator): Promise<Page | undefined> {
    const page = await super.scroll(last, box);
    return page && Object.assign(page, { proof: this.#resultsProof });
  }

  override async waitForChange(page: Page, patience: Patience): Promise<Page | undefined> {
    const later = await super.waitForChange(page, patience);
    return later && Object.assign(later, { proof: page.proof });
  }

  override visit(visit: BrowserVisit, answer?: Reply): Promise<Page> {
    const { purpose, isFresh = false } = visit;
    if (!purpose) return super.visit(visit, answer);
    return this.#take({
      kind: purpose.kind === 'detail' ? purpose : { kind: 'crawled' },
      purpose,
      isFresh: isFresh && this.#hasLeftOut,
      take: () => super.visit(visit, answer),
      redraw: (document) => super.visit({ ...visit, url: document.url + new URL(visit.url).hash }, document),
    });
  }

  async #resultsBy(kind: 'search' | 'turn', take: () => Promise<Page>): Promise<Page> {
    const redraw = (answer: Reply): Promise<Page> => this.open(answer.url, { answer });
    const page = await this.#take({ kind: { kind }, purpose: this.#results, isFresh: this.#isFresh, take, redraw });
    if (isNewDocument(page)) this.#resultsProof = page.proof;
    return page;
  }

  async #take(step: Step): Promise<Page> {
    const proof = this.#proofs.of(step.purpose);
    if (step.isFresh) this.#standIns.forget();
    if (step.isFresh || proof.isOff || this.#mayGoByHttp(step.kind))
      return this.#filtered(undefined, () => step.take());

    const standIns = await this.#standIns.for(proof);
    this.#hasLeftOut ||= standIns.size > 0;
    let isSpotCheck = standIns.size > 0 && !proof.takesNext();
    const load = (given: Map<string, Reply>, how: () => Promise<Page>): Promise<Page> =>
      this.#filtered(this.#standIns.filter(proof, given), async () => this.#whole(await how(), step.purpose));
    let page = await load(isSpotCheck ? new Map<string, Reply>() : standIns, () => step.take());
    const document = documentOf(page);
    const inHand = await this.#repliesForRedraw(page, proof, step.purpose);
    if (inHand) {
      if (!document) throw new RetryableError(`${page.dom.url} needs the requests that were left out`);
      page = await load(inHand, () => step.redraw(document));
      isSpotCheck = true;
    }
    const requests = requestsOfDocument(page);
    if (requests.length === 0) return page;
    for (const exchange of requests) {
      if (!exchange.isLeftOut || !proof.keyOf(exchange)) continue;
      proof.used();
      page.proof = proof.log;
    }
    if (document) await this.#learn(page, document, step.purpose, isSpotCheck ? standIns : undefined);
    this.#proofs.recent.add(requests);
    this.#standIns.note(requests, proof);
    return page;
  }

  async #filtered(filter: RequestFilter | undefined, step: () => Promise<Page>): Promise<Page> {
    const outer = this.context.filter;
    this.context.filter = filter;
    try {
      return await step();
    } finally {
      this.context.filter = outer;
    }
  }

  /** A blank that a slow script is about to fill must not pass for one that the page really has. */
  async #whole(first: Page, purpose: Purpose): Promise<Page> {
    let page = first;
    while (requestsOfDocument(page).length > 0 && this.#proofs.digestOf(page, purpose).blanks.length > 0) {
      const later = await this.waitForChange(page, 'brief');
      if (!later) break;
      page = later;
    }
    return page;
  }

  /**
   * A page that did without some requests, and is unlike those that were proven to, is drawn again with them. This then
   * gives the replies that it has had already, so that a request which works only once is not repeated.
   */
  async #repliesForRedraw(page: Page, proof: RequestProof, purpose: Purpose): Promise<Map<string, Reply> | undefined> {
    const requests = requestsOfDocument(page);
    const leftOut = requests.filter(({ isLeftOut }) => isLeftOut);
    const sent = requests.filter(({ isLeftOut }) => !isLeftOut);
    if (leftOut.length === 0) return undefined;
    let isUnlike = this.#proofs.digestOf(page, purpose).blanks.some((blank) => !proof.coveredBlanks.has(blank));
    let areRepliesSound = true;
    for (const exchange of leftOut) {
      const key = proof.keyOf(exchange);
      const isReadNow = key !== undefined && proof.mustBeUnread(key) && !exchange.isUnread;
      // A request that names its page may tell the server what the next one is about.
      const mayPrepare = key === kindOfRequest(exchange.request) && sent.length > 0;
      if (isReadNow || mayPrepare) proof.needed(key, exchange);
      isUnlike ||= key === undefined || isReadNow || mayPrepare;
      areRepliesSound &&= key !== undefined && !mayPrepare;
    }
    if (!isUnlike) return undefined;
    return this.#repliesTo(areRepliesSound ? sent.filter(({ status = 500 }) => status < 300) : []);
  }

  /** `withheld` are the stand-ins that a page under a spot check was not given. */
  async #learn(page: Page, document: Reply, purpose: Purpose, withheld?: Map<string, Reply>): Promise<void> {
    const proof = this.#proofs.of(purpose);
    const digestOf = (drawn: Page): Digest => this.#proofs.digestOf(drawn, purpose);
    if (page.status >= 300 || page.failure || page.file || page.isPopup) return;
    const requests = requestsOfDocument(page);
    const { hasRecords, blanks } = digestOf(page);
    const toTry = hasRecords && !proof.isInTrial ? this.#toTry(requests, proof) : [];
    if (withheld || toTry.length > 0) {
      const tab = new OfflineTab(this.#environment, this.#route, this.context.signal);
      if (toTry.length > 0) proof.isInTrial = true;
      try {
        const trial = new Trial({ page, document, digestOf, replies: await this.#repliesTo(requests) }, proof, tab);
        if (withheld) await trial.spotCheck(byName(withheld, requests, proof));
        for (const [key, exchange] of toTry) await trial.tryWithout(key, exchange);
      } finally {
        if (toTry.length > 0) proof.isInTrial = false;
        await tab.close();
      }
    }
    const isChecked = withheld !== undefined || !proof.hasNeedless || toTry.length > 0;
    if (isChecked) for (const blank of blanks) proof.coveredBlanks.add(blank);
  }

  #toTry(requests: Exchange[], proof: RequestProof): [key: string, exchange: Exchange][] {
    const own = requests.filter(({ request, isLeftOut }) => !isLeftOut && !this.context.isWanted(request.url));
    return own.flatMap((exchange) => {
      const key = proof.keyToTry(exchange, this.#proofs.recent);
      return key === undefined ? [] : [[key, exchange]];
    });
  }

  async #repliesTo(requests: Exchange[]): Promise<Map<string, Reply>> {
    const replies = await Promise.all(requests.map((exchange) => this.#standIns.replies.of(exchange)));
    return new Map(replies.flatMap((reply, at) => (reply ? [[nameOfRequest(requests[at]!.request), reply]] : [])));
  }
}

/** The stand-ins that these requests would have been given, by the names of the requests. */
function byName(standIns: Map<string, Reply>, requests: Exchange[], proof: RequestProof): Map<string, Reply> {
  return new Map(
    requests.flatMap((exchange) => {
      const reply = standIns.get(proof.keyOf(exchange) ?? '');
      return reply ? [[nameOfRequest(exchange.request), reply]] : [];
    }),
  );
}
