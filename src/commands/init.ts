import { statSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { fileURLToPath } from 'node:url';
import { textOf } from '../dom/text.js';
import { UsageError } from '../model/halt.js';
import type { Fields } from '../model/record.js';
import type { Snapshot } from '../model/snapshot.js';
import { loadTemplate } from '../template/load.js';
import { readRate } from '../template/scalars.js';
import type { HostLimits } from '../gate/host-limits.js';
import { Harvester } from '../harvest/harvester.js';
import type { Setting, Task } from '../model/task.js';
import { takeSample } from '../run/sample.js';
import { Secrets } from '../template/secrets.js';
import type { Template } from '../template/template.js';
import type { Probe } from '../draft/prober.js';
import { survey, type Survey } from '../draft/survey.js';
import { Visitor } from '../draft/visitor.js';
import { readVocabulary } from '../draft/vocabulary.js';
import { oneLine, writeTemplate } from '../draft/write.js';

const SCHEMA = fileURLToPath(import.meta.resolve('deepcrawl/schema.json'));
/** A record with details costs a request. */
const SAMPLE_SIZE = { rowsOnly: 5, withDetails: 3 };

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
  signal?: AbortSignal;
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

function describeAnswer({ outcome, rows, size, hasMore, news }: Probe): string {
  if (outcome === 'rows')
    return `${size ?? rows.length}${size === undefined && hasMore ? ' or more' : ''} ${size === 1 ? 'record' : 'records'}`;
  const said = news[0] ? `: ${news[0].slice(0, 100)}` : '';
  return { empty: 'nothing found', rejected: `refused${said}`, capped: `too wide${said}`, unknown: `no list${said}` }[
    outcome
  ];
}

const describeQuery = ({ settings }: Probe): string =>
  settings.map(([name, input]) => `${name}: ${String(input) || '(blank)'}`).join(', ') || 'the page as it opens';

function checkedStart(url: string, { query, rate }: InitOptions): URL {
  const start = URL.parse(/^[a-z][a-z+]*:(?!\d)/i.test(url) ? url : `https://${url}`);
  if (!start || !/^https?:$/.test(start.protocol)) throw new UsageError(`"${url}" is not an http or https address`);
  if (start.username || start.password)
    throw new UsageError('the address holds a password, which the template would keep. Leave it out');
  if (rate !== undefined && readRate(rate) === undefined)
    throw new UsageError(`--rate must be a rate such as 1/s, 30/m or unlimited, not "${rate}"`);
  if (query !== undefined && !query.trim())
    throw new UsageError('--query is blank. Leave it out to ask for everything');
  if (query?.includes('${'))
    throw new UsageError('--query cannot hold "${", which a template would take for a variable');
  return start;
}

function templateText(start: string, title: string, file: string, rate: string | undefined, found: Survey): string {
  const preface = [
    `yaml-language-server: $schema=${SCHEMA}`,
    `${title || start}, drafted by \`deepcrawl init\`. Review the lines marked "guess".`,
    ...('problem' in found ? [`Unfinished: ${found.problem}.`] : [`Run it with: deepcrawl run ${file}`]),
    ...found.notes,
  ];
  const locale =
    'locale' in found && found.locale !== 'en-US'
      ? [{ key: 'locale', value: found.locale, note: 'for numbers and dates' }]
      : [];
  const pace = { key: 'pace', value: { rate: rate ?? '1/s' }, off: rate === undefined };
  const output = {
    key: 'output',
    value: 'out/records.csv',
    off: true,
    note: 'or .xlsx, .json, .sqlite; by default, JSON lines in out/',
  };
  return writeTemplate(preface, [[{ key: 'start', value: start }, ...locale], ...found.sections, [pace, output]]);
}

/** Looks at a site, tries its search form and writes a template for it. */
export async function init(url: string, options: InitOptions = {}): Promise<Draft> {
  const { href, hostname } = checkedStart(url, options);
  const start = href.replaceAll('${', '$%7B');
  const {
    out: file = `${hostname.replace(/^www\./, '').replace(/\W+/g, '-')}.yaml`,
    force,
    query,
    rate,
    signal,
  } = options;
  const existing = statSync(file, { throwIfNoEntry: false });
  if (existing?.isDirectory()) throw new UsageError(`${file} is a folder; --out names the file to write`);
  if (existing && !force)
    throw new UsageError(`${file} exists already. Name another file with --out, or replace it with --force`);
  const vocabulary = options.vocabulary === undefined ? undefined : readVocabulary(options.vocabulary);
  const onProbe = (probe: Probe): void =>
    options.onTrial?.(oneLine(describeQuery(probe)), oneLine(describeAnswer(probe)));

  const visitor = await Visitor.at(start, rate, signal);
  const look = async (): Promise<[Snapshot, Survey]> => {
    const opened = await visitor.arrive();
    return [opened, await survey(visitor, opened, { query, vocabulary, onProbe })];
  };
  const [page, found] = await look().finally(() => visitor.close());
  const title = page.$('title')[0];
  await mkdir(dirname(file), { recursive: true });
  await writeFile(file, templateText(visitor.start, title ? textOf(title).slice(0, 60) : '', file, rate, found), {
    flag: force ? 'w' : 'wx',
  });

  const draft = { file, notes: found.notes.map(oneLine), requests: visitor.requests };
  if ('problem' in found) return { ...draft, problem: oneLine(found.problem), records: [] };
  const tried = await tryDraft(await loadTemplate(file), found.settings, visitor.hostLimits, signal);
  return {
    file,
    notes: [...draft.notes, ...tried.notes],
    records: tried.records,
    requests: draft.requests + tried.requests,
  };
}

/** Has the harvester read a few records by the template as it was written. */
async function tryDraft(
  template: Template,
  settings: Setting[],
  hostLimits: HostLimits,
  signal?: AbortSignal,
): Promise<Omit<Draft, 'file'>> {
  const harvester = new Harvester({
    secrets: new Secrets(template, process.env),
    settings: { engine: 'browser', filesDir: '', capture: false, headed: false, slowMoMs: 0 },
    hostLimits,
  });
  const first: Task = { kind: 'query', id: 'sample', start: template.start[0]!, settings, whenCapped: 'stop' };
  const size = template.details.length > 0 ? SAMPLE_SIZE.withDetails : SAMPLE_SIZE.rowsOnly;
  const { records, flaws, finding } = await takeSample(harvester, template, { size, first, signal }).finally(() =>
    harvester.close(),
  );
  const problems = new Set([...flaws, ...(finding && 'reason' in finding ? [finding.reason] : [])]);
  const notes = [...problems].map((problem) => oneLine(`A trial of the template found: ${problem}`));
  return { records, notes, requests: harvester.takeTraffic().requests };
}
