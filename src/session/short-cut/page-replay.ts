import { findControls } from '../../detect/forms/controls.js';
import type { Reply, Request } from '../../model/http.js';
import type { Template } from '../../template/template.js';
import { SlowBody } from '../browser/bodies.js';
import type { BrowserSession } from '../browser/browser-session.js';
import { controlsOn, formOf } from '../../forms/naming.js';
import { conditionalHeaders, documentOf, isPage, rawView } from '../replies.js';
import { FormReuse } from '../form-reuse.js';
import type { Finder, Reader, Search, Searched, View, Visit } from '../session.js';
import { clickRequest, isSameRequest, searchRequest } from './form-request.js';
import { scriptsOf } from './likeness.js';
import type { Proof } from './proof.js';
import type { Proofs } from './proofs.js';

const NO_HEADERS_OF_ITS_OWN = /^(if-|referer$|content-type$|origin$)/;

/** The browser's headers, with those that depend on the request put right. */
function dressed(request: Request, { headers }: Proof, referer: string | undefined): Request {
  const usual = Object.entries(headers).filter(([name]) => !NO_HEADERS_OF_ITS_OWN.test(name));
  const posted = request.body &&
    referer && { 'content-type': 'application/x-www-form-urlencoded', origin: new URL(referer).origin };
  const from = referer && new URL(referer).origin === new URL(request.url).origin && { referer };
  return { ...request, headers: { ...Object.fromEntries(usual), ...posted, ...from, ...request.headers } };
}

function rawOf(view: View): View | undefined {
  const reply = documentOf(view);
  return (
    reply &&
    rawView(
      reply,
      view.exchanges.filter(({ kind }) => kind === 'page'),
    )
  );
}

/**
 * Steps that bring a page: each by plain HTTP where that is proven, else by the browser, whose raw reply then serves as
 * a proof. A reply that cannot be trusted is handed to the browser as it is, so nothing is requested twice.
 */
export class PageReplay {
  /** The results, while HTTP holds them and the browser has not seen them. */
  held: View | undefined;
  /** Likewise the page last visited. */
  visited: View | undefined;
  readonly #browser: BrowserSession;
  readonly #proofs: Proofs;
  readonly #template: Template;
  readonly #reuse: FormReuse;
  /** The results as they were sent, whichever engine shows them. */
  #raw: View | undefined;
  #start?: { url: string; raw: View; isTimeless: boolean };

  constructor(browser: BrowserSession, proofs: Proofs, template: Template) {
    this.#browser = browser;
    this.#proofs = proofs;
    this.#template = template;
    this.#reuse = new FormReuse(template.form);
  }

  forget(): void {
    this.held = this.visited = this.#raw = this.#start = undefined;
  }

