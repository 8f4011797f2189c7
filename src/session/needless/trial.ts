import { textOf } from '../../dom/text.js';
import { descendants } from '../../dom/tree.js';
import type { HeaderMap, Reply } from '../../model/http.js';
import type { Exchange, Page } from '../../model/page.js';
import type { Digest } from '../../read/digest.js';
import { nameOfRequest, requestsOfDocument } from './names.js';
import type { OfflineTab } from './offline-tab.js';
import type { RequestProof } from './request-proof.js';

/** A page that the browser has drawn, with all that it takes to draw it again. */
export interface DrawnPage {
  page: Page;
  document: Reply;
  /** By the names of their requests. */
  replies: Map<string, Reply>;
  digestOf(page: Page): Digest;
}

const lookOf = ({ dom }: Page): string => `${descendants(dom.root).length} ${textOf(dom.root)}`;
const wordsOf = (text: string): string[] => text.match(/[\p{L}\p{N}]+/gu) ?? [];
const cookiesSet = (headers: HeaderMap = {}): string[] =>
  [headers['set-cookie'] ?? []].flat().flatMap((lines) => lines.split('\n').map((line) => line.split('=')[0]!));

/** A counter or a slogan changes, and is there for all to see. A token that the next request needs is not. */
function showsWhatChanged(before: Buffer, now: Buffer, { dom }: Page): boolean {
  const known = new Set([...wordsOf(String(before)), ...wordsOf(textOf(dom.root))]);
  return wordsOf(String(now)).every((word) => known.has(word));
}

/** Puts a page's requests to the test, by drawing it again without the network. */
export class Trial {
  readonly #drawn: DrawnPage;
  readonly #proof: RequestProof;
  readonly #tab: OfflineTab;
  readonly #truth: Digest;
  #control?: Promise<Page | undefined>;

  constructor(drawn: DrawnPage, proof: RequestProof, tab: OfflineTab) {
    this.#drawn = drawn;
    this.#proof = proof;
    this.#tab = tab;
    this.#truth = drawn.digestOf(drawn.page);
  }

  /**
   * A request is needless if the page gives the same records when it fails, and if it is plain what else it is for: the
   * page looks different without it, or never reads its reply. A reply that does nothing may just be empty this time.
   */
  async tryWithout(key: string, exchange: Exchange): Promise<void> {
    const name = nameOfRequest(exchange.request);
    const reply = this.#drawn.replies.get(name);
    if (!reply || !this.#mayBeNeedless(key, exchange, reply)) return this.#proof.needed(key, exchange);
    const control = await this.#redrawn();
    if (!control) return;
    const without = await this.#draw(new Map([...this.#drawn.replies].filter(([other]) => other !== name)));
    const isExplained = exchange.isUnread === true || (without !== undefined && lookOf(without) !== lookOf(control));
    if (!without || !this.#agrees(without) || !isExplained) return this.#proof.needed(key, exchange);
    // By this pair, a field that is added later can be seen to need the request.
    this.#proof.log.pairs.push({ sent: without, drawn: control });
    this.#proof.passed(key, exchange, reply.body, this.#truth.text);
  }

  /** The page had all its requests made. It must read the same with the earlier replies that it would have been given. */
  async spotCheck(earlier: Map<string, Reply>): Promise<void> {
    const { replies, document } = this.#drawn;
    const isSame = [...earlier].every(([name, { body }]) => replies.get(name)?.body.equals(body));
    if (isSame || this.#agrees(await this.#draw(new Map([...replies, ...earlier])))) return;
    if (await this.#redrawn()) this.#proof.disprove(`${document.url} needs a request that other pages did without`);
  }

  #mayBeNeedless(key: string, exchange: Exchange, { status, body }: Reply): boolean {
    const { page, document } = this.#drawn;
    const name = nameOfRequest(exchange.request);
    const isPolled = requestsOfDocument(page).filter(({ request }) => nameOfRequest(request) === name).length > 1;
    // Some servers renew their session's cookie with every reply, the page's own included.
    const renewed = cookiesSet(document.headers);
    const setsCookie = cookiesSet(exchange.headers).some((cookie) => !renewed.includes(cookie));
    if (status >= 300 || isPolled || setsCookie) return false;
    const first = this.#proof.firstBodyOf(key);
    return !first || this.#proof.isLastStep || exchange.isUnread === true || showsWhatChanged(first, body, page);
  }

  /** The page from all its own replies, if that gives its records. Otherwise no trial on it means anything. */
  #redrawn(): Promise<Page | undefined> {
    return (this.#control ??= this.#draw(this.#drawn.replies).then((page) => {
      const agrees = this.#agrees(page);
      this.#proof.noteRedraw(agrees);
      return agrees ? page : undefined;
    }));
  }

  #agrees(page: Page | undefined): boolean {
    return page !== undefined && this.#drawn.digestOf(page).text === this.#truth.text;
  }

  #draw(replies: Map<string, Reply>): Promise<Page | undefined> {
    const isUnfinished = (page: Page): boolean => this.#drawn.digestOf(page).blanks.length > 0;
    return this.#tab.draw(this.#drawn.document, replies, isUnfinished);
  }
}
