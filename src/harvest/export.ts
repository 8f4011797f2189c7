import { locateVisible } from '../dom/locate.js';
import { inMemory } from '../gate/spool.js';
import { RetryableError } from '../model/errors.js';
import type { Page } from '../model/page.js';
import type { Setting } from '../model/task.js';
import type { ResultPage } from '../read/results.js';
import type { Finder } from '../session/session.js';
import { notePage, type TaskScope } from './scope.js';

/** An audit of a wider query than this wants only its total, and the site is spared the file. */
const MOST_AUDITED_ROWS = 200;

/** Clicks the control that `results.export` names, if the results have rows to give, and reads them with its file. */
export async function withExport(
  scope: TaskScope,
  shown: ResultPage,
  settings: Setting[],
  isAudit = false,
): Promise<ResultPage> {
  const { session, reader, template } = scope;
  const control = template.results!.export;
  if (!control || control === 'submit' || !['rows', 'capped'].includes(shown.outcome.kind)) return shown;
  if (isAudit && (shown.total?.count ?? 0) > MOST_AUDITED_ROWS) return shown;
  const find: Finder = ({ dom }: Page) => locateVisible(dom, control)[0];
  // A query that the site refuses as too wide has nothing to export.
  if (!find(shown.page)) return shown;

  const clicked = await session.click(find, shown.page, 'file');
  const { file, dom, failure } = clicked;
  if (!file) {
    const said = dom.dialogs[0] ?? failure?.message;
    const message = `the click on \`export\` (${control}) brought no file${said ? `: ${said}` : ''}`;
    throw new RetryableError(message, { url: dom.url });
  }
  if (file.status >= 400)
    throw new RetryableError(`${file.url} answered ${file.status}`, { url: file.url, status: file.status });
  notePage(scope, 0, clicked);
  return reader.results({ ...shown.page, exported: await inMemory(file) }, settings);
}
