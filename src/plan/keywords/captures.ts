import { digest } from '../dispatcher.js';

/** Two capped answers that share more than this part of their rows only show what the ranking favours. */
const ALIKE = 0.2;
/** A record remembers this many of the capped answers that had it. The site's favourites are in nearly all. */
const REMEMBERED = 8;

interface Capture {
  /** The number of the answer that brought the record. */
  first: number;
  /** How many answers have had it independently of each other. */
  times: number;
  /** One of those was whole, so the record does not owe its place to the ranking. */
  isUnranked: boolean;
  cappedAnswers: number[];
}

/** Counts how often each record has been found independently. Many found only once mean many never found. */
export class Captures {
  /** Records that no whole answer has found independently. */
  rankedOnly = 0;
  /** The different whole answers. Once a cap has chosen rows, finding just one of those again does not count. */
  wholeAnswers = 0;
  longestAnswer = 0;
  #hasCapped = false;
  readonly #records = new Map<string, Capture>();
  readonly #answers = new Set<string>();
  /** How many records have been found so many times. */
  readonly #frequencies = new Map<number, number>();

  foundTimes(times: number): number {
    return this.#frequencies.get(times) ?? 0;
  }

  /** Takes in the keys of one answer. False if they are those of an earlier one, as with two forms of one word. */
  add(keys: string[], isCapped: boolean): boolean {
    const signature = digest(keys.toSorted());
    if (this.#answers.has(signature)) return false;
    const answer = this.#answers.add(signature).size;
    this.#hasCapped ||= isCapped;
    if (!isCapped && keys.length > (this.#hasCapped ? 1 : 0)) this.wholeAnswers += 1;
    this.longestAnswer = Math.max(this.longestAnswer, keys.length);

    const known = keys.flatMap((key) => this.#records.get(key) ?? []);
    // If the known rows all came in one answer, the word was learned from them, and was bound to find them again.
    const isIndependent = known.some(({ first }) => first !== known[0]!.first);
    const alike = isCapped ? answersAlike(known, keys.length) : new Set<number>();
    for (const record of known) {
      if (isIndependent && !record.cappedAnswers.some((other) => alike.has(other))) this.#count(record, isCapped);
      if (isCapped && record.cappedAnswers.length < REMEMBERED) record.cappedAnswers.push(answer);
    }
    for (const key of keys) {
      if (this.#records.has(key)) continue;
      const record = { first: answer, times: 0, isUnranked: false, cappedAnswers: isCapped ? [answer] : [] };
      this.#records.set(key, record);
      this.rankedOnly += 1;
      this.#count(record, isCapped);
    }
    return true;
  }

  #count(record: Capture, isCapped: boolean): void {
    if (record.times > 0) this.#frequencies.set(record.times, this.foundTimes(record.times) - 1);
    record.times += 1;
    this.#frequencies.set(record.times, this.foundTimes(record.times) + 1);
    if (isCapped || record.isUnranked) return;
    record.isUnranked = true;
    this.rankedOnly -= 1;
  }
}

/** The capped answers that had many of the records of an answer with so many `rows`. */
function answersAlike(records: Capture[], rows: number): Set<number> {
  const shared = new Map<number, number>();
  for (const { cappedAnswers } of records) {
    for (const answer of cappedAnswers) shared.set(answer, (shared.get(answer) ?? 0) + 1);
  }
  return new Set([...shared].flatMap(([answer, count]) => (count > ALIKE * rows ? answer : [])));
}
