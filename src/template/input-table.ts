import { TextSet } from '../tables/text-set.js';

export type InputRow = Record<string, string>;

/** The distinct rows of an input file, in its order. */
export interface InputTable extends Iterable<InputRow> {
  readonly length: number;
  at(index: number): InputRow | undefined;
}

/** Rows that all have the same columns, packed so that a million take little more room than their file. */
export class PackedTable implements InputTable {
  readonly #rows = new TextSet();
  #columns: string[] | undefined;

  constructor(rows: Iterable<InputRow>) {
    for (const row of rows) {
      this.#columns ??= Object.keys(row);
      this.#rows.add(JSON.stringify(Object.values(row)));
    }
  }

  get length(): number {
    return this.#rows.size;
  }

  at(index: number): InputRow | undefined {
    if (index < 0 || index >= this.length) return undefined;
    const values = JSON.parse(this.#rows.at(index)) as string[];
    return Object.fromEntries(this.#columns!.map((column, at) => [column, values[at]!]));
  }

  *[Symbol.iterator](): Iterator<InputRow> {
    for (let index = 0; index < this.length; index++) yield this.at(index)!;
  }

  toJSON(): InputRow[] {
    return [...this];
  }
}

/** The text that `JSON.stringify` would give for these tables, in small parts. */
export function* jsonOfTables(tables: Record<string, InputTable>): Generator<string> {
  yield '{';
  for (const [at, [name, table]] of Object.entries(tables).entries()) {
    yield `${at > 0 ? ',' : ''}${JSON.stringify(name)}:[`;
    let separator = '';
    for (const row of table) {
      yield separator + JSON.stringify(row);
      separator = ',';
    }
    yield ']';
  }
  yield '}';
}
