/** Faults of one answer. Each may happen once, or every time that the same thing is asked. */
export const PASSING_FAULTS = [
  'list: server error',
  'list: notice',
  'list: false "nothing found"',
  'list: cut off',
  'list: search lost',
  'list: answer to the search before',
  'list: search not sent',
  'list: pager missing',
  'list: page before',
  'list: total missing',
  'list: column missing',
  'options: none',
  'options: some missing',
  'detail: server error',
  'detail: notice',
  'detail: not found',
  'detail: cut off',
  'detail: other record',
  'file: notice',
  'file: cut off',
] as const;

/** The register changes between two requests. */
export const CHANGES = ['row added', 'row deleted'] as const;

/** Faults of the whole site. */
export const SITE_FAULTS = [
  'site: blank values',
  'site: shared key',
  'site: range end left out',
  'site: unstable order',
  'site: field ignored',
  'site: lower cap',
] as const;

export type FaultKind = (typeof PASSING_FAULTS | typeof CHANGES | typeof SITE_FAULTS)[number];

export interface Fault {
  kind: FaultKind;
  /** Which of the run's occasions for such a fault it takes, from 0. */
  occasion: number;
  isLasting: boolean;
}

/** Counts a run's occasions for each kind of fault, and says when the chosen one strikes. */
export class FaultInjector {
  readonly occasions = new Map<FaultKind, number>();
  /** What was being asked when it first struck. */
  place: string | undefined;
  readonly #fault: Fault | undefined;

  constructor(fault?: Fault) {
    this.#fault = fault;
  }

  strikes(kind: FaultKind, place = 'site'): boolean {
    const occasion = this.occasions.get(kind) ?? 0;
    this.occasions.set(kind, occasion + 1);
    const fault = this.#fault;
    if (fault?.kind !== kind) return false;
    if (occasion === fault.occasion) this.place = place;
    return occasion === fault.occasion || (fault.isLasting && place === this.place);
  }
}
