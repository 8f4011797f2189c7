import type { Element } from 'domhandler';
import { textContent } from 'domutils';
import { locateVisible } from '../../dom/locate.js';
import { textOf } from '../../dom/text.js';
import { FormFiller } from '../../forms/filler.js';
import type { Route } from '../../gate/routes.js';
import {
  NonRetryableError,
  RetryableError,
  SignInNeededError,
  TemplateMismatchError,
  ValueNotKeptError,
  throwIfRetryable,
} from '../../model/errors.js';
import type { Evidence } from '../../model/finding.js';
import type { Validators } from '../../model/task.js';
import type { Reply } from '../../model/http.js';
import { asksForPassword, isSignedOut } from '../../read/signs.js';
import { isNewDocument, type Page, type PassedRows, type Patience } from '../../model/page.js';
import type { Purpose } from '../../read/digest.js';
import type { Locator } from '../../template/template.js';
import type { SessionEnvironment } from '../environment.js';
import { FormReuse } from '../form-reuse.js';
import { conditionalHeaders } from '../replies.js';
import { HttpClient } from '../http/client.js';
import { throwIfRefused } from '../replies.js';
import type { Directions, Finder, Search, SearchResult, Session, Visit } from '../session.js';
import type { Asset } from './assets.js';
import { SessionContext } from './context.js';
import { TabDriver } from './driver.js';
import { Entrance } from './entrance.js';
import { evidenceOf } from './evidence.js';
import { fileAfter } from './files.js';
import { scrollToFind, sweptPage } from './grid-sweep.js';
import { waitOutRefusal, waitUntilClosed } from './person.js';
import { sendForm } from './send-form.js';
import { Tab, type GotoOptions } from './tab.js';

/** The steps of a search that `SearchResult` leaves out. */
export interface SearchSteps {
  /** The page that loaded the form's document. */
  formDocument: Page;
  /** What the submit alone set off. */
  submitted: Page;
  /** Whether filling the form made requests. */
  hasRequested: boolean;
}

/** The browser itself has no use for a purpose. */
export type BrowserVisit = Omit<Visit, 'purpose'> & Partial<Visit>;

const nameOf = (element: Element): string => textOf(element) || element.attribs.value || element.name;

/** A session in a real browser: the results in one tab, and their detail pages in another. */
export class BrowserSession implements Session {
  readonly context: SessionContext;
  readonly http: HttpClient;
  readonly mainTab: Tab;
  readonly driver: TabDriver;
  readonly #sideTab: Tab;
  /** What that tab has shown. A page's second file is clicked after the first click has made a new snapshot. */
  readonly #sidePages = new WeakSet<Page['dom']['root']>();
  readonly #environment: SessionEnvironment;
  readonly #entrance: Entrance;
  readonly #reuse: FormReuse;
  #activeTab: Tab;
  /** The last page of the main tab that loaded a document. */
  #mainDocument: Page | undefined;
  /** How many windows the main tab had when it showed the results. */
  #resultWindows = 1;
  /** A click on the results has led a script to another address in the same document. */
  #hasChangedRoute = false;
  #hasEntered = false;

  constructor(environment: SessionEnvironment, route: Route) {
    this.#environment = environment;
    this.context = new SessionContext(environment, route);
    this.http = new HttpClient(environment.gate, route, this.context);
    this.mainTab = new Tab(this.context);
    this.#sideTab = new Tab(this.context);
    this.#activeTab = this.mainTab;
    this.driver = new TabDriver(this.mainTab, (page) => this.#accept(page, this.mainTab), environment.hooks);
    this.#entrance = new Entrance(environment, this.driver, (url, endlessAfterMs) =>
      this.open(url, { endlessAfterMs }),
    );
    this.#reuse = new FormReuse(environment.template.form);
  }

  /** Whether the browser has been to the site, so that the session has whatever cookies its scripts set. */
  get hasVisitedSite(): boolean {
    return this.#hasEntered || this.#sideTab.page !== undefined;
  }

  mayFollow(url: string): boolean {
    return this.#environment.gate.inScope(url);
  }

  begin(signal: AbortSignal): void {
    this.context.signal = signal;
    this.context.steps.length = 0;
  }

  /** Opens an address in the main tab, with no sign-in or step. */
  async open(url: string, options: GotoOptions = {}): Promise<Page> {
    this.#reuse.forget();
    this.#resultWindows = 1;
    this.#hasChangedRoute = false;
    return this.#accept(await this.mainTab.goto(url, options), this.mainTab);
  }

  async search(search: Search): Promise<SearchResult & { steps?: SearchSteps }> {
    const showing = this.mainTab.page;
    const isReused = showing !== undefined && !showing.isPopup && this.#reuse.allows(search, showing.dom);
    if (!isReused) await this.#enter(search.start);
    try {
      return await this.submitForm(search, isReused);
    } catch (error) {
      // What the last query left in the form may be in the way, as the end of a range is that lies before the new start.
      if (!isReused || !(error instanceof TemplateMismatchError || error instanceof ValueNotKeptError)) throw error;
      return this.search({ ...search, isFresh: true });
    }
  }

