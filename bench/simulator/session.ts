import { setImmediate } from 'node:timers/promises';
import { absolute } from '../../src/dom/address.js';
import { controlNamed, optionNames } from '../../src/forms/naming.js';
import { clickRequest, searchRequest } from '../../src/forms/request.js';
import { RetryableError } from '../../src/model/errors.js';
import type { Reply } from '../../src/model/http.js';
import type { Exchange, Page } from '../../src/model/page.js';
import { rawPage } from '../../src/session/replies.js';
import type { Finder, Search, SearchResult, Session, Visit } from '../../src/session/session.js';
import type { SimulatedSite, Visitor } from './site.js';

const ROWS = /(?<=<tbody>).*(?=<\/tbody>)/s;

const pageOf = (url: string, html: string, exchanges: Exchange[]): Page =>
  rawPage({ url, status: 200, headers: { 'content-type': 'text/html' }, body: Buffer.from(html) }, exchanges);

function exchangeOf({ url, status, headers, body }: Reply, kind: Exchange['kind']): Exchange {
  return { request: { url, method: 'GET', headers: {} }, kind, status, headers, body };
}

/** A visitor to a simulated site. It sends what the markup says, and does the work of a script that loads more rows. */
export class SimulatedSession implements Session {
  readonly #site: SimulatedSite;
  readonly #visitor: Visitor;
  #form: Page | undefined;
  /** The last scroll brought nothing, so there is nowhere to scroll to. */
  #isAtBottom = false;
  #results: { page: Page; html: string } | undefined;

  constructor(site: SimulatedSite, id: number) {
    this.#site = site;
    this.#visitor = { id };
  }

  async search({ start, form, settings, isFresh }: Search): Promise<SearchResult> {
    const opened = isFresh || !this.#form ? await this.#open(start) : undefined;
    this.#form = opened ?? this.#form!;
    const { url } = searchRequest(this.#form, form!, settings)!;
    const sent = { opened, hasChangedFields: settings.length > 0, submittedBy: 'clicking the button "Search"' };
    const unsent = this.#site.pageIfUnsent(url, this.#visitor);
    if (unsent === undefined) return { ...sent, page: await this.reopen(url) };
    this.#results = { page: pageOf(start, unsent, []), html: unsent };
    return { ...sent, page: this.#results.page, before: [this.#results.page] };
  }

  async options({ start }: Search, field: string): Promise<string[]> {
    return optionNames(controlNamed(pageOf(start, this.#site.optionsPage(), []).dom, field));
  }

  async turn(find: Finder): Promise<Page> {
    const { page } = this.#results!;
    const control = find(page)!;
    if ('data-more' in control.attribs) return (await this.scroll())!;
    const request = clickRequest(page, control);
    return request ? this.reopen(request.url) : { ...page, exchanges: [] };
  }

  async reopen(url: string): Promise<Page> {
    const page = await this.#open(url);
    this.#isAtBottom = false;
    this.#results = { page, html: String(page.exchanges[0]!.body) };
    return page;
  }

  /** A reply that cannot be read leaves the page as it was. One with no rows ends the list. */
  async scroll(): Promise<Page | undefined> {
    const { page: before, html: old } = this.#results!;
    const [control] = before.dom.$('[data-more]');
    if (!control || this.#isAtBottom) return undefined;
    const reply = await this.#fetch(absolute(before.dom, control, control.attribs['data-more']!)!);
    const added = String(reply.body);
    let html = old;
    if (ROWS.test(added)) html = added.replace('<tbody>', `<tbody>${ROWS.exec(old)![0]}`);
    else if (added.includes('No permits match')) html = old.replace(/<(\w+)[^>]* data-more=.*?<\/\1>/, '');
    this.#isAtBottom = control.name === 'div' && html === old;
    const page = pageOf(before.dom.url, html, [exchangeOf(reply, 'data')]);
    if (reply.status >= 500) page.failure = { url: reply.url, status: reply.status, message: 'a request failed' };
    this.#results = { page, html };
    return page;
  }

  visit({ url }: Visit): Promise<Page> {
    return this.#open(url);
  }

  download(url: string): Promise<Reply> {
    return this.#fetch(url);
  }

  click(): Promise<Page> {
    throw new Error('every link of a simulated site has an address');
  }

  async backToResults(): Promise<Page> {
    return this.#results!.page;
  }

  async reset(): Promise<void> {
    this.#form = undefined;
  }

  // Simulated pages are still from the start, and nobody watches them.
  begin = (): void => undefined;
  showsObstacle = (): boolean => false;
  waitForChange = async (): Promise<undefined> => undefined;
  highlight = async (): Promise<void> => undefined;
  evidence = async (): Promise<undefined> => undefined;
  windowClosed = async (): Promise<void> => undefined;
  close = async (): Promise<void> => undefined;

  async #open(url: string): Promise<Page> {
    const reply = await this.#fetch(url);
    if (reply.status >= 500) throw new RetryableError(`${url} answered ${reply.status}`, reply);
    return rawPage(reply, [exchangeOf(reply, 'page')]);
  }

  /** Other sessions get their turn while this one waits. */
  async #fetch(url: string): Promise<Reply> {
    await setImmediate();
    return this.#site.answer(url, this.#visitor);
  }
}
