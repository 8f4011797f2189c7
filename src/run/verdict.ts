import { figure } from '../model/figures.js';
import type { HaltStatus } from '../model/halt.js';
import { BARE_DETAIL } from '../model/record.js';
import type { Account } from '../model/source.js';
import type { Status } from '../model/summary.js';
import { isMissingColumn } from '../read/fields.js';
import type { Baseline } from '../store/history.js';
import { fieldsOf, isWholeText, type Field, type Template } from '../template/template.js';
import type { NestedCounts } from './nested-counts.js';

/** With no `expect`, a run may not lose more than half of this many records or more. */
const LEAST_BASELINE = 10;
/** Nor may a required field go blank in this many records, if that is this share of the last good run's. */
const BLANKED = { records: 5, share: 0.25 };

/** Why a run stopped before its work was done. */
export interface Stop {
  status: HaltStatus | 'interrupted' | 'paused' | 'limited' | 'incomplete';
  reason?: string;
  /** Why the rest of its work was not asked for, which makes that a gap. */
  unasked?: string;
  isSiteDown?: boolean;
  /** The required fields that none of the first records has. */
  emptyFields?: string[];
}

/** What the store says of a run's records. */
export interface Counts extends Pick<NestedCounts, 'nested'> {
  records: number;
  /** How many records have a value in each field. */
  filled: Map<string, number>;
  /** None under `--accept`, or with no good run before. */
  baseline: Baseline | undefined;
  /** How many records have lost their value in each required field. */
  blanked: Map<string, number>;
}

const percent = (share: number): string => `${Number((share * 100).toFixed(1))}%`;

/** A file's text may be missing everywhere, as when all are scans. Those are counted instead. */
export const isRequired = (field: Field): boolean => !field.optional && !isWholeText(field);

/** If a field is empty in every record, these flaws show a mistake in the template, and no gap in the records. */
export const isOfTemplate = (flaw: string): boolean => flaw.includes(BARE_DETAIL) || isMissingColumn(flaw);

const MAY_BE_OPTIONAL = 'if it may be, mark it `optional: true`';

export function describeEmptyFields(names: string[], records: number): string[] {
  return names.map(
    (name) => `the field "${name}" is empty in the first ${figure(records)} records; ${MAY_BE_OPTIONAL}`,
  );
}

/** The required fields that are empty in every record, or in every object of a list. */
export function blankFields(template: Template, { records, filled, nested }: Counts): string[] {
  const blank = Object.entries(fieldsOf(template)).filter(
    ([name, field]) => records > 0 && isRequired(field) && !filled.get(name),
  );
  const blankInside = [...nested].filter(([, count]) => isRequired(count.field) && count.filled === 0);
  const where = records === 1 ? 'the one record' : `all ${figure(records)} records`;
  return [
    ...blank.map(([name]) => `the field "${name}" is empty in ${where}`),
    ...blankInside.map(([path]) => `the field "${path}" is always empty`),
  ].map((problem) => `${problem}; ${MAY_BE_OPTIONAL}`);
}

/** What has been lost since the last good run, beyond what the template or the defaults allow. */
export function lossesSinceLastRun({ expect }: Template, { records, baseline, blanked }: Counts): string[] {
  if (!baseline) return [];
  const { min, maxDrop } = expect.records;
  const losses: string[] = [];
  const before = maxDrop === undefined ? baseline.surely : baseline.possibly;
  const drop = before > 0 ? (before - records) / before : 0;
  const dropped = `the records have dropped by ${percent(drop)}, from ${figure(before)} to ${figure(records)}`;
  if (maxDrop !== undefined && drop > maxDrop) losses.push(`${dropped}, and \`maxDrop\` is ${percent(maxDrop)}`);
  if (maxDrop === undefined && min === undefined && before >= LEAST_BASELINE && drop > 0.5) losses.push(dropped);
  for (const [name, count] of blanked) {
    const isMany = count >= BLANKED.records && count >= BLANKED.share * baseline.surely;
    if (isMany && baseline.surely > 0 && !(name in expect.filled))
      losses.push(`"${name}" has gone blank in ${figure(count)} records`);
  }
  return losses.map((loss) => `${loss}. If that is right, run again with --accept`);
}

export function unmetExpectations({ expect }: Template, { records, filled, nested }: Counts): string[] {
  const { min = 0, max = Number.POSITIVE_INFINITY } = expect.records;
  const unmet: string[] = [];
  if (records < min)
    unmet.push(`there are ${figure(records)} records, and \`expect\` asks for at least ${figure(min)}`);
  if (records > max) unmet.push(`there are ${figure(records)} records, and \`expect\` asks for at most ${figure(max)}`);
  for (const [name, least] of Object.entries(expect.filled)) {
    const isNested = !filled.has(name);
    const all = isNested ? (nested.get(name)?.objects ?? 0) : records;
    const share = all > 0 ? (filled.get(name) ?? nested.get(name)!.filled) / all : 1;
    const what = isNested ? "its list's rows" : 'the records';
    if (share < least)
      unmet.push(`"${name}" is filled in ${percent(share)} of ${what}, and \`expect\` asks for ${percent(least)}`);
  }
  return unmet;
}

/** Whether a run was stopped for a reason that says nothing about its records. */
function isCutShort(
  stop: Stop | undefined,
): stop is Stop & { status: 'interrupted' | 'failed' | 'blocked' | 'paused' } {
  return ['interrupted', 'failed', 'blocked', 'paused'].includes(stop?.status ?? '');
}

/** Whether a stop leaves the run for the next one to carry on. A form that does not fit may only be a site's notice. */
export function leavesUnfinished(stop: Stop | undefined, holdsWork: boolean): boolean {
  return isCutShort(stop) || (holdsWork && (stop?.isSiteDown === true || stop?.status === 'unexpected'));
}

/** The first status that applies, in the order of the table in docs/scheduled-runs.md. */
export function statusOf(
  maxGaps: number,
  stop: Stop | undefined,
  { gaps, coverage, limited }: Account,
  unmet: string[],
): Status {
  if (isCutShort(stop)) return stop.status;
  if (gaps.length > maxGaps || stop?.status === 'incomplete') return 'incomplete';
  if (stop?.status === 'unexpected' || unmet.length > 0) return 'unexpected';
  if (stop?.status === 'limited' || limited) return 'limited';
  if (coverage !== undefined) return 'estimated';
  return gaps.length > 0 ? 'accepted' : 'complete';
}
