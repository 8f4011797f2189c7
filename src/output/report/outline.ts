import { counted, figure } from '../../model/figures.js';
import { bar } from './chart.js';
import { html, type Content, type Markup } from './html.js';
import { OUTCOMES, statedTotal, type QueryNode } from './queries.js';
import type { Namer } from './query-names.js';

const MOST_LINES = 600;
const MOST_SIBLINGS = 100;
/** An outline that is no longer than this starts unfolded. */
export const SHORT = 16;

/** The queries that get a line: level by level, and among siblings those with a gap first. */
function chosen(roots: QueryNode[]): Set<QueryNode> {
  const some = (siblings: QueryNode[]): QueryNode[] =>
    siblings.toSorted((a, b) => Number(b.family.hasGap) - Number(a.family.hasGap)).slice(0, MOST_SIBLINGS);
  const queries = new Set(some(roots));
  for (const mustHaveGap of [true, false]) {
    // A set's loop also visits what is added on the way.
    for (const { parts, family } of queries) {
      if (queries.size >= MOST_LINES || (mustHaveGap && !family.hasGap)) continue;
      for (const part of some(parts)) queries.add(part);
    }
  }
  return queries;
}

/** The tree of queries as text that folds. */
export function outline(roots: QueryNode[], name: Namer, isAlone: boolean): Markup {
  const shown = chosen(roots);
  const widest = Math.max(1, ...[...shown].map(({ rows }) => rows));
  function line(query: QueryNode): Markup {
    const { outcome, rows, parts, total } = query;
    const stated = total && (total.count !== rows || total.precision !== 'exact') && ` of ${statedTotal(query)}`;
    const cells = html`<bdi>${name(query).full}</bdi>${bar(rows / widest, outcome)}<span class="number"
        >${figure(rows)}${stated}</span
      ><span class="outcome"><span class="key ${outcome}"></span>${OUTCOMES[outcome]}</span>`;
    if (parts.length === 0) return html`<li><div class="query">${cells}</div></li>`;
    const isOpen = query.family.hasGap || roots.length === 1 || shown.size <= SHORT;
    return html`<li>
      <details ${isOpen && 'open'}>
        <summary class="query">${cells}</summary>
        ${list(parts)}
      </details>
    </li>`;
  }
  function list(siblings: QueryNode[]): Content {
    const left = siblings.filter((query) => !shown.has(query)).reduce((sum, { family }) => sum + family.size, 0);
    const rest = left > 0 && html`<li class="note">And ${counted(left, 'more query', 'more queries')}.</li>`;
    return html`<ul>
      ${siblings.filter((query) => shown.has(query)).map(line)}${rest}
    </ul>`;
  }
  return html`<details class="outline" ${isAlone && 'open'}>
    <summary>The queries, with the rows read</summary>
    ${list(roots)}
    <p class="note"><code>deepcrawl export --queries</code> writes them all as a table.</p>
  </details>`;
}
