import { findControls } from '../../detect/forms/controls.js';
import type { Reply, Request } from '../../model/http.js';
import type { Purpose } from '../../read/digest.js';
import type { Template } from '../../template/template.js';
import type { BrowserSession } from '../browser/browser-session.js';
import { controlsOn, formOf } from '../../forms/naming.js';
import { conditionalHeaders, documentOf, isPage, rawPage } from '../replies.js';
import { FormReuse } from '../form-reuse.js';
import type { Page } from '../../model/page.js';
import type { Finder, Search, SearchResult, Visit } from '../session.js';
import { clickRequest, isSameRequest, searchRequest } from '../../forms/request.js';
import { scriptsOf } from './known-markup.js';
import type { PageProof } from './proof.js';
import type { Proofs } from './proofs.js';

const NO_HEADERS_OF_ITS_OWN = /^(if-|referer$|content-type$|origin$)/;

/** The browser's headers, with those that depend on the request put right. */
function withBrowserHeaders(request: Request, { headers }: PageProof, referer: string | undefined): Request {
  const usual = Object.entries(headers).filter(([name]) => !NO_HEADERS_OF_ITS_OWN.test(name));
  const posted = request.body &&
    referer && { 'content-type': 'application/x-www-form-urlencoded', origin: new URL(referer).origin };
  const from = referer && new URL(referer).origin === new URL(request.url).origin && { referer };
  return { ...request, headers: { ...Object.fromEntries(usual), ...posted, ...from, ...request.headers } };
}

function rawOf(page: Page): Page | undefined {
  const reply = documentOf(page);
  return (
    reply &&
    rawPage(
      reply,
      page.exchanges.filter(({ kind }) => kind === 'page'),
    )
  );
}

/**
 * Steps that bring a page: each by plain HTTP where that is proven, else by the browser, whose raw reply then serves as
 * a proof. A reply that cannot be trusted is handed to the browser as it is, so nothing is requested twice.
 */
export class PageReplay {
  /** The results, if they came by HTTP and the browser has not drawn them. */
  undrawnResults: Page | undefined;
  /** Likewise the page last visited. */
  undrawnVisit: Page | undefined;
  readonly #browser: BrowserSession;
  readonly #proofs: Proofs;
  readonly #template: Template;
  readonly #reuse: FormReuse;
  /** The results as they were sent, whichever engine shows them. */
  #raw: Page | undefined;
  #start?: { url: string; raw: Page; isStateless: boolean };
  #hasUsedBrowser = false;

  constructor(browser: BrowserSession, proofs: Proofs, template: Template) {
    this.#browser = browser;
    this.#proofs = proofs;
    this.#template = template;
    this.#reuse = new FormReuse(template.form);
  }

  forget(): void {
    this.undrawnResults = this.undrawnVisit = this.#raw = this.#start = undefined;
  }

