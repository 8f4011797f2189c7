import type { Span } from '../scope.js';

export type Direction = 'up' | 'down';

/** A list counts as sorted when a shuffle would come out so less than once in e^14, about a million, times. */
const EVIDENCE = 14;

function runs(positions: number[], direction: Direction): boolean {
  const sign = direction === 'up' ? 1 : -1;
  return positions.every((position, at) => sign * (position - (positions[at - 1] ?? position)) >= 0);
}

/** The logarithm of how many distinct orders these sorted positions have. */
function evidenceOf(positions: number[]): number {
  let evidence = 0;
  let ties = 0;
  for (const [at, position] of positions.entries()) {
    ties = position === positions[at - 1] ? ties + 1 : 1;
    evidence += Math.log((at + 1) / ties);
  }
  return evidence;
}

/** What the run has learned of whether the site lists rows by the value being split. */
export class SortOrder {
  direction: Direction | undefined;
  #disproved = false;

  /** Takes in the rows of a capped query, and gives their direction if they can be relied on. */
  read(rows: (Span | undefined)[]): Direction | undefined {
    const positions = rows.flatMap((row) => row?.lo ?? []);
    if (this.#disproved || rows.length === 0 || positions.length < rows.length) return undefined;
    if (this.direction && !runs(positions, this.direction)) this.disprove();
    else if (!this.direction && evidenceOf(positions) >= EVIDENCE) {
      this.direction = (['up', 'down'] as const).find((direction) => runs(positions, direction));
    }
    return this.direction;
  }

  disprove(): void {
    this.#disproved = true;
    this.direction = undefined;
  }
}

/** Whether values drift along the list, as dates do with serial numbers. Such rows are no fair sample. */
export function drifts(positions: number[]): boolean {
  const half = Math.floor(positions.length / 2);
  let rises = 0;
  let falls = 0;
  for (let at = 0; at < half; at += 1) {
    const change = (positions[at + half] ?? 0) - (positions[at] ?? 0);
    if (change > 0) rises += 1;
    if (change < 0) falls += 1;
  }
  return Math.abs(rises - falls) > Math.max(0.7 * (rises + falls), 2.5 * Math.sqrt(rises + falls));
}
