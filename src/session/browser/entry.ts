import { existsSync } from 'node:fs';
import { findControls } from '../../detect/forms/controls.js';
import { locate } from '../../dom/locate.js';
import { RetryableError } from '../../model/errors.js';
import { Halt } from '../../model/halt.js';
import type { Snapshot } from '../../model/snapshot.js';
import type { Locator, Login } from '../../template/template.js';
import type { SessionEnvironment } from '../environment.js';
import { TemplateMismatchError, controlNamed } from '../../forms/naming.js';
import { checkFound } from '../refusal.js';
import type { View } from '../session.js';
import { clickTarget, type Hands } from './hands.js';

/** How long the start page is given to finish a request before it is taken to keep that one open for good. */
const STANDING_AFTER_MS = 10_000;

/** The sign may sit in a closed menu, so it need not be visible. */
export function isSignedIn(page: Snapshot, { signedIn }: Login): boolean {
  return locate(page, signedIn).length > 0;
}

export function asksForPassword(page: Snapshot): boolean {
  return findControls(page).some(
    ({ element, visible }) => visible && element.attribs.type?.toLowerCase() === 'password',
  );
}

/** The way in to a site: signing in, opening `start`, and the `before` steps. */
export class Entry {
  readonly #environment: SessionEnvironment;
  readonly #hands: Hands;
  readonly #open: (url: string, patienceMs?: number) => Promise<View>;
  /** The targets of `before` steps that went away once they were clicked. */
  readonly #obstacles = new Set<Locator>();
  #mayBeSignedIn: boolean;

  constructor(
    environment: SessionEnvironment,
    hands: Hands,
    open: (url: string, patienceMs?: number) => Promise<View>,
  ) {
    this.#environment = environment;
    this.#hands = hands;
    this.#open = open;
    this.#mayBeSignedIn = environment.signInFile !== undefined && existsSync(environment.signInFile);
  }

  showsObstacle(page: Snapshot): boolean {
    return [...this.#obstacles].some((target) => clickTarget(page, target));
  }

  /** Gives the view of the start page as it loaded, before any step. */
  async enter(start: string): Promise<View> {
    const { login, before, pace } = this.#environment.template;
    const open = (): Promise<View> => this.#open(start, Math.min(STANDING_AFTER_MS, pace.timeoutMs / 2));
    const view = login ? await this.#signedIn(login, start, open) : await open();
    checkFound(view);
    for (const step of before) {
      const target = step.kind === 'click' ? step.target : undefined;
      // A site may remember the answer, and not ask this session again.
      const isAnswered = target !== undefined && this.#obstacles.has(target);
      if (isAnswered && !clickTarget(this.#hands.view.page, target)) continue;
      if ((await this.#hands.step(step)) && target && !clickTarget(this.#hands.view.page, target))
        this.#obstacles.add(target);
    }
    return view;
  }

  async #showsSign(login: Login): Promise<boolean> {
    const { tab } = this.#hands;
    while (!isSignedIn(tab.view!.page, login))
      if (asksForPassword(tab.view!.page) ? !(await tab.linger('brief')) : !(await tab.linger('long'))) return false;
    return true;
  }

  async #signedIn(login: Login, start: string, open: () => Promise<View>): Promise<View> {
    const { signIns, template } = this.#environment;
    const isIn = async (): Promise<boolean> => {
      const view = await open().catch((error: unknown) => {
        if (error instanceof RetryableError && error.status === 403) return undefined;
        throw error;
      });
      return view !== undefined && this.#showsSign(login);
    };
    if (this.#mayBeSignedIn && (await isIn())) return this.#hands.view;
    if (login.fields.length === 0) {
      throw new Halt(
        'blocked',
        `there is no sign-in, or it has lapsed. Run \`deepcrawl login ${template.file ?? template.name}\` and sign in`,
      );
    }

    const attempt = signIns.last.then(async () => {
      if (signIns.refusal) throw signIns.refusal;
      const answer = await this.#submitPassword(login, new URL(login.url, start).href);
      const isWelcome = answer !== undefined && (await this.#showsSign(login));
      if (isWelcome && this.#hands.view.page.url === start) return;
      const isTurnedAway = !isWelcome && (answer === undefined || asksForPassword(this.#hands.view.page));
      if (!isWelcome && answer?.trouble && answer.trouble.status !== 403) throw answer.trouble;
      if (!isTurnedAway && (await isIn())) return;
      const reason = `the sign-in was refused, or \`signedIn\` (${login.signedIn}) is not on the page that follows. The password is not tried again`;
      // Stopping the host keeps further runs of this command, and other workers, from trying it too.
      throw (signIns.refusal = await this.#environment.gate.block(start, `${template.places.login}  ${reason}`));
    });
    signIns.last = attempt.catch(() => undefined);
    await attempt;
    this.#mayBeSignedIn = true;
    return this.#hands.view;
  }

  /** Gives nothing if the site answers the password with 403. */
  async #submitPassword({ fields, submit }: Login, url: string): Promise<View | undefined> {
    const names = fields.map(([name]) => name);
    checkFound(await this.#open(url));
    await this.#hands.fill(fields).catch((error: unknown) => {
      throw error instanceof TemplateMismatchError
        ? new Halt('unexpected', `${this.#environment.template.places.login}  ${error.message}`)
        : error;
    });
    const controls = names.map((name) => controlNamed(this.#hands.view.page, name, undefined, names));
    return this.#hands.submit(submit, controls).catch((error: unknown) => {
      if (error instanceof RetryableError && error.status === 403) return undefined;
      throw error;
    });
  }
}
