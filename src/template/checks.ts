import { validateHeaderName } from 'node:http';
import { messageOf } from '../model/halt.js';
import { documentProblems } from './documents.js';
import { globProblem } from './address-globs.js';
import { locatorProblem } from './locator-check.js';
import { didYouMean } from './nearest.js';
import type { Problem } from './problems.js';
import type { Path } from './source.js';
import { TOPIC_ORDERS, fieldPaths, fieldsOf, isJsonPath, type Field, type Step, type Template } from './template.js';

const TABLE_OUTPUT = /^postgres(ql)?:\/\/|\.(jsonl|json|csv|xlsx|sqlite)$|^-$/i;
const isSealed = (text: string): boolean => text.includes('${env.');

export function outputProblem(target: string, isOfChanges = false): string | undefined {
  const lastEnding = isOfChanges ? '.atom' : '.warc.gz';
  if (TABLE_OUTPUT.test(target) || target.toLowerCase().endsWith(lastEnding)) return undefined;
  const shown = target.replace(/\/\/[^/]*@/, '//');
  if (/\.atom$/i.test(target))
    return `"${shown}" is a feed, which holds changes. Name it in \`changes\`, or use --changes`;
  const what = isOfChanges ? 'an output of changes' : 'an output';
  return `cannot tell the format of "${shown}": ${what} ends in .jsonl, .json, .csv, .xlsx, .sqlite or ${lastEnding}, or is a postgres:// URL`;
}

function* shapeProblems({
  start,
  results,
  crawl,
  form,
  details,
  pages,
  output,
  changes = [],
  headers,
  name,
}: Template): Generator<Problem> {
  if (!results && !crawl) yield { path: [], message: 'a template needs `results` or `crawl`' };
  for (const [key, isSet] of Object.entries({
    form,
    detail: details.length,
    pages: pages.kind !== 'detect' && pages.kind !== 'none',
  })) {
    if (crawl && isSet)
      yield { path: [key], message: `\`${key}\` cannot stand beside \`crawl\`, which follows links instead` };
  }
  if (crawl && results?.response)
    yield { path: ['results', 'response'], message: '`response` cannot stand beside `crawl`' };
  if (!/^[^\\/:*?"<>|.\p{Cc}][^\\/:*?"<>|\p{Cc}]{0,99}$/u.test(name)) {
    yield { path: ['name'], message: `"${name}" cannot be used as a file name; set another \`name\`` };
  }
  for (const [at, url] of start.entries()) {
    if (isSealed(url) && crawl)
      yield {
        path: ['start', at],
        message: "a crawl's addresses are stored, so `start` cannot hold a secret; use --var",
      };
    if (isSealed(url) || /^https?:$/.test(URL.parse(url)?.protocol ?? '')) continue;
    yield {
      path: ['start', at],
      message: `\`start\` must be an address that begins with http:// or https://, not "${url}"`,
    };
  }
  for (const [key, targets] of Object.entries({ output, changes })) {
    for (const [at, target] of targets.entries()) {
      const message = isSealed(target) ? undefined : outputProblem(target, key === 'changes');
      if (message) yield { path: [key, at], message };
    }
  }
  for (const [header, value] of Object.entries(headers)) {
    try {
      validateHeaderName(header);
      if (/[\r\n]/.test(value)) throw new Error('its value must be one line');
    } catch (error) {
      yield { path: ['headers', header], message: `"${header}" is not a valid header: ${messageOf(error)}` };
    }
  }
  for (const key of ['include', 'exclude'] as const) {
    for (const [at, glob] of crawl?.[key].entries() ?? []) {
      const problem = globProblem(glob);
      if (problem) yield { path: ['crawl', key, at], message: `\`${key}\`: ${problem}` };
    }
  }
  if (crawl?.markdown && results)
    yield { path: ['crawl', 'markdown'], message: "`markdown` shapes a page's `text`, which `results` leaves out" };
  if (crawl?.order && !crawl.topic && (TOPIC_ORDERS as readonly string[]).includes(crawl.order)) {
    yield { path: ['crawl', 'order'], message: `the order ${crawl.order} needs a \`topic\`` };
  }
  if (crawl?.topic && crawl.topic.keywords.length + crawl.topic.examples.length === 0) {
    yield { path: ['crawl', 'topic'], message: '`topic` needs `keywords` or `examples`' };
  }
}

/** Every field that the template declares, with its path. */
function declaredFields({ results, details }: Template): [Path, Field][] {
  const under = (path: Path, fields: Record<string, Field> = {}): [Path, Field][] =>
    Object.entries(fields).flatMap(([name, field]) => [
      [[...path, 'fields', name], field],
      ...under([...path, 'fields', name], field.fields),
    ]);
  return [
    ...under(['results'], results?.fields),
    ...(results?.total ? [[['results', 'total'], results.total] as [Path, Field]] : []),
    ...details.flatMap(({ fields }, at) => under(['detail', at], fields)),
  ];
}

