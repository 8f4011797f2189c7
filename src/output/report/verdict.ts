import { EXIT_CODES, type Status } from '../../model/summary.js';
import { counted, figure } from '../../model/figures.js';
import { duration, verdictLine } from '../wording.js';
import { clipped, html, link, type Markup } from './html.js';
import { moment } from './parts.js';
import type { Subject } from './subject.js';

/** `unfinished` is a run that has given no verdict. */
export type RunCondition = Status | 'unfinished';

const CARRY_ON = 'The outputs were not replaced. Run the same command again to carry on.';
const PARTIAL = 'The outputs were not replaced; what was gathered is in the .partial files beside them.';

const MEANINGS: Record<RunCondition, string> = {
  complete: 'All that was asked for has been read, and nothing says that more exists.',
  accepted: 'Something is missing, but no more than the template allows.',
  estimated: 'Probing stopped by its rule. The share that it found is an estimate, not a proof.',
  limited: 'A limit ended the run, so the site may hold more.',
  incomplete: `Something is known or feared to be missing. ${PARTIAL}`,
  unexpected: `The site or its records are not what the template expects. ${PARTIAL}`,
  paused: `The run has used the time that it was given. ${CARRY_ON}`,
  blocked: 'The site said no, so the run stopped asking. The outputs were not replaced.',
  failed: `A fault of deepcrawl or its machine stopped the run. ${CARRY_ON}`,
  interrupted: `A signal stopped the run. ${CARRY_ON}`,
  unfinished: 'The run has given no verdict: it is still at work, or it was cut off. The next run carries on with it.',
};

export function toneOf(condition: RunCondition): 'good' | 'fair' | 'bad' {
  if (condition === 'complete') return 'good';
  return condition === 'unfinished' || condition === 'paused' || EXIT_CODES[condition] === 0 ? 'fair' : 'bad';
}

export function verdict({ template, run, summary, gaps, gathered, ledger, seconds }: Subject): Markup {
  const condition = summary?.status ?? 'unfinished';
  // A merged run knows only how long the merge took.
  const isMerged = run.fingerprint === 'merged';
  const figures = [
    ['Records', figure(gathered.count)],
    ['Gaps', figure(gaps.length)],
    [template.crawl ? 'Pages' : 'Queries', figure(ledger.queries)],
    ['Requests', figure(run.traffic.requests)],
    ...(isMerged ? [] : [['Time', duration(seconds)]]),
  ];
  const about = [
    link(template.start[0]!),
    `${moment(run.startedAt, template.timezone)} ${template.timezone}`,
    run.shard && `shard ${run.shard}`,
    isMerged && 'merged from shards',
    summary?.resumed && 'resumed',
    ...Object.entries(summary?.vars ?? template.vars).map(([name, value]) => `${name} = ${clipped(value, 60)}`),
  ];
  const isUnverified = summary !== undefined && summary.unverified > 0;
  return html`<header class="${toneOf(condition)}">
    <p class="name">${template.name}</p>
    <h1>
      <span class="status">${condition}</span>
      ${summary ? verdictLine({ ...summary, basis: undefined }) : `${counted(gathered.count, 'record')} so far`}
    </h1>
    <p class="meaning">
      ${MEANINGS[condition]} ${summary?.basis && `The evidence: ${summary.basis}.`}
      ${isUnverified && `No total or cap could vouch for ${counted(summary.unverified, 'query', 'queries')}.`}
    </p>
    ${summary?.reason && html`<pre>${clipped(summary.reason, 4000)}</pre>`}
    <ul class="about">
      ${about.map((item) => item && html`<li>${item}</li>`)}
    </ul>
    <dl class="figures">
      ${figures.map(
        ([name, value]) =>
          html`<div>
            <dt>${name}</dt>
            <dd>${value}</dd>
          </div>`,
      )}
    </dl>
  </header>`;
}
