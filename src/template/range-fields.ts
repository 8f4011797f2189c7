import type { Setting } from '../model/task.js';
import type { Split } from './template.js';

type RangeSplit = Extract<Split, { kind: 'range' }>;

/** The fields that a range fills: two, or one box for both ends. */
export function rangeFields({ from, to }: RangeSplit): string[] {
  return [...new Set([from, to])];
}

/** What the fields of a range take for these two ends. A box for both ends stays blank unless it has both. */
export function rangeSettings({ from, to, pattern }: RangeSplit, low: string, high: string): Setting[] {
  if (pattern === undefined)
    return [
      [from, low],
      [to, high],
    ];
  const text = pattern.replace(/\{(from|to)\}/g, (_, end) => (end === 'from' ? low : high));
  return [[from, low === '' || high === '' ? '' : text]];
}

/** The two ends that `rangeSettings` wrote into these settings. */
export function rangeEnds({ from, to, pattern }: RangeSplit, settings: Setting[]): [low: string, high: string] {
  const textOf = (field: string): string => String(settings.find(([name]) => name === field)?.[1] ?? '');
  if (pattern === undefined) return [textOf(from), textOf(to)];
  const [before = '', first, between = '', , after = ''] = pattern.split(/\{(from|to)\}/);
  const text = textOf(from);
  const parts = text.slice(before.length, text.length - after.length).split(between);
  // What stands between the ends may also stand within each, as a hyphen does in a date.
  const halves = [parts.slice(0, parts.length / 2), parts.slice(parts.length / 2)].map((half) => half.join(between));
  return (first === 'from' ? halves : halves.toReversed()) as [string, string];
}
