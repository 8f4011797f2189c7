import { harvestOptions } from '../../harvest/options.js';
import { harvestQuery } from '../../harvest/query.js';
import type { TaskScope } from '../../harvest/scope.js';
import { DisallowedError, NonRetryableError, RetryableError } from '../../model/errors.js';
import type { Finding, Link } from '../../model/finding.js';
import { Halt } from '../../model/halt.js';
import type { Page } from '../../model/page.js';
import type { OptionsTask, QueryTask } from '../../model/task.js';
import { isBareNotice } from '../../read/checks/notice.js';
import { linksOf } from '../../read/links.js';

/** What one task of a form's plan came to. */
export interface Asked {
  /** None if the budget ran out first. */
  finding?: Finding;
  links: Link[];
  pages: number;
  /** The site failed to answer, where other failures may be the draft's. */
  isSiteAtFault?: boolean;
}

/** Ends a query from inside, since the harvester would read it to its end. */
class QueryStopped extends Error {
  readonly finding: Finding | undefined;

  constructor(finding?: Finding) {
    super('the query was stopped');
    this.finding = finding;
  }
}

function loneHit(url: string): Finding {
  const seen = [{ key: url, fields: {} }];
  return { kind: 'query', end: 'whole', total: null, rows: 1, pages: 1, pagedToEnd: true, seen, distinct: 1 };
}

/** A lost session leads back to the form or the home page, and an outage to a notice. None of those is a record. */
function hasJumped({ dom, status, exchanges }: Page, resultsPath: string, formPage: string): boolean {
  const documents = exchanges.filter(({ kind }) => kind === 'page');
  const isRedirected = documents.length > 1 && documents.at(-1)!.request.method === 'GET';
  const { pathname, search } = new URL(dom.url);
  const isBack = pathname + search === '/' || dom.url === formPage || pathname === resultsPath;
  return status === 200 && isRedirected && !isBack && !isBareNotice(dom);
}

/** Has the harvester do one task, and keeps only the links of the rows that it reads. */
export async function askForm(
  scope: TaskScope,
  task: OptionsTask | QueryTask,
  limits: { resultsPath: string; mostPages: number },
): Promise<Asked> {
  const asked: Asked = { links: [], pages: 0 };
  const onPage = (_level: number, page: Page): void => {
    if (asked.pages >= limits.mostPages) throw new QueryStopped();
    asked.pages++;
    const { rows, outcome } = scope.reader.results(page, task.settings);
    const elements = rows.flatMap(({ element }) => element ?? []);
    for (const link of linksOf(page.dom, elements)) asked.links.push(link);
    if (outcome.kind !== 'unknown' || !hasJumped(page, limits.resultsPath, scope.template.start[0]!)) return;
    asked.links.push({ url: page.dom.url, text: '', context: '', block: 0 });
    throw new QueryStopped(loneHit(page.dom.url));
  };
  // A site must not get to name a secret, as it could in the text of an option.
  if (JSON.stringify(task.settings).includes('${'))
    return { ...asked, finding: { kind: 'failed', reason: 'a value holds "${"' } };
  try {
    const watched = { ...scope, onPage };
    const finding = await (task.kind === 'query' ? harvestQuery(watched, task) : harvestOptions(watched, task));
    return { ...asked, finding };
  } catch (error) {
    if (error instanceof QueryStopped) return { ...asked, finding: error.finding };
    const isOfDraft = error instanceof Halt && error.status === 'unexpected';
    const isOfSite = [RetryableError, NonRetryableError, DisallowedError].some((kind) => error instanceof kind);
    if (!isOfDraft && !isOfSite) throw error;
    await scope.session.reset();
    const isSiteAtFault = error instanceof RetryableError && error.url !== undefined && error.status !== 403;
    return { ...asked, isSiteAtFault, finding: { kind: 'failed', reason: (error as Error).message } };
  }
}
