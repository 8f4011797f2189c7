import picomatch from 'picomatch';
import { NonRetryableError, DisallowedError, RetryableError } from '../../model/errors.js';
import type { Gate } from '../../gate/gate.js';
import type { Template } from '../../template/template.js';
import type { Exchange } from '../session.js';
import type { Operation } from './operation.js';

const siteOf = (url: string): string => new URL(url).hostname.replace(/^[a-z][^.]*\.(?=.+\.)/, '');

/** What a template makes of the requests of a page: which it may make, and which matter if they fail. */
export class RequestRules {
  readonly #gate: Gate;
  readonly #template: Template;
  readonly #isSkipped: (address: string) => boolean;
  /** The hosts that the template's own addresses have redirected to. */
  readonly #landings = new Set<string>();

  constructor(gate: Gate, template: Template) {
    this.#gate = gate;
    this.#template = template;
    this.#isSkipped = picomatch(template.skip, { dot: true });
  }

  isSkipped({ origin, pathname, search }: URL): boolean {
    return [pathname, origin + pathname].some(
      (address) => this.#isSkipped(address) || this.#isSkipped(address + search),
    );
  }

  /** Whether it is the request that `results.response` names. */
  isWanted(url: string): boolean {
    const response = this.#template.results?.response;
    return response !== undefined && url.includes(response);
  }

  /** Whether the records may depend on a request, as they do not on a third party's counter. */
  isNeeded(url: string): boolean {
    return (
      this.#gate.inScope(url) ||
      this.isWanted(url) ||
      this.#template.start.some((start) => siteOf(start) === siteOf(url))
    );
  }

  /** Throws if a page is steering the tab out of scope. `earlier` are the pages that the action has asked for so far. */
  checkNavigation(url: string, { intent }: Operation, earlier: Exchange[]): void {
    const { hostname } = new URL(url);
    const isRedirect = earlier.length > 0 && earlier.every(({ status = 0 }) => status >= 300 && status < 400);
    if (intent.opens && !intent.follows && (earlier.length === 0 || isRedirect)) this.#landings.add(hostname);
    // A sign-in may lead through any host. Where a followed link ends is checked once it has arrived.
    const maySignIn = this.#template.login !== undefined && (!intent.follows || earlier.length > 0);
    if (!maySignIn && !this.#landings.has(hostname)) this.#gate.checkScope(url);
  }

  /** A page's own failure ends the action. That of one of its parts casts doubt on what it shows. */
  report(error: unknown, url: string, kind: Exchange['kind'], operation: Operation | undefined): void {
    if (!operation || (kind !== 'page' && !this.isNeeded(url))) return;
    if (kind === 'page') operation.fail(error);
    else if (error instanceof DisallowedError) operation.disallowed ??= error;
    else if (error instanceof RetryableError) operation.trouble ??= error;
    else if (error instanceof NonRetryableError && !this.isWanted(url))
      operation.trouble ??= new RetryableError(error.message, { url });
    else operation.fail(error);
  }
}
