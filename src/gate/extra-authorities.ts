import { rootCertificates } from 'node:tls';
import type { Route } from './routes.js';
import { connectTls, tlsOptionsFor } from './tls.js';

const HANDSHAKE_MS = 10_000;

async function isVouchedFor(url: URL, route: Route, ca: string[]): Promise<boolean> {
  // Only the chain is in question here. The name is checked when a request is sent.
  const options = { ...tlsOptionsFor(url, ca), rejectUnauthorized: false, checkServerIdentity: () => undefined };
  const socket = await connectTls(url, route, options, AbortSignal.timeout(HANDSHAKE_MS));
  const { authorized } = socket;
  socket.destroy();
  return authorized;
}

/**
 * Tells which origins only an extra certificate authority vouches for. Chromium cannot be given one short of changing
 * the system's store, so Node fetches from those origins for it. All others keep the browser's cache and WebSockets.
 */
export class ExtraAuthorities {
  readonly #ca: string[] | undefined;
  readonly #answers = new Map<string, Promise<boolean>>();

  constructor(ca: string[] | undefined) {
    this.#ca = ca;
  }

  get exist(): boolean {
    return this.#ca !== undefined;
  }

  /** It costs an origin one or two handshakes, and no request. */
  async areNeededFor(url: URL, route: Route): Promise<boolean> {
    if (!this.#ca || url.protocol !== 'https:') return false;
    const answer = this.#answers.get(url.origin) ?? this.#findOut(url, route, this.#ca);
    this.#answers.set(url.origin, answer);
    return answer;
  }

  async #findOut(url: URL, route: Route, ca: string[]): Promise<boolean> {
    try {
      return !(await isVouchedFor(url, route, [...rootCertificates])) && (await isVouchedFor(url, route, ca));
    } catch {
      // A site that is away must not be taken for one with a bad certificate, so Node's request tells what is wrong.
      this.#answers.delete(url.origin);
      return true;
    }
  }
}
