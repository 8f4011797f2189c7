import type { QueryFinding } from '../../model/finding.js';
import { exactTotal } from '../cap.js';
import { digest } from '../dispatcher.js';
import { Sequence } from '../job.js';
import type { Job, Plan } from '../job.js';
import type { Tally } from '../tally.js';

/** Ends the descent whatever the site does. */
const MAX_LENGTH = 60;
/** From this length on, a capped prefix is suspect until one as long has had a whole answer. */
const SUSPECT_LENGTH = 4;

/** Asks a prefix with nonsense after it, and tells whether the site still found too many rows. */
export type NonsenseQuery = (prefix: string) => Plan<boolean>;

/** How many characters of a prefix the site heeds: none if it ignores the field, and a few if it cuts the text. */
export class Depth {
  heeded = MAX_LENGTH;
  /** Shorter prefixes may be refused for their length alone. */
  shortestAnswered = SUSPECT_LENGTH - 1;
  #longestAnswered = 0;
  readonly #answers = new WeakMap<Tally, string | number>();
  readonly #tests = new Map<number, Job>();

  answered(prefix: string): void {
    this.shortestAnswered = Math.min(this.shortestAnswered, prefix.length);
    this.#longestAnswered = Math.max(this.#longestAnswered, prefix.length);
  }

  /** Tests a capped prefix that answered as the shorter one did, or is suspiciously long. Each length is tested once. */
  *check(prefix: string, finding: QueryFinding, tally: Tally, control: NonsenseQuery): Plan {
    const answer = exactTotal(finding) ?? digest(finding.seen.map(({ key }) => key));
    this.#answers.set(tally, answer);
    const echoes = finding.rows > 0 && tally.parent !== undefined && this.#answers.get(tally.parent) === answer;
    if (prefix.length < this.#longestAnswered || !(echoes || prefix.length >= SUSPECT_LENGTH)) return;
    const test = this.#tests.get(prefix.length) ?? new Sequence(this.#measure(prefix, control));
    this.#tests.set(prefix.length, test);
    yield test;
  }

  *#measure(prefix: string, control: NonsenseQuery): Plan {
    for (let length = prefix.length; length >= this.#longestAnswered; length -= 1) {
      if (!(yield* control(prefix.slice(0, length)))) return;
      this.heeded = Math.min(this.heeded, length);
    }
  }
}
