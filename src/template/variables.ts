import { didYouMean } from './nearest.js';
import type { Problem } from './problems.js';
import type { Path } from './source.js';

export type Environment = Record<string, string | undefined>;

const REFERENCE = /\$\{([\p{L}\p{N}_][\p{L}\p{N}_. -]*)\}/gu;
const LONGEST_VALUE = 1_000_000;

/** Keys whose values must be known to check a template, and so cannot stay sealed. */
const SETTINGS = new Set(
  `name locale timezone calendar encoding sheet min max step maxSpan format file column rate concurrency timeout retries cap maxPages maxDepth
   maxQueries minLength until maxDrop minRelevance order revisit sitemaps robots keep hosts ca hooks parallel`.split(
    /\s+/,
  ),
);
const OUTPUT_KEYS = new Set<unknown>(['output', 'changes']);
const USER_NAMED = new Set<unknown>(['fields', 'fill', 'headers', 'vars']);

/** Whether text holds `${NAME}`. A secret is no variable. */
export const holdsVariable = (text = ''): boolean =>
  [...text.matchAll(REFERENCE)].some(([, name]) => !name!.startsWith('env.'));

export interface Expansion {
  data: unknown;
  vars: Record<string, string>;
  /** Every variable that the template declares or uses. */
  names: Set<string>;
  /** Where each secret is first used. */
  secrets: Map<string, Path>;
  problems: Problem[];
}

/** Fills in `${NAME}` everywhere. `${env.NAME}` stays as it is, except in settings. */
export function expandVariables(data: unknown, given: Record<string, string>, env: Environment): Expansion {
  const declared = (data as { vars?: unknown }).vars;
  const expansion: Expansion = { data, vars: { ...given }, names: new Set(), secrets: new Map(), problems: [] };
  const { vars, names, secrets, problems } = expansion;

  function fill(text: string, path: Path): string {
    const keys = path.filter((key) => typeof key === 'string');
    const isSetting = SETTINGS.has(keys.at(-1) ?? '') && !USER_NAMED.has(keys.at(-2));
    const filled = text.replace(REFERENCE, (whole, name: string) => {
      if (name.startsWith('env.') || (name === 'value' && keys.includes('steps'))) return whole;
      if (name === 'name' && OUTPUT_KEYS.has(keys[0]) && !Object.hasOwn(vars, name)) return whole;
      names.add(name);
      if (Object.hasOwn(vars, name)) return vars[name]!;
      const hint = didYouMean(name, Object.keys(vars)) || ` Set it under \`vars\`, or with --var ${name}=VALUE.`;
      problems.push({ path, message: `no variable is called "${name}".${hint}` });
      return whole;
    });
    if (filled.length > LONGEST_VALUE)
      problems.push({ path, message: `this value is over ${LONGEST_VALUE} characters long` });
    if (filled.length > LONGEST_VALUE || keys[0] === 'vars')
      return filled.slice(0, filled.length > LONGEST_VALUE ? 0 : undefined);
    return filled.replace(/\$\{env\.(\w+)\}/g, (whole, name: string) => {
      if (isSetting && env[name] === undefined)
        problems.push({ path, message: `the environment variable ${name} is not set` });
      if (!isSetting && !secrets.has(name)) secrets.set(name, path);
      return isSetting ? (env[name] ?? whole) : whole;
    });
  }

  function walk(value: unknown, path: Path): unknown {
    if (typeof value === 'string') return fill(value, path);
    if (Array.isArray(value)) return value.map((item, at) => walk(item, [...path, at]));
    return Object.fromEntries(
      Object.entries(value as object).map(([key, inner]) => [key, walk(inner, [...path, key])]),
    );
  }

  for (const [name, value] of Object.entries(typeof declared === 'object' ? (declared ?? {}) : {})) {
    names.add(name);
    if (typeof value === 'string' && !Object.hasOwn(given, name)) vars[name] = fill(value, ['vars', name]);
  }
  expansion.data = walk(data, []);
  return expansion;
}
