import { counted, figure } from '../model/figures.js';
import type { Summary } from '../model/summary.js';

const MOST_LISTED = 5;

export function duration(seconds: number): string {
  if (seconds < 100) return `${seconds < 10 ? seconds.toFixed(1) : Math.round(seconds)} s`;
  return seconds < 6000 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

/** Such as "9,982 of 10,000 records; 1 gap", or "412 records; the site's own total agrees". */
export function verdictLine({ status, records, expectedRecords = 0, coverage, gaps, basis }: Summary): string {
  const falls = status !== 'complete' && coverage === undefined && expectedRecords > records;
  const held = falls ? `${figure(records)} of ${counted(expectedRecords, 'record')}` : counted(records, 'record');
  const estimate = coverage === undefined ? '' : `, about ${Math.floor(coverage * 100)}% of all`;
  return [held + estimate, gaps.length > 0 && counted(gaps.length, 'gap'), basis].filter(Boolean).join('; ');
}

/** Such as " (county=Ash)". It ends a verdict, so that the line begins alike with any variables. A summary of format 1 has no label. */
export const givenVariables = ({ name, label = name }: { name: string; label?: string }): string =>
  label.slice(name.length);

function some<T>(items: T[], write: (item: T) => string, what: string): string[] {
  const rest =
    items.length > MOST_LISTED
      ? [`and ${figure(items.length - MOST_LISTED)} more ${what}; --summary FILE lists them all`]
      : [];
  return [...items.slice(0, MOST_LISTED).map(write), ...rest];
}

export function countedQueries({ queries, isCrawl }: Pick<Summary, 'queries' | 'isCrawl'>): string {
  return isCrawl ? counted(queries, 'page') : counted(queries, 'query', 'queries');
}

/** The lines that follow the verdict: why, what is missing, what it cost, and where the records are. */
export function describeRun(summary: Summary): string[] {
  const { status, reason, gaps, warnings, skipped, changes, outputs, unverified, requests, seconds, proxies } = summary;
  const textless = summary.documentsWithoutText ?? 0;
  const isOpen = summary.unfinished ?? status === 'failed';
  const changed = Object.entries(changes).filter(([, count]) => count > 0);
  const files = outputs.filter((output) => output !== '-');
  const taken = Object.entries(summary.shortCuts).filter(([, verdict]) => verdict.startsWith('HTTP'));
  return [
    reason,
    ...some(
      gaps,
      (gap) =>
        `gap: ${gap.query}: ${gap.reason}${gap.evidence ? `\n  Screenshot, page and steps: ${gap.evidence}` : ''}`,
      'gaps',
    ),
    ...some(warnings, (warning) => `warning: ${warning}`, 'warnings'),
    ...some(skipped, (skip) => `skipped: ${skip.url}: ${skip.reason}`, 'addresses'),
    unverified > 0 &&
      `No total or cap could vouch for ${counted(unverified, 'query', 'queries')}. If the site states a count, set \`total\`.`,
    textless > 0 && `${counted(textless, 'document')} gave no text. A scan has none until it is put through OCR.`,
    summary.robots === 'ignore' && 'robots.txt was ignored, as the template says.',
    `${countedQueries(summary)} and ${counted(requests, 'request')} in ${duration(seconds)}` +
      (taken.length > 0 ? `; by plain HTTP: ${taken.map(([step]) => step).join(', ')}` : ''),
    ...some(
      proxies,
      ({ proxy, requests: sent, failures }) =>
        `proxy ${proxy}: ${counted(sent, 'request')}, ${counted(failures, 'failure')}`,
      'proxies',
    ),
    summary.carried
      ? `${counted(summary.carried, 'record')} carried over, since their rows had not changed`
      : undefined,
    changed.length > 0 && `Changes: ${changed.map(([kind, count]) => `${figure(count)} ${kind}`).join(', ')}`,
    files.length > 0 && `Wrote ${files.join(', ')}`,
    isOpen && (summary.records > 0 || status === 'paused') && 'Run the same command again to carry on.',
  ].filter((line) => typeof line === 'string');
}
