import { randomBytes } from 'node:crypto';
import type { Reply, Request } from '../../model/http.js';
import { Halt } from '../../model/halt.js';
import { documentOf, markupOf, needsBrowser, rawPage } from '../replies.js';
import type { Exchange, Page, ProofLog } from '../../model/page.js';
import type { Digest, Purpose } from '../../read/digest.js';
import type { Asset } from '../browser/assets.js';
import { kindOfRequest, nameOfRequest, requestsOfDocument } from '../needless/names.js';
import { Boilerplate } from './boilerplate.js';
import { KnownMarkup, hasScripts } from './known-markup.js';
import { KnownProse } from './known-prose.js';

export const PROOFS_NEEDED = 2;
/** After this many pages in a row that only the browser could read, a step stops trying. */
const MOST_UNLIKE_PAGES = 25;
const MOST_CHECKS_LOGGED = 50;

/** Whether a short cut may take over one kind of step, and how much it has. */
export class ProofStatus {
  readonly step: string;
  readonly log: ProofLog = { name: randomBytes(9).toString('base64url'), pairs: [] };
  protected readonly inputs = new Set<string>();
  protected readonly usesBetweenChecks: number = 50;
  protected uses = 0;
  protected comparisons = 0;
  protected refusal: string | undefined;
  #checks = 0;
  #sinceCheck = 0;

  constructor(step: string) {
    this.step = step;
  }

  get isOff(): boolean {
    return this.refusal !== undefined;
  }

  /** It is not proven yet, and the next few comparisons are likely to decide. */
  get isPending(): boolean {
    return !this.isOff && this.inputs.size < PROOFS_NEEDED && this.comparisons < 2 * PROOFS_NEEDED;
  }

  get wasTried(): boolean {
    return this.isOff || this.comparisons > 0;
  }

  protected get spotChecks(): string {
    return `${this.#checks} spot check${this.#checks === 1 ? '' : 's'}`;
  }

  get verdict(): string {
    const taken = `HTTP took ${this.uses}, with ${this.spotChecks}`;
    if (this.refusal) return `${this.uses > 0 ? `${taken}; then the browser` : 'browser'}: ${this.refusal}`;
    return this.uses > 0 ? taken : 'browser: too few pages were alike to prove anything';
  }

  /** Whether this step goes by HTTP: it is proven, and no spot check is due. One that is put off falls to a later step. */
  takesNext(mayPutOffCheck = false): boolean {
    if (this.isOff || this.inputs.size < PROOFS_NEEDED) return false;
    if (++this.#sinceCheck <= (mayPutOffCheck ? 2 : 1) * this.usesBetweenChecks) return true;
    this.#sinceCheck -= this.usesBetweenChecks + 1;
    this.#checks++;
    return false;
  }

  used(): void {
    this.uses++;
  }

  proved(input: string): void {
    if (this.inputs.size < PROOFS_NEEDED) this.inputs.add(input);
  }

  giveUp(reason: string): void {
    this.refusal ??= reason;
  }

  /** The short cut would have been wrong here, so whatever it did before is in doubt too. */
  disprove(reason: string): void {
    this.giveUp(reason);
    if (this.uses > 0) throw new Halt('disproved', `${this.step}: ${reason}`);
  }
}

/** What a run would make of a page that is read for some purpose. It is all that the short cut knows of records. */
export type DigestOf = (page: Page, purpose: Purpose) => Digest;

/** The steps that bring a page, as the summary names them. */
export type PageStep = { kind: 'search' | 'turn' | 'crawled' } | { kind: 'detail'; level: number };

export function nameOf(step: PageStep): string {
  if (step.kind === 'detail') return step.level === 0 ? 'detail pages' : `detail pages ${step.level + 1}`;
  return { search: 'searches', turn: 'next pages', crawled: 'pages' }[step.kind];
}

/** The proof for a step that brings a page. A page from plain HTTP is trusted only if it is like those that were compared. */
export class PageProof extends ProofStatus {
  /** What the browser sent with such a request. */
  headers: Request['headers'] = {};
  /** The scripts of the pages from which the browser sent what the markup said that it would. */
  readonly origins = new Set<string>();
  readonly #prose: KnownProse | undefined;
  readonly #digestOf: DigestOf;
  readonly #knownMarkup: KnownMarkup;
  /** Only detail pages are cut down: on the others, the form and the links are needed too. */
  readonly #boilerplate: Boilerplate | undefined;
  /** The blanks and the shapes of value that some comparison has covered. */
  readonly #covered = new Set<string>();
  #checksLogged = 0;
  #unlikeInARow = 0;
  #lastRequests: Request[] = [];

