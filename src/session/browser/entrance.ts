import { existsSync } from 'node:fs';
import { clickTarget, type PageDriver } from '../../forms/driver.js';
import { FormFiller, formFor, runStep } from '../../forms/filler.js';
import { NonRetryableError, RetryableError, TemplateMismatchError, failureError } from '../../model/errors.js';
import { Halt } from '../../model/halt.js';
import type { Page } from '../../model/page.js';
import { asksForPassword, isSignedIn, notFoundReason } from '../../read/signs.js';
import type { Locator, Login } from '../../template/template.js';
import type { SessionEnvironment } from '../environment.js';

/** How long the start page is given to finish a request before it is taken to keep that one open for good. */
const ENDLESS_AFTER_MS = 10_000;

type Open = (url: string, endlessAfterMs?: number) => Promise<Page>;

function throwIfNotFound(page: Page): void {
  const reason = notFoundReason(page);
  if (reason) throw new NonRetryableError(reason);
}

function ignoreForbidden(error: unknown): undefined {
  if (error instanceof RetryableError && error.status === 403) return undefined;
  throw error;
}

/** The way in to a site: signing in, opening `start`, and the `before` steps. */
export class Entrance {
  readonly #environment: SessionEnvironment;
  readonly #driver: PageDriver;
  readonly #open: Open;
  /** The targets of `before` steps that went away once they were clicked. */
  readonly #obstacles = new Set<Locator>();
  #mayBeSignedIn: boolean;

  constructor(environment: SessionEnvironment, driver: PageDriver, open: Open) {
    this.#environment = environment;
    this.#driver = driver;
    this.#open = open;
    this.#mayBeSignedIn = environment.signInFile !== undefined && existsSync(environment.signInFile);
  }

  showsObstacle({ dom }: Page): boolean {
    return [...this.#obstacles].some((target) => clickTarget(dom, target));
  }

  /** Leaves the tab on the start page, with the steps done. */
  async enter(start: string): Promise<void> {
    const { login, before } = this.#environment.template;
    await (login ? this.#openSignedIn(login, start) : this.#openStart(start));
    throwIfNotFound(this.#driver.page);
    for (const step of before) {
      const target = step.kind === 'click' ? step.target : undefined;
      const isShowing = (locator: Locator): boolean => clickTarget(this.#driver.page.dom, locator) !== undefined;
      // A site may remember the answer, and not ask this session again.
      if (target && this.#obstacles.has(target) && !isShowing(target)) continue;
      const wasDone = await runStep(this.#driver, step);
      if (target && wasDone && !isShowing(target)) this.#obstacles.add(target);
    }
  }

  #openStart(start: string): Promise<Page> {
    return this.#open(start, Math.min(ENDLESS_AFTER_MS, this.#environment.template.pace.timeoutMs / 2));
  }

  async #waitForSign(login: Login): Promise<boolean> {
    while (!isSignedIn(this.#driver.page.dom, login)) {
      const patience = asksForPassword(this.#driver.page.dom) ? 'brief' : 'long';
      if (!(await this.#driver.waitForChange(patience))) return false;
    }
    return true;
  }

  async #opensSignedIn(login: Login, start: string): Promise<boolean> {
    const page = await this.#openStart(start).catch(ignoreForbidden);
    return page !== undefined && this.#waitForSign(login);
  }

  async #openSignedIn(login: Login, start: string): Promise<void> {
    const { signIns, template } = this.#environment;
    if (this.#mayBeSignedIn && (await this.#opensSignedIn(login, start))) return;
    if (login.fields.length === 0) {
      const command = `deepcrawl login ${template.file ?? template.name}`;
      throw new Halt('blocked', `there is no sign-in, or it has lapsed. Run \`${command}\` and sign in`);
    }
    const attempt = signIns.last.then(() => this.#signIn(login, start));
    signIns.last = attempt.catch(() => undefined);
    await attempt;
    this.#mayBeSignedIn = true;
  }

  async #signIn(login: Login, start: string): Promise<void> {
    const { signIns, template, gate } = this.#environment;
    if (signIns.refusal) throw signIns.refusal;
    const answer = await this.#submitPassword(login, new URL(login.url, start).href);
    const showsSign = answer !== undefined && (await this.#waitForSign(login));
    if (showsSign && this.#driver.page.dom.url === start) return;
    if (!showsSign && answer?.failure && answer.failure.status !== 403) throw failureError(answer.failure);
    // The page that follows a sign-in may lack the sign, so only a 403 or a second password box is a sure refusal.
    const isRefused = !showsSign && (answer === undefined || asksForPassword(this.#driver.page.dom));
    if (!isRefused && (await this.#opensSignedIn(login, start))) return;
    const reason = `the sign-in was refused, or \`signedIn\` (${login.signedIn}) is not on the page that follows. The password is not tried again`;
    // Stopping the host keeps further runs of this command, and other workers, from trying it too.
    signIns.refusal = await gate.block(start, `${template.places.login}  ${reason}`);
    throw signIns.refusal;
  }

  /** A sign-in form often comes with status 403. */
  #showsFormDespite(error: unknown): boolean {
    return error instanceof RetryableError && error.status === 403 && asksForPassword(this.#driver.page.dom);
  }

  /** Gives nothing if the site answers the password with 403. */
  async #submitPassword({ fields, submit }: Login, url: string): Promise<Page | undefined> {
    const page = await this.#open(url).catch((error: unknown) => {
      if (!this.#showsFormDespite(error)) throw error;
      return this.#driver.page;
    });
    if (!asksForPassword(page.dom)) throwIfNotFound(page);
    const filler = new FormFiller(this.#driver, formFor(fields, { submit }));
    await filler.fill(fields).catch((cause: unknown) => {
      if (!(cause instanceof TemplateMismatchError)) throw cause;
      throw new Halt('unexpected', `${this.#environment.template.places.login}  ${cause.message}`, { cause });
    });
    return filler.submit().catch(ignoreForbidden);
  }
}
