import { readFileSync } from 'node:fs';
import { UsageError } from '../model/halt.js';
import { filesFolder, isWarc } from '../output/targets.js';
import { digestOf } from '../store/scope.js';
import { outputProblem } from '../template/checks.js';
import { loadHooks, type Hooks } from '../template/hooks.js';
import { loadTemplate } from '../template/load.js';
import { fieldsOf, hasDownload, type Template } from '../template/template.js';
import type { OutputOptions, TemplateInput } from './options.js';

/** A checked template, and where its records are to go. */
export interface Prepared {
  template: Template;
  hooks: Hooks | undefined;
  /** With variables and secrets in place. */
  targets: string[];
  filesDir: string;
  capture: boolean;
}

/** Fills `${name}`, the template's variables and `${env.*}` into outputs, and refuses any whose format is unknown. */
export function targetsOf(template: Template, given: string[], env = process.env): string[] {
  return given.map((written) => {
    const target = written.replace(/\$\{([^{}]+)\}/g, (_, name: string) => {
      const value = name.startsWith('env.')
        ? env[name.slice(4)]
        : (template.vars[name] ?? (name === 'name' ? template.name : undefined));
      if (!value)
        throw new UsageError(
          `the output ${written} needs ${name.replace('env.', 'the environment variable ')}, which is not set`,
        );
      return name.startsWith('env.') ? value : value.replace(/[\\/]|^\.+/g, '_');
    });
    if (outputProblem(target)) throw new UsageError(outputProblem(written)!);
    return target;
  });
}

export async function prepare(input: TemplateInput, options: OutputOptions): Promise<Prepared> {
  const template = await loadTemplate(input, options);
  const targets = targetsOf(template, options.out ?? template.output, options.env);
  return {
    template,
    hooks: await loadHooks(template),
    targets,
    filesDir: filesFolder(targets, template.name),
    capture: targets.some(isWarc),
  };
}

/** Equal for two templates that ask the same and read it alike. */
export function templateDigest(template: Template): string {
  const { pace: _p, proxies: _x, expect: _e, output: _o, keep: _k, places: _l, file: _f, hooks, ...rest } = template;
  return digestOf([rest, hooks && readFileSync(hooks, 'utf8')]);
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
