import { parseJson } from '../../read/json.js';
import { decodeHtml, parseHtml } from '../../dom/parse.js';
import { header, type Request } from '../../model/http.js';
import type { Value } from '../../model/record.js';
import type { Form } from '../../template/template.js';
import type { BrowserSession } from '../browser/browser-session.js';
import { checkPassing } from '../refusal.js';
import { StaleSessionError, type Finder, type Reader, type Search, type Searched, type View } from '../session.js';
import { valuesFor } from './form-request.js';
import type { Asked } from './json-proof.js';
import type { Standing } from './proof.js';
import type { Proofs } from './proofs.js';

/** The results of a site whose records come as JSON: by the browser, or by sending the request that it would. */
export class JsonReplay {
  readonly #browser: BrowserSession;
  readonly #proofs: Proofs;
  readonly #form: Form;
  /** The browser's latest search in this session, whose tokens the session's cookies go with. */
  #model?: Asked & { start: string; form: View };
  #current?: { request: Request; json: Value; isFirst: boolean; isReplayed: boolean };

  constructor(browser: BrowserSession, proofs: Proofs, form: Form) {
    this.#browser = browser;
    this.#proofs = proofs;
    this.#form = form;
  }

  async search(search: Search, reader: Reader): Promise<Searched> {
    const { jsonSearch, jsonTurn } = this.#proofs;
    const model = this.#model?.start === search.start ? this.#model : undefined;
    const values = model && this.#valuesOn(model.form, search);
    const mayStart = !search.careful && (!jsonTurn.isNeeded || jsonTurn.knowsFirstTurn);
    const request = mayStart && values && jsonSearch.predict(model, values);
    const view = request && jsonSearch.takesNext() && (await this.#replay(request, true, jsonSearch, reader));
    if (view) return { view };

    const searched = await this.#browser.search(search, reader);
    const { filled, hasAsked } = this.#browser.trail!;
    const [sent, held] = [this.#note(searched.view, true), this.#valuesOn(filled, search)];
    if (hasAsked) jsonSearch.giveUp('filling the form makes requests of its own');
    if (!sent || !held) return searched;
    if (model && !jsonSearch.isOff)
      jsonSearch.compare(model, { request: sent, values: held }, reader.digest(searched.view).hasRecords);
    this.#model = { request: sent, values: held, start: search.start, form: filled };
    return searched;
  }

  async turn(find: Finder, reader: Reader): Promise<View> {
    const { jsonTurn } = this.#proofs;
    const last = this.#current;
    jsonTurn.isNeeded = true;
    if (last?.isReplayed) {
      const request = jsonTurn.predict(last.request, last.json, last.isFirst);
      const view = request && (await this.#replay(request, false, jsonTurn, reader));
      if (view) return view;
      throw new StaleSessionError('the next page needs the browser');
    }
    const view = await this.#browser.turn(find);
    const sent = this.#note(view, false);
    if (last && sent && !jsonTurn.isOff) jsonTurn.compare(last.request, last.json, last.isFirst, sent);
    return view;
  }

  forget(): void {
    this.#current = undefined;
  }

  #valuesOn(view: View, { settings }: Search): Map<string, string> | undefined {
    const each = valuesFor(view, this.#form, settings);
    return each && new Map(settings.map(([name], at) => [name, [...each[at]!.values()].flat().join()]));
  }

  /** Gives the request that brought a view's JSON, if that was the only one that the action made. */
  #note({ exchanges, json }: View, isFirst: boolean): Request | undefined {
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
  async #replay(request: Request, isFirst: boolean, standing: Standing, reader: Reader): Promise<View | undefined> {
    const { reply, exchanges } = await this.#browser.http.send(request, { kind: 'data' });
    const { url, status, headers, body } = reply;
    checkPassing(url, status);
    let json: Value;
    try {
      json = parseJson(decodeHtml(body, header(reply, 'content-type')));
    } catch {
      return undefined;
    }
    const view = {
      page: parseHtml('', this.#model!.form.page.url),
      status,
      headers,
      json,
      exchanges,
      isReplayed: true,
    };
    if (status >= 300 || !reader.digest(view).hasRecords) return undefined;
    standing.used();
    this.#current = { request, json, isFirst, isReplayed: true };
    return view;
  }
}
