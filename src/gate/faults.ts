import { setTimeout as sleep } from 'node:timers/promises';

/** An attempt went wrong in a way that another may not: a reset, a timeout, a server error, a refusal. */
export class Setback extends Error {
  readonly url: string | undefined;
  readonly status: number | undefined;

  constructor(message: string, url?: string, status?: number) {
    super(message);
    this.url = url;
    this.status = status;
  }
}

/** The site could not give an answer that deepcrawl can use, and asking again will not help. */
export class DeadEnd extends Error {}

/** robots.txt or the scope rules an address out. */
export class OffLimits extends Error {
  readonly url: string;
  readonly by: 'robots' | 'scope';

  constructor(url: string, by: 'robots' | 'scope', reason: string) {
    super(reason);
    this.url = url;
    this.by = by;
  }
}

/** The proxy failed, not the site, so the task starts again on another at no cost to its retries. */
export class ProxyFault extends Error {}

const CERTIFICATE = /CERT|SELF_SIGNED|UNABLE_TO_VERIFY|UNABLE_TO_GET_ISSUER/;

/** A failed connection, from either engine, in words that say what to do about it. */
export function connectionFault(url: string, code: string): Setback | DeadEnd {
  if (/TOO_MANY_REDIRECTS/.test(code)) return new DeadEnd(`${url} redirects in a loop`);
  if (!CERTIFICATE.test(code)) return new Setback(`${url} did not load (${code})`, url);
  const advice =
    'If its chain is incomplete or its issuer is private, name a PEM file of the missing certificates in `ca`';
  return new DeadEnd(`the certificate of ${new URL(url).host} cannot be verified (${code}). ${advice}`);
}

/** Doubles with each failure, and is jittered so that sessions which failed together do not return together. */
export function backOffMs(failures: number): number {
  return Math.min(500 * 2 ** (failures - 1), 30_000) * (0.75 + Math.random() / 2);
}

export async function backOff(failures: number, signal?: AbortSignal): Promise<void> {
  await sleep(backOffMs(failures), undefined, { signal });
}
