import { messageOf } from './halt.js';
import type { FailedRequest, Page } from './page.js';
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

/** No reply came at all. */
export class ConnectionError extends RetryableError {}

/** The site could not give an answer that deepcrawl can use, and asking again will not help. */
export class NonRetryableError extends Error {}

/** The site has said that it does not take the query. */
export class RejectedError extends NonRetryableError {}

/** A form field does not hold its value, however that is set. */
export class ValueNotKeptError extends NonRetryableError {}

/** The site asked for a sign-in where a file should have come. */
export class SignInNeededError extends NonRetryableError {}

/** The session is no longer where the task needs it, as when it was signed out. The task starts again from the top. */
export class StaleSessionError extends Error {}

/** The page does not have what the template names. */
export class TemplateMismatchError extends Error {
  /** The form field that it concerns. */
  readonly field: string | undefined;
  /** The option that the field lacks, if the field itself is there. */
  readonly option: string | undefined;

  constructor(message: string, field?: string, option?: string) {
    super(message);
    this.field = field;
    this.option = option;
  }
}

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

export function failureError({ message, url, status }: FailedRequest): RetryableError {
  return new RetryableError(message, { url, status });
}

export function replyError({ url, body }: NonNullable<Page['errorReply']>): RetryableError {
  return new RetryableError(`${url} answered ${body}`, { url, status: 200 });
}

/** Throws for a status that another try may cure. */
export function throwIfRetryable(url: string, status: number): void {
  if (status >= 500 || [403, 407, 408, 429].includes(status))
    throw new RetryableError(`${url} answered ${status}`, { url, status });
}

const CERTIFICATE = /CERT|SELF_SIGNED|UNABLE_TO_VERIFY|UNABLE_TO_GET_ISSUER/;

/** A failed connection, from either engine, in words that say what to do about it. */
export function connectionError(url: string, code: string, cause?: unknown): RetryableError | NonRetryableError {
  if (/TOO_MANY_REDIRECTS/.test(code)) return new NonRetryableError(`${url} redirects in a loop`, { cause });
  if (!CERTIFICATE.test(code)) return new ConnectionError(`${url} did not load (${code})`, { url, cause });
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
