import type { Element } from 'domhandler';
import type { Validators } from '../../model/task.js';
import type { Reply } from '../../model/http.js';
import type { Evidence } from '../../model/finding.js';
import type { Purpose } from '../../read/digest.js';
import type { Locator, Template } from '../../template/template.js';
import type { BrowserSession } from '../browser/browser-session.js';
import { JsonReplay } from './json-replay.js';
import { PageReplay } from './page-replay.js';
import type { Proofs } from './proofs.js';
import { documentOf } from '../replies.js';
import type { Patience, Page, PassedRows } from '../../model/page.js';
import type { Directions, Finder, Search, SearchResult, Session, Visit } from '../session.js';

/** A browser session whose proven steps go by plain HTTP. Whatever else is asked of it falls to the browser. */
export class ShortCutSession implements Session {
  readonly #browser: BrowserSession;
  readonly #pages: PageReplay;
  readonly #json: JsonReplay | undefined;
  readonly #readsJson: boolean;
  /** The search under way, and which of its pages is showing. */
  #results: Purpose & { number: number } = { kind: 'results', settings: [], number: 1 };
  #turnsInBrowser = false;
  #sentBeforeSearch = 0;

  constructor(browser: BrowserSession, proofs: Proofs, template: Template) {
    this.#browser = browser;
    this.#pages = new PageReplay(browser, proofs, template);
    this.#readsJson = template.results?.response !== undefined;
    this.#json = this.#readsJson && template.form ? new JsonReplay(browser, proofs, template.form) : undefined;
  }

  begin(signal: AbortSignal): void {
    this.#browser.begin(signal);
  }

  search(search: Search): Promise<SearchResult> {
    // If the browser alone made the last attempt, the short cut was not at fault, and a long list need not do without it.
    const { sent } = this.#browser.http;
    this.#turnsInBrowser = search.isFresh && (this.#turnsInBrowser || sent > this.#sentBeforeSearch);
    this.#sentBeforeSearch = sent;
    this.#results = { kind: 'results', settings: search.settings, number: 1 };
    if (!this.#readsJson) return this.#pages.search(search, this.#results);
    return this.#json ? this.#json.search(search, this.#results) : this.#browser.search(search);
  }

  options(search: Search, field: string): Promise<string[]> {
    return (this.#readsJson ? this.#browser : this.#pages).options(search, field);
  }

  turn(find: Finder): Promise<Page> {
    this.#results = { ...this.#results, number: this.#results.number + 1 };
    if (!this.#readsJson) return this.#pages.turn(find, this.#results, this.#turnsInBrowser);
    return this.#json ? this.#json.turn(find, this.#results) : this.#browser.turn(find);
  }

  reopen(url: string): Promise<Page> {
    return this.#pages.reopen(url);
  }

  async scroll(last: Finder, box?: Locator): Promise<Page | undefined> {
    await this.#pages.drawResults();
    return this.#browser.scroll(last, box);
  }

  async sweep(page: Page, directions: Directions): Promise<Page | undefined> {
    return this.#isDrawn(page) ? this.#browser.sweep(page, directions) : undefined;
  }

  passRows(page: Page, elements: Element[], rows: PassedRows): Promise<boolean> {
    return this.#browser.passRows(page, elements, rows);
  }

  visit(visit: Visit): Promise<Page> {
    return this.#pages.visit(visit);
  }

  async click(find: Finder, on: Page, expects: 'page' | 'file', purpose?: Purpose): Promise<Page> {
    const answer = on === this.#pages.undrawnVisit ? documentOf(on) : undefined;
    const shown = answer ? await this.#browser.visit({ url: answer.url }, answer) : await this.#pages.drawResults();
    return this.#browser.click(find, shown ?? on, expects, purpose);
  }

  async backToResults(): Promise<Page> {
    return this.#pages.undrawnResults ?? this.#browser.backToResults();
  }

  download(url: string, referer?: string, validators?: Validators): Promise<Reply> {
    return this.#browser.download(url, referer, validators);
  }

  async waitForChange(page: Page, patience: Patience): Promise<Page | undefined> {
    return this.#isDrawn(page) ? this.#browser.waitForChange(page, patience) : undefined;
  }

  highlight(elements: Element[]): Promise<void> {
    return this.#browser.highlight(elements);
  }

  showsObstacle(page: Page): boolean {
    return this.#browser.showsObstacle(page);
  }

  async evidence(): Promise<Evidence> {
    await this.#pages.drawResults().catch(() => undefined);
    return this.#browser.evidence();
  }

  windowClosed(): Promise<void> {
    return this.#browser.windowClosed();
  }

  reset(): Promise<void> {
    this.#pages.forget();
    this.#json?.forget();
    return this.#browser.reset();
  }

  close(): Promise<void> {
    return this.#browser.close();
  }

  #isDrawn(page: Page): boolean {
    return !page.isJsonOnly && page !== this.#pages.undrawnResults && page !== this.#pages.undrawnVisit;
  }
}
