import { suggestRepairs } from '../detect/lists/repair.js';
import { RetryableError } from '../model/errors.js';
import type { Page } from '../model/page.js';
import { showsCaptcha } from '../read/signs.js';
import type { TaskScope } from './scope.js';

/** The error for an answer that is none of the outcomes that the template describes. */
export async function unknownPageError({ gate, template }: TaskScope, { dom, status }: Page): Promise<Error> {
  const results = template.results!;
  if (showsCaptcha(dom)) return gate.block(dom.url, `${dom.url} shows a CAPTCHA and no results. deepcrawl solves none`);
  const answer = status >= 400 ? `${dom.url} answered ${status}: ` : '';
  const sought = results.response
    ? `no response from ${results.response} has rows at ${results.rows}`
    : `\`rows\` (${results.rows}) matches no record`;
  const sign = results.empty ? `\`empty\` (${results.empty}) does not show` : 'the template has no `empty` sign';
  const lines = [
    `${answer}${sought}, and ${sign}`,
    ...dom.dialogs.map((dialog) => `The page said: ${dialog.slice(0, 200)}`),
    ...(results.response ? [] : suggestRepairs(dom, results)),
  ];
  return new RetryableError(lines.join('\n  '), { url: dom.url, status });
}
