import { jsonIn } from '../../read/json.js';
import { parseHtml } from '../../dom/parse.js';
import { header, type Request } from '../../model/http.js';
import type { Value } from '../../model/record.js';
import type { Purpose } from '../../read/digest.js';
import type { Form } from '../../template/template.js';
import type { BrowserSession } from '../browser/browser-session.js';
import { throwIfRetryable } from '../../model/errors.js';
import { StaleSessionError } from '../../model/errors.js';
import type { Page } from '../../model/page.js';
import type { Finder, Search, SearchResult } from '../session.js';
import { valuesFor } from '../../forms/request.js';
import type { JsonRequest } from './json-proof.js';
import type { ProofStatus } from './proof.js';
import type { Proofs } from './proofs.js';

/** The results of a site whose records come as JSON: by the browser, or by sending the request that it would. */
export class JsonReplay {
  readonly #browser: BrowserSession;
  readonly #proofs: Proofs;
  readonly #form: Form;
  /** The browser's latest search in this session, whose tokens the session's cookies go with. */
  #model?: JsonRequest & { start: string; form: Page };
  #current?: { request: Request; json: Value; isFirst: boolean; isReplayed: boolean };

  constructor(browser: BrowserSession, proofs: Proofs, form: Form) {
    this.#browser = browser;
    this.#proofs = proofs;
    this.#form = form;
  }

  async search(search: Search, purpose: Purpose): Promise<SearchResult> {
    const { jsonSearch, jsonTurn } = this.#proofs;
    const model = this.#model?.start === search.start ? this.#model : undefined;
    const values = model && this.#valuesOn(model.form, search);
    const mayStart = !search.isFresh && (!jsonTurn.isNeeded || jsonTurn.knowsFirstTurn);
    const request = mayStart && values && jsonSearch.predict(model, values);
    const page = request && jsonSearch.takesNext() && (await this.#replay(request, true, jsonSearch, purpose));
    if (page) return { page };

    const { steps, ...searched } = await this.#browser.search(search);
    const filled = searched.filled!;
    const sent = this.#note(searched.page, true);
    const held = this.#valuesOn(filled, search);
    if (steps!.hasRequested) jsonSearch.giveUp('filling the form makes requests of its own');
    if (!sent || !held) return searched;
    if (model && !jsonSearch.isOff)
      jsonSearch.compare(
        model,
        { request: sent, values: held },
        this.#proofs.digestOf(searched.page, purpose).hasRecords,
      );
    this.#model = { request: sent, values: held, start: search.start, form: filled };
    return searched;
  }

  async turn(find: Finder, purpose: Purpose): Promise<Page> {
    const { jsonTurn } = this.#proofs;
    const last = this.#current;
    jsonTurn.isNeeded = true;
    if (last?.isReplayed) {
      const request = jsonTurn.predict(last.request, last.json, last.isFirst);
      const page = request && (await this.#replay(request, false, jsonTurn, purpose));
      if (page) return page;
      throw new StaleSessionError('the next page needs the browser');
    }
    const page = await this.#browser.turn(find);
    const sent = this.#note(page, false);
    if (last && sent && !jsonTurn.isOff) jsonTurn.compare(last.request, last.json, last.isFirst, sent);
    return page;
  }

  forget(): void {
    this.#current = undefined;
  }

  #valuesOn(page: Page, { settings }: Search): Map<string, string> | undefined {
    const each = valuesFor(page, this.#form, settings);
    return each && new Map(settings.map(([name], at) => [name, [...each[at]!.values()].flat().join()]));
  }

  /** Gives the request that brought a page's JSON, if that was the only one that the action made. */
  #note({ exchanges, json }: Page, isFirst: boolean): Request | undefined {
    const { context } = this.#browser;
    const wanted = exchanges.filter(({ request }) => context.isWanted(request.url));
    const isAlone =
      wanted.length === 1 &&
      exchanges.every(({ request }) => request === wanted[0]!.request || request.method === 'GET');
    this.#current =
      isAlone && json !== undefined ? { request: wanted[0]!.request, json, isFirst, isReplayed: false } : undefined;
    return this.#current?.request;
  }

  /** A stale token often gets an empty list and status 200, so only a reply with records is believed. */
  async #replay(request: Request, isFirst: boolean, proof: ProofStatus, purpose: Purpose): Promise<Page | undefined> {
    const { reply, exchanges } = await this.#browser.http.send(request, { kind: 'data' });
    const { url, status, headers, body } = reply;
    throwIfRetryable(url, status);
    let json: Value;
    try {
      json = jsonIn(body, header(reply, 'content-type'));
    } catch {
      return undefined;
    }
    const page = {
      dom: parseHtml('', this.#model!.form.dom.url),
      fetchedAt: new Date().toISOString(),
      status,
      headers,
      json,
      exchanges,
      isJsonOnly: true,
    };
    if (status >= 300 || !this.#proofs.digestOf(page, purpose).hasRecords) return undefined;
    proof.used();
    this.#current = { request, json, isFirst, isReplayed: true };
    return page;
  }
}
