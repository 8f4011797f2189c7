import type { Plan } from '../job.js';
import { narrowed, type Scope, type Span } from '../scope.js';
import type { RangeSplitter, ReadWindow } from '../splits/range.js';
import type { AuditContext } from './context.js';

const MOST_SEAMS = 3;
const REASON =
  'so the site leaves out an end of each range, and the rows at the seams are lost. If it takes a time of day, add that to `format` [range-ends]';

/** Windows touch, which is right only if both ends of a range count. This asks the site whether they do. */
export function* auditRangeEnds(range: RangeSplitter, { dispatcher, resolver, losses }: AuditContext): Plan {
  const { windows, place } = range;
  const within = ({ scope }: ReadWindow, span: Span): Scope => narrowed(scope, place, span);
  const ask = (scope: Scope): ReturnType<typeof dispatcher.audit> =>
    dispatcher.audit(scope.start, resolver.settings(scope));

  const known = windows.find(({ rowAt }) => rowAt !== undefined);
  if (known) {
    const scope = within(known, { lo: known.rowAt!, hi: known.rowAt! });
    for (let attempt = 0; attempt < 2; attempt++) {
      const found = yield* ask(scope);
      if (!found || found.rows > 0 || found.end !== 'whole') return;
    }
    losses.addGap({ query: resolver.describe(scope), reason: `finds nothing although a row lies there, ${REASON}` });
    return;
  }

  const isSameSweep = (a: ReadWindow, b: ReadWindow): boolean =>
    resolver.describe(within(a, b.span)) === resolver.describe(b.scope);
  const seams = windows.flatMap((left) => {
    const right = windows.find((other) => other.span.lo === left.span.hi + 1 && isSameSweep(left, other));
    return right ? [{ left, right }] : [];
  });
  for (const { left, right } of seams.slice(0, MOST_SEAMS)) {
    const scope = within(left, { lo: left.span.hi, hi: right.span.lo });
    const rows = (yield* ask(scope))?.seen ?? [];
    const lost = rows.some(({ key }) => !left.keys.has(key) && !right.keys.has(key));
    if (lost)
      return losses.addGap({
        query: resolver.describe(scope),
        reason: `shows a row that neither window beside it has, ${REASON}`,
      });
  }
}
