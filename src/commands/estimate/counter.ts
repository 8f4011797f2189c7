import type { QueryFinding } from '../../model/finding.js';
import type { Setting } from '../../model/task.js';
import { axisOf } from '../../plan/axis.js';
import { LATIN } from '../../plan/prefix/alphabet.js';
import { maxWidthOf } from '../../plan/range/range-state.js';
import { merged } from '../../plan/scope.js';
import { rangeSettings } from '../../template/range-fields.js';
import type { Split, Template } from '../../template/template.js';
import type { Spread } from './combinations.js';
import { sumOf } from './cost.js';
import type { Query, Sampler } from './sampler.js';

type SplitOf<Kind> = Split & { kind: Kind };

/** A window that is too full to count is tried again at this share of its width. */
const SHRINK = 1 / 6;
/** An empty window says little, so the next is at most this many times as wide. */
const MOST_GROWTH = 6;

export interface Count {
  records: number;
  /** Some query had more rows than could be counted. */
  isLowerBound: boolean;
  /** It was scaled up from some of a split's parts. */
  isSampled: boolean;
}

/** The number of rows of a query, if its beginning tells. */
function countIn({ total, end, rows, pagedToEnd, showsCappedSign }: QueryFinding): number | undefined {
  const isCountedAfterCut = end === 'capped' && total !== null && total.count <= rows && showsCappedSign;
  if (total && total.precision !== 'over' && !isCountedAfterCut) return Math.max(total.count, rows);
  return end === 'whole' && pagedToEnd ? rows : undefined;
}

/** Adds up counts, each so many times. */
export function totalOf(terms: [times: number, count: Count][]): Count {
  return {
    records: sumOf(terms.map(([times, { records }]) => times * records)),
    isLowerBound: terms.some(([, { isLowerBound }]) => isLowerBound),
    isSampled: terms.some(([times, { isSampled }]) => isSampled || times !== 1),
  };
}

/** Counts the records of one combination: by the site's total, by reading to the end, or from a sample of its parts. */
export class Counter {
  readonly #template: Template;
  readonly #today: string;
  readonly #sampler: Sampler;
  readonly #spread: Spread;

  constructor(template: Template, today: string, sampler: Sampler, spread: Spread) {
    this.#template = template;
    this.#today = today;
    this.#sampler = sampler;
    this.#spread = spread;
  }

  /** How many queries a split must make of any combination, since the site takes none that is wider. */
  leastParts(split: Split): number {
    if (split.kind === 'prefix') return Array.from(split.alphabet ?? LATIN).length ** (split.minLength ?? 0);
    if (split.kind !== 'range') return 1;
    const axis = axisOf(split.scale, this.#template.timezone, this.#today);
    return Math.ceil(axis.size / Math.min(axis.size, maxWidthOf(split, axis)));
  }

  /** A query with each range as wide as the template has it. */
  withRanges({ start, settings }: Query): Query {
    const ranges = (this.#template.form?.split ?? []).flatMap((split) => {
      if (split.kind !== 'range') return [];
      const axis = axisOf(split.scale, this.#template.timezone, this.#today);
      return rangeSettings(split, axis.startOf(0), axis.endOf(axis.size - 1));
    });
    return { start, settings: merged(settings, ranges) };
  }

  /** `splits` are those that have not yet narrowed the query, and `budget` is how many parts may be sampled. */
  async count(query: Query, splits: Split[], budget: number): Promise<Count> {
    const opener = splits.find((split) => this.leastParts(split) > 1);
    if (opener) return this.#countParts(query, opener, splits, budget);
    const seeded = splits.find((split) => split.kind === 'keywords' && split.seeds.length > 0);
    if (seeded?.kind === 'keywords') return this.#countSeeded(query, seeded);

    const finding = await this.#sampler.query(query);
    const records = countIn(finding);
    if (records !== undefined) return { records, isLowerBound: false, isSampled: false };
    const least = Math.max(finding.rows, finding.total?.count ?? 0);
    // Prefixes and words differ too much in their yield for a few of them to stand for the rest.
    const split = splits.find(({ kind }) => kind === 'range') ?? splits.find(({ kind }) => kind === 'options');
    if (!split || budget < 1) return { records: least, isLowerBound: true, isSampled: false };
    const parts = await this.#countParts(query, split, splits, budget);
    return { ...parts, records: Math.max(least, parts.records) };
  }

  async #countParts(query: Query, split: Split, splits: Split[], budget: number): Promise<Count> {
    const others = splits.filter((other) => other !== split);
    const parts = Math.max(1, budget);
    if (split.kind === 'range') return this.#countWindows(query, split, others, parts);
    const options =
      split.kind === 'options' ? await this.#sampler.options(query, split.control, split.except) : undefined;
    const size = options?.length ?? this.leastParts(split);
    const places = this.#spread.places(size, parts);
    const terms: [number, Count][] = [];
    for (const place of places) {
      const value = options?.[place] ?? prefixAt(split as SplitOf<'prefix'>, place);
      const part = narrowed(query, [[split.control, value]]);
      terms.push([size / places.length, await this.count(part, others, Math.floor(parts / places.length) - 1)]);
    }
    return totalOf(terms);
  }

