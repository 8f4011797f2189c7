/** A reason not to believe a page. The run asks again, and `ifRepeated` says what it means to get the same once more. */
export interface Doubt {
  /** The name of the check that raised it, as docs/coverage.md lists it. */
  check: string;
  /** What is wrong, and what a user can do about it. */
  message: string;
  ifRepeated: 'gap' | 'accept';
}

/** A pure function of what has been seen. */
export type Check<Seen> = (seen: Seen) => Doubt | undefined;

export function doubtsOf<Seen>(checks: Check<Seen>[], seen: Seen): Doubt[] {
  return checks.flatMap((check) => check(seen) ?? []);
}

export function describeDoubt({ check, message }: Pick<Doubt, 'check' | 'message'>): string {
  return `${message} [${check}]`;
}