  async visit(visit: Visit, reader: Reader): Promise<View> {
    const proof = this.#proofs.of(reader.step);
    let answer: Reply | undefined;
    this.visited = undefined;
    if (!visit.careful && this.#browser.isAcquainted && proof.takesNext()) {
      const request = {
        url: visit.url.replace(/#.*/s, ''),
        method: 'GET',
        headers: conditionalHeaders(visit.validators),
      };
      const raw = await this.#fetch(dressed(request, proof, visit.referer), proof);
      if (raw.file || proof.trusts(raw, reader)) return (this.visited = raw);
      answer = documentOf(raw);
    }
    const view = await this.#proving([proof], () =>
      this.#browser.visit(answer ? { ...visit, url: answer.url } : visit, reader, answer),
    );
    // A fragment is an order to a script, and no request carries it.
    if (/#[/!]/.test(visit.url)) proof.giveUp('the addresses are routes of a script');
    return (await this.#learn(view, proof, reader, visit.url)).view;
  }

  async search(search: Search, reader: Reader): Promise<Searched> {
    const { form } = this.#template;
    const proof = this.#proofs.of('searches');
    const origin =
      form && !search.careful && this.#start?.url === search.start && proof.takesNext()
        ? await this.#formFor(search, proof)
        : undefined;
    const request =
      origin && proof.origins.has(scriptsOf(origin.page)) ? searchRequest(origin, form!, search.settings) : undefined;
    if (request) {
      const view = await this.#send(dressed(request, proof, origin!.page.url), proof, reader);
      if (this.#raw) this.#reuse.searched(search, this.#raw.page);
      return { view };
    }

    if (this.held) this.#browser.forgetForm();
    this.held = undefined;
    const searched = await this.#proving([proof, this.#proofs.of('next pages')], () =>
      this.#browser.search(search, reader),
    );
    const { formView, submitted, hasAsked } = this.#browser.trail ?? {};
    if (!form || !formView || !submitted) {
      proof.giveUp('there is no form to send');
      this.#raw = rawOf(searched.view);
      return searched;
    }
    const rawForm = proof.isOff ? undefined : rawOf(formView);
    if (hasAsked) proof.giveUp('filling the form makes requests of its own');
    else if (rawForm) this.#checkRequest(searchRequest(rawForm, form, search.settings), rawForm, submitted, proof);
    if (!this.#browser.mayFollow(formView.page.url)) proof.giveUp('the form is on another host');
    if (rawForm && !searched.isReused) this.#opened(search.start, rawForm);
    const { view, raw } = await this.#learn(searched.view, proof, reader, JSON.stringify(search.settings));
    this.#raw = raw ?? rawOf(searched.view);
    if (raw) this.#reuse.searched(search, raw.page);
    return { ...searched, view };
  }

  async turn(find: Finder, reader: Reader, isCareful: boolean): Promise<View> {
    const proof = this.#proofs.of('next pages');
    const origin = proof.isOff ? undefined : this.#raw;
    const control = origin && find(origin);
    const built = control && clickRequest(origin, control);
    const request = built && this.#browser.mayFollow(built.url) ? built : undefined;
    this.#reuse.turned(request?.method === 'GET');
    if (origin && request && !isCareful && proof.origins.has(scriptsOf(origin.page)) && proof.takesNext()) {
      return this.#send(dressed(request, proof, origin.page.url), proof, reader);
    }
    await this.show();
    const turned = await this.#proving([proof], () => this.#browser.turn(find));
    if (origin) this.#checkRequest(request, origin, turned, proof);
    else proof.giveUp('the pages are drawn by script');
    const { view, raw } = await this.#learn(turned, proof, reader, JSON.stringify(request));
    this.#raw = raw;
    return view;
  }

  /** The form that this opens may serve the next search. */
  options(search: Search, field: string): Promise<string[]> {
    this.held = undefined;
    return this.#proving([this.#proofs.of('searches')], () => this.#browser.options(search, field));
  }

  async reopen(url: string): Promise<View> {
    this.held = this.#raw = undefined;
    const view = await this.#proving([this.#proofs.of('next pages')], () => this.#browser.reopen(url));
    this.#raw = rawOf(view);
    return view;
  }

  /** Has the browser draw the results that HTTP holds, so that they can be clicked. */
  async show(): Promise<View | undefined> {
    const answer = this.held && documentOf(this.held);
    this.held = undefined;
    return answer && this.#browser.open(answer.url, { answer, keeps: 'pages' });
  }

  /** Does a step in the browser, keeping the raw pages if any of these proofs still wants them. */
  async #proving<T>(proofs: Proof[], step: () => Promise<T>): Promise<T> {
    const { context } = this.#browser;
    context.isProving = proofs.some(({ isOff }) => !isOff);
    try {
      return await step();
    } catch (error) {
      if (error instanceof SlowBody) for (const proof of proofs) proof.giveUp('a page was too slow to compare');
      throw error;
    } finally {
      context.isProving = false;
    }
  }

  async #fetch(request: Request, proof: Proof): Promise<View> {
    const { reply, exchanges } = await this.#browser.http.send(request, {
      follows: !this.#template.login,
      wantsBody: isPage,
    });
    return this.#browser.check(proof.view(reply, exchanges));
  }

  async #send(request: Request, proof: Proof, reader: Reader): Promise<View> {
    this.held = this.#raw = await this.#fetch(request, proof);
    if (this.held.file || proof.trusts(this.held, reader)) return this.held;
    const { view, raw } = await this.#learn((await this.show())!, proof, reader, request.url + String(request.body));
    this.#raw = raw;
    return view;
  }

  /** The browser must have sent just what the markup says, and stayed in its tab. */
  #checkRequest(built: Request | undefined, origin: View, { exchanges, isPopup }: View, proof: Proof): void {
    const scripts = scriptsOf(origin.page);
    const [sent] = exchanges;
    if (sent?.kind === 'page' && !isPopup && isSameRequest(built, sent.request)) proof.origins.add(scripts);
    else if (built && proof.origins.has(scripts))
      proof.disprove('the browser sent another request than the markup says');
    else if (proof.origins.size === 0) proof.giveUp('a script makes or changes the request');
  }

  async #learn(first: View, proof: Proof, reader: Reader, input: string): Promise<{ view: View; raw?: View }> {
    if (proof.isOff) return { view: first };
    let view = first;
    // A blank that a slow script is about to fill must not pass for one that the page really has.
    while (reader.digest(view).blanks.length > 0) {
      const later = await this.#browser.linger(view, 'brief');
      if (!later) break;
      view = later;
    }
    const sent = first.exchanges.find(({ kind }) => kind === 'page')?.request;
    if (sent) proof.headers = sent.headers;
    return { view, raw: proof.compare(first, view, reader, input) };
  }

  #opened(url: string, raw: View): void {
    const [control] = controlsOn(raw.page, this.#template.form!);
    const box = control && formOf(control.element);
    const hasState =
      !box ||
      box.attribs.method?.toLowerCase() === 'post' ||
      findControls(raw.page, box).some(({ kind }) => kind === 'hidden');
    this.#start = { url, raw, isTimeless: !hasState };
    this.#reuse.opened(url, raw.page);
  }

  /** A form with no hidden state can be sent again as it is. Any other is taken from the last results, or opened anew. */
  async #formFor(search: Search, proof: Proof): Promise<View | undefined> {
    if (this.#start!.isTimeless) return this.#start!.raw;
    const results = this.#raw;
    if (results && proof.origins.has(scriptsOf(results.page)) && this.#reuse.allows(search, results.page))
      return results;
    if (this.#template.before.length > 0) return undefined;
    const raw = await this.#fetch(dressed({ url: search.start, method: 'GET', headers: {} }, proof, undefined), proof);
    this.#opened(search.start, raw);
    return raw;
  }
}
