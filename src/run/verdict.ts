import { figure } from '../model/figures.js';
import type { Account } from '../model/source.js';
import type { Status } from '../model/summary.js';
import { fieldsOf, type Template } from '../template/template.js';
import type { Stop } from './coordinator.js';

/** What the store says of a run's records. */
export interface Counts {
  records: number;
  /** How many records have a value in each field. */
  filled: Map<string, number>;
  /** The last good run's records that this one could have found again. */
  baseline: number | undefined;
}

const percent = (share: number): string => `${Number((share * 100).toFixed(1))}%`;

export function blankFields(template: Template, { records, filled }: Counts): string[] {
  const blank = Object.entries(fieldsOf(template)).filter(
    ([name, { optional }]) => records > 0 && !optional && !filled.get(name),
  );
  return blank.map(
    ([name]) =>
      `the field "${name}" is empty in ${records === 1 ? 'the one record' : `all ${figure(records)} records`}; if it may be, mark it \`optional: true\``,
  );
}

export function unmetExpectations({ expect }: Template, { records, filled, baseline }: Counts): string[] {
  const { min = 0, max = Number.POSITIVE_INFINITY, maxDrop } = expect.records;
  const unmet: string[] = [];
  if (records < min)
    unmet.push(`there are ${figure(records)} records, and \`expect\` asks for at least ${figure(min)}`);
  if (records > max) unmet.push(`there are ${figure(records)} records, and \`expect\` asks for at most ${figure(max)}`);
  const drop = baseline ? (baseline - records) / baseline : 0;
  if (maxDrop !== undefined && drop > maxDrop) {
    unmet.push(
      `the records have dropped by ${percent(drop)}, from ${figure(baseline!)} to ${figure(records)}, and \`maxDrop\` is ${percent(maxDrop)}. If that is right, run again with --accept`,
    );
  }
  for (const [name, least] of Object.entries(expect.filled)) {
    const share = records > 0 ? (filled.get(name) ?? 0) / records : 1;
    if (share < least)
      unmet.push(`"${name}" is filled in ${percent(share)} of the records, and \`expect\` asks for ${percent(least)}`);
  }
  return unmet;
}

/** Whether a stop leaves the run for the next one to carry on. */
export function leavesUnfinished(
  stop: Stop | undefined,
): stop is Stop & { status: 'interrupted' | 'failed' | 'blocked' } {
  return stop?.status === 'interrupted' || stop?.status === 'failed' || stop?.status === 'blocked';
}

/** The first status that applies, in the order of the table in docs/scheduled-runs.md. */
export function statusOf(
  template: Template,
  stop: Stop | undefined,
  { gaps, coverage, limited }: Account,
  unmet: string[],
): Status {
  if (leavesUnfinished(stop)) return stop.status;
  if (gaps.length > template.expect.maxGaps || stop?.status === 'incomplete') return 'incomplete';
  if (stop?.status === 'unexpected' || unmet.length > 0) return 'unexpected';
  if (stop?.status === 'limited' || limited) return 'limited';
  if (coverage !== undefined) return 'estimated';
  return gaps.length > 0 ? 'accepted' : 'complete';
}
