// The library's public face, and all that the command line uses. Each function loads its modules when it is called, so
// that a program pays only for what it does. Nothing here exits the process or writes to the terminal.
import type { Draft, InitOptions } from './commands/init.js';
import type { Inspection, InspectOptions } from './draft/inspect.js';
import type { Summary } from './model/summary.js';
import type { BatchOptions } from './run/batch.js';
import type { Trial } from './commands/check-live.js';
import type { CrawlOptions } from './commands/crawl.js';
import type { Demo, DemoSite } from './commands/demo.js';
import type { RowOutcome } from './commands/each-row.js';
import type { Estimate } from './commands/estimate.js';
import type { ExportOptions } from './commands/export.js';
import type { LoginOptions } from './commands/login.js';
import type { Observer, OutputOptions, RunOptions, TemplateInput } from './run/options.js';
import type { ReportOptions } from './commands/report.js';
import { Run } from './run/run.js';
import type { SetupOptions } from './commands/setup.js';
import type { ShowOptions, Version } from './commands/show.js';
import type { WorkerOptions } from './fleet/worker.js';
import type { SearchOptions, SearchResult } from './store/search.js';
import type { LoadOptions } from './template/load.js';
import type { VariantOptions } from './template/variants.js';

export type { Estimate };
export type { Draft, InitOptions } from './commands/init.js';
export type { FieldReport, FormReport, Inspection, ListReport, PageReport } from './draft/inspect.js';
export { describeError } from './model/errors.js';
export { Halt, UsageError, messageOf } from './model/halt.js';
export type { Fields, Value } from './model/record.js';
export type { Shard } from './model/source.js';
export {
  EXIT_CODES,
  type Changes,
  type Progress,
  type ReportedGap,
  type Status,
  type Summary,
} from './model/summary.js';
export { readDuration } from './model/duration.js';
export { VERSION } from './model/version.js';
export { counted, figure } from './model/figures.js';
export { countedQueries, describeRun, duration, givenVariables, verdictLine } from './output/wording.js';
export type { Hit } from './store/search-index.js';
export type { CrawlOptions, ReportOptions, RowOutcome, VariantOptions, SearchOptions, SearchResult };
export type { InspectOptions, LoadOptions, LoginOptions, OutputOptions, SetupOptions, Demo, DemoSite };
export type { ShowOptions, Version };
export type { StateOptions } from './run/options.js';
export type { RunEvents } from './run/run.js';
export type { WrittenTemplate as Template } from './template/written.js';
export type { Hooks } from './template/hooks.js';
export type { BatchOptions, ExportOptions, Observer, Run, RunOptions, TemplateInput, Trial, WorkerOptions };

/** Looks at a site, tries its search form and writes a template for it. */
export async function init(url: string, options: InitOptions = {}): Promise<Draft> {
  return (await import('./commands/init.js')).init(url, options);
}

/** Crawls a template's site, or carries on with its unfinished run. */
export function run(template: TemplateInput, options: RunOptions = {}): Run {
  return new Run(template, options);
}

/** Runs several templates, or one for each row of `varsFile`, with one budget for each host. */
export async function runAll(
  templates: TemplateInput[],
  options: BatchOptions,
  observer: Observer,
): Promise<Summary[]> {
  return (await import('./run/batch.js')).runAll(templates, options, observer);
}

/** Writes the template for a crawl from one address, and gives its path, for `run`, `search` and the rest. */
export async function crawlTemplate(url: string, options: CrawlOptions = {}): Promise<string> {
  return (await import('./commands/crawl.js')).crawlTemplate(url, options);
}

/** Rejects with a UsageError if a template is wrong, and else gives its warnings. It requests nothing. */
export async function check(template: TemplateInput, options: LoadOptions = {}): Promise<string[]> {
  return (await import('./commands/check.js')).check(template, options);
}

/** Says from a few requests what a first run would cost. It rejects with a Halt if the site gives no answer to go by. */
export async function estimate(template: TemplateInput, options: RunOptions = {}): Promise<Estimate> {
  return (await import('./commands/estimate.js')).estimate(template, options);
}

