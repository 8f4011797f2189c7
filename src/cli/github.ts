import { appendFileSync } from 'node:fs';
import { EXIT_CODES, countedQueries, describeRun, givenVariables, verdictLine, type Summary } from '../index.js';

const MOST_ANNOTATIONS = 9;

const data = (text: string): string => text.replace(/[%\r\n]/g, encodeURIComponent);
const property = (text: string): string => text.replace(/[%\r\n:,]/g, encodeURIComponent);
const plain = (text: string): string => text.replace(/[!-+/:-@[-`{-~]/g, '\\$&');

/** On GitHub Actions, shows a message on the run's page, and at its line of the template if it names one. */
export function annotate(level: 'error' | 'warning', title: string, message: string): void {
  if (process.env.GITHUB_ACTIONS !== 'true') return;
  const [, file, line, column] = /^([^\n:]+):(\d+):(\d+) /.exec(message) ?? [];
  const place = file ? `file=${property(file)},line=${line},col=${column},` : '';
  process.stderr.write(`::${level} ${place}title=${property(title)}::${data(message)}\n`);
}

export function tellGitHub(summary: Summary): void {
  const { name, status, reason, gaps } = summary;
  const vars = givenVariables(summary);
  const isGood = EXIT_CODES[status] === 0;
  if (!isGood) annotate('error', `${name}: ${status}${vars}`, reason ?? verdictLine(summary));
  for (const gap of gaps.slice(0, MOST_ANNOTATIONS))
    annotate(isGood ? 'warning' : 'error', `${name}: gap${vars}`, `${gap.query}: ${gap.reason}`);
  if (!process.env.GITHUB_STEP_SUMMARY) return;
  // An indented block shows the site's words as they are, whatever Markdown they hold.
  const details = describeRun(summary).join('\n').replace(/^/gm, '    ');
  const heading = `### ${isGood ? '✅' : '❌'} ${plain(name)}: ${status}${plain(vars)}`;
  appendFileSync(
    process.env.GITHUB_STEP_SUMMARY,
    `${heading}\n\n**${verdictLine(summary)}** from ${countedQueries(summary)}\n\n${details}\n\n`,
  );
}