  /** The rest of a search, once the main tab shows its form. */
  async submitForm(search: Search, isReused = false): Promise<SearchResult & { steps?: SearchSteps }> {
    if (!search.form) return { page: this.driver.page };
    const formDocument = this.#mainDocument!;
    this.mainTab.beginStep();
    const sent = await sendForm(this.driver, search, isReused, (filler) => this.#submit(filler));
    const { result, submitted, hasRequested } = sent;
    this.#resultWindows = this.mainTab.windows;
    this.#reuse.searched(search, result.page.dom);
    this.#reuse.learn(sent.scripted);
    const isSameDocument = this.#mainDocument === formDocument;
    return { ...result, before: isSameDocument ? result.before : [], steps: { formDocument, submitted, hasRequested } };
  }

  async options(search: Search, field: string): Promise<string[]> {
    const filler = new FormFiller(this.driver, search.form!);
    await this.#enter(search.start);
    await filler.fill(search.settings);
    const options = await filler.options(field);
    this.#reuse.searched(search, this.driver.page.dom);
    this.#reuse.learn(filler.scripted);
    // A list that was opened may not have closed.
    if (this.driver.isInField) this.#reuse.forget();
    return options;
  }

  async turn(find: Finder): Promise<Page> {
    const element = this.#found(find, this.mainTab);
    this.mainTab.beginStep();
    const page = await this.driver.click(element, `clicking "${nameOf(element)}" for more results`);
    this.#resultWindows = this.mainTab.windows;
    this.#reuse.turned(page.exchanges.find(({ kind }) => kind === 'page')?.request.method === 'GET');
    return page;
  }

  reopen(url: string): Promise<Page> {
    return this.open(url, { referer: this.mainTab.page?.dom.url, follows: true });
  }

  /** The results have moved on without the browser, so the form in its tab is out of date. */
  forgetForm(): void {
    this.#reuse.forget();
  }

  async scroll(last: Finder, box?: Locator): Promise<Page | undefined> {
    const tab = this.mainTab;
    const { dom } = tab.page!;
    const [container] = box ? locateVisible(dom, box) : [];
    if (box && !container) throw new NonRetryableError(`\`scroll\` (${box}) matches nothing`);
    const from = last(tab.page!) ?? container ?? dom.$('body')[0]!;
    let hasMoved = false;
    tab.beginStep();
    const page = await tab.act('scrolling', {}, async () => {
      const effect = await tab.gesture(from, { kind: 'scroll', box: container && tab.numbersOf([container])[0] });
      hasMoved = effect.kind !== 'at-end';
    });
    if (!hasMoved) return undefined;
    this.#reuse.turned(false);
    return this.#accept(page, tab);
  }

  async sweep(page: Page, directions: Directions): Promise<Page | undefined> {
    const rows = this.#rowsToSweep(page);
    return rows ? sweptPage(this.driver, rows, directions) : undefined;
  }

  async passRows(page: Page, [first, ...rest]: Element[], rows: PassedRows): Promise<boolean> {
    const tab = this.mainTab;
    const frame = first && tab.frameOf(first);
    if (!frame || rest.some((each) => tab.frameOf(each) !== frame)) return false;
    const texts = [first, ...rest].map((element) => textContent(element));
    const before = page.passedRows?.count ?? 0;
    const gesture = { kind: 'pass', others: tab.numbersOf(rest), texts, before, rows } as const;
    return (await tab.look(() => tab.gesture(first, gesture))).kind === 'done';
  }

  /** `answer` is the page's reply, if that is in hand already. */
  async visit({ url, referer, validators, keepsFile }: BrowserVisit, answer?: Reply): Promise<Page> {
    await this.#enterIfNeeded();
    if (!this.#sideTab.browserPage && this.mainTab.page) await this.#shareStorage();
    const page = await this.#sideTab.goto(url, { referer, validators, keepsFile, answer, follows: true });
    return this.#accept(page, this.#sideTab);
  }

  async click(find: Finder, on: Page, expects: 'page' | 'file', purpose?: Purpose): Promise<Page> {
    const tab = this.#sidePages.has(on.dom.root) ? this.#sideTab : this.mainTab;
    const rows = tab === this.mainTab && tab.page && !find(tab.page) ? this.#rowsToSweep(tab.page) : undefined;
    if (rows) await scrollToFind(this.driver, rows, find);
    const element = this.#found(find, tab);
    const description = `clicking "${nameOf(element)}"`;
    tab.beginStep();
    this.#reuse.forget();
    if (expects === 'file') return this.#clickForFile(tab, element, description);
    if (tab === this.#sideTab) return this.#accept(await tab.click(element, description), tab);

    const referer = tab.page!.dom.url;
    const page = await tab.click(element, description, { divertsDocument: true });
    const answer = tab.divertedDocument;
    if (!answer) {
      this.#hasChangedRoute = !page.isPopup && page.dom.url !== referer;
      return this.#accept(page, tab);
    }
    await tab.undoClick();
    return this.visit({ url: answer.url, referer, purpose }, answer);
  }

  async backToResults(): Promise<Page> {
    const tab = this.mainTab;
    const goesBack = this.#hasChangedRoute;
    this.#hasChangedRoute = false;
    await tab.closeWindows(this.#resultWindows);
    return tab.act('returning to the results', {}, async () => goesBack && tab.goBack());
  }

  async download(url: string, referer?: string, validators?: Validators): Promise<Reply> {
    this.#environment.gate.checkScope(url);
    await this.#enterIfNeeded();
    const headers = { accept: '*/*', ...(referer && { referer }), ...conditionalHeaders(validators) };
    const { reply } = await this.http.send({ url, method: 'GET', headers }, { follows: true, isDownload: true });
    throwIfRetryable(reply.url, reply.status);
    return reply;
  }

  async waitForChange(_page: Page, patience: Patience): Promise<Page | undefined> {
    const changed = await this.#activeTab.waitForChange(patience);
    return changed && this.#accept(changed, this.#activeTab);
  }

  /** The scripts and style sheets of the page that is showing, but for those that are `known`. */
  assets(known: Set<string>): Promise<Asset[]> {
    return this.#activeTab.assets(known);
  }

  async highlight(elements: Element[]): Promise<void> {
    await this.#activeTab.highlight(elements);
  }

  showsObstacle(page: Page): boolean {
    return this.#entrance.showsObstacle(page);
  }

  evidence(): Promise<Evidence> {
    return evidenceOf(this.#activeTab, this.context.steps, this.#environment.secrets);
  }

  windowClosed(): Promise<void> {
    return waitUntilClosed(this.#activeTab, this.context.signal);
  }

  async reset(): Promise<void> {
    this.#reuse.forget();
    this.#hasEntered = false;
    await Promise.all([this.mainTab.closeWindows(0), this.#sideTab.closeWindows(0)]);
  }

  close(): Promise<void> {
    return this.context.close();
  }

  throwIfRefused(page: Page): Promise<void> {
    return throwIfRefused(page, this.#environment.template, this.#environment.gate);
  }

  async #enter(start: string): Promise<void> {
    await this.#entrance.enter(start);
    this.#hasEntered = true;
    this.#reuse.opened(start, this.driver.page.dom);
  }

  /** A session that has made no search still needs its sign-in and its `before` steps. */
  async #enterIfNeeded(): Promise<void> {
    const { login, before, start } = this.#environment.template;
    if (!this.#hasEntered && (login || before.length > 0)) await this.#enter(start[0]!);
  }

  /** A list can draw rows as it scrolls only if a script watches for that. */
  #rowsToSweep({ mayScroll }: Page): Locator | undefined {
    const { results } = this.#environment.template;
    return mayScroll && !results?.response && !results?.export ? results?.rows : undefined;
  }

  #found(find: Finder, tab: Tab): Element {
    const element = tab.page && find(tab.page);
    if (!element) throw new RetryableError('the page changed before it could be clicked');
    return element;
  }

  async #submit(filler: FormFiller): Promise<Page> {
    if (this.#environment.template.results?.export !== 'submit') return filler.submit();
    this.context.wantsFile = true;
    const page = await filler.submit().finally(() => (this.context.wantsFile = false));
    return { ...page, file: await fileAfter(page, this.mainTab) };
  }

  async #clickForFile(tab: Tab, element: Element, description: string): Promise<Page> {
    const { windows } = tab;
    const page = await tab.click(element, description, { wantsFile: true });
    const { login } = this.#environment.template;
    const isRefused = page.status === 401 || (isSignedOut(page, login) && asksForPassword(page.dom));
    const needsSignIn = login !== undefined && isRefused && !tab.file;
    const file = needsSignIn ? undefined : await fileAfter(page, tab);
    await tab.closeWindows(windows);
    const accepted = await this.#accept({ ...page, file }, tab);
    if (needsSignIn) throw new SignInNeededError(`${page.dom.url} asks for a sign-in`);
    return accepted;
  }

  async #shareStorage(): Promise<void> {
    const read = (): [string, [string, string][]] => [
      location.origin,
      Object.entries(sessionStorage) as [string, string][],
    ];
    const operation = await this.context.begin('opening a second tab', {});
    const storage = await this.context.guard(operation, async () =>
      this.mainTab.browserPage?.evaluate(read).catch(() => undefined),
    );
    if (storage?.[1].length) this.context.sessionStorage = storage;
  }

  /** Every page that an action brings comes through here. */
  async #accept(first: Page, tab: Tab): Promise<Page> {
    this.#activeTab = tab;
    const page = this.#environment.headed
      ? await waitOutRefusal(this.#environment, first, tab, this.context.signal)
      : first;
    if (tab === this.#sideTab) this.#sidePages.add(page.dom.root);
    if (tab === this.mainTab && isNewDocument(page) && !page.file) this.#mainDocument = page;
    await this.throwIfRefused(page);
    return page;
  }
}
