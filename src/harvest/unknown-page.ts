import { cellsUnder, hasHeaderRow, headersOf, isBanner } from '../dom/columns.js';
import { locateVisible } from '../dom/locate.js';
import { isHeaderRow } from '../dom/table.js';
import { textOf } from '../dom/text.js';
import { RetryableError } from '../model/errors.js';
import type { Page } from '../model/page.js';
import type { Snapshot } from '../model/snapshot.js';
import { showsCaptcha } from '../read/signs.js';
import type { Results } from '../template/template.js';
import type { TaskScope } from './scope.js';

/** What is wrong with the fields, if `rows` matches things with words in them. */
function whatRowsLack(dom: Snapshot, { rows, fields }: Results): string | undefined {
  const matches = locateVisible(dom, rows).filter((row) => !isHeaderRow(row) && !isBanner(row) && textOf(row) !== '');
  const last = matches.at(-1);
  if (!last) return undefined;
  const headers = Object.values(fields).flatMap(({ source }) => (source.kind === 'column' ? source.header : []));
  const missing = headers.filter((header) => !cellsUnder(last, header)).map((header) => `"${header}"`);
  const found = hasHeaderRow(last)
    ? `the table has: ${headersOf(last).join(', ')}`
    : 'no header was found above them, so use `select`';
  const lack =
    missing.length > 0 ? `no column is called ${missing.join(' or ')} (${found})` : 'no field finds a value in them';
  return `\`rows\` (${rows}) matches ${matches.length} ${matches.length === 1 ? 'row' : 'rows'}, but ${lack}`;
}

function whatIsMissing(dom: Snapshot, results: Results): string {
  const { rows, response, export: control } = results;
  if (control) return control === 'submit' ? 'the submit brought no file' : `\`export\` (${control}) matches nothing`;
  if (response) return `no response from ${response} has rows at ${rows}`;
  return whatRowsLack(dom, results) ?? `\`rows\` (${rows}) matches no record`;
}

/** The error for an answer that is none of the outcomes that the template describes. */
export async function unknownPageError({ gate, template }: TaskScope, { dom, status }: Page): Promise<Error> {
  const results = template.results!;
  if (showsCaptcha(dom)) return gate.block(dom.url, `${dom.url} shows a CAPTCHA and no results. deepcrawl solves none`);
  const answer = status >= 400 ? `${dom.url} answered ${status}: ` : '';
  const sign = results.empty ? `\`empty\` (${results.empty}) does not show` : 'the template has no `empty` sign';
  // Loaded only now, since it brings all the detection of lists with it.
  const { suggestRepairs } = await import('../detect/lists/repair.js');
  const lines = [
    `${answer}${whatIsMissing(dom, results)}, and ${sign}`,
    ...dom.dialogs.map((dialog) => `The page said: ${dialog}`),
    ...(results.response || results.export ? [] : suggestRepairs(dom, results)),
  ];
  return new RetryableError(lines.join('\n  '), { url: dom.url, status });
}