  constructor(step: PageStep, digestOf: DigestOf) {
    super(nameOf(step));
    this.#digestOf = digestOf;
    this.#prose = step.kind === 'crawled' ? new KnownProse() : undefined;
    this.#knownMarkup = new KnownMarkup(this.#prose);
    this.#boilerplate = step.kind === 'detail' ? new Boilerplate() : undefined;
  }

  pageFrom(reply: Reply, exchanges: Exchange[]): Page {
    return rawPage(reply, exchanges, (html) => this.#boilerplate?.cut(html) ?? html);
  }

  /** Whether a page that came by HTTP can be read as it is. */
  trusts(raw: Page, purpose: Purpose): boolean {
    const reply = documentOf(raw);
    if ((reply && needsBrowser(reply)) || !this.#isLikeProven(raw, purpose)) return false;
    this.#unlikeInARow = 0;
    this.used();
    raw.proof = this.log;
    return true;
  }

  /** Compares what the browser made of a page with that same page as it was sent, and gives the latter. */
  compare(loaded: Page, settled: Page, purpose: Purpose, input: string): Page | undefined {
    const reply = documentOf(loaded);
    this.comparisons++;
    if (!reply || loaded.status >= 300 || loaded.failure || loaded.file) return undefined;
    const exchanges = loaded.exchanges.filter(({ kind }) => kind === 'page');
    // Such a page says nothing for or against the others.
    if (needsBrowser(reply)) return rawPage(reply, exchanges);
    if (this.#asksAboutItself(settled)) {
      this.giveUp('each page asks for data of its own, which some records may need');
      return rawPage(reply, exchanges);
    }
    const textOf = (page: Page): string => this.#digestOf(page, purpose).text;
    const truth = this.#digestOf(settled, purpose);
    const trusted = this.inputs.size >= PROOFS_NEEDED ? this.pageFrom(reply, exchanges) : undefined;
    if (trusted && this.#isLikeProven(trusted, purpose)) {
      if (textOf(trusted) !== truth.text) this.disprove(`the browser read ${reply.url} otherwise than HTTP would have`);
      if (++this.#checksLogged <= MOST_CHECKS_LOGGED) this.log.pairs.push({ sent: trusted, drawn: settled });
      return trusted;
    }

    const raw = rawPage(reply, exchanges);
    const conclude = this.#knownMarkup.study(raw.dom, settled.dom);
    const agrees = textOf(raw) === truth.text;
    conclude(agrees);
    if (agrees) this.log.pairs.push({ sent: raw, drawn: settled });
    if (agrees) for (const trait of [...truth.blanks, ...truth.shapes]) this.#covered.add(trait);
    if (agrees && truth.hasRecords) {
      this.proved(input);
      this.#boilerplate?.study(markupOf(reply), (html) => textOf(rawPage(reply, exchanges, () => html)));
    }
    if (++this.#unlikeInARow > MOST_UNLIKE_PAGES)
      this.giveUp(agrees ? 'the pages differ too much in scripts or markup' : 'scripts change what the pages say');
    return raw;
  }

  /**
   * Learns the names that the scripts and style sheets of a compared page use. Those of a page that is alone of its kind
   * are left out: a site's search page, for one, may load an index that names every word.
   */
  async readAssets(raw: Page, fetch: (known: Set<string>) => Promise<Asset[]>): Promise<void> {
    if (this.#prose && this.#knownMarkup.hasProvenScripts(raw.dom)) await this.#prose.readAssets(fetch);
  }

  /**
   * Whether a script has read the reply to a request that the page before made with other values. It may change only
   * one record in a thousand, which no comparison would show.
   */
  #asksAboutItself(page: Page): boolean {
    const before = this.#lastRequests;
    const origin = URL.parse(page.dom.url)?.origin;
    const read = requestsOfDocument(page).filter(
      ({ kind, request, isUnread }) => kind === 'data' && !isUnread && new URL(request.url).origin === origin,
    );
    this.#lastRequests = read.map(({ request }) => request);
    const names = new Set(before.map(nameOfRequest));
    const kinds = new Set(before.map(kindOfRequest));
    return read.some(({ request }) => kinds.has(kindOfRequest(request)) && !names.has(nameOfRequest(request)));
  }

  #isLikeProven(raw: Page, purpose: Purpose): boolean {
    if (!this.#knownMarkup.hideKnown(raw.dom)) return false;
    const { blanks, shapes } = this.#digestOf(raw, purpose);
    // With no script, no value can have been rewritten.
    const traits = hasScripts(raw.dom) ? [...blanks, ...shapes] : blanks;
    return traits.every((trait) => this.#covered.has(trait));
  }
}
