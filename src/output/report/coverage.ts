import type { Split } from '../../template/template.js';
import { figure } from '../../model/figures.js';
import { legend } from './chart.js';
import { html, type Content } from './html.js';
import { SHORT, outline } from './outline.js';
import { section } from './parts.js';
import { MOST_QUERIES, OUTCOMES, querySpace, type QueryNode } from './queries.js';
import { namer } from './query-names.js';
import { rangeCharts } from './range-chart.js';
import type { Subject } from './subject.js';
import { treeChart } from './tree-chart.js';
import { yieldChart } from './yield-chart.js';

const SPLIT = 'The site cuts long answers short, so a query that hit its cap was split into narrower ones.';
const PROBED = 'The site cuts long answers short, so it was probed with words from its own records.';

/** Whether one of these splits set a query's control otherwise than for the query that it narrows. */
function isMadeBy(splits: Split[], query: QueryNode): boolean {
  const inputOf = (control: string, of?: QueryNode): string =>
    String(of?.settings.find(([name]) => name === control)?.[1]);
  return splits.some(
    (split) => 'control' in split && inputOf(split.control, query) !== inputOf(split.control, query.parent),
  );
}

/** Where the trees of options and prefixes begin. The parts of a range above them have a picture of their own. */
function treeTops(splits: Split[], roots: QueryNode[]): QueryNode[] {
  const branching = splits.filter(({ kind }) => kind === 'options' || kind === 'prefix');
  const topsOf = (query: QueryNode): QueryNode[] =>
    query.parts.some((part) => isMadeBy(branching, part)) ? [query] : query.parts.flatMap(topsOf);
  const tops = roots.flatMap(topsOf);
  return tops.length === 0 || splits.some(({ kind }) => kind === 'range') ? tops : roots;
}

/** How the query space was split and covered, in the pictures that suit its splits. */
export function coverageSection(subject: Subject): Content {
  const { queries, roots, counts } = querySpace(subject);
  if (queries.length === 0) return undefined;
  const splits = subject.template.form?.split ?? [];
  const name = namer(subject.template, roots);
  const probing = splits.filter(({ kind }) => kind === 'keywords');
  const isProbed = queries.length > 1 && queries.some((query) => isMadeBy(probing, query));
  const tops = treeTops(splits, roots);
  const pictures = [
    ...splits.map((split) => split.kind === 'range' && rangeCharts(subject, split, queries, name)),
    tops.length > 0 && treeChart(tops, queries, name),
  ].filter(Boolean);
  // A short list needs no picture besides the bars of its outline.
  if (isProbed || (pictures.length === 0 && queries.length > SHORT)) pictures.push(yieldChart(queries));

  const outcomes = [...counts].filter(([, count]) => count > 0).sort(([, a], [, b]) => b - a);
  const isCut = outcomes.reduce((sum, [, count]) => sum + count, 0) > queries.length;
  return section(
    'coverage',
    'How the site was covered',
    isProbed ? PROBED : roots.length < queries.length && SPLIT,
    legend(outcomes.map(([outcome, count]) => [outcome, `${figure(count)} ${OUTCOMES[outcome]}`])),
    pictures,
    isCut && html`<p class="note">Only the first ${figure(MOST_QUERIES)} queries are drawn.</p>`,
    outline(roots, name, pictures.length === 0),
  );
}
