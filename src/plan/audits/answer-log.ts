import type { Total } from '../../model/finding.js';
import type { Scope } from '../scope.js';
import type { Answer } from '../splits/splitter.js';

/** Beyond this many, answers are only counted, so that a list of a million look-ups takes no more memory. */
const MOST_KEPT = 20_000;

/** A query that was read to its end, without its rows. */
export interface WholeAnswer {
  id: string;
  scope: Scope;
  rows: number;
  total: Total | null;
  /** How many records it gave. */
  held: number;
  /** Its markup broke off, and no total shows that its rows were all there. */
  mayBeCutOff: boolean;
}

/** The whole answers of a run, for the audits to go back to. */
export class AnswerLog {
  readonly answers: WholeAnswer[] = [];
  pages = 0;
  rows = 0;
  /** How many had rows, and how many of those an exact total. */
  withRows = 0;
  withTotal = 0;
  hasSeenClosingTags = false;
  /** One of the longest, with its rows. Of those, one that a split can narrow is preferred. */
  longest: Answer | undefined;
  readonly #canNarrow: (scope: Scope) => boolean;

  constructor(canNarrow: (scope: Scope) => boolean) {
    this.#canNarrow = canNarrow;
  }

  add(answer: Answer, held: number): void {
    const { id, scope, finding } = answer;
    const { rows, total, pages, hasClosingTags } = finding;
    const mayBeCutOff = hasClosingTags === false && total?.precision !== 'exact';
    this.hasSeenClosingTags ||= hasClosingTags === true;
    this.pages += pages;
    this.rows += rows;
    if (rows > 0) this.withRows += 1;
    if (rows > 0 && total?.precision === 'exact') this.withTotal += 1;
    const most = this.longest?.finding.rows ?? 0;
    if (rows > most || (rows === most && this.#canNarrow(scope))) this.longest = answer;
    if (!scope.tentative && this.answers.length < MOST_KEPT)
      this.answers.push({ id, scope, rows, total, held, mayBeCutOff });
  }

  /** Takes out the answers that pass `test`, since they are about to be asked again. */
  take(test: (answer: WholeAnswer) => boolean): WholeAnswer[] {
    const all = this.answers.splice(0);
    const taken: WholeAnswer[] = [];
    for (const answer of all) (test(answer) ? taken : this.answers).push(answer);
    return taken;
  }
}
