import type { Routes, Route } from '../gate/routes.js';
import type { Session, SessionFactory } from '../session/session.js';

/** Each idle session holds a browser context, so with many proxies only this many are kept beyond those at work. */
const SPARE_SESSIONS = 2;

export interface RoutedSession {
  session: Session;
  route: Route;
}

/** Lends out sessions, one to a task. */
export class SessionPool {
  readonly #factory: Pick<SessionFactory, 'open'>;
  readonly #routes: Routes;
  readonly #mostSessions: number;
  readonly #idle: RoutedSession[] = [];
  readonly #all = new Set<RoutedSession>();

  constructor(factory: Pick<SessionFactory, 'open'>, routes: Routes, concurrency: number) {
    this.#factory = factory;
    this.#routes = routes;
    this.#mostSessions = concurrency + SPARE_SESSIONS;
  }

  /** `any` takes whichever session is idle. `next proxy` takes the proxies in turn, and so does `new`, with no cookies. */
  async take(which: 'any' | 'next proxy' | 'new'): Promise<RoutedSession> {
    if (which === 'any' && this.#idle.length > 0) return this.#idle.pop()!;
    const route = await this.#routes.next();
    const at = which === 'new' ? -1 : this.#idle.findLastIndex((idle) => idle.route === route);
    if (at >= 0) return this.#idle.splice(at, 1)[0]!;
    const opened = { route, session: this.#factory.open(route) };
    this.#all.add(opened);
    return opened;
  }

  async release(lent: RoutedSession): Promise<void> {
    this.#idle.push(lent);
    if (this.#all.size > this.#mostSessions) await this.discard(this.#idle.shift()!);
  }

  async discard(lent: RoutedSession): Promise<void> {
    this.#all.delete(lent);
    await lent.session.close();
  }

  async close(): Promise<void> {
    await Promise.all([...this.#all].map((lent) => this.discard(lent)));
  }
}