/** Runs one query, and tells what each locator matched. */
export async function checkLive(template: TemplateInput, options: RunOptions = {}): Promise<Trial> {
  return (await import('./commands/check-live.js')).checkLive(template, options);
}

/** Reads a sample of the last run's stored pages by the template as it is now. It requests nothing. */
export async function checkOffline(template: TemplateInput, options: RunOptions = {}): Promise<Trial> {
  return (await import('./commands/check-offline.js')).checkOffline(template, options);
}

/** Tells the forms, lists, pager and main text of each address or saved file. It submits nothing. */
export async function* inspect(inputs: string[], options: InspectOptions = {}): AsyncGenerator<Inspection> {
  yield* (await import('./draft/inspect.js')).inspect(inputs, options);
}

/** Writes records, changes or the ledger from the store. */
export async function exportStored(template: TemplateInput, options: ExportOptions): Promise<Summary | null> {
  return (await import('./commands/export.js')).exportStored(template, options);
}

/** Writes an HTML page about the latest run, and gives its path. */
export async function report(template: TemplateInput, options: ReportOptions = {}): Promise<string> {
  return (await import('./commands/report.js')).report(template, options);
}

/** `exportStored` for each row of `varsFile`. Rows may share an SQLite file or a PostgreSQL table. */
export async function exportAll(
  template: TemplateInput,
  options: ExportOptions & VariantOptions,
): Promise<RowOutcome<Summary | null>[]> {
  return (await import('./commands/each-row.js')).exportAll(template, options);
}

/** `report` for each row of `varsFile`. */
export async function reportAll(
  template: TemplateInput,
  options: ReportOptions & VariantOptions,
): Promise<RowOutcome<string>[]> {
  return (await import('./commands/each-row.js')).reportAll(template, options);
}

/** The sets of variables that `vars` and the rows of `varsFile` give a template, each with a label that tells it from the others. */
export async function variableSets(
  template: string,
  options: VariantOptions,
): Promise<{ vars: Record<string, string>; label: string }[]> {
  const { labelOf, variantsOf } = await import('./template/variants.js');
  return variantsOf([template], options).map(({ vars }) => ({
    vars,
    label: labelOf(template, options.varsFile ? vars : {}),
  }));
}

/** Searches the stored records, best first. */
export async function search(
  template: TemplateInput,
  query: string,
  options: SearchOptions = {},
): Promise<SearchResult> {
  return (await import('./store/search.js')).search(template, query, options);
}

/** A record's versions, oldest first, each with the page that it came from. `key` has a value for each field of the key. */
export async function show(
  template: TemplateInput,
  key: string | number | (string | number)[],
  options: ShowOptions = {},
): Promise<{ versions: Version[] }> {
  return (await import('./commands/show.js')).show(template, key, options);
}

/** Joins the states of shards into one run. */
export async function merge(template: TemplateInput, states: string[], options: OutputOptions = {}): Promise<Summary> {
  return (await import('./fleet/merge.js')).merge(template, states, options);
}

/** Serves a shared queue until the signal aborts. */
export async function work(options: WorkerOptions): Promise<void> {
  return (await import('./fleet/worker.js')).work(options);
}

/** Opens a window for a person to sign in, and saves the sign-in for later runs. */
export async function login(template: TemplateInput, options: LoginOptions = {}): Promise<string> {
  return (await import('./commands/login.js')).login(template, options);
}

/** Installs a browser if there is none, and names the one that runs will use. */
export async function setup(options: SetupOptions = {}): Promise<string> {
  return (await import('./commands/setup.js')).setup(options);
}

/** The JSON Schema of templates, for editors. */
export async function templateSchema(): Promise<object> {
  return (await import('./template/schema.js')).jsonSchema();
}

/** Starts the bundled site on a free port, and harvests it. */
export async function demo(observer?: Observer, signal?: AbortSignal): Promise<Demo> {
  return (await import('./commands/demo.js')).demo(observer, signal);
}

/** Starts the bundled site on loopback, by default at the port that the templates in `forms/` name. */
export async function serveDemo(port?: number): Promise<DemoSite> {
  return (await import('./commands/demo.js')).serveDemo(port);
}
