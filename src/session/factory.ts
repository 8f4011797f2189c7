import type { Gate } from '../gate/gate.js';
import type { Route } from '../gate/routes.js';
import type { HarvestSettings } from '../model/settings.js';
import { digestOf } from '../read/digest.js';
import type { PageReader } from '../read/reader.js';
import type { Hooks } from '../template/hooks.js';
import type { Secrets } from '../template/secrets.js';
import { BrowserSession } from './browser/browser-session.js';
import { Chromium } from './browser/chromium.js';
import type { SessionEnvironment } from './environment.js';
import { HttpSessions } from './http/http-session.js';
import { FrugalSession } from './needless/frugal-session.js';
import { RequestProofs } from './needless/request-proofs.js';
import type { Session, SessionFactory } from './session.js';
import type { DigestOf } from './short-cut/proof.js';
import { Proofs, reasonAgainst, reasonForAllRequests } from './short-cut/proofs.js';
import { ShortCutSession } from './short-cut/short-cut-session.js';

export interface SessionOptions {
  secrets: Secrets;
  hooks?: Hooks;
  settings: HarvestSettings;
  notify?: (message: string) => void;
}

export function environmentOf({ secrets, hooks, settings, notify }: SessionOptions, gate: Gate): SessionEnvironment {
  const { template } = secrets;
  return {
    ...settings,
    template,
    secrets,
    hooks,
    gate,
    chromium: new Chromium(template, gate, settings.headed, settings.traceDir),
    signIns: { last: Promise.resolve() },
    notify: notify ?? (() => undefined),
  };
}

/** Sessions in one Chromium, wrapped in the short cut where the settings and the pace allow it. */
class ChromiumSessions implements SessionFactory {
  readonly #environment: SessionEnvironment;
  readonly #proofs: Proofs | undefined;
  readonly #requestProofs: RequestProofs | undefined;
  readonly #reasonAgainst: string | undefined;

  constructor(options: SessionOptions, gate: Gate, reader: PageReader) {
    const { template } = options.secrets;
    this.#environment = environmentOf(options, gate);
    this.#reasonAgainst = reasonAgainst(template, options.settings);
    const digest: DigestOf = (page, purpose) => digestOf(reader, page, purpose);
    if (!this.#reasonAgainst) this.#proofs = new Proofs(template, digest);
    if (!reasonForAllRequests(options.settings)) this.#requestProofs = new RequestProofs(template, digest);
  }

  open(route: Route): Session {
    const browser = this.#requestProofs
      ? new FrugalSession(this.#environment, route, this.#requestProofs, (step) => this.#proofs?.mayTake(step) ?? false)
      : new BrowserSession(this.#environment, route);
    return this.#proofs ? new ShortCutSession(browser, this.#proofs, this.#environment.template) : browser;
  }

  openPlain(route: Route): Session {
    return new BrowserSession(this.#environment, route);
  }

  shortCuts(): Record<string, string> {
    const steps = this.#proofs?.verdicts ?? { all: `browser: ${this.#reasonAgainst}` };
    return { ...steps, ...this.#environment.secrets.redact(this.#requestProofs?.verdicts) };
  }

  close(): Promise<void> {
    return this.#environment.chromium.close();
  }
}

export function sessionsFor(options: SessionOptions, gate: Gate, reader: PageReader): SessionFactory {
  const { secrets, settings } = options;
  return settings.engine === 'http' ? new HttpSessions(secrets, gate) : new ChromiumSessions(options, gate, reader);
}
