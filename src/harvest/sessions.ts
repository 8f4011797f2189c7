import type { Route } from '../gate/routes.js';
import { BrowserSession } from '../session/browser/browser-session.js';
import type { SessionEnvironment } from '../session/environment.js';
import type { Proofs } from '../session/short-cut/proofs.js';
import type { Session } from '../session/session.js';
import { ShortCutSession } from '../session/short-cut/short-cut-session.js';

/** Each idle session holds a browser context, so with many proxies only this many are kept beyond those at work. */
const SPARE_SESSIONS = 2;

export interface Seat {
  session: Session;
  route: Route;
}

/** Lends out sessions, one to a task. Tasks take the proxies in turn, and a signed-in session keeps its own. */
export class Sessions {
  readonly #environment: SessionEnvironment;
  readonly #proofs: Proofs | undefined;
  readonly #idle: Seat[] = [];
  readonly #all = new Set<Seat>();

  constructor(environment: SessionEnvironment, proofs: Proofs | undefined) {
    this.#environment = environment;
    this.#proofs = proofs;
  }

  async take(): Promise<Seat> {
    const { template, gate } = this.#environment;
    if (template.login && this.#idle.length > 0) return this.#idle.pop()!;
    const route = await gate.routes.next();
    const at = this.#idle.findLastIndex((seat) => seat.route === route);
    if (at >= 0) return this.#idle.splice(at, 1)[0]!;
    const browser = new BrowserSession(this.#environment, route);
    const seat = { route, session: this.#proofs ? new ShortCutSession(browser, this.#proofs, template) : browser };
    this.#all.add(seat);
    return seat;
  }

  async give(seat: Seat): Promise<void> {
    this.#idle.push(seat);
    if (this.#all.size > this.#environment.template.pace.concurrency + SPARE_SESSIONS)
      await this.drop(this.#idle.shift()!);
  }

  async drop(seat: Seat): Promise<void> {
    this.#all.delete(seat);
    await seat.session.close();
  }

  async close(): Promise<void> {
    await Promise.all([...this.#all].map((seat) => this.drop(seat)));
  }
}
