import { existsSync } from 'node:fs';
import { dirname, isAbsolute, join, parse, resolve } from 'node:path';
import { UsageError } from '../model/halt.js';
import { applyCalendar } from './calendar.js';
import { crossCheck } from './checks.js';
import { markTextLists } from './documents.js';
import { rebaseFiles, sourceOf } from './extends.js';
import { InputTable, type InputRow } from './input-table.js';
import { readLines, readTable, readText } from './inputs.js';
import { didYouMean } from './nearest.js';
import { problemsOf, refusal } from './problems.js';
import { parseProxies } from './proxy-list.js';
import { schema, type Written } from './schema.js';
import type { Path, Source } from './source.js';
import type { Template } from './template.js';
import { expandVariables, holdsVariable, type Environment } from './variables.js';

export interface LoadOptions {
  /** Values for `${NAME}`, over the template's own `vars`. */
  vars?: Record<string, string>;
  env?: Environment;
}

/** The names of the variables that a template declares or uses. */
export function variablesOf(given: string | object): string[] {
  return [...expandVariables(sourceOf(given).data, {}, {}).names];
}

function* asRows(lines: Iterable<string>): Generator<InputRow> {
  for (const line of lines) yield { '': line };
}

function readTables({ form }: Written, beside: (file: string) => string): Template['tables'] {
  const columns = (form?.fields ?? []).flatMap(({ domain }) => (domain.kind === 'column' ? domain : []));
  const tables = [...new Set(columns.map(({ table }) => table))].map((table): [string, InputTable] => {
    const own = columns.filter((column) => column.table === table);
    const { file = table, sheet } = own[0]!;
    const path = beside(file);
    const encodings = [...new Set(own.flatMap(({ encoding }) => encoding ?? []))];
    if (encodings.length > 1) throw new UsageError(`${path}  its \`encoding\` is given as ${encodings.join(' and ')}`);
    const options = { encoding: encodings[0], sheet, hasKeys: true };
    const names = own.map(({ column }) => column);
    const asLines = names.every((name) => !name);
    if (!asLines && names.includes(''))
      throw new UsageError(`${path}  every field that reads this file needs a \`column\`, or none does`);
    const rows = new InputTable(
      asLines ? asRows(readLines(path, options)) : readTable(path, [...new Set(names)], options),
    );
    if (rows.size === 0) throw new UsageError(`${path}  the file has no values, so nothing would be asked`);
    return [table, rows];
  });
  return Object.fromEntries(tables);
}

function placesOf(source: Source, { form }: Written, secrets: Map<string, Path>): Template['places'] {
  const paths: Path[] = [
    ...['start', 'login', 'before', 'form', 'proxies', 'hooks', 'pages'].map((key) => [key]),
    ...['within', 'submit', 'after'].map((key) => ['form', key]),
    ['results', 'rows'],
  ];
  const places = Object.fromEntries(paths.map((path) => [path.join('.'), source.placeOf(path)]));
  for (const [at, split] of form?.split.entries() ?? []) {
    for (const name of split.kind === 'range' ? [split.from, split.to] : [split.control]) {
      places[`form.fields.${name}`] = source.placeOf(['form', 'split', at]);
    }
  }
  for (const { name } of form?.fields ?? []) places[`form.fields.${name}`] = source.placeOf(['form', 'fields', name]);
  for (const [name, path] of secrets) places[`env.${name}`] = source.placeOf(path);
  return places;
}

/** Reads and checks a template, given as a YAML file or as an object of the same shape. It requests nothing. */
export async function loadTemplate(given: string | object, options: LoadOptions = {}): Promise<Template> {
  const source = sourceOf(given);
  const file = typeof given === 'string' ? given : undefined;
  const beside = (name: string): string => (isAbsolute(name) ? name : join(dirname(file ?? '.'), name));

  const { data, vars, names, secrets, problems } = expandVariables(
    source.data,
    options.vars ?? {},
    options.env ?? process.env,
  );
  for (const name of Object.keys(options.vars ?? {}).filter((each) => !names.has(each))) {
    problems.push({
      path: ['vars'],
      message: `the template has no variable called "${name}".${didYouMean(name, [...names])}`,
    });
  }
  if (problems.length > 0) throw refusal(source, problems);
  rebaseFiles(data, source, file);
  const parsed = schema.safeParse(data, { reportInput: true });
  if (!parsed.success) throw refusal(source, problemsOf(parsed.error.issues));

  const { detail, proxies, ca, hooks, calendar, extends: base, ...written } = parsed.data;
  if (calendar) applyCalendar(parsed.data, calendar);
  const name = written.name ?? (file ? parse(file).name : 'deepcrawl');
  const template: Template = {
    ...written,
    name,
    file,
    vars,
    ...(holdsVariable((source.data as { name?: string }).name) && { isNamedByVars: true }),
    ...(base && { extends: base }),
    start: [...new Set(written.start)],
    places: placesOf(source, parsed.data, secrets),
    tables: readTables(parsed.data, beside),
    pages: written.pages ?? { kind: written.results?.export ? 'none' : 'detect' },
    details: detail,
    proxies: Array.isArray(proxies) ? proxies : [readText(beside(proxies.file))],
    ca: ca && readText(beside(ca)),
    hooks: hooks && resolve(beside(hooks)),
    output: written.output.length > 0 ? written.output : [`out/${name}.jsonl`],
  };
  markTextLists(template);
  problems.push(...crossCheck(template));
  if (ca && !template.ca?.includes('BEGIN CERTIFICATE'))
    problems.push({ path: ['ca'], message: `${ca} holds no certificate in PEM form` });
  if (template.hooks && !existsSync(template.hooks))
    problems.push({ path: ['hooks'], message: `there is no file ${beside(hooks!)}` });
  if (problems.length > 0) throw refusal(source, problems);
  if (!Array.isArray(proxies)) parseProxies(template.proxies, beside(proxies.file));
  else if (!proxies.join().includes('${env.')) parseProxies(proxies, template.places.proxies!);
  return template;
}
