/**
 * `blocked`, `unexpected` and `failed` are the run's status.
 * `disproved` means that a spot check caught a short cut out: the run's work is redone in the browser.
 */
export type HaltStatus = 'blocked' | 'unexpected' | 'failed' | 'disproved';

/** Stops a run, with a message written for the user. */
export class Halt extends Error {
  readonly status: HaltStatus;

  constructor(status: HaltStatus, message: string, options?: ErrorOptions) {
    super(message, options);
    this.status = status;
  }
}

/** A bad command line, template or input file: exit 2, before any request. The message names the place. */
export class UsageError extends Error {}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
