import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { UsageError } from '../model/halt.js';
import { filesFolder, isFile, isSqlite, isWarc } from '../output/targets.js';
import { registerVariables } from '../output/writer.js';
import { digestOf, digestOfText, variablesDigest } from '../store/scope.js';
import { outputProblem } from '../template/checks.js';
import { loadHooks, type Hooks } from '../template/hooks.js';
import { jsonOfTables } from '../template/input-table.js';
import { loadTemplate } from '../template/load.js';
import { fieldsOf, hasDownload, type Template } from '../template/template.js';
import { labelOf } from '../template/variants.js';
import type { OutputOptions, TemplateInput } from './options.js';

/** A checked template, and where its records are to go. */
export interface Prepared {
  template: Template;
  /** Its name, with the variables that it was given. */
  label: string;
  hooks: Hooks | undefined;
  /** With variables and secrets in place. */
  targets: string[];
  /** Likewise, for its changes. */
  changeTargets: string[];
  filesDir: string;
  capture: boolean;
}

/** Fills `${name}`, the template's variables and `${env.*}` into the name of an output. */
export function fillOutput(template: Template, written: string, env = process.env): string {
  return written.replace(/\$\{([^{}]+)\}/g, (_, name: string) => {
    const value = name.startsWith('env.')
      ? env[name.slice(4)]
      : (template.vars[name] ?? (name === 'name' ? template.name : undefined));
    if (!value)
      throw new UsageError(
        `the output ${written} needs ${name.replace('env.', 'the environment variable ')}, which is not set`,
      );
    return name.startsWith('env.') ? value : value.replace(/[\\/]|^\.+/g, '_');
  });
}

/** The outputs with their variables in place. Any whose format is unknown is refused. */
export function targetsOf(template: Template, given: string[], env = process.env, areOfChanges = false): string[] {
  return given.map((written) => {
    const target = fillOutput(template, written, env);
    if (outputProblem(target, areOfChanges)) throw new UsageError(outputProblem(written, areOfChanges)!);
    return target;
  });
}

/**
 * Files are named by key, and two counties may use the same keys. So where the output is a database that such runs can
 * share, each has a folder of its own inside the usual one, unless that is named after it already.
 */
function downloadsFolder(template: Template, targets: string[], given: Record<string, string> = {}): string {
  const { name, isNamedByVars } = template;
  const folder = filesFolder(targets, name);
  const first = targets.find(isFile);
  if (first && !isSqlite(first)) return folder;
  const vars = isNamedByVars ? {} : registerVariables(template, given);
  const marks = [...(isNamedByVars || template.extends ? [name] : []), ...Object.values(vars)];
  const words = `-${folder.replace(/[^\p{L}\p{N}]+/gu, '-')}-`;
  const isMarked = marks.every((mark) => words.includes(`-${mark.replace(/[^\p{L}\p{N}]+/gu, '-')}-`));
  if (isMarked) return folder;
  return `${folder}/${name}${Object.keys(vars).length > 0 ? `-${variablesDigest(vars).slice(0, 8)}` : ''}`;
}

export async function prepare(input: TemplateInput, options: OutputOptions): Promise<Prepared> {
  const template = await loadTemplate(input, options);
  const targets = targetsOf(template, options.out ?? template.output, options.env);
  return {
    template,
    label: labelOf(template.name, options.vars),
    hooks: await loadHooks(template),
    targets,
    changeTargets: targetsOf(template, options.changes ?? template.changes ?? [], options.env, true),
    filesDir: downloadsFolder(template, targets, options.vars),
    capture: targets.some(isWarc),
  };
}

/** Equal for two templates that ask the same and read it alike. */
export function templateDigest(template: Template): string {
  const { pace: _p, proxies: _x, expect: _e, output: _o, keep: _k, places: _l, file: _f, hooks, ...rest } = template;
  const { isNamedByVars: _n, extends: _b, changes: _c, ...asked } = rest;
  const results = rest.results && { ...rest.results, revisit: undefined, maxAgeMs: undefined };
  // The input files may be too large for one text, so their JSON takes the place of a mark, a row at a time.
  const mark = randomUUID();
  const json = JSON.stringify([
    { ...asked, results, archive: undefined, tables: mark },
    hooks && readFileSync(hooks, 'utf8'),
  ]);
  const [before, after] = json.split(`"${mark}"`);
  function* parts(): Generator<string> {
    yield before!;
    yield* jsonOfTables(template.tables);
    yield after!;
  }
  return digestOfText(parts());
}

/** Equal for two runs of which the later may carry on the earlier. */
export function fingerprintOf({ template, filesDir, capture }: Prepared): string {
  const downloads = Object.values(fieldsOf(template)).some(hasDownload);
  return `${templateDigest(template)} ${digestOf([downloads && filesDir, capture])}`;
}

export function todayIn({ timezone }: Template): string {
  return new Intl.DateTimeFormat('sv-SE', { timeZone: timezone }).format();
}

/** Where a run's date ranges begin. */
export function windowOf({ form }: Template, today: string): string {
  const scales = [...(form?.split ?? []), ...(form?.fields.map(({ domain }) => domain) ?? [])].flatMap((each) =>
    'scale' in each ? each.scale : [],
  );
  return scales.flatMap(({ unit, min }) => (unit === 'date' ? min.replace('today', today) : [])).join();
}
