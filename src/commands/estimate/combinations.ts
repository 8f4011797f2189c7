import type { Input, Setting } from '../../model/task.js';
import { axisOf } from '../../plan/axis.js';
import type { FormField, Template } from '../../template/template.js';
import type { Query, Sampler } from './sampler.js';

const GOLDEN_RATIO = (Math.sqrt(5) - 1) / 2;

/** Picks places that are spread over a list, and in step with no weekly or other cycle in it. */
export class Spread {
  #picks = 0;

  /** One place from each of `count` equal parts of `size` places, or all of them. */
  places(size: number, count: number): number[] {
    if (size <= count) return Array.from({ length: size }, (_, place) => place);
    return Array.from({ length: count }, (_, part) => {
      const first = Math.floor((part * size) / count);
      const next = Math.floor(((part + 1) * size) / count);
      return first + this.place(next - first);
    });
  }

  place(size: number): number {
    this.#picks += 1;
    return Math.floor(((this.#picks * GOLDEN_RATIO) % 1) * size);
  }
}

/** One combination of `start` and `form.fields`, which stands for `weight` of them. */
export interface Pick extends Query {
  weight: number;
}

interface PartialPick extends Pick {
  /** How many combinations may be picked that begin with it. */
  budget: number;
  /** The row in use of each input file. */
  rows: Record<string, number>;
}

interface Values {
  size: number;
  at(index: number): { input: Input; row?: PartialPick['rows'] };
}

export interface PickedCombinations {
  picks: Pick[];
  /** How many lists of options a run would read. */
  listings: number;
}

const listed = (inputs: Input[]): Values => ({ size: inputs.length, at: (index) => ({ input: inputs[index]! }) });

/** Picks a few of a template's combinations from across all of its lists. */
export class CombinationPicker {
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

  async pick(budget: number): Promise<PickedCombinations> {
    const starts = [...new Set(this.#template.start)];
    const all: PartialPick = { start: '', settings: [], weight: 1, budget, rows: {} };
    let picks = this.#branch(all, starts.length, (index) => ({ start: starts[index]! }));
    let listings = 0;
    for (const field of this.#template.form?.fields ?? []) {
      const longer: PartialPick[] = [];
      for (const pick of picks) {
        if (field.domain.kind === 'options') listings += pick.weight;
        const values = await this.#valuesOf(field, pick);
        const extend = (index: number): Partial<PartialPick> => {
          const { input, row } = values.at(index);
          const setting: Setting = [field.name, input];
          return { settings: [...pick.settings, setting], rows: { ...pick.rows, ...row } };
        };
        longer.push(...this.#branch(pick, values.size, extend));
      }
      picks = longer;
    }
    return { picks, listings };
  }

  #branch(pick: PartialPick, size: number, extend: (index: number) => Partial<PartialPick>): PartialPick[] {
    const places = this.#spread.places(size, pick.budget);
    const weight = (pick.weight * size) / places.length;
    const budget = Math.floor(pick.budget / places.length);
    return places.map((place) => ({ ...pick, weight, budget, ...extend(place) }));
  }

  async #valuesOf({ name, domain }: FormField, pick: PartialPick): Promise<Values> {
    if (domain.kind === 'options') return listed(await this.#sampler.options(pick, name, domain.except));
    if (domain.kind === 'list')
      return listed([...new Map(domain.inputs.map((input) => [String(input), input])).values()]);
    if (domain.kind === 'sequence') {
      const axis = axisOf(domain.scale, this.#template.timezone, this.#today);
      return { size: axis.size, at: (index) => ({ input: axis.startOf(index) }) };
    }
    const table = this.#template.tables[domain.table]!;
    const inUse = pick.rows[domain.table];
    return {
      size: inUse === undefined ? table.size : 1,
      at: (index) => ({ input: table.value(inUse ?? index, domain.column), row: { [domain.table]: inUse ?? index } }),
    };
  }
}
