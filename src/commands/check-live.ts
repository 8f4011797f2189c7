import { suggestDetailRepairs, suggestRepairs } from '../detect/lists/repair.js';
import { isBlank } from '../read/fields.js';
import { locate, locateVisible } from '../dom/locate.js';
import { textOf } from '../dom/text.js';
import { MemoryHostLimits } from '../gate/host-limits.js';
import { KeptPauses } from '../gate/kept-pauses.js';
import { Harvester } from '../harvest/harvester.js';
import type { Finding, HaltFinding } from '../model/finding.js';
import type { Fields } from '../model/record.js';
import type { Status } from '../model/summary.js';
import { describeTask, type Task } from '../model/task.js';
import { Planner } from '../plan/planner.js';
import type { View } from '../session/session.js';
import { stateFolder } from '../store/scope.js';
import { Secrets } from '../template/secrets.js';
import { fieldsOf, type Template } from '../template/template.js';
import { SIGN_IN_FILE } from '../run/execute.js';
import { saveEvidence } from '../run/keeping.js';
import type { RunOptions, TemplateInput } from '../run/options.js';
import { prepare, todayIn } from '../run/prepare.js';

const RECORDS_SHOWN = 5;
/** A first query that finds nothing shows nothing of the fields, so a few more are tried. */
const MOST_QUERIES = 3;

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
  records: Fields[];
  matches: Match[];
  problems: string[];
  /** Locators that would fit now. They are never applied. */
  suggestions: string[];
}

function matchesOn({ results, pages, details, blocked, login }: Template, { page }: View): Match[] {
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
    [`pages.${pages.kind}`]: 'locator' in pages ? pages.locator : undefined,
    'detail.link':
      link && rows && !/^(text|xpath)=/.test(rows + link) && !`${rows}${link}`.includes(',') ? `${rows} ${link}` : link,
    'login.signedIn': login?.signedIn,
    blocked,
  };
  return Object.entries(locators).flatMap(([key, locator]) => {
    if (!locator) return [];
    const [visible, all] = [locateVisible(page, locator), locate(page, locator)];
    const sample =
      visible[0] && `${visible.length}: "${textOf(visible.at(Math.min(1, visible.length - 1))!).slice(0, 50)}"`;
    return { key, locator, found: sample ?? (all.length > 0 ? `${all.length}, hidden` : 'nothing') };
  });
}

/** Runs one query, as far as its first few records. It stores nothing but the evidence of a failure. */
export async function checkLive(input: TemplateInput, options: RunOptions): Promise<Trial> {
  const { template, hooks, filesDir } = await prepare(input, { ...options, out: [] });
  const secrets = new Secrets({ ...template, output: [] }, options.env ?? process.env);
  const folder = stateFolder(template, options.state);
  const views = new Map<number, View>();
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
    onPage: (level, view) => views.has(level) || views.set(level, view),
  });
  const trial: Trial = { status: 'complete', query: '', records: [], matches: [], problems: [], suggestions: [] };
  const enough = new AbortController();
  const signal = AbortSignal.any([enough.signal, ...(options.signal ? [options.signal] : [])]);
  const ask = (task: Task): Promise<Finding | HaltFinding | undefined> =>
    harvester
      .harvest(task, {
        signal,
        held: async () => new Map(),
        async deliver({ records, warnings = [] }) {
          trial.suggestions.push(...warnings);
          for (const { fields, flaws = [] } of records.slice(0, RECORDS_SHOWN - trial.records.length)) {
            trial.records.push(fields);
            trial.problems.push(...flaws);
          }
          if (trial.records.length >= RECORDS_SHOWN) enough.abort();
          signal.throwIfAborted();
        },
      })
      .catch(() => options.signal?.throwIfAborted() as undefined);

  try {
    const planner = template.crawl ? undefined : new Planner(template, { today: todayIn(template) });
    const url = template.start[0]!;
    let task: Task | undefined = planner ? planner.next() : { kind: 'page', id: url, url, depth: 0 };
    for (let queries = 0; task; task = planner?.next()) {
      trial.query = describeTask(task);
      views.clear();
      const finding = await ask(task);
      if (finding?.kind === 'page' && !template.results)
        trial.records.push({
          url: finding.url,
          status: finding.status,
          title: finding.title,
          text: finding.text,
          links: finding.links.length,
        });
      if (finding && 'reason' in finding) {
        const evidence =
          'evidence' in finding &&
          finding.evidence &&
          saveEvidence(`${folder}/state`, finding.evidence, finding.reason);
        trial.problems.push(finding.reason + (evidence ? `\n  Screenshot, page and steps: ${evidence}` : ''));
        trial.status = finding.kind === 'halt' && finding.status !== 'disproved' ? finding.status : 'incomplete';
      }
      if (
        !finding ||
        'reason' in finding ||
        trial.records.length > 0 ||
        (task.kind === 'query' && ++queries === MOST_QUERIES)
      )
        break;
      planner?.learn(task, finding);
    }
  } finally {
    await harvester.close();
  }
  return secrets.redact(assess(trial, template, views));
}

function assess(trial: Trial, template: Template, views: Map<number, View>): Trial {
  const { records, matches, problems, suggestions } = trial;
  const { results, details } = template;
  if (problems.length > 0 && trial.status === 'complete') trial.status = 'incomplete';
  const list = views.get(0);
  if (list) matches.push(...matchesOn(template, list));
  for (const [name, { source, optional }] of results && records.length > 0 ? Object.entries(fieldsOf(template)) : []) {
    const filled = records.filter((record) => !isBlank(record[name])).length;
    const locator = source.kind === 'select' ? source.locator : Object.values(source).join(': ');
    matches.push({ key: `fields.${name}`, locator, found: `${filled} of ${records.length} records` });
    if (filled > 0 || optional) continue;
    problems.push(`the field "${name}" is empty in every record shown`);
    if (trial.status === 'complete') trial.status = 'unexpected';
  }
  if (list && results && !results.response && trial.status !== 'complete')
    suggestions.push(...suggestRepairs(list.page, results));
  for (const [at, { fields }] of details.entries()) {
    const view = views.get(at + 1);
    if (view && trial.status !== 'complete') suggestions.push(...suggestDetailRepairs(view.page, fields));
  }
  return {
    ...trial,
    suggestions: [...new Set(suggestions)].filter((line) => !problems.some((problem) => problem.includes(line))),
  };
}
