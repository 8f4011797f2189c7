import { setTimeout as sleep } from 'node:timers/promises';
import type { Element } from 'domhandler';
import { locateVisible } from '../../dom/locate.js';
import { textOf } from '../../dom/text.js';
import { NonRetryableError, RetryableError } from '../../model/errors.js';
import type { Route } from '../../gate/routes.js';
import type { Reply } from '../../model/http.js';
import { MOST_DOWNLOAD_BYTES } from '../../gate/transport.js';
import type { Evidence } from '../../model/finding.js';
import type { Locator } from '../../template/template.js';
import type { SessionEnvironment } from '../environment.js';
import { HttpClient } from '../http/client.js';
import { TemplateMismatchError } from '../../forms/naming.js';
import { checkPassing, refusalIn } from '../refusal.js';
import { FormReuse } from '../form-reuse.js';
import type { Finder, Patience, Reader, Search, Searched, Session, View, Visit } from '../session.js';
import { Context } from './context.js';
import { Entry } from './entry.js';
import { evidenceOf } from './evidence.js';
import { FormDriver } from './form.js';
import { Hands } from './hands.js';
import { Tab } from './tab.js';

const PERSON_MS = 15 * 60_000;
const FILE_WITHIN_MS = 3000;

/** How the last search went, for the short cut to compare its own way with. */
export interface Trail {
  /** The view whose document held the form. */
  formView: View;
  /** The form, filled in. */
  filled: View;
  /** What the submit alone set off. */
  submitted: View;
  hasAsked: boolean;
}

/** A session in a real browser: the results in one tab, and their detail pages in another. */
export class BrowserSession implements Session {
  readonly context: Context;
  readonly http: HttpClient;
  readonly hands: Hands;
  trail: Trail | undefined;
  readonly #environment: SessionEnvironment;
  readonly #main: Tab;
  readonly #side: Tab;
  readonly #entry: Entry;
  readonly #reuse: FormReuse;
  #active: Tab;
  /** The last view of the main tab that loaded a document. */
  #loaded: View | undefined;
  #windowsOfResults = 1;
  #hasEntered = false;

