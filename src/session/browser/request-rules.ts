import picomatch from 'picomatch';
import type { Response } from 'playwright';
import { NonRetryableError, DisallowedError, RetryableError } from '../../model/errors.js';
import type { Gate } from '../../gate/gate.js';
import type { Template } from '../../template/template.js';
import type { Exchange } from '../../model/page.js';
import type { Operation } from './operation.js';

const MOST_SCRIPTS = 10_000;

const siteOf = (url: string): string => new URL(url).hostname.replace(/^[a-z][^.]*\.(?=.+\.)/, '');

/** What a template makes of the requests of a page: which it may make, and which matter if they fail. */
export class RequestRules {
  readonly #gate: Gate;
  readonly #template: Template;
  readonly #isSkipped: (address: string) => boolean;
  /** The hosts that the template's own addresses have redirected to. */
  readonly #redirectHosts = new Set<string>();
  readonly #loadedScripts = new Set<string>();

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
  checkNavigation(url: string, { options }: Operation, earlier: Exchange[]): void {
    const { hostname } = new URL(url);
    const isRedirect = earlier.length > 0 && earlier.every(({ status = 0 }) => status >= 300 && status < 400);
    if (options.opens && !options.follows && (earlier.length === 0 || isRedirect)) this.#redirectHosts.add(hostname);
    // A sign-in may lead through any host. Where a followed link ends is checked once it has arrived.
    const maySignIn = this.#template.login !== undefined && (!options.follows || earlier.length > 0);
    if (!maySignIn && !this.#redirectHosts.has(hostname)) this.#gate.checkScope(url);
  }

  /** A page's own failure ends the action. That of one of its parts casts doubt on what it shows. */
  report(error: unknown, url: string, kind: Exchange['kind'], operation: Operation | undefined): void {
    if (!operation || (kind !== 'page' && !this.isNeeded(url))) return;
    // Without the response that holds the records there is no page to doubt.
    const isFatal = kind === 'page' || (error instanceof NonRetryableError && this.isWanted(url));
    if (isFatal) operation.fail(error);
    else if (error instanceof DisallowedError)
      operation.disallowed ??= { url: error.url, by: error.by, message: error.message };
    else if (error instanceof RetryableError)
      operation.failure ??= { url, status: error.status, message: error.message };
    else if (error instanceof NonRetryableError) operation.failure ??= { url, message: error.message };
    else operation.fail(error);
  }

  /** Tells an action of a reply that the browser has had. */
  noteResponse(response: Response, operation: Operation | undefined): void {
    const url = response.url();
    const status = response.status();
    const request = response.request();
    const type = request.resourceType();
    if (!operation || !/^https?:/.test(url)) return;
    if (type === 'document' && status === 200) {
      // The first request of a new window has no frame yet.
      const isPage = operation.exchanges.some((exchange) => exchange.kind === 'page' && exchange.request.url === url);
      if (isPage) operation.responses.add(response, 'page');
    } else if ((type === 'xhr' || type === 'fetch') && status === 200) {
      const isOwn = this.isNeeded(url) && operation.exchanges.some((exchange) => exchange.request.url === url);
      if (isOwn) operation.responses.add(response, 'data');
    } else if (type === 'script' && status < 400) {
      if (this.#loadedScripts.size < MOST_SCRIPTS) this.#loadedScripts.add(url);
      operation.responses.add(response, 'script');
    } else if (type === 'script' && (status >= 500 || this.#loadedScripts.has(url))) {
      // A script that is never found is part of how the site works. The status is left out: nothing was refused.
      this.report(new RetryableError(`${url} answered ${status}`, { url }), url, 'data', operation);
    }
  }
}
