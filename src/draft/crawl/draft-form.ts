import { parse } from 'yaml';
import type { TaskScope } from '../../harvest/scope.js';
import { RetryableError } from '../../model/errors.js';
import type { CrawlFormFinding } from '../../model/finding.js';
import type { Snapshot } from '../../model/snapshot.js';
import type { CrawlFormTask } from '../../model/task.js';
import { isBareNotice, noticeIn } from '../../read/checks/notice.js';
import { linksOf } from '../../read/links.js';
import { loadTemplate } from '../../template/load.js';
import type { Template } from '../../template/template.js';
import { explore } from '../explore.js';
import { firstResults } from '../first-results.js';
import { Prober } from '../prober.js';
import { withScriptedLists } from '../scripted-lists.js';
import { readForm } from '../search-form.js';
import { Visitor } from '../visitor.js';
import { openingMoves, widen } from '../widen.js';
import { writeTemplate } from '../write.js';
import { formsOn } from './forms-on.js';

/** What a template for the form would say. */
export interface FormDraft extends Pick<Template, 'locale' | 'form' | 'results' | 'pages'> {
  /** Of a page of results. A query that is led elsewhere has jumped to its only record. */
  resultsPath: string;
}

type Drafted = Pick<CrawlFormFinding, 'links' | 'queries' | 'ending'> & { draft?: FormDraft };

const FAILED_ANSWER = /answered 5\d\d|did not load/;

function throwIfNotice(dom: Snapshot): void {
  const notice = noticeIn(dom);
  if (notice) throw new RetryableError(`${dom.url} shows a notice: "${notice}"`);
}

/** Tries a form as `init` does, and drafts how to ask it for everything. */
export async function draftForm(scope: TaskScope, task: CrawlFormTask): Promise<Drafted> {
  const { session, template } = scope;
  if (template.login || template.before.length > 0)
    await session.search({ start: template.start[0]!, form: undefined, settings: [], isFresh: true });
  const visitor = Visitor.within(scope, task.url);
  const start = await visitor.arrive();
  const detected = formsOn(start).get(task.form);
  const plain = detected && readForm(start, detected);
  if (!plain?.locator) {
    throwIfNotice(start);
    const note = 'In a browser its page does not show it as a search, so it was not sent';
    return { links: [], queries: 0, ending: { kind: 'nothing', note } };
  }

  const form = await withScriptedLists(visitor, start, plain);
  const prober = new Prober(visitor, start, form, () => undefined);
  const opening = await firstResults(prober, form, openingMoves(form));
  const tried = (): Drafted => ({
    links: prober.hits.flatMap(({ dom, rows }) => linksOf(dom, rows)),
    queries: prober.probes.length,
  });
  if (!opening) {
    const problems = prober.probes.map(({ problem }) => problem ?? '');
    // Status 500 may be the answer to a poor query, but not if no query has had a proper answer.
    const failure = problems.find((problem) => FAILED_ANSWER.test(problem));
    if (failure && !prober.probes.some(({ outcome }) => outcome === 'empty')) throw new RetryableError(failure);
    for (const { dom } of prober.probes) if (isBareNotice(dom)) throwIfNotice(dom);
    return { ...tried(), ending: { kind: 'nothing', note: problems.find(Boolean) ?? 'No query gave a list' } };
  }
  if (tried().links.length === 0)
    return { ...tried(), ending: { kind: 'nothing', note: 'Its results have no links that may be followed' } };

  const { sections, locale } = await explore(prober, await widen(prober, form, opening), 'rows only');
  const written = parse(writeTemplate([], sections), { schema: 'failsafe' }) as object;
  const loaded = await loadTemplate({ ...written, start: new URL(task.url).origin, locale }, { env: {} });
  const { results, pages } = loaded;
  const resultsPath = new URL(opening.hit.dom.url).pathname;
  // With `within`, no other form of the page can be taken for this one.
  return {
    ...tried(),
    draft: { locale, results, pages, resultsPath, form: { ...loaded.form!, within: form.locator } },
  };
}
