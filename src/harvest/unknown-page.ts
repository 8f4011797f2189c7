import { suggestRepairs } from '../detect/lists/repair.js';
import { RetryableError } from '../model/errors.js';
import type { Page } from '../model/page.js';
import { showsCaptcha } from '../read/signs.js';
import type { Results } from '../template/template.js';
import type { TaskScope } from './scope.js';

function whatIsMissing({ rows, response, export: control }: Results): string {
  if (control) return control === 'submit' ? 'the submit brought no file' : `\`export\` (${control}) matches nothing`;
  return response ? `no response from ${response} has rows at ${rows}` : `\`rows\` (${rows}) matches no record`;
}

/** The error for an answer that is none of the outcomes that the template describes. */
export async function unknownPageError({ gate, template }: TaskScope, { dom, status }: Page): Promise<Error> {
  const results = template.results!;
  if (showsCaptcha(dom)) return gate.block(dom.url, `${dom.url} shows a CAPTCHA and no results. deepcrawl solves none`);
  const answer = status >= 400 ? `${dom.url} answered ${status}: ` : '';
  const sign = results.empty ? `\`empty\` (${results.empty}) does not show` : 'the template has no `empty` sign';
  const lines = [
    `${answer}${whatIsMissing(results)}, and ${sign}`,
    ...dom.dialogs.map((dialog) => `The page said: ${dialog}`),
    ...(results.response || results.export ? [] : suggestRepairs(dom, results)),
  ];
  return new RetryableError(lines.join('\n  '), { url: dom.url, status });
}
