import type { Chance } from './chance.js';
import type { Design, Permit } from './design.js';
import type { FaultInjector } from './faults.js';
import type { Search } from './pages.js';

/** What a search finds. */
export interface Matches {
  /** Those within the cap, in the order shown. */
  rows: Permit[];
  isCut: boolean;
  /** As the site states it. */
  count: string | undefined;
}

const byDate = (a: Permit, b: Permit): number => a.issued.localeCompare(b.issued);

/** The database behind a simulated site, with the faults that are in its data and its search. */
export class Register {
  /** Every permit that was there for the whole run. */
  readonly lasting: Set<Permit>;
  /** Every permit that was ever there. */
  readonly all: Permit[];
  readonly cap: number;
  readonly #design: Design;
  readonly #chance: Chance;
  readonly #leavesOutEnd: boolean;
  readonly #isUnstable: boolean;
  readonly #ignoresField: boolean;
  #permits: Permit[];

  constructor(design: Design, faults: FaultInjector, chance: Chance) {
    const { search, order, cap } = design;
    const permits = design.permits.map((permit) => ({ ...permit }));
    const isDivided = search !== 'one query';
    this.#design = design;
    this.#chance = chance;
    if (isDivided && search !== 'prefix' && faults.strikes('site: blank values')) {
      const field = search.startsWith('range') ? 'issued' : 'district';
      for (const permit of chance.shuffled(permits).slice(0, chance.between(1, 3))) permit[field] = '';
    }
    if (permits.length > 1 && faults.strikes('site: shared key')) {
      const [first, second] = chance.shuffled(permits);
      second!.id = first!.id;
    }
    this.#leavesOutEnd = search.includes('range') && faults.strikes('site: range end left out');
    this.#isUnstable = design.pager !== 'none' && faults.strikes('site: unstable order');
    this.#ignoresField = isDivided && faults.strikes('site: field ignored');
    this.cap = faults.strikes('site: lower cap') ? Math.min(cap - 5, chance.pick([20, 25, 50, 100])) : cap;

    this.#permits = order === 'id' ? permits : chance.shuffled(permits);
    if (order.endsWith('first')) this.#permits.sort(byDate);
    if (order === 'newest first') this.#permits.reverse();
    this.all = [...permits];
    this.lasting = new Set(permits);
  }

  find(search: Search): Matches {
    const found = this.#permits.filter((permit) => this.#matches(permit, search));
    const rows = found.slice(0, this.cap);
    if (this.#design.order === 'sorted after the cut') rows.sort(byDate);
    if (this.#isUnstable) this.#swapNeighbours(rows);
    return { rows, isCut: found.length > rows.length, count: this.#countOf(found.length) };
  }

  /** Adds a permit that sorts and is found like `twin`. */
  addBefore(twin: Permit): void {
    const added = { ...twin, id: 'P-9999' };
    this.#permits.splice(this.#permits.indexOf(twin), 0, added);
    this.all.push(added);
  }

  delete(permit: Permit): void {
    this.#permits = this.#permits.filter((each) => each !== permit);
    this.lasting.delete(permit);
  }

  #matches(permit: Permit, { district, from, to, name }: Search): boolean {
    const { search } = this.#design;
    const ignoresRange = this.#ignoresField && search.startsWith('range');
    const ignoresRest = this.#ignoresField && !ignoresRange;
    const isBeforeEnd = this.#leavesOutEnd ? permit.issued < to : permit.issued <= to;
    const isInRange = (!from || permit.issued >= from) && (!to || (permit.issued !== '' && isBeforeEnd));
    const fitsRest = (!district || permit.district === district) && permit.name.startsWith(name);
    return (ignoresRange || isInRange) && (ignoresRest || fitsRest);
  }

  /** As a database does with rows that tie. */
  #swapNeighbours(rows: Permit[]): void {
    for (let at = 1; at < rows.length; at++)
      if (this.#chance.happens(0.3)) rows.splice(at - 1, 2, rows[at]!, rows[at - 1]!);
  }

  #countOf(count: number): string | undefined {
    const cap = this.cap;
    return {
      exact: String(count),
      approximate: `About ${Number(count.toPrecision(count < 100 ? 1 : 2))}`,
      'stops at the cap': String(Math.min(count, cap)),
      'over the cap': count > cap ? `${cap}+` : String(count),
      absent: undefined,
    }[this.#design.total];
  }
}
