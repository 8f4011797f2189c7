import { figure } from '../model/figures.js';
import type { Summary } from '../model/summary.js';
import type { Template } from '../template/template.js';
import type { Judgement, WorkResult } from './judge.js';
import type { Prepared } from './prepare.js';
import type { RunTables } from './run-tables.js';

/** The summary of a run that has done nothing yet. */
export function blankSummary({ template, label }: Prepared, startedAt: number): Summary {
  return {
    name: template.name,
    label,
    vars: template.vars,
    status: 'failed',
    startedAt: new Date(startedAt).toISOString(),
    seconds: Math.round((Date.now() - startedAt) / 100) / 10,
    resumed: false,
    records: 0,
    queries: 0,
    isCrawl: template.crawl && true,
    requests: 0,
    unverified: 0,
    gaps: [],
    warnings: [],
    skipped: [],
    changes: { added: 0, changed: 0, removed: 0 },
    robots: template.robots,
    shortCuts: {},
    proxies: [],
    outputs: [],
  };
}

/** How much of the run was carried over, and how far its sample vouches for that. */
function carriedRecords(
  { gathered }: RunTables,
  { results }: Template,
): Pick<Summary, 'carried' | 'stale'> & { warning?: string } {
  if (results?.revisit !== 'changed') return {};
  const { carried = 0, sampled = 0, stale = 0 } = gathered.reused();
  const tested = sampled + stale;
  if (tested === 0) return { carried, stale: carried > 0 ? undefined : 0 };
  const found = `${figure(stale)} of ${figure(tested)} records that were read again had changed, though their rows had not`;
  const likely = `so about ${figure(Math.round((carried * stale) / tested))} of the ${figure(carried)} carried records are out of date`;
  const advice = 'Lower `results.maxAge`, or add a field to `results` that shows such changes';
  return {
    carried,
    stale: stale / tested,
    warning: stale > 0 ? `${found}${carried > 0 ? `, ${likely}` : ''}. ${advice}` : undefined,
  };
}

/** The summary of a run that has been judged, but for its changes and its outputs. */
export function summaryOf(tables: RunTables, prepared: Prepared, result: WorkResult, judgement: Judgement): Summary {
  const { run, ledger, gathered } = tables;
  const { stop, account } = result;
  const { status, gaps, unmet } = judgement;
  const { warning, ...carried } = carriedRecords(tables, prepared.template);
  return {
    ...blankSummary(prepared, run.startedAt),
    ...run.traffic,
    status,
    reason: stop?.reason || unmet.join('\n') || undefined,
    basis: status === 'complete' ? account.basis : undefined,
    resumed: result.isResumed,
    unfinished: judgement.isOpen || undefined,
    records: gathered.count,
    expectedRecords: result.expectedRecords,
    coverage: account.coverage,
    ...carried,
    queries: ledger.queries,
    audits: account.audits ?? 0,
    unverified: account.unverified,
    documentsWithoutText: judgement.textless,
    gaps,
    warnings: [...(warning ? [warning] : []), ...account.warnings, ...ledger.warnings(), ...judgement.missingColumns],
    skipped: ledger.skipped(),
    shortCuts: result.shortCuts,
  };
}
