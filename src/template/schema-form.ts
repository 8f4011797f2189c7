import * as z from 'zod';
import type { Input } from '../model/task.js';
import { calendar, count, encoding, filledText, flag, map, present, refuse, share, some, text } from './scalars.js';
import { readScale, readSpan } from './scale.js';
import type { Domain, Form, FormField, Split, Step, Widget } from './template.js';

export const locator = filledText.describe('CSS, text=... or xpath=...');

export const fills: z.ZodType<[string, Input][]> = z
  .record(z.string(), z.union([text, z.array(text)]))
  .transform((fields) => Object.entries(fields));

const step = map({
  click: locator.optional(),
  fill: fills.optional(),
  press: filledText.optional(),
  wait: locator.optional(),
  goto: filledText.optional(),
  hook: filledText.optional(),
  optional: flag.default(false).describe('Its target may be absent.'),
}).transform((given, context): Step => {
  const { click, fill, press, wait, goto, hook, optional } = given;
  if (present(given, ['click', 'fill', 'press', 'wait', 'goto', 'hook']).length !== 1) {
    return refuse(context, 'must have exactly one of click, fill, press, wait, goto and hook');
  }
  if (fill) return { kind: 'fill', fields: fill, optional };
  if (press) return { kind: 'press', key: press, optional };
  if (goto) return { kind: 'goto', url: goto, optional };
  if (hook) return { kind: 'hook', name: hook, optional };
  return { kind: click ? 'click' : 'wait', target: (click ?? wait)!, optional };
});

export const steps = some(step).default([]);

type Values = Omit<FormField, 'name'>;

const CONTROL: Widget = { kind: 'control' };
const listed = (inputs: Input[]): Domain => ({ kind: 'list', inputs: [...new Set(inputs)] });

function columnOf(file: string, column: string, { encoding, sheet }: { encoding?: string; sheet?: string }): Domain {
  const table = sheet ? `${file}#${sheet}` : file;
  return { kind: 'column', table, column, ...(encoding && { encoding }), ...(sheet && { file, sheet }) };
}

/** The keys that may stand beside each kind of value. */
const COMPANIONS: Record<string, string[]> = {
  together: [],
  each: ['except', 'open'],
  min: ['max', 'step', 'format', 'calendar', 'pick', 'steps'],
  file: ['column', 'encoding', 'sheet', 'pick', 'steps'],
  value: ['pick', 'steps'],
};

const valueMap = map({
  together: z.array(text).optional().describe('Picks all of these in one query.'),
  each: locator.optional().describe('`option`, or a locator of things to click: one query for each.'),
  except: some(text).optional(),
  open: locator.optional().describe('What to click to show the things that `each` matches.'),
  min: filledText.optional(),
  max: filledText.optional(),
  step: filledText.optional(),
  format: filledText.optional(),
  calendar: calendar.optional(),
  file: filledText.optional().describe('A CSV or .xlsx file, or a list, beside the template: one query for each row.'),
  column: filledText.optional(),
  encoding: encoding.optional().describe('Of a file that is not UTF-8, such as windows-1252 or gbk.'),
  sheet: filledText.optional().describe('Of a workbook in which several would fit.'),
  value: some(text).optional(),
  pick: locator.optional().describe('The suggestions that appear once the value is typed.'),
  steps: some(step).optional().describe('Steps that set the value, which they see as ${value}.'),
}).transform((given, context): Values => {
  const [kind] = present(given, ['together', 'each', 'min', 'file', 'value']);
  if (!kind) return refuse(context, 'must have one of together, each, min, file and value');
  const stray = Object.keys(given).find((key) => key !== kind && !COMPANIONS[kind]!.includes(key));
  if (stray) return refuse(context, `cannot stand beside \`${kind}\``, stray);
  if (given.pick && given.steps) return refuse(context, 'cannot stand beside `pick`', 'steps');
  const each = given.each?.replace(/^option$/i, 'option');
  const { together, except = [], open, file, column = '', value, pick } = given;
  const widget: Widget = pick
    ? { kind: 'suggest', pick }
    : given.steps
      ? { kind: 'steps', steps: given.steps }
      : CONTROL;
  if (together) return { domain: listed([together]), widget };
  if (each === 'option' && open) return refuse(context, 'goes with `each: LOCATOR`, not `each: option`', 'open');
  if (each)
    return { domain: { kind: 'options', except }, widget: each === 'option' ? widget : { kind: 'links', each, open } };
  if (file) return { domain: columnOf(file, column, given), widget };
  if (value) return value.length > 0 ? { domain: listed(value), widget } : refuse(context, 'is empty', 'value');
  return { domain: { kind: 'sequence', scale: readScale(given, context) }, widget };
});

