// `export` and `report` for each row of a file of variables.
import { resolve } from 'node:path';
import { UsageError } from '../model/halt.js';
import { tableOf } from '../output/table.js';
import { STDOUT, filesOf, isFile, isShareable } from '../output/targets.js';
import type { TemplateInput } from '../run/options.js';
import { fillOutput, targetsOf } from '../run/prepare.js';
import { loadTemplate, type LoadOptions } from '../template/load.js';
import type { Template } from '../template/template.js';
import {
  defaultOutput,
  forVariant,
  labelOf,
  variantsOf,
  type Variant,
  type VariantOptions,
} from '../template/variants.js';
import { exportStored, type ExportOptions } from './export.js';
import { report, type ReportOptions } from './report.js';

/** What came of one row. One that is refused, as when it has yet to be run, does not keep the others from their turn. */
export type RowOutcome<Result> = { label: string; vars: Record<string, string> } & (
  | { result: Result }
  | { error: UsageError }
);

interface RowWork<Result> {
  /** The outputs that no other row may write too. */
  own: string[];
  work(): Promise<Result>;
}

async function eachRow<Result>(
  input: TemplateInput,
  options: VariantOptions & LoadOptions,
  plan: (template: Template, variant: Variant<TemplateInput>) => RowWork<Result>,
): Promise<RowOutcome<Result>[]> {
  const taken = new Set<string>();
  const rows = [];
  for (const variant of variantsOf([input], options)) {
    const { vars } = variant;
    const template = await forVariant(variant, () => loadTemplate(input, { ...options, vars }));
    const row = plan(template, variant);
    for (const target of new Set(row.own.map((each) => (isFile(each) ? resolve(each) : each)))) {
      const shown = isFile(target) ? target : 'the same output';
      if (taken.has(target))
        throw new UsageError(
          `two rows of ${options.varsFile} would write ${shown}. Put a variable in the output's name`,
        );
      taken.add(target);
    }
    rows.push({ row, vars, label: labelOf(template.name, vars) });
  }
  const outcomes: RowOutcome<Result>[] = [];
  for (const { row, ...named } of rows) {
    try {
      outcomes.push({ ...named, result: await row.work() });
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      outcomes.push({ ...named, error });
    }
  }
  return outcomes;
}

export function exportAll(
  input: TemplateInput,
  options: ExportOptions & VariantOptions,
): Promise<RowOutcome<Awaited<ReturnType<typeof exportStored>>>[]> {
  const { what = 'records', out, env } = options;
  return eachRow(input, options, (template, { vars }) => {
    const table = tableOf(template, () => []);
    // Changes and queries have no key to merge them by.
    const isMerged = (target: string): boolean => (what === 'records' || what === 'all') && isShareable(table, target);
    const own = targetsOf(template, out, env, what === 'changes').filter(
      (target) => target !== STDOUT && !isMerged(target),
    );
    return {
      own: own.flatMap((target) => filesOf(table, target)),
      work: () => exportStored(input, { ...options, vars }),
    };
  });
}

export function reportAll(
  input: TemplateInput,
  options: ReportOptions & VariantOptions,
): Promise<RowOutcome<string>[]> {
  return eachRow(input, options, (template, variant) => {
    const out = options.out ?? defaultOutput(variant, '.html');
    return {
      own: [fillOutput(template, out, options.env)],
      work: () => report(input, { ...options, vars: variant.vars, out }),
    };
  });
}
