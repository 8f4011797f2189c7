import type { Finding, QueryFinding } from '../../src/model/finding.js';
import type { Fields } from '../../src/model/record.js';
import type { QueryTask, Task } from '../../src/model/task.js';

export type Row = Fields & { id: string };
export type Form = Record<string, string>;

/** A search site and the harvester that reads it, with no pages in between. */
export interface Site {
  /** Every match, in the order shown. */
  find(form: Form): Row[];
  options?(field: string, form: Form): string[];
  cap: number;
  pageSize?: number;
  totals: boolean;
  /** `declared` in the template; `hidden` from it; or the site shows a sign and no rows. */
  capping?: 'declared' | 'hidden' | 'refuses';
  /** Rearranges the rows that survive the cap. */
  arrange?(rows: Row[]): Row[];
  /** Loses one row at each page turn. */
  unstable?: boolean;
}

export const formOf = ({ settings }: Task & { kind: 'query' | 'options' }): Form =>
  Object.fromEntries(settings.map(([field, input]) => [field, [input].flat().join('+')]));

export function answer(site: Site, task: Task): Finding {
  if (task.kind === 'options') return { kind: 'options', options: site.options?.(task.field, formOf(task)) ?? [] };
  if (task.kind !== 'query') throw new Error(`a form has no ${task.kind} task`);
  return query(site, task);
}

function query(site: Site, task: QueryTask): QueryFinding {
  const { cap, pageSize = cap, totals, capping = 'declared' } = site;
  const hits = site.find(formOf(task));
  const refused = capping === 'refuses' && hits.length > cap;
  const kept = refused ? [] : hits.slice(0, cap);
  const given = site.arrange?.(kept) ?? kept;
  const known = capping === 'declared' ? cap : (task.cap ?? Infinity);
  const cappedAtOnce = refused || (totals && hits.length > known);
  const read = task.isAudit || (cappedAtOnce && task.whenCapped === 'stop') ? given.slice(0, pageSize) : given;
  const seen = site.unstable ? read.filter((_, at) => at === 0 || at % pageSize > 0) : read;

  let end: QueryFinding['end'] = 'whole';
  if (cappedAtOnce || read.length >= known) end = 'capped';
  else if (task.isAudit) end = 'whole';
  else if (totals && read.length < hits.length) end = 'short';
  else if (seen.length < read.length) end = 'unstable';
  return {
    kind: 'query',
    end,
    total: totals && !refused ? { count: hits.length, precision: 'exact' } : null,
    rows: read.length,
    pages: Math.max(1, Math.ceil(read.length / pageSize)),
    pagedToEnd: read.length === given.length,
    seen: seen.map((row) => ({ key: row.id, fields: row })),
    distinct: seen.length,
    showsCappedSign: refused,
  };
}
