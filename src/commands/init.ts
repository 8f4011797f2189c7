import { statSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, parse } from 'node:path';
import { fileURLToPath } from 'node:url';
import { findSignOut } from '../detect/forms/sign-out.js';
import type { Entry } from '../draft/entry.js';
import type { Probe } from '../draft/prober.js';
import { signEntry } from '../draft/sign-in.js';
import { survey, type Survey } from '../draft/survey.js';
import { Visitor, type VisitOptions } from '../draft/visitor.js';
import { readVocabulary } from '../draft/vocabulary.js';
import { oneLine, writeTemplate } from '../draft/write.js';
import { UsageError } from '../model/halt.js';
import type { Fields } from '../model/record.js';
import { loadTemplate } from '../template/load.js';
import { readDuration } from '../model/duration.js';
import { readRate } from '../template/scalars.js';
import type { Template } from '../template/template.js';
import { typedAddress } from '../template/typed-address.js';
import type { Environment } from '../template/variables.js';
import { signInByHand } from './login.js';
import { tryDraft } from './try-draft.js';

const SCHEMA = fileURLToPath(import.meta.resolve('deepcrawl/schema.json'));
const RECORDS_SHOWN = 5;

export interface InitOptions {
  /** The file to write. Default: the site's host name, with `.yaml`. */
  out?: string;
  /** Replaces `out` if it exists. */
  force?: boolean;
  /** The words to search for. Without them, the template asks for everything that the form can reach. */
  query?: string;
  /** A YAML or CSV file of labels and their values. */
  vocabulary?: string;
  /** The pace of the trials and of the template, such as `2/s`. Default: `1/s`. */
  rate?: string;
  /** The deadline of each action, which the template keeps. Default: `20s` for the trials, and a run's own after. */
  timeout?: string;
  /** `ignore` is for a site's owner, or one who has the owner's leave. */
  robots?: 'obey' | 'ignore';
  /** Opens a window to sign in by hand. */
  login?: boolean;
  /** Where that sign-in is kept. Default: `.deepcrawl`. */
  state?: string;
  /** Holds `SITE_USER` and `SITE_PASSWORD`. Default: the process's environment. */
  env?: Environment;
  signal?: AbortSignal;
  /** Told of waits that led nowhere, and of what was mended. */
  notice?(message: string): void;
  /** Told of each trial query and its answer. */
  onTrial?(query: string, answer: string): void;
}

export interface Draft {
  file: string;
  /** Set if no records were reached, so that the template is only a start. */
  problem?: string;
  notes: string[];
  /** The first few records that the template reads. */
  records: Fields[];
  requests: number;
}

function describeAnswer({ outcome, rows, size, hasMore, news, problem }: Probe): string {
  if (problem) return / within [\d.]+ s$/.test(problem) ? `${problem}; a slow site needs --timeout` : problem;
  if (outcome === 'rows')
    return `${size ?? rows.length}${size === undefined && hasMore ? ' or more' : ''} ${size === 1 ? 'record' : 'records'}`;
  const said = news[0] ? `: ${news[0].slice(0, 100)}` : '';
  return {
    empty: 'nothing found',
    rejected: `refused${said}`,
    capped: `too wide${said}`,
    unknown: said ? `no list${said}` : 'no new list',
  }[outcome];
}

const describeQuery = ({ settings }: Probe): string =>
  settings.map(([name, input]) => `${name}: ${String(input) || '(blank)'}`).join(', ') || 'the page as it opens';

function checkedStart(url: string, { query, rate, timeout, robots }: InitOptions): URL {
  const start = typedAddress(url);
  if (rate !== undefined && readRate(rate) === undefined)
    throw new UsageError(`--rate must be a rate such as 1/s, 30/m or unlimited, not "${rate}"`);
  if (timeout !== undefined && !readDuration(timeout))
    throw new UsageError(`--timeout must be a duration such as 45s or 2m, not "${timeout}"`);
  if (robots !== undefined && robots !== 'obey' && robots !== 'ignore')
    throw new UsageError(`--robots must be obey or ignore, not "${String(robots)}"`);
  if (query !== undefined && !query.trim())
    throw new UsageError('--query is blank. Leave it out to ask for everything');
  if (query?.includes('${'))
    throw new UsageError('--query cannot hold "${", which a template would take for a variable');
  return start;
}

