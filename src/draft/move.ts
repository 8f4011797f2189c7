import type { Setting } from '../model/task.js';
import type { Entry } from './entry.js';
import type { Named } from './search-form.js';

/** One decision about the form: what a trial query puts in it, and what the template says to that effect. */
export interface Move {
  settings: Setting[];
  fields?: Entry[];
  split?: Entry & { value: Record<string, unknown> };
}

export const settingsOf = (moves: Move[]): Setting[] => [...new Map(moves.flatMap(({ settings }) => settings))];

/** A move that puts one value in one field in every query. */
export function fixed(name: string, value: string | boolean, note?: string): Move {
  return { settings: [[name, String(value)]], fields: [{ key: name, value, note }] };
}

export const joined = (moves: Move[]): Move => ({
  settings: settingsOf(moves),
  fields: moves.flatMap(({ fields = [] }) => fields),
});

/** `moves`, with `move` in the place of any that set the same fields. */
export function withMove(moves: Move[], move: Move): Move[] {
  const overlaps = ({ settings }: Move): boolean =>
    settings.some(([name]) => move.settings.some(([own]) => own === name));
  const at = moves.findIndex(overlaps);
  const others = moves.filter((each) => !overlaps(each));
  return at < 0 ? [...moves, move] : others.toSpliced(at, 0, move);
}

export const sets = (moves: Move[], name: string): boolean => settingsOf(moves).some(([each]) => each === name);

export function eachOption({ name }: Named, option: string, note: string): Move {
  return { settings: [[name, option]], fields: [{ key: name, value: { each: 'option' }, note }] };
}
