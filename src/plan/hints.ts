import type { Finding } from '../model/finding.js';
import type { QueryTask, Task } from '../model/task.js';
import type { Template } from '../template/template.js';
import { echoedFields } from './audits/ignored-fields.js';
import { Cap } from './cap.js';
import { firstQueryId } from './dispatcher.js';
import { WindowPacker } from './range/window-packer.js';

/**
 * What an earlier run suggests asking. It is plain JSON, and proves nothing: wrong hints cost queries, never records.
 * The keys are those of `Cut.of`, each of which names one division of one query.
 */
export interface PlanHints {
  /** The windows to ask of a range, in order, in steps from the axis's fixed point. */
  windows: Record<string, [lo: number, hi: number][]>;
  /** The options, prefixes or words to ask first. */
  parts: Record<string, string[]>;
  /** The ranges whose windows may be asked without first asking the whole range. */
  spared: string[];
  /** Set when a run is to be repeated as it was. It gives the ids of each query's further readings. */
  repeat?: Record<string, string[]>;
}

/** One task of an earlier run. They are given in the order that they were issued. */
export interface PastTask {
  task: Task;
  finding: Finding | undefined;
}

/** Adds the cuts that are text to those known of each division. */
function noteParts(parts: Map<string, Set<string>>, { cuts = [] }: QueryTask): void {
  for (const { of, value } of cuts) {
    if (typeof value === 'string') parts.set(of, (parts.get(of) ?? new Set<string>()).add(value));
  }
}

const listsOf = (parts: Map<string, Set<string>>): PlanHints['parts'] =>
  Object.fromEntries([...parts].map(([division, values]) => [division, [...values]]));

/** Whether a record says which window found it, by an end of the range or by the address of its list. */
function showsWindows(template: Template): boolean {
  const ends = template.form?.split.flatMap((split) => (split.kind === 'range' ? [split.from, split.to] : [])) ?? [];
  const hasListAddress = Object.values(template.results?.fields ?? {}).some(({ source }) => source.kind === 'url');
  return hasListAddress || echoedFields(template).some((field) => ends.includes(field));
}

/** Plans from where the last run found its rows: windows just under the cap, and the parts that had rows first. */
export function hintsFromLastRun(template: Template, today: string, entries: Iterable<PastTask>): PlanHints {
  const cap = new Cap(template.results);
  const packers = new Map<string, WindowPacker>();
  const parts = new Map<string, Set<string>>();
  for (const { task, finding } of entries) {
    if (task.kind !== 'query' || task.isAudit) continue;
    const answer = finding?.kind === 'query' ? finding : undefined;
    if (answer) cap.learn(answer);
    if (task.cap) cap.confirm(task.cap);
    const cut = task.cuts?.at(-1);
    const split = cut && template.form?.split[cut.split];
    const wasEmpty = answer?.end === 'whole' && answer.rows === 0;
    // Words are chosen afresh, since the estimate of coverage rests on how they were found.
    const isUnderWord = task.cuts?.some((each) => template.form?.split[each.split]?.kind === 'keywords');
    if (!wasEmpty && !isUnderWord) noteParts(parts, task);
    if (split?.kind !== 'range' || typeof cut?.value !== 'object') continue;
    const packer = packers.get(cut.of) ?? new WindowPacker(split, template.timezone, today);
    packers.set(cut.of, packer);
    packer.add(cut.value, answer);
  }
  const packed = [...packers].map(([division, packer]) => [division, packer.pack(cap.safeRoom)] as const);
  // Other windows would make such records change on a site that has not.
  const windows = showsWindows(template) ? {} : Object.fromEntries(packed.filter(([, list]) => list.length > 1));
  return { windows, parts: listsOf(parts), spared: Object.keys(windows) };
}

/** Makes a planner ask what an earlier one asked, under the same ids, whatever the order in which findings come. */
export function hintsToRepeat(_template: Template, _today: string, entries: Iterable<PastTask>): PlanHints {
  const windows: PlanHints['windows'] = {};
  const parts = new Map<string, Set<string>>();
  const repeat: Record<string, string[]> = {};
  const spared = new Set<string>();
  const askedCuts = new Set<string>();
  for (const { task } of entries) {
    if (task.kind !== 'query') continue;
    const firstId = firstQueryId(task);
    if (task.id !== firstId) (repeat[firstId] ??= []).push(task.id);
    noteParts(parts, task);
    const cut = task.cuts?.at(-1);
    if (typeof cut?.value === 'string') askedCuts.add(JSON.stringify(cut));
    if (typeof cut?.value !== 'object') continue;
    (windows[cut.of] ??= []).push(cut.value);
    const above = task.cuts?.at(-2);
    if (typeof above?.value === 'string' && !askedCuts.has(JSON.stringify(above))) spared.add(cut.of);
  }
  return { windows, parts: listsOf(parts), spared: [...spared], repeat };
}
