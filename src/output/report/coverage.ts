import { figure } from '../wording.js';
import { legend } from './chart.js';
import { html, type Content } from './html.js';
import { SHORT, outline } from './outline.js';
import { section } from './parts.js';
import { MOST_QUERIES, OUTCOMES, querySpace } from './queries.js';
import { namer } from './query-names.js';
import { rangeCharts } from './range-chart.js';
import type { Subject } from './subject.js';
import { treeChart } from './tree-chart.js';
import { yieldChart } from './yield-chart.js';

/** How the query space was split and covered, in the pictures that suit its splits. */
export function coverageSection(subject: Subject): Content {
  const { queries, roots, counts } = querySpace(subject);
  if (queries.length === 0) return undefined;
  const splits = subject.template.form?.split ?? [];
  const name = namer(subject.template, roots);
  function isSplitBy(kind: 'options' | 'prefix' | 'keywords'): boolean {
    const controls = new Set(splits.flatMap((split) => (split.kind === kind ? split.control : [])));
    // Seeds are probes that narrow no other query.
    const narrower = queries.filter(({ parent }) => parent || kind === 'keywords');
    return narrower.some(({ settings }) => settings.some(([field]) => controls.has(field)));
  }
  const isProbed = isSplitBy('keywords');
  const pictures = [
    ...splits.map((split) => split.kind === 'range' && rangeCharts(subject, split, queries)),
    (isSplitBy('options') || isSplitBy('prefix')) && treeChart(roots, queries, name),
  ].filter(Boolean);
  // A short list needs no picture besides the bars of its outline.
  if (isProbed || (pictures.length === 0 && queries.length > SHORT)) pictures.push(yieldChart(queries));

  const lead = isProbed
    ? 'The site cuts long answers short, so it was probed with words from its own records.'
    : roots.length < queries.length &&
      'The site cuts long answers short, so a query that hit its cap was split into narrower ones.';
  const isCut = [...counts.values()].reduce((sum, count) => sum + count) > queries.length;
  return section(
    'coverage',
    'How the site was covered',
    lead,
    legend(
      [...counts]
        .filter(([, count]) => count > 0)
        .sort(([, a], [, b]) => b - a)
        .map(([outcome, count]) => [outcome, `${figure(count)} ${OUTCOMES[outcome]}`]),
    ),
    pictures,
    isCut && html`<p class="note">Only the first ${figure(MOST_QUERIES)} queries are drawn.</p>`,
    outline(roots, name, pictures.length === 0),
  );
}