  async visit(visit: Visit): Promise<Page> {
    const { purpose } = visit;
    const proof = this.#proofs.of(purpose.kind === 'detail' ? purpose : { kind: 'crawled' });
    let answer: Reply | undefined;
    this.undrawnVisit = undefined;
    const needsNoBrowser = !visit.isFresh && (await this.#mayDoWithoutBrowser([proof]));
    if (!visit.isFresh && (needsNoBrowser || this.#browser.hasVisitedSite) && proof.takesNext(needsNoBrowser)) {
      const request = {
        url: visit.url.replace(/#.*/s, ''),
        method: 'GET',
        headers: conditionalHeaders(visit.validators),
      };
      const raw = await this.#fetch(withBrowserHeaders(request, proof, visit.referer), proof, visit.keepsFile);
      if (raw.file || proof.trusts(raw, purpose)) return (this.undrawnVisit = raw);
      answer = documentOf(raw);
    }
    const page = await this.#proving([proof], () =>
      this.#browser.visit(answer ? { ...visit, url: answer.url } : visit, answer),
    );
    // A fragment is an order to a script, and no request carries it.
    if (/#[/!]/.test(visit.url)) proof.giveUp('the addresses are routes of a script');
    return (await this.#learn(page, proof, purpose, visit.url)).page;
  }

  async search(search: Search, purpose: Purpose): Promise<SearchResult> {
    const proof = this.#proofs.of({ kind: 'search' });
    const page = await this.#searchByHttp(search, proof, purpose);
    return page ? { page } : this.#searchInBrowser(search, proof, purpose);
  }

  async #searchByHttp(search: Search, proof: PageProof, purpose: Purpose): Promise<Page | undefined> {
    const { form, isFresh, start, settings } = search;
    if (!form || isFresh) return undefined;
    const details = this.#template.details.length > 0 ? [this.#proofs.of({ kind: 'detail', level: 0 })] : [];
    const needsNoBrowser = await this.#mayDoWithoutBrowser([proof, ...details]);
    if ((!needsNoBrowser && this.#start?.url !== start) || !proof.takesNext(needsNoBrowser)) return undefined;
    const origin = await this.#formFor(search, proof);
    const request = origin && proof.origins.has(scriptsOf(origin.dom)) && searchRequest(origin, form, settings);
    if (!request) return undefined;
    const page = await this.#send(withBrowserHeaders(request, proof, origin.dom.url), proof, purpose);
    if (this.#raw) this.#reuse.searched(search, this.#raw.dom);
    return page;
  }

  async #searchInBrowser(search: Search, proof: PageProof, purpose: Purpose): Promise<SearchResult> {
    const { form, start, settings } = search;
    if (this.undrawnResults) this.#browser.forgetForm();
    this.undrawnResults = undefined;
    const proofs = [proof, this.#proofs.of({ kind: 'turn' })];
    const { steps, ...result } = await this.#proving(proofs, () => this.#browser.search(search));
    if (!form || !steps) {
      proof.giveUp('there is no form to send');
      this.#raw = rawOf(result.page);
      return result;
    }
    const rawForm = proof.isOff ? undefined : rawOf(steps.formDocument);
    if (steps.hasRequested) proof.giveUp('filling the form makes requests of its own');
    else if (rawForm) this.#checkRequest(searchRequest(rawForm, form, settings), rawForm, steps.submitted, proof);
    if (!this.#browser.mayFollow(steps.formDocument.dom.url)) proof.giveUp('the form is on another host');
    if (rawForm && !result.isReused) this.#opened(start, rawForm);
    const { page, raw } = await this.#learn(result.page, proof, purpose, JSON.stringify(settings));
    this.#raw = raw ?? rawOf(result.page);
    if (raw) this.#reuse.searched(search, raw.dom);
    return { ...result, page };
  }

  async turn(find: Finder, purpose: Purpose, isFresh: boolean): Promise<Page> {
    const proof = this.#proofs.of({ kind: 'turn' });
    const origin = proof.isOff ? undefined : this.#raw;
    const control = origin && find(origin);
    const built = control && clickRequest(origin, control);
    const request = built && this.#browser.mayFollow(built.url) ? built : undefined;
    this.#reuse.turned(request?.method === 'GET');
    const mayGoByHttp = origin !== undefined && request !== undefined && !isFresh;
    const needsNoBrowser = mayGoByHttp && (await this.#mayDoWithoutBrowser([proof]));
    if (mayGoByHttp && proof.origins.has(scriptsOf(origin.dom)) && proof.takesNext(needsNoBrowser)) {
      return this.#send(withBrowserHeaders(request, proof, origin.dom.url), proof, purpose);
    }
    await this.drawResults();
    const turned = await this.#proving([proof], () => this.#browser.turn(find));
    if (origin) this.#checkRequest(request, origin, turned, proof);
    else proof.giveUp('the pages are drawn by script');
    const { page, raw } = await this.#learn(turned, proof, purpose, JSON.stringify(request));
    this.#raw = raw;
    return page;
  }

  /** The form that this opens may serve the next search. */
  options(search: Search, field: string): Promise<string[]> {
    this.undrawnResults = undefined;
    return this.#proving([this.#proofs.of({ kind: 'search' })], () => this.#browser.options(search, field));
  }

  async reopen(url: string): Promise<Page> {
    this.undrawnResults = this.#raw = undefined;
    const page = await this.#proving([this.#proofs.of({ kind: 'turn' })], () => this.#browser.reopen(url));
    this.#raw = rawOf(page);
    return page;
  }

  /** Has the browser draw results that came by HTTP, so that they can be clicked. */
  async drawResults(): Promise<Page | undefined> {
    const answer = this.undrawnResults && documentOf(this.undrawnResults);
    this.undrawnResults = undefined;
    return answer && this.#browser.open(answer.url, { answer, keeps: 'pages' });
  }

  /** Whether this session has had no browser so far, and needs none for a step that is proven. It may wait for these proofs. */
  async #mayDoWithoutBrowser(proofs: PageProof[]): Promise<boolean> {
    if (this.#hasUsedBrowser) return false;
    const { warmUp } = this.#proofs;
    await warmUp.waitFor(proofs, this, this.#browser.context.signal);
    return !warmUp.hasCookies;
  }

  /** Does a step in the browser, keeping the raw pages if any of these proofs still wants them. */
  async #proving<T>(proofs: PageProof[], step: () => Promise<T>): Promise<T> {
    const { context } = this.#browser;
    context.keepsDocuments = proofs.some(({ isOff }) => !isOff);
    this.#hasUsedBrowser = true;
    // A browser that has closed may have had some.
    const countCookies = async (): Promise<number> =>
      (await context.browserContext).cookies().then(
        ({ length }) => length,
        () => 1,
      );
    try {
      return await this.#proofs.warmUp.inBrowser(this, step, countCookies);
    } finally {
      context.keepsDocuments = false;
    }
  }

  async #fetch(request: Request, proof: PageProof, keepsFile?: Visit['keepsFile']): Promise<Page> {
    const { reply, exchanges } = await this.#browser.http.send(request, {
      follows: !this.#template.login,
      wantsBody: (head) => isPage(head) || Boolean(keepsFile?.(head)),
    });
    const page = proof.pageFrom(reply, exchanges);
    await this.#browser.throwIfRefused(page);
    return page;
  }

  async #send(request: Request, proof: PageProof, purpose: Purpose): Promise<Page> {
    this.undrawnResults = this.#raw = await this.#fetch(request, proof);
    if (this.undrawnResults.file || proof.trusts(this.undrawnResults, purpose)) return this.undrawnResults;
    const { page, raw } = await this.#learn(
      (await this.drawResults())!,
      proof,
      purpose,
      request.url + String(request.body),
    );
    this.#raw = raw;
    return page;
  }

  /** The browser must have sent just what the markup says, and stayed in its tab. */
  #checkRequest(built: Request | undefined, origin: Page, { exchanges, isPopup }: Page, proof: PageProof): void {
    const scripts = scriptsOf(origin.dom);
    const [sent] = exchanges;
    if (sent?.kind === 'page' && !isPopup && isSameRequest(built, sent.request)) proof.origins.add(scripts);
    else if (built && proof.origins.has(scripts))
      proof.disprove('the browser sent another request than the markup says');
    else if (proof.origins.size === 0) proof.giveUp('a script makes or changes the request');
  }

  async #learn(first: Page, proof: PageProof, purpose: Purpose, input: string): Promise<{ page: Page; raw?: Page }> {
    if (proof.isOff) return { page: first };
    let page = first;
    // A blank that a slow script is about to fill must not pass for one that the page really has.
    while (this.#proofs.digestOf(page, purpose).blanks.length > 0) {
      const later = await this.#browser.waitForChange(page, 'brief');
      if (!later) break;
      page = later;
    }
    const sent = first.exchanges.find(({ kind }) => kind === 'page')?.request;
    if (sent) proof.headers = sent.headers;
    const raw = proof.compare(first, page, purpose, input);
    if (raw) await proof.readAssets(raw, (known) => this.#browser.assets(known));
    return { page, raw };
  }

  #opened(url: string, raw: Page): void {
    const [control] = controlsOn(raw.dom, this.#template.form!);
    const box = control && formOf(control.element);
    const hasState =
      !box ||
      box.attribs.method?.toLowerCase() === 'post' ||
      findControls(raw.dom, box).some(({ kind }) => kind === 'hidden');
    this.#start = { url, raw, isStateless: !hasState };
    this.#reuse.opened(url, raw.dom);
  }

  /** A form with no hidden state can be sent again as it is. Any other is taken from the last results, or opened anew. */
  async #formFor(search: Search, proof: PageProof): Promise<Page | undefined> {
    const isKnown = this.#start?.url === search.start;
    if (isKnown && this.#start!.isStateless) return this.#start!.raw;
    const results = isKnown ? this.#raw : undefined;
    if (results && proof.origins.has(scriptsOf(results.dom)) && this.#reuse.allows(search, results.dom)) return results;
    if (this.#template.before.length > 0) return undefined;
    const raw = await this.#fetch(
      withBrowserHeaders({ url: search.start, method: 'GET', headers: {} }, proof, undefined),
      proof,
    );
    this.#opened(search.start, raw);
    return raw;
  }
}
