import type { Reply, Request } from '../../model/http.js';
import { Halt } from '../../model/halt.js';
import { documentOf, markupOf, rawView } from '../replies.js';
import type { Exchange, Reader, View } from '../session.js';
import { Boilerplate } from './boilerplate.js';
import { Likeness } from './likeness.js';

const PROOFS_NEEDED = 2;
const CHECK_ONE_IN = 50;
/** After this many pages in a row that only the browser could read, a step stops trying. */
const PATIENCE = 25;

/** Whether plain HTTP may take over one kind of step, and how much it has. */
export class Standing {
  readonly step: string;
  protected readonly inputs = new Set<string>();
  protected uses = 0;
  protected comparisons = 0;
  #refusal: string | undefined;
  #checks = 0;
  #sinceCheck = 0;

  constructor(step: string) {
    this.step = step;
  }

  get isOff(): boolean {
    return this.#refusal !== undefined;
  }

  get wasTried(): boolean {
    return this.isOff || this.comparisons > 0;
  }

  get verdict(): string {
    const taken = `HTTP took ${this.uses}, with ${this.#checks} spot check${this.#checks === 1 ? '' : 's'}`;
    if (this.#refusal) return `${this.uses > 0 ? `${taken}; then the browser` : 'browser'}: ${this.#refusal}`;
    return this.uses > 0 ? taken : 'browser: too few pages were alike to prove anything';
  }

  /** Whether this step goes by HTTP: it is proven, and no spot check is due. */
  takesNext(): boolean {
    if (this.isOff || this.inputs.size < PROOFS_NEEDED) return false;
    if (++this.#sinceCheck <= CHECK_ONE_IN) return true;
    this.#sinceCheck = 0;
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
    this.#refusal ??= reason;
  }

  /** The short cut would have been wrong here, so whatever it did before is in doubt too. */
  disprove(reason: string): void {
    this.giveUp(reason);
    if (this.uses > 0) throw new Halt('disproved', `${this.step}: ${reason}`);
  }
}

/** The standing of a step that brings a page, which is trusted only while it looks like those that were compared. */
export class Proof extends Standing {
  /** What the browser sent with such a request. */
  headers: Request['headers'] = {};
  /** The scripts of the pages from which the browser sent what the markup said that it would. */
  readonly origins = new Set<string>();
  readonly #likeness: Likeness;
  /** Only detail pages are cut down: on the others, the form and the links are needed too. */
  readonly #boilerplate: Boilerplate | undefined;
  readonly #blanks = new Set<string>();
  #unlike = 0;

  constructor(step: string) {
    super(step);
    this.#likeness = new Likeness(step !== 'pages');
    this.#boilerplate = step.startsWith('detail') ? new Boilerplate() : undefined;
  }

  view(reply: Reply, exchanges: Exchange[]): View {
    return rawView(reply, exchanges, (html) => this.#boilerplate?.cut(html) ?? html);
  }

  /** Whether a page that came by HTTP can be read as it is. */
  trusts(raw: View, reader: Reader): boolean {
    const isAlike = this.#isAlike(raw, reader);
    if (isAlike) [this.#unlike, this.uses] = [0, this.uses + 1];
    return isAlike;
  }

  /** Compares what the browser made of a page with that same page as it was sent, and gives the latter. */
  compare(first: View, final: View, reader: Reader, input: string): View | undefined {
    const reply = documentOf(first);
    this.comparisons++;
    if (!reply || first.status >= 300 || first.trouble || first.file) return undefined;
    const exchanges = first.exchanges.filter(({ kind }) => kind === 'page');
    const truth = reader.digest(final);
    const trusted = this.inputs.size >= PROOFS_NEEDED ? this.view(reply, exchanges) : undefined;
    if (trusted && this.#isAlike(trusted, reader)) {
      if (reader.digest(trusted).text !== truth.text)
        this.disprove(`the browser read ${reply.url} otherwise than HTTP would have`);
      return trusted;
    }

    const raw = rawView(reply, exchanges);
    const conclude = this.#likeness.study(raw.page, final.page);
    const agrees = reader.digest(raw).text === truth.text;
    conclude(agrees);
    if (agrees) for (const blank of truth.blanks) this.#blanks.add(blank);
    if (agrees && truth.hasRecords) {
      this.proved(input);
      this.#boilerplate?.study(markupOf(reply), (html) => reader.digest(rawView(reply, exchanges, () => html)).text);
    }
    if (++this.#unlike > PATIENCE)
      this.giveUp(agrees ? 'the pages differ too much in scripts or markup' : 'scripts change what the pages say');
    return raw;
  }

  #isAlike(raw: View, reader: Reader): boolean {
    return this.#likeness.dress(raw.page) && reader.digest(raw).blanks.every((blank) => this.#blanks.has(blank));
  }
}
