import { suggestDetailRepairs, suggestRepairs } from '../detect/lists/repair.js';
import { isBlank, isMissingColumn } from '../read/fields.js';
import { locate, locateVisible } from '../dom/locate.js';
import { textOf } from '../dom/text.js';
import { MemoryHostLimits } from '../gate/host-limits.js';
import { KeptPauses } from '../gate/kept-pauses.js';
import { Harvester } from '../harvest/harvester.js';
import { safeMessage } from '../harvest/redaction.js';
import type { Fields } from '../model/record.js';
import type { Status } from '../model/summary.js';
import { describeTask } from '../model/task.js';
import type { Page } from '../model/page.js';
import { stateFolder } from '../store/scope.js';
import { Secrets } from '../template/secrets.js';
import { fieldsOf, isWholeText, isJsonPath, type Template } from '../template/template.js';
import { SIGN_IN_FILE } from '../run/execute.js';
import { saveEvidence } from '../run/keeping.js';
import type { RunOptions, TemplateInput } from '../run/options.js';
import { prepare } from '../run/prepare.js';
import { takeSample } from '../run/sample.js';

const LONGEST_SAMPLE = 50;
const RECORDS_SHOWN = 5;

export interface Match {
  /** Its place in the template, such as `results.rows`. */
  key: string;
  locator: string;
  found: string;
}

/** What one query showed of a template. */
export interface Trial {
  status: Extract<Status, 'complete' | 'unexpected' | 'incomplete' | 'blocked' | 'failed'>;
  query: string;
  /** Which control was pressed, and the request that it sent. */
  submit?: string;
  records: Fields[];
  matches: Match[];
  problems: string[];
  /** Locators that would fit now. They are never applied. */
  suggestions: string[];
}

function matchesOn({ results, pages, details, blocked, login }: Template, { dom }: Page): Match[] {
  const { rows, total, capped, empty, rejected, ready, response } = results ?? {};
  const link = details[0] && 'link' in details[0] ? details[0].link : undefined;
  const locators = {
    ...(!response && {
      'results.rows': rows,
      'results.total': total?.source.kind === 'select' ? total.source.locator : undefined,
    }),
    'results.capped': capped,
    'results.empty': empty,
    'results.rejected': rejected,
    'results.ready': ready,
    'results.export': results?.export === 'submit' ? undefined : results?.export,
    [`pages.${pages.kind}`]: 'locator' in pages ? pages.locator : undefined,
    'detail.link':
      link && rows && !/^(text|xpath)=/.test(rows + link) && !`${rows}${link}`.includes(',') ? `${rows} ${link}` : link,
    'login.signedIn': login?.signedIn,
    blocked,
  };
  return Object.entries(locators).flatMap(([key, locator]) => {
    if (!locator || isJsonPath(locator)) return [];
    const visible = locateVisible(dom, locator);
    const all = locate(dom, locator);
    const sample = visible[0] && `${visible.length}: "${textOf(visible.at(Math.min(1, visible.length - 1))!)}"`;
    return { key, locator, found: sample ?? (all.length > 0 ? `${all.length}, hidden` : 'nothing') };
  });
}

/** Runs one query, as far as its first few records. It stores nothing but the evidence of a failure. */
export async function checkLive(input: TemplateInput, options: RunOptions): Promise<Trial> {
  const { template, hooks, filesDir } = await prepare(input, { ...options, out: [], changes: [] });
  const secrets = new Secrets({ ...template, output: [], changes: undefined }, options.env ?? process.env);
  const folder = stateFolder(template, options.state);
  const pages = new Map<number, Page>();
  let submit: string | undefined;
  const harvester = new Harvester({
    secrets,
    hooks,
    hostLimits: await new KeptPauses(folder).around(new MemoryHostLimits()),
    settings: {
      engine: 'browser',
      filesDir,
      capture: false,
      headed: options.headed ?? false,
      slowMoMs: options.slowMoMs ?? 0,
      signInFile: `${folder}/${SIGN_IN_FILE}`,
    },
    onPage: (level, page) => pages.has(level) || pages.set(level, page),
    onSubmit: (submittedBy, page) => (submit = describeSubmit(submittedBy, page)),
  });
  const sampling = { size: RECORDS_SHOWN, signal: options.signal, onTask: () => pages.clear() };
  const { records, flaws, warnings, task, finding } = await takeSample(harvester, template, sampling).finally(() =>
    harvester.close(),
  );

  const query = task ? describeTask(task) : '';
  const trial: Trial = {
    status: 'complete',
    query,
    submit,
    records,
    matches: [],
    problems: [...new Set(flaws)],
    suggestions: warnings,
  };
  if (finding?.kind === 'page' && !template.results) {
    const { url, status, title, text, links } = finding;
    records.push({ url, status, title, text, links: links.length });
  }
  if (finding && 'reason' in finding) {
    const evidence =
      'evidence' in finding && finding.evidence && saveEvidence(`${folder}/state`, finding.evidence, finding.reason);
    trial.problems.push(finding.reason + (evidence ? `\n  Screenshot, page and steps: ${evidence}` : ''));
    trial.status = finding.kind === 'halt' && finding.status !== 'disproved' ? finding.status : 'incomplete';
  }
  const assessed = secrets.redact(assess(trial, template, pages));
  for (const match of assessed.matches) match.found = safeMessage(secrets, match.found, LONGEST_SAMPLE);
  return assessed;
}

function describeSubmit(submittedBy: string, { exchanges }: Page): string {
  const { request } = exchanges.find(({ kind }) => kind === 'page') ?? exchanges.at(-1) ?? {};
  return `${submittedBy} sent ${request ? `${request.method} ${request.url}` : 'no request'}`;
}

function assess(trial: Trial, template: Template, pages: Map<number, Page>): Trial {
  const { records, matches, problems, suggestions } = trial;
  const { results, details } = template;
  const hasOnlyTemplateFlaws = problems.every((flaw) => isMissingColumn(flaw));
  if (!hasOnlyTemplateFlaws && trial.status === 'complete') trial.status = 'incomplete';
  const list = pages.get(0);
  if (list) matches.push(...matchesOn(template, list));
  for (const [name, field] of results && records.length > 0 ? Object.entries(fieldsOf(template)) : []) {
    const { source, optional } = field;
    const filled = records.filter((record) => !isBlank(record[name])).length;
    const locator = source.kind === 'select' ? source.locator : Object.values(source).join(': ');
    matches.push({ key: `fields.${name}`, locator, found: `${filled} of ${records.length} records` });
    if (filled > 0 || optional || isWholeText(field)) continue;
    problems.push(`the field "${name}" is empty in every record shown`);
    if (trial.status === 'complete') trial.status = 'unexpected';
  }
  if (problems.length > 0 && trial.status === 'complete') trial.status = 'incomplete';
  if (list && results && !results.response && trial.status !== 'complete')
    suggestions.push(...suggestRepairs(list.dom, results));
  for (const [at, { fields }] of details.entries()) {
    const page = pages.get(at + 1);
    if (page && trial.status !== 'complete') suggestions.push(...suggestDetailRepairs(page.dom, fields));
  }
  return {
    ...trial,
    suggestions: [...new Set(suggestions)].filter((line) => !problems.some((problem) => problem.includes(line))),
  };
}
