import type { Total } from '../model/finding.js';
import type { Promised } from '../model/source.js';
import type { QueryTask } from '../model/task.js';
import type { Scope } from './scope.js';

interface OpenCombination {
  /** Its share of all combinations. */
  share: number;
  total?: Total;
}

/** Adds up the totals that the site states for whole combinations, as they come in. It is for progress, and decides nothing. */
export class PromisedRows {
  readonly #open = new Map<Scope, OpenCombination>();
  readonly #ended = { rows: 0, share: 0, combinations: 0 };

  /** Call this only for a combination whose first query asks for all of it. */
  begin(scope: Scope, share: number): void {
    this.#open.set(scope, { share });
  }

  /** Takes in the total of a query, which may still be under way. */
  hear({ start, settings, parent, isAudit }: QueryTask, total: Total): void {
    if (parent !== undefined || isAudit) return;
    const asked = new Map(settings.map(([name, input]) => [name, String(input)]));
    for (const [scope, open] of this.#open) {
      const isItsQuery =
        scope.start === start && scope.fields.every(([name, input]) => asked.get(name) === String(input));
      if (isItsQuery) open.total = total;
    }
  }

  end(scope: Scope, share: number, rows: number): void {
    this.#open.delete(scope);
    this.#ended.rows += rows;
    this.#ended.share += share;
    this.#ended.combinations += 1;
  }

  sum(): Promised {
    const stated = [...this.#open.values()].filter(({ total }) => total);
    const has = (precision: Total['precision']): boolean => stated.some(({ total }) => total!.precision === precision);
    const loose = (['over', 'about'] as const).find(has);
    return {
      rows: stated.reduce((rows, { total }) => rows + total!.count, this.#ended.rows),
      endedRows: this.#ended.rows,
      share: stated.reduce((sum, { share }) => sum + share, this.#ended.share),
      combinations: this.#ended.combinations + stated.length,
      precision: loose ?? 'exact',
    };
  }
}
