import type { Element } from 'domhandler';
import type { Reply } from '../../model/http.js';
import type { Evidence } from '../../model/finding.js';
import type { Locator, Template } from '../../template/template.js';
import type { BrowserSession } from '../browser/browser-session.js';
import { JsonReplay } from './json-replay.js';
import { PageReplay } from './page-replay.js';
import type { Proofs } from './proofs.js';
import { documentOf } from '../replies.js';
import type { Finder, Patience, Reader, Search, Searched, Session, View, Visit } from '../session.js';

/** A browser session whose proven steps go by plain HTTP. Whatever else is asked of it falls to the browser. */
export class ShortCutSession implements Session {
  readonly #browser: BrowserSession;
  readonly #pages: PageReplay;
  readonly #json: JsonReplay | undefined;
  readonly #readsJson: boolean;
  #isCareful = false;

  constructor(browser: BrowserSession, proofs: Proofs, template: Template) {
    this.#browser = browser;
    this.#pages = new PageReplay(browser, proofs, template);
    this.#readsJson = template.results?.response !== undefined;
    this.#json = this.#readsJson && template.form ? new JsonReplay(browser, proofs, template.form) : undefined;
  }

  begin(signal: AbortSignal): void {
    this.#browser.begin(signal);
  }

  search(search: Search, reader: Reader): Promise<Searched> {
    this.#isCareful = search.careful;
    return (this.#readsJson ? (this.#json ?? this.#browser) : this.#pages).search(search, reader);
  }

  options(search: Search, field: string): Promise<string[]> {
    return (this.#readsJson ? this.#browser : this.#pages).options(search, field);
  }

  turn(find: Finder, reader: Reader): Promise<View> {
    if (this.#readsJson) return this.#json ? this.#json.turn(find, reader) : this.#browser.turn(find);
    return this.#pages.turn(find, reader, this.#isCareful);
  }

  reopen(url: string): Promise<View> {
    return this.#pages.reopen(url);
  }

  async scroll(last: Finder, box?: Locator): Promise<View | undefined> {
    await this.#pages.show();
    return this.#browser.scroll(last, box);
  }

  visit(visit: Visit, reader: Reader): Promise<View> {
    return this.#pages.visit(visit, reader);
  }

  async click(find: Finder, on: View, expects: 'page' | 'file'): Promise<View> {
    const answer = on === this.#pages.visited ? documentOf(on) : undefined;
    const shown = answer ? await this.#browser.visit({ url: answer.url }, undefined, answer) : await this.#pages.show();
    return this.#browser.click(find, shown ?? on, expects);
  }

  async backToResults(): Promise<View> {
    return this.#pages.held ?? this.#browser.backToResults();
  }

  download(visit: Visit): Promise<Reply> {
    return this.#browser.download(visit);
  }

  async linger(view: View, patience: Patience): Promise<View | undefined> {
    return this.#isDrawn(view) ? this.#browser.linger(view, patience) : undefined;
  }

  highlight(view: View, elements: Element[]): Promise<void> {
    return this.#browser.highlight(view, elements);
  }

  showsObstacle(view: View): boolean {
    return this.#browser.showsObstacle(view);
  }

  async evidence(): Promise<Evidence> {
    await this.#pages.show().catch(() => undefined);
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

  #isDrawn(view: View): boolean {
    return !view.isReplayed && view !== this.#pages.held && view !== this.#pages.visited;
  }
}
