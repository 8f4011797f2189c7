import { TextSet } from '../tables/text-set.js';

const PART_LENGTH = 10_000;

export type InputRow = Record<string, string>;

/** The distinct rows of an input file, in its order. They are packed, so that a million take little more room than their text. */
export class InputTable {
  /** Each is its values as JSON, one on a line. */
  readonly #rows = new TextSet();
  #columns: string[] = [];

  /** All the rows have the same columns. */
  constructor(rows: Iterable<InputRow>) {
    for (const row of rows) {
      if (this.size === 0) this.#columns = Object.keys(row);
      this.#rows.add(this.#columns.map((column) => JSON.stringify(row[column])).join('\n'));
    }
  }

  get size(): number {
    return this.#rows.size;
  }

  value(index: number, column: string): string {
    return JSON.parse(this.#rows.at(index).split('\n')[this.#columns.indexOf(column)]!) as string;
  }

  /** The JSON of a list of its rows, in small parts. */
  *json(): Generator<string> {
    const keys = this.#columns.map((column) => `${JSON.stringify(column)}:`);
    let part = '[';
    for (let index = 0; index < this.size; index++) {
      const values = this.#rows.at(index).split('\n');
      part += `${index > 0 ? ',' : ''}{${values.map((value, at) => keys[at] + value).join()}}`;
      if (part.length < PART_LENGTH) continue;
      yield part;
      part = '';
    }
    yield `${part}]`;
  }

  toJSON(): InputRow[] {
    return JSON.parse([...this.json()].join('')) as InputRow[];
  }
}

/** The text that `JSON.stringify` would give for these tables, in small parts. */
export function* jsonOfTables(tables: Record<string, InputTable>): Generator<string> {
  yield '{';
  for (const [at, [name, table]] of Object.entries(tables).entries()) {
    yield `${at > 0 ? ',' : ''}${JSON.stringify(name)}:`;
    yield* table.json();
  }
  yield '}';
}
