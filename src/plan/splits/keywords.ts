import type { Setting } from '../../model/task.js';
import type { Split } from '../../template/template.js';
import { Parallel } from '../job.js';
import type { Plan } from '../job.js';
import { Probing } from '../keywords/probing.js';
import { inputOf, textCut } from '../scope.js';
import type { Scope } from '../scope.js';
import type { SplitContext, Splitter, ParentQuery } from './splitter.js';

/** Words learned from the records so far. It proves nothing, and ends in an estimate. */
export class KeywordSplitter implements Splitter {
  readonly exhaustive = false;
  readonly wantsRows = true;
  readonly #split: Split & { kind: 'keywords' };
  readonly #context: SplitContext;

  constructor(split: Split & { kind: 'keywords' }, context: SplitContext) {
    this.#split = split;
    this.#context = context;
  }

  /** A word narrows what `fields` types in the same box. */
  settings(scope: Scope): Setting[] {
    const word = textCut(scope, this.#context.place);
    if (word === undefined) return [];
    const typed = inputOf(scope, this.#split.control);
    return [
      [this.#split.control, typeof typed === 'string' && /[\p{L}\p{N}]/u.test(typed) ? `${typed} ${word}` : word],
    ];
  }

  opens(scope: Scope): boolean {
    return this.#split.seeds.length > 0 && this.narrows(scope);
  }

  narrows(scope: Scope): boolean {
    return textCut(scope, this.#context.place) === undefined;
  }

  *divide(whole: ParentQuery): Plan<string | undefined> {
    const probing = new Probing(this.#split, whole, this.#context);
    yield new Parallel(probing);
    return probing.conclude();
  }
}