function* nameProblems(template: Template): Generator<Problem> {
  const { results, form, details, expect } = template;
  const declared = fieldsOf(template);
  const fields = Object.keys(declared);
  function* known(name: string, names: string[], what: string, path: Path): Generator<Problem> {
    if (names.includes(name)) return;
    yield {
      path,
      message: `no ${what} is called "${name}".${didYouMean(name, names) || ` There are: ${names.join(', ') || 'none'}.`}`,
    };
  }
  for (const name of results?.key ?? []) yield* known(name, fields, 'field', ['results', 'key']);
  for (const name of Object.keys(expect.filled))
    yield* known(name, fieldPaths(declared), 'field', ['expect', 'filled', name]);
  for (const [at, detail] of details.entries()) {
    const earlier = [results, ...details.slice(0, at)].flatMap((part) => Object.keys(part?.fields ?? {}));
    const used = 'url' in detail ? [...detail.url.matchAll(/(?<!\$)\{([^{}]+)\}/g)] : [];
    for (const [, name] of used) yield* known(name!, earlier, 'field', ['detail', at, 'url']);
    if ('link' in detail && at === 0 && results?.response) {
      yield {
        path: ['detail', at, 'link'],
        message: 'rows from `response` hold no links; use `url`, as in /notice?id={id}',
      };
    }
  }

  const controls = form?.fields.map(({ name }) => name) ?? [];
  for (const [at, split] of form?.split.entries() ?? []) {
    if (split.field) yield* known(split.field, fields, 'field', ['form', 'split', at, 'field']);
    const own = split.kind === 'range' ? [split.from, split.to] : [split.control];
    const taken = split.kind === 'range' && own.find((name) => controls.includes(name));
    if (taken)
      yield {
        path: ['form', 'split', at, 'range'],
        message: `"${taken}" is set twice; the range fills it from the first query on`,
      };
    controls.push(...own);
  }
  for (const [path, { source }] of declaredFields(template)) {
    if (source.kind === 'input') yield* known(source.field, controls, 'form field', [...path, 'input']);
    if (results?.response && path[0] === 'results' && (source.kind === 'column' || source.kind === 'label')) {
      yield {
        path,
        message: `under \`response\` a field is JSONPath, such as $.name, and cannot use \`${source.kind}\``,
      };
    }
  }
}

function* exportProblems({ results, form, pages, details, crawl }: Template): Generator<Problem> {
  if (results && !results.export && !results.rows)
    yield { path: ['results'], message: '`results` needs `rows`, or `export`' };
  if (!results?.export) return;
  const path = ['results', 'export'];
  if (crawl) yield { path, message: '`export` cannot stand beside `crawl`' };
  if (results.export === 'submit' && !form) yield { path, message: '`export: submit` needs a `form`' };
  if (pages.kind !== 'none') yield { path: ['pages'], message: 'an export holds all the rows, so leave `pages` out' };
  if (details[0] && 'link' in details[0])
    yield {
      path: ['detail', 0, 'link'],
      message: 'rows from `export` hold no links; use `url`, as in /notice?id={id}',
    };
  const fields = Object.entries(results.fields);
  if (!fields.some(([, { source }]) => source.kind === 'column'))
    yield {
      path: ['results', 'fields'],
      message: 'under `export`, at least one field must name a `column` of the file',
    };
  for (const [name, { source, attr, fields: inner }] of fields) {
    if (source.kind !== 'select' && source.kind !== 'label' && !attr && !inner) continue;
    const message =
      'under `export` a field reads a `column` of the file, which has no elements, captions or attributes';
    yield { path: ['results', 'fields', name], message };
  }
}

/** Every locator, with its path and whether it is JSONPath. */
function* locators(template: Template): Generator<[Path, string | undefined, boolean?]> {
  const { results, form, login, pages, details, before, blocked } = template;
  function* ofSteps(path: Path, steps: Step[] = []): Generator<[Path, string]> {
    for (const [at, step] of steps.entries()) {
      if ('target' in step && !step.target.includes('${value}')) yield [[...path, at, step.kind], step.target];
    }
  }
  yield* ofSteps(['before'], before);
  yield* ofSteps(['form', 'after'], form?.after);
  yield [['blocked'], blocked];
  for (const key of ['signedIn', 'submit'] as const) yield [['login', key], login?.[key]];
  for (const key of ['within', 'submit'] as const) yield [['form', key], form?.[key]];
  for (const key of ['capped', 'empty', 'rejected'] as const)
    yield [['results', key], results?.[key], Boolean(results?.response) && isJsonPath(results?.[key])];
  for (const key of ['ready', 'export'] as const) yield [['results', key], results?.[key]];
  yield [['results', 'rows'], results?.rows, Boolean(results?.response)];
  if ('locator' in pages) yield [['pages', pages.kind], pages.locator];
  for (const [at, detail] of details.entries()) if ('link' in detail) yield [['detail', at, 'link'], detail.link];
  for (const [at, split] of form?.split.entries() ?? []) {
    const byStep = (split.kind === 'range' && split.steps) || [];
    for (const [, steps] of byStep)
      for (const [, target] of ofSteps([], steps)) yield [['form', 'split', at, 'range'], target];
  }
  for (const { name, widget } of form?.fields ?? []) {
    const path = ['form', 'fields', name];
    if (name.startsWith('css=')) yield [path, name];
    if (widget.kind === 'suggest') yield [[...path, 'pick'], widget.pick];
    if (widget.kind === 'steps') yield* ofSteps([...path, 'steps'], widget.steps);
    if (widget.kind === 'links') for (const key of ['each', 'open'] as const) yield [[...path, key], widget[key]];
  }
  for (const [path, { source }] of declaredFields(template)) {
    if (source.kind === 'select') yield [path, source.locator, path[0] === 'results' && Boolean(results?.response)];
  }
}

/** What the schema cannot see: keys that contradict each other, names that refer to nothing, locators that do not parse. */
export function crossCheck(template: Template): Problem[] {
  const problems = [
    ...shapeProblems(template),
    ...nameProblems(template),
    ...exportProblems(template),
    ...documentProblems(template),
  ];
  for (const [path, locator, isJson] of locators(template)) {
    const message = locator && !isSealed(locator) && locatorProblem(locator, isJson);
    if (message) problems.push({ path, message });
  }
  return problems;
}
