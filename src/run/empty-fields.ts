import { requestFlaws } from '../model/sources.js';
import { isBlank } from '../read/fields.js';
import { Copies } from '../store/copies.js';
import { fieldsOf, type Template } from '../template/template.js';
import type { RunTables } from './run-tables.js';
import { isOfTemplate, isRequired } from './verdict.js';

export const RECORDS_TO_JUDGE = 100;

/**
 * The required fields that none of the run's records has, once there are enough to go by. A field that the same records
 * also lacked in a good run is just rare, and the end of the run will judge it.
 */
export function fieldsEmptySoFar({ db, run, gathered }: RunTables, template: Template): string[] | undefined {
  const required = Object.entries(fieldsOf(template)).flatMap(([name, field]) => (isRequired(field) ? name : []));
  const empty = new Set(required);
  const copies = new Copies(db, run);
  const lost = new Set<string>();
  let judged = 0;
  let known = 0;
  for (const { record } of gathered.all()) {
    for (const name of empty) if (!isBlank(record.fields[name])) empty.delete(name);
    if (empty.size === 0) return [];
    if (!requestFlaws(record.flaws, record.sources).every(isOfTemplate)) continue;
    const copy = ++judged <= RECORDS_TO_JUDGE ? copies.find(record.key) : undefined;
    if (copy) known++;
    for (const name of copy ? empty : [])
      if (copy!.fields[name] === undefined || !isBlank(copy!.fields[name])) lost.add(name);
  }
  if (judged < RECORDS_TO_JUDGE) return undefined;
  return [...empty].filter((name) => known === 0 || lost.has(name));
}
