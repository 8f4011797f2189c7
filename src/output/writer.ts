import { digestOf, variablesDigest } from '../store/scope.js';
import type { Template } from '../template/template.js';

const DATE = /^(\d{1,4}[-/.]\d\d?[-/.]\d{1,4}(T.*)?|today(-\w+)?)$/;

/** Whose records these are, in an output that several runs share. */
export interface Writer {
  /** One for each history. A writer removes only what it wrote. */
  id: string;
  /** Equal for writers that differ only in dates, for which one key surely means one record. */
  register: string;
  /** Equal for writers that start at the same addresses. */
  site: string;
}

/** Those of these variables that may choose the register to be read. A date only chooses a part of one. */
export function withoutDates(vars: Record<string, string>): Record<string, string> {
  return Object.fromEntries(Object.entries(vars).filter(([, value]) => !DATE.test(value)));
}

export function writerOf({ name, vars, start, isNamedByVars }: Template): Writer {
  const named = (by: Record<string, string>): string => (isNamedByVars ? name : `${name} ${variablesDigest(by)}`);
  return { id: named(vars), register: named(withoutDates(vars)), site: digestOf(start) };
}

export const KEY_ADVICE =
  'If they are different records, add a field to `key` that tells them apart, such as county: { value: "${county}" }';
