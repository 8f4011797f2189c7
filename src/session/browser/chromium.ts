import type { Browser, BrowserContext, BrowserContextOptions, CDPSession } from 'playwright';
import type { Gate } from '../../gate/gate.js';
import type { Template } from '../../template/template.js';
import { makeScratch, type Scratch } from '../../gate/scratch.js';
import { Interceptor, type Owner } from './interceptor.js';
import { launchBrowser } from './launch.js';
import { installBoxes } from './injected/boxes.js';
import { foldRows } from './injected/fold.js';
import { installPassed } from './injected/passed.js';
import { installPopups } from './injected/popups.js';
import { POLL_MARK, tapPage } from './injected/taps.js';
import { watchPage } from './injected/watch.js';
import { RequestRules } from './request-rules.js';

/** A browser context's side of the interceptor. */
export interface ContextOwner {
  /** The DevTools id of its context, once it has a page. */
  contextId?: string;
  /** Whether the frame is a page's top frame; undefined if the frame is not known to it. */
  frames: Map<string, boolean>;
  owner(frameId: string, isTopFrame: boolean): Owner;
}

/** One browser for all the sessions of a template. It starts when first needed, and again if it dies. */
export class Chromium {
  /** Paths that pages of this site keep open without end, and that are therefore not waited for. */
  readonly endlessPaths = new Set<string>();
  readonly rules: RequestRules;
  readonly #template: Template;
  readonly #gate: Gate;
  readonly #headed: boolean;
  readonly #traceDir: string | undefined;
  readonly #contextOwners = new Set<ContextOwner>();
  #running?: Promise<Browser>;
  #rawTraces?: Promise<Scratch>;
  #isClosed = false;

  constructor(template: Template, gate: Gate, headed: boolean, traceDir?: string) {
    this.#traceDir = traceDir;
    this.#template = template;
    this.#gate = gate;
    this.rules = new RequestRules(gate, template);
    this.#headed = headed;
  }

  async newContext(contextOwner: ContextOwner, options: BrowserContextOptions): Promise<BrowserContext> {
    if (this.#isClosed) throw new Error('the browser is closed');
    const browser = await (this.#running ??= this.#launch());
    const { locale, timezone: timezoneId } = this.#template;
    const viewport = this.#headed ? null : { width: 1280, height: 900 };
    const context = await browser.newContext({
      ...options,
      locale,
      timezoneId,
      viewport,
      userAgent: this.#gate.userAgent,
      serviceWorkers: 'block',
    });
    // Deadlines are kept by each operation, which does not count waits for the rate.
    context.setDefaultTimeout(0);
    this.#contextOwners.add(contextOwner);
    context.on('close', () => this.#contextOwners.delete(contextOwner));
    const tapped = `(${String(tapPage)})((${String(watchPage)})(), '${POLL_MARK}')`;
    const installed = [installBoxes, installPopups].map((install) => `(${String(install)})()`);
    installed.push(`(${String(installPassed)})(${String(foldRows)})`);
    await context.addInitScript([tapped, ...installed].join('; '));
    return context;
  }

  /** Playwright records secrets as they are typed, so a trace lies in this folder until it has been redacted. */
  async rawTraces(): Promise<string | undefined> {
    if (this.#traceDir) this.#rawTraces ??= makeScratch(this.#traceDir);
    return (await this.#rawTraces)?.folder;
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    const browser = await this.#running?.catch(() => undefined);
    await browser?.close();
    await (await this.#rawTraces)?.remove();
  }

  async #launch(): Promise<Browser> {
    const browser = await launchBrowser({
      headed: this.#headed,
      isProxied: this.#gate.routes.areProxied,
      userAgent: this.#gate.userAgent,
      tracesDir: await this.rawTraces(),
    });
    browser.on('disconnected', () => (this.#running = undefined));
    const cdp = await browser.newBrowserCDPSession();
    const interceptor = new Interceptor(cdp, this.#gate, this.rules, (frameId) => this.#ownerOf(cdp, frameId));
    await interceptor.start(this.#template, this.#headed);
    return browser;
  }

  async #ownerOf(cdp: CDPSession, frameId: string): Promise<Owner | undefined> {
    const known = (): ContextOwner | undefined => [...this.#contextOwners].find(({ frames }) => frames.has(frameId));
    // A new window, a worker or another site's frame is a target of its own.
    const target = known()
      ? undefined
      : await cdp.send('Target.getTargetInfo', { targetId: frameId }).catch(() => undefined);
    const inContext = [...this.#contextOwners].find(
      ({ contextId }) => target && contextId === target.targetInfo.browserContextId,
    );
    const contextOwner = known() ?? inContext;
    if (contextOwner)
      return contextOwner.owner(frameId, contextOwner.frames.get(frameId) ?? target?.targetInfo.type === 'page');
    // A frame inside one of those is nobody's, and still passes the gate.
    const [any] = this.#contextOwners;
    return any && { ...any.owner(frameId, false), operation: undefined };
  }
}
