import type { Cut, Input, Setting } from '../model/task.js';
import { digest } from './dispatcher.js';

/** Positions along an axis, both ends included. */
export interface Span {
  lo: number;
  hi: number;
}

export const widthOf = ({ lo, hi }: Span): number => hi - lo + 1;

export const overlap = (a: Span, b: Span): Span => ({ lo: Math.max(a.lo, b.lo), hi: Math.min(a.hi, b.hi) });

export const meets = (a: Span, b: Span): boolean => a.lo <= b.hi && b.lo <= a.hi;

/** What one query asks for. */
export interface Scope {
  start: string;
  /** One combination of `form.fields`. */
  fields: Setting[];
  /** How far each split has narrowed it, by the split's place in the template. */
  cuts: Record<number, Span | string>;
  /** The cuts as its tasks record them for later runs. */
  recordedCuts?: Cut[];
  /** Splits that were tried on it and fell short. */
  spent: number[];
  /** The id of the query that it narrows. */
  parent?: string;
  /** The planner's own experiment, which a site may well refuse. Its failure leaves nothing unasked. */
  tentative?: boolean;
}

export function narrowed(scope: Scope, place: number, cut: Span | string): Scope {
  return { ...scope, cuts: { ...scope.cuts, [place]: cut } };
}

/** Names the division of a scope by one split. `detail` tells that split's divisions of it apart. */
export function divisionOf(
  { start, fields, recordedCuts = [] }: Scope,
  place: number,
  detail: string | number,
): string {
  const others = recordedCuts.filter(({ split }) => split !== place).map(({ split, value }) => [split, value]);
  return digest([start, fields, others, place, detail]);
}

/** One part of a division. `span` is the cut along today's axis, if it is a window. */
export function partOf(scope: Scope, cut: Cut, span?: Span): Scope {
  const others = (scope.recordedCuts ?? []).filter(({ split }) => split !== cut.split);
  return { ...narrowed(scope, cut.split, span ?? String(cut.value)), recordedCuts: [...others, cut] };
}

export function textCut(scope: Scope, place: number): string | undefined {
  const cut = scope.cuts[place];
  return typeof cut === 'string' ? cut : undefined;
}

/** What `form.fields` puts in a control. */
export function inputOf(scope: Scope, control: string): Input | undefined {
  return scope.fields.find(([name]) => name === control)?.[1];
}

/** A later setting of a control replaces the earlier one in its place. */
export function merged(...lists: Setting[][]): Setting[] {
  return [...new Map(lists.flat())];
}
