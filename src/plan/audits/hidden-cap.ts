import { figure } from '../../model/figures.js';
import { isRound } from '../../model/finding.js';
import { exactTotal } from '../cap.js';
import type { Plan } from '../job.js';
import { KeywordSplitter } from '../splits/keywords.js';
import { Tally } from '../tally.js';
import type { WholeAnswer } from './answer-log.js';
import { askAgain, type AuditContext } from './context.js';

/** No site cuts its answers shorter than this. */
const LEAST_CAP = 10;
/** Up to this length a cap may be any number. Narrowing a longer answer costs more, and is done only at a likely one. */
const MOST_ODD_CAP = 200;
const LARGE_RUN = 1000;

export function isLikelyCap(rows: number): boolean {
  if (rows > MOST_ODD_CAP) return isRound(rows);
  return rows >= 20 && (rows % 10 === 0 || rows % 25 === 0);
}

const isPossibleCap = (rows: number): boolean =>
  rows <= MOST_ODD_CAP || [rows - 1, rows, rows + 1].some(isRound) || Number.isInteger(Math.log2(rows));

/** Narrows the longest answer once, if nothing vouches for it. Parts that hold more show that it was cut. */
function* narrowLongest(context: AuditContext, equals: WholeAnswer[]): Plan {
  const { log, cap, resolver, losses, addHeld } = context;
  const longest = log.longest!;
  const { scope, finding } = longest;
  const splitter = resolver.splitterOf(scope);
  // A total that equals the rows is weak evidence, and in a large run a cap would have cut more answers than one.
  const isUnproven = !cap.isDeclared && (exactTotal(finding) === undefined || log.rows < LARGE_RUN);
  const isWorthTest = isUnproven ? isPossibleCap(finding.rows) : equals.length > 1 || isLikelyCap(finding.rows);
  // Probing proves nothing.
  if (!splitter || splitter instanceof KeywordSplitter || !isWorthTest) return;
  log.take(({ id }) => id === longest.id);
  const tally = new Tally();
  const held = yield* resolver.settle(resolver.suspect(longest), tally);
  losses.absorb(tally.losses);
  addHeld(scope, held - finding.distinct);
}

/** Looks for a cap that neither the template nor a total gives away. */
export function* auditHiddenCap(context: AuditContext): Plan {
  const { log, cap, resolver, dispatcher, losses } = context;
  const finding = log.longest?.finding;
  if (!finding || finding.rows < LEAST_CAP || !cap.mayHideCut(finding)) return;
  const { rows } = finding;
  const isEqual = (answer: WholeAnswer): boolean => answer.rows === rows && cap.mayHideCut(answer);
  const equals = log.answers.filter(isEqual);
  if (cap.hidden === undefined) yield* narrowLongest(context, equals);
  if (cap.hidden === rows) {
    yield* askAgain(log.take(isEqual), context);
    return;
  }
  if (cap.isDeclared) return;

  const untested = equals.filter(({ scope, total }) => !resolver.splitterOf(scope) && total?.precision !== 'exact');
  const areSeveral = untested.length >= (isRound(rows) ? 2 : 3) && isLikelyCap(rows);
  if (!areSeveral) {
    if (untested.length > 0 && isRound(rows))
      dispatcher.warnings.add(`The longest answer has exactly ${rows} rows. If the site stops there, set results.cap.`);
    return;
  }
  const reason = `has exactly ${figure(rows)} rows, as ${untested.length - 1} more do and none exceeds, so the site seems to stop there. Add a split, or set \`cap\` to the real limit [hidden-cap]`;
  for (const { id, scope } of untested) losses.addGap({ query: resolver.describe(scope), reason, task: id });
}
