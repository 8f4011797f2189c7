import type { Shard } from '../model/source.js';
import type { Input, Setting } from '../model/task.js';
import type { InputTable } from '../template/input-table.js';
import type { FormField, Template } from '../template/template.js';
import { axisOf } from './axis.js';
import { digest } from './dispatcher.js';
import type { Dispatcher } from './dispatcher.js';
import { times } from './job.js';
import type { Plan } from './job.js';
import type { Scope } from './scope.js';

interface FieldValues {
  size: number;
  at(index: number): Input;
}

/** The values chosen for the first few fields. */
interface Choice {
  start: string;
  settings: Setting[];
  /** The row in use of each input file. */
  rows: Record<string, number>;
  /** Its place among all choices of that many fields. */
  serial: number;
  /** The share of all combinations that begin with it, if each value of a field has as many. */
  share: number;
}

const listed = (inputs: Input[]): FieldValues => ({ size: inputs.length, at: (index) => inputs[index] ?? '' });

function columnOf(table: InputTable, column: string): FieldValues {
  return { size: table.size, at: (index) => table.value(index, column) };
}

const distinct = (inputs: Input[]): Input[] => [
  ...new Map(inputs.map((input) => [JSON.stringify(input), input])).values(),
];

/** The query space of `start` and `form.fields`. It is walked, never built. */
export class Combinations {
  /** How many there are; unknown if the page supplies some field's values. */
  readonly count: number | undefined;
  /** Each option that `except` has left out, under the values of the fields above it. */
  readonly excepted: { start: string; settings: Setting[] }[] = [];
  readonly #dispatcher: Dispatcher;
  readonly #starts: string[];
  readonly #fields: FormField[];
  /** None for a field whose values come from the page. */
  readonly #values: (FieldValues | undefined)[];
  /** For each field read from the page, whether it ever had an option. */
  readonly #offered = new Map<string, boolean>();

  constructor(template: Template, today: string, dispatcher: Dispatcher) {
    this.#dispatcher = dispatcher;
    this.#starts = [...new Set(template.start)];
    this.#fields = template.form?.fields ?? [];
    this.#values = this.#fields.map(({ domain }) => {
      if (domain.kind === 'options') return undefined;
      if (domain.kind === 'list') return listed(distinct(domain.inputs));
      if (domain.kind === 'column') return columnOf(template.tables[domain.table]!, domain.column);
      const axis = axisOf(domain.scale, template.timezone, today);
      return { size: axis.size, at: (index) => axis.startOf(index) };
    });
    const sizes = new Map(
      this.#fields.map(({ domain }, at) => [domain.kind === 'column' ? domain.table : at, this.#values[at]?.size]),
    );
    const count = [...sizes.values()].reduce((product: number, size) => product * (size ?? NaN), this.#starts.length);
    this.count = Number.isNaN(count) ? undefined : count;
  }

  /** Runs `search` for each combination, or for each that belongs to `shard`. */
  *walk(search: (scope: Scope, share: number) => Plan<unknown>, shard?: Shard): Plan {
    const visit = ({ start, settings, serial, share }: Choice): Plan<unknown> | undefined => {
      // Shards may see a page's options differ in order or number, so only their names can decide.
      const shardNumber = (): number =>
        this.count ? serial : Number.parseInt(digest([start, settings]).slice(0, 8), 16);
      if (shard && shardNumber() % shard.count !== shard.index - 1) return undefined;
      return search({ start, fields: settings, cuts: {}, spent: [] }, share * (shard?.count ?? 1));
    };
    yield times(this.#starts.length, (serial) =>
      this.#descend(
        { start: this.#starts[serial] ?? '', settings: [], rows: {}, serial, share: 1 / this.#starts.length },
        visit,
      ),
    );
    for (const [name, offered] of this.#offered) {
      if (!offered) this.#dispatcher.gaps.push({ query: `the options of ${name}`, reason: 'the page offers none' });
    }
  }

  *#descend(choice: Choice, visit: (choice: Choice) => Plan<unknown> | undefined): Plan {
    const depth = choice.settings.length;
    const field = this.#fields[depth];
    if (!field) {
      const plan = visit(choice);
      if (plan) yield* plan;
      return;
    }
    const values = this.#values[depth] ?? listed(yield* this.#options(field, choice));
    const table = field.domain.kind === 'column' ? field.domain.table : undefined;
    const row = table === undefined ? undefined : choice.rows[table];
    const size = row === undefined ? values.size : 1;
    yield times(size, (index) => {
      const settings: Setting[] = [...choice.settings, [field.name, values.at(row ?? index)]];
      const rows = table === undefined ? choice.rows : { [table]: index, ...choice.rows };
      const serial = choice.serial * size + index;
      return this.#descend({ start: choice.start, settings, rows, serial, share: choice.share / size }, visit);
    });
  }

  /** A field below others may rightly be empty for some of their values, though not for all. */
  *#options({ name, domain }: FormField, { start, settings }: Choice): Plan<string[]> {
    const listing = yield* this.#dispatcher.options(
      start,
      settings,
      name,
      domain.kind === 'options' ? domain.except : [],
    );
    if (!listing) return [];
    const options = listing.wanted;
    for (const option of listing.excepted) this.excepted.push({ start, settings: [...settings, [name, option]] });
    const label = settings.length === 0 && this.#starts.length > 1 ? `${name} at ${start}` : name;
    this.#offered.set(label, options.length > 0 || this.#offered.get(label) === true);
    return options;
  }
}
