import { messageOf } from './halt.js';
import { VERSION } from './version.js';

/** Which request an error concerns. */
export interface RequestErrorOptions extends ErrorOptions {
  url?: string;
  status?: number;
}

/** An attempt went wrong in a way that another may not: a reset, a timeout, a server error, a refusal. */
export class RetryableError extends Error {
  readonly url: string | undefined;
  readonly status: number | undefined;

  constructor(message: string, options: RequestErrorOptions = {}) {
    super(message, options);
    this.url = options.url;
    this.status = options.status;
  }
}

/** The site could not give an answer that deepcrawl can use, and asking again will not help. */
export class NonRetryableError extends Error {}

/** robots.txt or the scope rules an address out. */
export class DisallowedError extends Error {
  readonly url: string;
  readonly by: 'robots' | 'scope';

  constructor(url: string, by: 'robots' | 'scope', reason: string) {
    super(reason);
    this.url = url;
    this.by = by;
  }
}

/** The proxy failed, not the site, so the task starts again on another at no cost to its retries. */
export class ProxyError extends Error {}

const CERTIFICATE = /CERT|SELF_SIGNED|UNABLE_TO_VERIFY|UNABLE_TO_GET_ISSUER/;

/** A failed connection, from either engine, in words that say what to do about it. */
export function connectionError(url: string, code: string, cause?: unknown): RetryableError | NonRetryableError {
  if (/TOO_MANY_REDIRECTS/.test(code)) return new NonRetryableError(`${url} redirects in a loop`, { cause });
  if (!CERTIFICATE.test(code)) return new RetryableError(`${url} did not load (${code})`, { url, cause });
  const advice =
    'If its chain is incomplete or its issuer is private, name a PEM file of the missing certificates in `ca`';
  return new NonRetryableError(`the certificate of ${new URL(url).host} cannot be verified (${code}). ${advice}`, {
    cause,
  });
}

/** The errors that only a mistake in the program raises. Node gives its own a `code`, such as for a bad address. */
export function isBug(error: unknown): error is Error {
  const isProgrammingError = [TypeError, ReferenceError, RangeError].some((kind) => error instanceof kind);
  return isProgrammingError && !('code' in (error as Error));
}

/** An error as a user should read it: its message, or for a bug what a report of it needs. */
export function describeError(error: unknown): string {
  if (!isBug(error)) return messageOf(error);
  return `This is a bug in deepcrawl ${VERSION}, and no fault of the site or the template. Please report it:\n${error.stack}`;
}
