import type { Finding, Sighting, Total } from '../../model/finding.js';
import { describeTask, type Setting } from '../../model/task.js';
import type { Split } from '../../template/template.js';
import { counted, figure } from '../../model/figures.js';
import { clipped } from './html.js';
import { placeOf } from './range-axis.js';
import type { Subject } from './subject.js';

/** The pictures hold this many queries; the counts hold all. */
export const MOST_QUERIES = 50_000;
/** Fewer rows than this may be in order by chance. */
const FEWEST_SORTED = 8;

/** How a query ended, gravest first. Each is also a class of the style sheet. */
export const OUTCOMES = {
  gap: 'left a gap',
  open: 'not finished',
  spare: 'failed at no loss',
  capped: 'hit the cap',
  whole: 'read in full',
  empty: 'found nothing',
};
export type QueryLabel = keyof typeof OUTCOMES;

const GRAVITY = Object.keys(OUTCOMES) as QueryLabel[];
export const graver = (a: QueryLabel, b: QueryLabel): QueryLabel => (GRAVITY.indexOf(a) <= GRAVITY.indexOf(b) ? a : b);

export interface QueryNode {
  start: string;
  settings: Setting[];
  outcome: QueryLabel;
  rows: number;
  total: Total | null;
  /** Records that it was the first to bring. */
  fresh: number;
  /** For each range by which a capped query's rows were sorted: the places of the first row and of the last. */
  passed?: Map<Split, [first: number, last: number]>;
  parent: QueryNode | undefined;
  parts: QueryNode[];
  /** Of itself and all the queries under it: how many they are, their fresh records, and whether one left a gap. */
  family: { size: number; fresh: number; hasGap: boolean };
}

export interface QuerySpace {
  /** In the order that they were asked. */
  queries: QueryNode[];
  roots: QueryNode[];
  counts: Map<QueryLabel, number>;
}

function outcomeOf(finding: Finding | undefined): QueryLabel {
  if (!finding) return 'open';
  if (finding.kind !== 'query') return 'spare';
  const isVouchedFor = finding.total?.precision === 'exact' && finding.total.count === finding.distinct;
  if (finding.end !== 'whole' && !isVouchedFor) return 'capped';
  return finding.rows > 0 ? 'whole' : 'empty';
}

function passedBy(rows: Sighting[], splits: Split[]): QueryNode['passed'] {
  const passed: QueryNode['passed'] = new Map();
  for (const split of rows.length >= FEWEST_SORTED ? splits : []) {
    if (split.kind !== 'range' || split.field === undefined) continue;
    const places = rows.map(({ fields }) => placeOf(fields[split.field!], split.scale));
    const first = places[0]!;
    const last = places.at(-1)!;
    const isSorted = places.every((place, at) => (place - (places[at - 1] ?? place)) * (last - first) >= 0);
    if (isSorted && first !== last) passed.set(split, [first, last]);
  }
  return passed.size > 0 ? passed : undefined;
}

/** Prefixes are asked in the planner's order, and are easier to find in the alphabet's. */
function sortPrefixes(lists: QueryNode[][], splits: Split[]): void {
  const controls = splits.flatMap((split) => (split.kind === 'prefix' ? split.control : []));
  const prefixOf = ({ settings }: QueryNode): string =>
    String(settings.find(([field]) => controls.includes(field))?.[1] ?? '');
  const alphabet = new Intl.Collator('en');
  for (const list of controls.length > 0 ? lists : []) list.sort((a, b) => alphabet.compare(prefixOf(a), prefixOf(b)));
}

/** The ledger as a tree. */
export function querySpace({ db, run, ledger, gaps, template }: Subject): QuerySpace {
  const splits = template.form?.split ?? [];
  const lacking = new Set(gaps.flatMap(({ query, task, record }) => (record === undefined ? (task ?? query) : [])));
  const byId = new Map<string, QueryNode>();
  const counts = new Map(GRAVITY.map((outcome) => [outcome, 0]));
  for (const { task, finding } of ledger.entries()) {
    if (task.kind !== 'query' || task.isAudit) continue;
    const outcome = lacking.has(task.id) || lacking.has(describeTask(task)) ? 'gap' : outcomeOf(finding);
    counts.set(outcome, counts.get(outcome)! + 1);
    if (byId.size >= MOST_QUERIES) continue;
    const { distinct: rows = 0, total = null, seen = [] } = finding?.kind === 'query' ? finding : {};
    const parent = task.parent === undefined ? undefined : byId.get(task.parent);
    const family = { size: 1, fresh: 0, hasGap: outcome === 'gap' };
    const { start, settings } = task;
    const query: QueryNode = { start, settings, outcome, rows, total, fresh: 0, parent, parts: [], family };
    if (outcome === 'capped') query.passed = passedBy(seen, splits);
    parent?.parts.push(query);
    byId.set(task.id, query);
  }

  for (const id of db.prepare<[number], string>('SELECT task FROM gathered WHERE +run = ?').pluck().iterate(run.id)) {
    const query = byId.get(id);
    if (query) query.family.fresh = ++query.fresh;
  }
  const queries = [...byId.values()];
  for (const { parent, family } of queries.toReversed()) {
    if (!parent) continue;
    parent.family.size += family.size;
    parent.family.fresh += family.fresh;
    parent.family.hasGap ||= family.hasGap;
  }
  const roots = queries.filter(({ parent }) => !parent);
  sortPrefixes([roots, ...queries.map(({ parts }) => parts)], splits);
  return { queries, roots, counts };
}

export function statedTotal({ total }: QueryNode): string {
  if (!total) return '';
  return { exact: '', over: 'over ', about: 'about ' }[total.precision] + figure(total.count);
}

/** A query in full, for the tip of a mark. */
export function tipOf(query: QueryNode): string {
  const asked = describeTask({
    kind: 'query',
    id: '',
    whenCapped: 'stop',
    start: query.start,
    settings: query.settings,
  });
  const stated = query.total ? ` of ${statedTotal(query)}` : '';
  return `${clipped(asked)}\n${OUTCOMES[query.outcome]}: ${counted(query.rows, 'row')}${stated}`;
}