  /** Counts one window in each of a few equal stretches of the range, each sized by the one before. */
  async #countWindows(query: Query, split: SplitOf<'range'>, others: Split[], budget: number): Promise<Count> {
    const axis = axisOf(split.scale, this.#template.timezone, this.#today);
    const stretches = Math.min(budget, axis.size);
    const terms: [number, Count][] = [];
    let width = axis.size;
    for (let stretch = 0; stretch < stretches; stretch += 1) {
      const first = Math.floor((stretch * axis.size) / stretches);
      const size = Math.floor(((stretch + 1) * axis.size) / stretches) - first;
      const countWindow = (steps: number): Promise<Count> => {
        const lo = first + this.#spread.place(size - steps + 1);
        const window = narrowed(query, rangeSettings(split, axis.startOf(lo), axis.endOf(lo + steps - 1)));
        return this.count(window, others, steps === 1 ? 1 : 0);
      };
      width = Math.min(width, size, maxWidthOf(split, axis));
      let count = await countWindow(width);
      while (count.isLowerBound && width > 1) {
        width = Math.ceil(width * SHRINK);
        count = await countWindow(width);
      }
      terms.push([size / width, count]);
      width = this.#nextWidth(width, count.records);
    }
    return totalOf(terms);
  }

  /** Without totals, a window should hold as many rows as can be counted with room to spare. */
  #nextWidth(width: number, rows: number): number {
    const uncounted = this.#sampler.findings.filter((finding) => countIn(finding) === undefined);
    if (uncounted.length === 0) return Infinity;
    const countable = Math.max(...uncounted.map((finding) => Math.max(finding.rows, finding.total?.count ?? 0)));
    if (countable === 0) return width;
    return Math.max(1, Math.round(width * Math.min(MOST_GROWTH, countable / 2 / Math.max(1, rows))));
  }

  /** The site may refuse the blank query, and then a seed's rows are all that is known. */
  async #countSeeded(query: Query, { control, seeds }: SplitOf<'keywords'>): Promise<Count> {
    const seed = await this.count(narrowed(query, [[control, seeds[0]!]]), [], 0);
    const blank = this.#template.results?.total && (await this.#sampler.audit(query));
    const records = blank?.total ? countIn(blank) : undefined;
    const isCounted = records !== undefined && records >= seed.records;
    return isCounted ? { records, isLowerBound: false, isSampled: false } : { ...seed, isLowerBound: true };
  }
}

const narrowed = ({ start, settings }: Query, more: Setting[]): Query => ({ start, settings: merged(settings, more) });

/** The prefix at this place among all of the shortest length. */
function prefixAt({ alphabet = LATIN, minLength = 0 }: SplitOf<'prefix'>, place: number): string {
  const letters = Array.from(alphabet);
  const letterAt = (at: number): string => letters[Math.floor(place / letters.length ** at) % letters.length]!;
  return Array.from({ length: minLength }, (_, at) => letterAt(minLength - 1 - at)).join('');
}
