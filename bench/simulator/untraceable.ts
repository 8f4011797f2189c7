import { isLikelyCap } from '../../src/plan/audits/hidden-cap.js';
import type { FaultKind } from './faults.js';
import type { SimulatedRun } from './simulate.js';

/** Whether the site states an exact total for a query with this many matches. */
function countsExactly({ design, site }: SimulatedRun, matches: number): boolean {
  return design.total === 'exact' || (design.total.endsWith('the cap') && matches < site.register.cap);
}

const countsWhole = (run: SimulatedRun): boolean => countsExactly(run, run.design.permits.length);
const countsStruckQuery = (run: SimulatedRun): boolean => countsExactly(run, run.site.struck!.allRows.length);
const is = ({ fault }: SimulatedRun, ...kinds: FaultKind[]): boolean => kinds.includes(fault?.kind as FaultKind);
const lasts = (run: SimulatedRun, ...kinds: FaultKind[]): boolean => is(run, ...kinds) && run.fault!.isLasting;

function isUnreached(run: SimulatedRun): boolean {
  return is(run, 'site: blank values', 'options: some missing') && !countsWhole(run);
}

function saysNothingFound(run: SimulatedRun): boolean {
  if (!is(run, 'list: false "nothing found"') || run.site.struck!.number > 1) return false;
  const isBlankForm = Object.values(run.site.struck!.search).join('') === '';
  return isBlankForm ? run.fault!.isLasting : !countsWhole(run);
}

function endsEarly(run: SimulatedRun): boolean {
  const looksLikeEnd = lasts(run, 'list: false "nothing found"', 'list: pager missing', 'list: page before');
  const scrollsToNothing = run.design.pager === 'scroll' && lasts(run, 'list: cut off', 'list: notice');
  return (looksLikeEnd || scrollsToNothing) && !countsStruckQuery(run);
}

function answersOtherSearch(run: SimulatedRun): boolean {
  if (run.design.keepsForm) return false;
  const isOfPart = run.design.search !== 'districts' && !countsWhole(run);
  const isStale =
    lasts(run, 'list: answer to the search before') || (isOfPart && is(run, 'list: answer to the search before'));
  return isStale || (is(run, 'list: search lost') && !countsWhole(run));
}

function isCutUnseen(run: SimulatedRun): boolean {
  const { search, total, capKnownBy } = run.design;
  const cannotNarrow = ['one query', 'districts', 'options'].includes(search) || is(run, 'site: field ignored');
  const isTold = capKnownBy === 'sign' || total === 'exact' || total === 'over the cap';
  const isCut = run.site.lists.some((list) => list.isCut && !list.isAudit);
  const isOddAndLower =
    capKnownBy === 'number' && run.site.register.cap < run.design.cap && !isLikelyCap(run.site.register.cap);
  return is(run, 'site: lower cap', 'site: field ignored') && isCut && !isTold && (cannotNarrow || isOddAndLower);
}

function hasNoFellows(run: SimulatedRun): boolean {
  const records = run.design.permits.length;
  const pages = new Set(
    run.site.lists.flatMap(({ place, rows, isAudit }) => (rows.length > 0 && !isAudit ? place : [])),
  );
  if (is(run, 'list: cut off')) return pages.size === 1;
  return is(run, 'detail: other record') ? records < 5 : is(run, 'detail: cut off', 'file: cut off') && records === 1;
}

/** The cases in which a fault leaves nothing for a check to find, as docs/coverage.md lists them. */
const CASES: Record<string, (run: SimulatedRun) => boolean> = {
  'rows that no query reaches': isUnreached,
  'a false "nothing found"': saysNothingFound,
  'a list that always ends early': endsEarly,
  'a row deleted between two pages': (run) => is(run, 'row deleted') && !countsStruckQuery(run),
  'the answer to another search': answersOtherSearch,
  'a cut that looks like a whole answer': isCutUnseen,
  'nothing to compare with': hasNoFellows,
};

/** The case that explains why a run's fault could not be found, if one does. */
export function whyUntraceable(run: SimulatedRun): string | undefined {
  return Object.entries(CASES).find(([, applies]) => applies(run))?.[0];
}