function templateText(start: string, file: string, { rate, timeout, robots }: InitOptions, found: Survey): string {
  const preface = [
    `yaml-language-server: $schema=${SCHEMA}`,
    `${found.title?.slice(0, 60) || start}, drafted by \`deepcrawl init\`. Review the lines marked "guess".`,
    ...('problem' in found ? [`Unfinished: ${found.problem}.`] : [`Run it with: deepcrawl run ${file}`]),
    ...found.notes,
  ];
  const locale =
    'locale' in found && found.locale !== 'en-US'
      ? [{ key: 'locale', value: found.locale, note: 'for numbers and dates' }]
      : [];
  const leave = robots === 'ignore' ? [{ key: 'robots', value: robots, note: "only with the site's leave" }] : [];
  const pace = { key: 'pace', value: { rate: rate ?? '1/s', ...(timeout && { timeout }) }, off: !rate && !timeout };
  const output = {
    key: 'output',
    value: 'out/records.csv',
    off: true,
    note: 'or .xlsx, .json, .sqlite; by default, JSON lines in out/',
  };
  return writeTemplate(preface, [
    [{ key: 'start', value: start }, ...locale, ...leave],
    found.login ? [found.login] : [],
    ...found.sections,
    [pace, output],
  ]);
}

function checkedFile(start: URL, { out, force }: InitOptions): string {
  const file = out ?? `${start.hostname.replace(/^www\./, '').replace(/\W+/g, '-')}.yaml`;
  const existing = statSync(file, { throwIfNoEntry: false });
  if (existing?.isDirectory()) throw new UsageError(`${file} is a folder; --out names the file to write`);
  if (existing && !force)
    throw new UsageError(`${file} exists already. Name another file with --out, or replace it with --force`);
  return file;
}

/** Lets a person sign in, and keeps that where a run of `file` will look for it. */
async function signInFirst(
  start: string,
  file: string,
  options: InitOptions,
): Promise<{ saved: VisitOptions['saved']; login: Entry }> {
  const stub = await loadTemplate({ start, crawl: { maxPages: '1' } });
  const template = { ...stub, name: parse(file).name };
  options.notice?.('Sign in in the window. It closes once the site shows a way to sign out.');
  const isSite = (url: string): boolean =>
    URL.parse(url)?.hostname.replace(/^www\./, '') === new URL(start).hostname.replace(/^www\./, '');
  const done = await signInByHand(
    template,
    start,
    (page) => isSite(page.url) && findSignOut(page) !== undefined,
    options,
  );
  const sign = signEntry(done.page);
  const note = `when the sign-in lapses: deepcrawl login ${file}`;
  return {
    saved: { file: done.file, signedIn: sign.value as string },
    login: { key: 'login', entries: [{ key: 'url', value: start }, sign], note },
  };
}

/** Looks at a site, tries its search form, writes a template for it and tries that. */
export async function init(url: string, options: InitOptions = {}): Promise<Draft> {
  const address = checkedStart(url, options);
  const file = checkedFile(address, options);
  const start = address.href.replaceAll('${', '$%7B');
  const { query, signal, env = process.env } = options;
  const vocabulary = options.vocabulary === undefined ? undefined : readVocabulary(options.vocabulary);
  const { SITE_USER: user, SITE_PASSWORD: password } = env;
  const credentials = user && password && !options.login ? { user, password } : undefined;
  // A site may echo the password, in a message or an address.
  const safe = (text: string): string =>
    oneLine(credentials ? text.replaceAll(credentials.password, '[secret]') : text);
  const notice = (message: string): void => options.notice?.(safe(message));
  const onProbe = (probe: Probe): void => options.onTrial?.(safe(describeQuery(probe)), safe(describeAnswer(probe)));

  const byHand = options.login ? await signInFirst(start, file, options) : undefined;
  const visitor = await Visitor.at(start, { ...options, notice, saved: byHand?.saved });
  const surveyed = await survey(visitor, { query, vocabulary, credentials, onProbe }).finally(() => visitor.close());
  const found = { ...surveyed, login: byHand?.login ?? surveyed.login, notes: surveyed.notes.map(safe) };

  let flag = options.force ? 'w' : 'wx';
  async function write(draft: Survey): Promise<void> {
    await mkdir(dirname(file), { recursive: true });
    await writeFile(file, templateText(visitor.start, file, options, draft), { flag });
    flag = 'w';
  }
  if ('problem' in found) {
    // A second `login` would be a duplicate key.
    await write(found.sections.flat().some(({ key }) => key === 'login') ? { ...found, login: undefined } : found);
    return { file, notes: found.notes, requests: visitor.requests, problem: safe(found.problem), records: [] };
  }
  const load = async (sections: Entry[][]): Promise<Template> => {
    await write({ ...found, sections });
    return loadTemplate(file, { env });
  };
  const setup = { write: load, hostLimits: visitor.hostLimits, env, signInFile: byHand?.saved?.file, signal, notice };
  const tried = await tryDraft(found, setup);
  const notes = [...found.notes, ...tried.notes.map(safe)];
  const problem = tried.problem === undefined ? {} : { problem: safe(tried.problem) };
  await write({ ...found, sections: tried.sections, notes, ...problem });
  const records = tried.records.slice(0, RECORDS_SHOWN);
  return { file, notes, ...problem, records, requests: visitor.requests + tried.requests };
}