const values = z.union([
  z
    .array(text)
    .min(1, 'is an empty list, so nothing would be asked')
    .transform((inputs): Values => ({ domain: listed(inputs), widget: CONTROL })),
  text.transform((input): Values => ({ domain: listed([input]), widget: CONTROL })),
  valueMap,
]);

const SPLIT_KEYS: Record<string, string[]> = {
  range: ['min', 'max', 'step', 'format', 'calendar', 'maxSpan', 'pattern'],
  options: ['except'],
  prefix: ['alphabet', 'minLength'],
  keywords: ['seeds', 'maxQueries', 'until'],
};

interface RangeEnd {
  name: string;
  steps?: Step[];
}

const rangeEnd = z.union([
  filledText.transform((name): RangeEnd => ({ name })),
  map({ name: filledText, steps: some(step).describe('Steps that set this end, which they see as ${value}.') }),
]);

/** Why these ends and this pattern make no range, and the key at fault. */
function rangeProblem(ends: RangeEnd[], pattern: string | undefined): [message: string, key: string] | undefined {
  if (pattern === undefined) {
    if (ends.length !== 2)
      return ['must name two fields, as [From, To], or one box with a `pattern` such as "{from} - {to}"', 'range'];
    return ends[0]!.name === ends[1]!.name ? ['must name two different fields', 'range'] : undefined;
  }
  if (ends.length !== 1) return ['is for one box that holds both ends, as in `range: Dates`', 'pattern'];
  const places = (pattern.match(/\{(from|to)\}/g) ?? []).sort().join();
  const isWhole = places === '{from},{to}' && !pattern.includes('}{');
  return isWhole ? undefined : ['must hold {from} and {to} once each, with something between them', 'pattern'];
}

const split = map({
  range: some(rangeEnd).optional().describe('Two fields, as [From, To], or one box with a `pattern`.'),
  pattern: filledText.optional().describe('What one box for both ends takes, such as "{from} - {to}".'),
  min: filledText.optional(),
  max: filledText.optional(),
  step: filledText.optional(),
  format: filledText.optional(),
  calendar: calendar.optional(),
  maxSpan: filledText.optional().describe('The widest range that the site accepts, both ends counted.'),
  options: filledText.optional().describe('A select or radio group to go through.'),
  except: some(text).optional(),
  prefix: filledText.optional().describe('A text field that matches the start of a value.'),
  alphabet: filledText.optional(),
  minLength: count(1, 4).optional(),
  keywords: filledText.optional().describe('A text field to probe with words learned from the records.'),
  seeds: some(filledText).optional(),
  maxQueries: count(1).optional(),
  until: share.optional(),
  field: filledText.optional().describe('The record field that shows the value being split.'),
}).transform((given, context): Split => {
  const [kind] = present(given, ['range', 'options', 'prefix', 'keywords']);
  if (!kind) return refuse(context, 'must have one of range, options, prefix and keywords');
  const stray = Object.keys(given).find((key) => ![kind, 'field', ...SPLIT_KEYS[kind]!].includes(key));
  if (stray) return refuse(context, `cannot stand beside \`${kind}\``, stray);
  const { range, options, prefix, keywords, field, except = [], alphabet, minLength, seeds = [], maxQueries } = given;
  if (options) return { kind: 'options', control: options, except, field };
  if (prefix) return { kind: 'prefix', control: prefix, alphabet, minLength, field };
  if (keywords) return { kind: 'keywords', control: keywords, seeds, maxQueries, until: given.until ?? 0.99, field };
  const { pattern } = given;
  const ends: RangeEnd[] = range ?? [];
  const problem = rangeProblem(ends, pattern);
  if (problem) return refuse(context, ...problem);
  const scale = readScale(given, context);
  const byStep = ends.flatMap((end): [string, Step[]][] => (end.steps ? [[end.name, end.steps]] : []));
  return {
    kind: 'range',
    from: ends[0]!.name,
    to: ends.at(-1)!.name,
    scale,
    maxSpan: readSpan(given.maxSpan, scale, context),
    field,
    ...(pattern !== undefined && { pattern }),
    ...(byStep.length > 0 && { steps: byStep }),
  };
});

export const form: z.ZodType<Form> = map({
  within: locator.optional().describe('The form, or the box around its controls.'),
  fields: z
    .record(z.string(), values)
    .transform((fields) => Object.entries(fields).map(([name, rest]) => ({ name, ...rest })))
    .default([])
    .describe('Filled in this order. Lists multiply into queries.'),
  submit: locator.optional().describe('What to click, `enter` or `none`.'),
  after: steps.describe('Steps after each submit.'),
  split: some(split).default([]).describe('Ways to narrow a capped query, in this order.'),
});
