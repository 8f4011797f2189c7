import type { Sighting } from '../model/finding.js';
import type { Gap } from '../model/source.js';
import type { Scope } from './scope.js';

const MOST_EMPTY_PARTS = 200;

/** What a finished query is known to lack. It passes to the query that it narrows. */
export class Losses {
  gaps: Gap[] = [];
  /** Rows that gaps and estimates already account for; Infinity if nobody knows how many. */
  explained = 0;
  /** Rows thought to be missing where a stop rule ended the work; unset where none did. */
  unseen: number | undefined;

  addGap(gap: Gap, missing = Infinity): void {
    this.gaps.push(gap);
    this.explained += missing;
  }

  addEstimate(unseen: number): void {
    this.unseen = (this.unseen ?? 0) + unseen;
    this.explained = Infinity;
  }

  absorb(other: Losses): void {
    for (const gap of other.gaps) this.gaps.push(gap);
    this.explained += other.explained;
    if (other.unseen !== undefined) this.unseen = (this.unseen ?? 0) + other.unseen;
  }
}

/** The distinct rows of one query and of all its parts. It is dropped, keys and all, once they have ended. */
export class Tally {
  readonly parent: Tally | undefined;
  losses = new Losses();
  /** Queries given out, at this level and below. */
  queries = 0;
  /** The parts that found nothing, at this level and below, to be asked again if the count falls short. */
  readonly emptyParts: Scope[] = [];
  /** Is told of every row that the parts show. */
  listener: ((rows: Sighting[]) => void) | undefined;
  /** Ends the parts' work early. */
  stopRule: (() => boolean) | undefined;
  /** The checking of its parts is left to the query above it. */
  checkedByParent = false;
  readonly #keys = new Set<string>();
  readonly #unclaimed = new Set<string>();
  #repeats = 0;
  #target: number | undefined;
  #reached = false;

  constructor(parent?: Tally) {
    this.parent = parent;
  }

  /** Distinct rows, and the repeats that a site really lists twice. */
  get held(): number {
    return this.#keys.size + this.#repeats;
  }

  /** Rows that a capped query showed and no part has. */
  get unclaimed(): number {
    return this.#unclaimed.size;
  }

  /** Repeats do not count here, since parts that overlap would count them twice. */
  get proven(): boolean {
    return this.#keys.size === this.#target;
  }

  /** The total was met and then passed, so it was out of date when work was cancelled for it. */
  get overshot(): boolean {
    return this.#reached && !this.proven;
  }

  /** A total that is safe to stop at. */
  get target(): number | undefined {
    return this.#target;
  }

  set target(total: number | undefined) {
    this.#target = total;
    this.#reached = false;
  }

  /** Whether further parts would add nothing that anyone waits for. */
  get enough(): boolean {
    return this.#reached || this.cancelled;
  }

  get cancelled(): boolean {
    return this.stopRule?.() === true || this.parent?.enough === true;
  }

  /** Takes in the rows of a capped query, which its parts must show again. */
  show(rows: Sighting[]): void {
    for (const { key } of rows) {
      if (!this.#keys.has(key)) this.#unclaimed.add(key);
      this.#keys.add(key);
    }
    this.#passOn(rows, 0);
  }

  /** Begins another division: the rows are kept, and those that the whole showed wait for a part once more. */
  restart(shown: Sighting[]): void {
    this.losses = new Losses();
    this.#repeats = 0;
    for (const { key } of shown) this.#unclaimed.add(key);
  }

  /** Takes back what would count twice when another tally reads the same rows. */
  discard(): void {
    this.losses = new Losses();
    this.claim([], -this.#repeats);
  }

  /** Takes in the rows of a part. */
  claim(rows: Sighting[], repeats = 0): void {
    for (const { key } of rows) {
      this.#keys.add(key);
      this.#unclaimed.delete(key);
    }
    this.#repeats += repeats;
    this.#passOn(rows, repeats);
  }

  noteEmpty(scope: Scope): void {
    if (this.emptyParts.length < MOST_EMPTY_PARTS) this.emptyParts.push(scope);
    this.parent?.noteEmpty(scope);
  }

  countQuery(): void {
    this.queries += 1;
    this.parent?.countQuery();
  }

  #passOn(rows: Sighting[], repeats: number): void {
    this.#reached ||= this.proven;
    this.listener?.(rows);
    this.parent?.claim(rows, repeats);
  }
}