  constructor(environment: SessionEnvironment, route: Route) {
    this.#environment = environment;
    this.context = new Context(environment, route);
    this.http = new HttpClient(environment.gate, route, this.context);
    this.#active = this.#main = new Tab(this.context);
    this.#side = new Tab(this.context);
    this.hands = new Hands(this.#main, (view) => this.#vet(view, this.#main), environment.hooks);
    this.#entry = new Entry(environment, this.hands, (url, patienceMs) => this.open(url, { patienceMs }));
    this.#reuse = new FormReuse(environment.template.form);
  }

  /** Whether the browser has been to the site, so that the session has whatever cookies its scripts set. */
  get isAcquainted(): boolean {
    return this.#hasEntered || this.#side.view !== undefined;
  }

  mayFollow(url: string): boolean {
    return this.#environment.gate.inScope(url);
  }

  begin(signal: AbortSignal): void {
    this.context.signal = signal;
    this.context.steps.length = 0;
  }

  /** Opens an address in the main tab, with no sign-in or step. */
  async open(url: string, intent: Parameters<Tab['goto']>[1] = {}): Promise<View> {
    this.#reuse.forget();
    this.#windowsOfResults = 1;
    return this.#vet(await this.#main.goto(url, intent), this.#main);
  }

  async search(search: Search, reader: Reader): Promise<Searched> {
    const { form } = this.#environment.template;
    const old = this.#main.view;
    const isReused = old !== undefined && !old.isPopup && this.#reuse.allows(search, old.page);
    if (!isReused) await this.#enter(search.start);
    if (!form) return { view: this.hands.view };

    const [formView, before] = [this.#loaded!, this.hands.view];
    const driver = new FormDriver(this.hands, form);
    this.#main.forget();
    try {
      await driver.fill(search.settings);
      if (!isReused && form.submit !== 'none') await driver.checkSplits();
    } catch (error) {
      if (isReused && error instanceof TemplateMismatchError) return this.search({ ...search, careful: true }, reader);
      throw error;
    }
    const filled = this.hands.view;
    const submitted = await driver.submit();
    this.trail = { formView, filled, submitted, hasAsked: driver.hasAsked };
    for (const step of form.after) {
      // With nothing found there is often nothing to set, such as a page size.
      if (reader.digest(this.hands.view).hasRecords) await this.hands.step(step);
      else await this.hands.step({ ...step, optional: true });
    }
    const view = {
      ...this.hands.view,
      exchanges: [...new Set([filled, submitted, this.hands.view])].flatMap((each) =>
        each === before ? [] : each.exchanges,
      ),
    };
    if (view.json === undefined && view.exchanges.length === 0 && !isReused)
      Object.assign(view, { json: before.json, earlierJson: before.earlierJson });
    this.#windowsOfResults = this.#main.windows;
    this.#reuse.searched(search, view.page);
    return {
      view,
      before:
        this.#loaded === formView
          ? [before, driver.beforeLast ?? before, filled].filter((each) => each.page !== view.page)
          : [],
      isReused,
    };
  }

  async options({ start, settings }: Search, field: string): Promise<string[]> {
    const driver = new FormDriver(this.hands, this.#environment.template.form!);
    await this.#enter(start);
    await driver.fill(settings);
    const options = await driver.options(field);
    this.#reuse.searched({ start, settings, careful: false }, this.hands.view.page);
    return options;
  }

  async turn(find: Finder): Promise<View> {
    const element = this.#found(find, this.#main);
    this.#main.forget();
    const view = await this.hands.click(
      element,
      `clicking "${textOf(element) || element.attribs.value || element.name}" for more results`,
    );
    this.#windowsOfResults = this.#main.windows;
    this.#reuse.turned(view.exchanges.find(({ kind }) => kind === 'page')?.request.method === 'GET');
    return view;
  }

  reopen(url: string): Promise<View> {
    return this.open(url, { referer: this.#main.view?.page.url, follows: true });
  }

  /** The results have moved on without the browser, so the form in its tab is out of date. */
  forgetForm(): void {
    this.#reuse.forget();
  }

  async scroll(last: Finder, box?: Locator): Promise<View | undefined> {
    const tab = this.#main;
    const [container] = box ? locateVisible(tab.view!.page, box) : [];
    if (box && !container) throw new NonRetryableError(`\`scroll\` (${box}) matches nothing`);
    const from = last(tab.view!) ?? container ?? tab.view!.page.$('body')[0]!;
    let hasMoved = false;
    tab.forget();
    const view = await tab.act('scrolling', {}, async () => {
      hasMoved =
        (await tab.gesture(from, { kind: 'scroll', box: container && tab.numbersOf([container])[0] })).kind !==
        'at-end';
    });
    if (hasMoved) this.#reuse.turned(false);
    return hasMoved ? this.#vet(view, tab) : undefined;
  }

  async visit({ url, referer, validators }: Visit, _reader?: Reader, answer?: Reply): Promise<View> {
    const { login, before, start } = this.#environment.template;
    if (!this.#hasEntered && (login || before.length > 0)) await this.#enter(start[0]!);
    if (!this.#side.page && this.#main.view) await this.#shareStorage();
    return this.#vet(await this.#side.goto(url, { referer, validators, answer, follows: true }), this.#side);
  }

  async click(find: Finder, on: View, expects: 'page' | 'file'): Promise<View> {
    const tab = on.page.root === this.#side.view?.page.root ? this.#side : this.#main;
    const element = this.#found(find, tab);
    const windows = tab.windows;
    tab.forget();
    this.#reuse.forget();
    const view = await tab.click(element, `clicking "${textOf(element) || element.name}"`, {
      wantsFile: expects === 'file',
    });
    if (expects === 'page') return this.#vet(view, tab);
    for (let waitedMs = 0; !tab.file && waitedMs < FILE_WITHIN_MS; waitedMs += 50) await sleep(50);
    const file = tab.file;
    await tab.closeWindows(windows);
    return this.#vet({ ...view, file }, tab);
  }

  async backToResults(): Promise<View> {
    await this.#main.closeWindows(this.#windowsOfResults);
    return this.#main.act('looking at the results again', {}, async () => undefined);
  }

  async download({ url, referer }: Visit): Promise<Reply> {
    this.#environment.gate.checkScope(url);
    const headers = { accept: '*/*', ...(referer && { referer }) };
    const { reply } = await this.http.send(
      { url, method: 'GET', headers },
      { follows: true, mostBytes: MOST_DOWNLOAD_BYTES },
    );
    checkPassing(reply.url, reply.status);
    return reply;
  }

  async linger(_view: View, patience: Patience): Promise<View | undefined> {
    const view = await this.#active.linger(patience);
    return view && this.#vet(view, this.#active);
  }

  async highlight(_view: View, elements: Element[]): Promise<void> {
    await this.#active.highlight(elements);
  }

  showsObstacle(view: View): boolean {
    return this.#entry.showsObstacle(view.page);
  }

  evidence(): Promise<Evidence> {
    return evidenceOf(this.#active, this.context.steps, this.#environment.secrets);
  }

  async windowClosed(): Promise<void> {
    await this.#active.page
      ?.waitForEvent('close', { timeout: PERSON_MS, signal: this.context.signal })
      .catch(() => undefined);
  }

  async reset(): Promise<void> {
    this.#reuse.forget();
    this.#hasEntered = false;
    await Promise.all([this.#main.closeWindows(0), this.#side.closeWindows(0)]);
  }

  close(): Promise<void> {
    return this.context.close();
  }

  /** Throws if a view, from either engine, is a refusal or a server's error. */
  async check(view: View): Promise<View> {
    const refusal = refusalIn(view, this.#environment.template.blocked);
    if (refusal) throw await this.#environment.gate.block(view.page.url, refusal);
    checkPassing(view.page.url, view.status);
    return view;
  }

  async #enter(start: string): Promise<void> {
    await this.#entry.enter(start);
    this.#hasEntered = true;
    this.#reuse.opened(start, this.hands.view.page);
  }

  #found(find: Finder, tab: Tab): Element {
    const element = tab.view && find(tab.view);
    if (!element) throw new RetryableError('the page changed before it could be clicked');
    return element;
  }

  async #shareStorage(): Promise<void> {
    const tab = this.#main;
    const read = (): [string, [string, string][]] => [
      location.origin,
      Object.entries(sessionStorage) as [string, string][],
    ];
    const operation = await this.context.begin('opening a second tab', {});
    const storage = await this.context.guard(operation, async () => tab.page?.evaluate(read).catch(() => undefined));
    if (storage?.[1].length) this.context.sessionStorage = storage;
  }

  async #vet(first: View, tab: Tab): Promise<View> {
    const { headed, template } = this.#environment;
    let view = first;
    this.#active = tab;
    if (headed && refusalIn(view, template.blocked)) {
      this.#environment.notify(
        `${new URL(view.page.url).host} has stopped the run. Deal with it in the window, and the run goes on.`,
      );
      for (const until = Date.now() + PERSON_MS; refusalIn(view, template.blocked) && Date.now() < until && tab.page;) {
        view = await tab.act('waiting for a person', {}, () => sleep(500)).catch(() => view);
        this.context.signal.throwIfAborted();
      }
    }
    if (tab === this.#main && view.exchanges.some(({ kind }) => kind === 'page') && !view.file) this.#loaded = view;
    return this.check(view);
  }
}
