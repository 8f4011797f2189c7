import { UsageError } from '../model/halt.js';
import { variablesOf, type LoadOptions } from './load.js';
import { readVarsFile } from './vars-file.js';

const LONGEST_SHOWN_VALUE = 40;

export interface VariantOptions extends Pick<LoadOptions, 'vars'> {
  /** A CSV or .xlsx file with a column for each variable. The work is done once for each row. */
  varsFile?: string;
}

/** A template with one set of variables. */
export interface Variant<Input> {
  input: Input;
  vars: Record<string, string>;
  /** The variables to which its row of the file gives a value, if there is a file. */
  ofRow?: string[];
}

/** Such as `court (county=Ash)`: what tells a run from those of the same template with other variables. */
export function labelOf(name: string, vars: Record<string, string> = {}): string {
  const shown = Object.entries(vars).map(([variable, value]) => {
    const line = value.replace(/[\s\p{Cc}]+/gu, ' ');
    // The two ends are where addresses differ.
    const half = LONGEST_SHOWN_VALUE / 2;
    return `${variable}=${line.length > LONGEST_SHOWN_VALUE ? `${line.slice(0, half)}…${line.slice(-half)}` : line}`;
  });
  return shown.length > 0 ? `${name} (${shown.join(', ')})` : name;
}

/** A default output for one row of a file, such as `out/${name}-${county}.jsonl`. */
export function defaultOutput({ ofRow }: Variant<unknown>, ending: string): string {
  return `out/\${name}${ofRow ? `-${ofRow.map((name) => `\${${name}}`).join('-')}` : ''}${ending}`;
}

function variantsOfOne<Input extends string | object>(
  input: Input,
  { vars = {}, varsFile }: VariantOptions,
  others: Input[],
): Variant<Input>[] {
  if (!varsFile && others.length === 0) return [{ input, vars }];
  const names = variablesOf(input);
  // Among several templates, each takes the variables that it knows.
  const given = Object.fromEntries(
    Object.entries(vars).filter(([name]) => others.length === 0 || names.includes(name)),
  );
  if (!varsFile) return [{ input, vars: given }];
  if (names.length === 0) throw new UsageError(`${varsFile}  the template has no variable for these rows to set`);
  const ofOthers = others.flatMap(variablesOf).filter((name) => !names.includes(name));
  const listed = readVarsFile(varsFile, names, [...Object.keys(given), ...ofOthers]);
  const rows = [...new Map(listed.map((row) => [JSON.stringify(row), row])).values()];
  if (rows.length === 0) throw new UsageError(`${varsFile}  the file has no rows, so nothing would be run`);
  return rows.map((row) => ({
    input,
    vars: { ...given, ...row },
    ofRow: Object.keys(row).filter((name) => row[name]),
  }));
}

/** Each of these templates, with each row of `varsFile` if there is one. */
export function variantsOf<Input extends string | object>(inputs: Input[], options: VariantOptions): Variant<Input>[] {
  const variants = inputs.flatMap((input, at) => variantsOfOne(input, options, inputs.toSpliced(at, 1)));
  const unused = Object.keys(options.vars ?? {}).find((name) => variants.every(({ vars }) => !(name in vars)));
  if (unused) throw new UsageError(`none of the templates has a variable called "${unused}"`);
  return variants;
}

/** Does some work for a variant. A refusal then says which row of the file it concerns. */
export async function forVariant<T>({ vars, ofRow }: Variant<unknown>, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (cause) {
    if (!ofRow || !(cause instanceof UsageError)) throw cause;
    throw new UsageError(labelOf(cause.message, vars), { cause });
  }
}
