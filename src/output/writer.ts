import { digestOf, variablesDigest } from '../store/scope.js';
import type { Template } from '../template/template.js';

const DATE = /^(\d{1,4}[-/.]\d\d?[-/.]\d{1,4}(T.*)?|today(-\w+)?)$/;

/** Whose records these are, in an output that several runs share. */
export interface Writer {
  /** One for each history. A writer removes only what it wrote. */
  id: string;
  /** Equal for writers that differ only in dates or settings, for which one key surely means one record. */
  register: string;
  /** Equal for writers that start at the same addresses. */
  site: string;
}

/**
 * Those of these variables that may choose the register to be read. A date only chooses a part of one, and a value that
 * is used only in settings such as `pace` chooses nothing.
 */
export function registerVariables(template: Template, vars: Record<string, string>): Record<string, string> {
  const { start, login, before, form, results, details, crawl, headers } = template;
  const asked = JSON.stringify([start, login, before, form, results, details, crawl, headers]).toLowerCase();
  const isAsked = (value: string): boolean => asked.includes(JSON.stringify(value).slice(1, -1).toLowerCase());
  return Object.fromEntries(Object.entries(vars).filter(([, value]) => !DATE.test(value) && isAsked(value)));
}

export function writerOf(template: Template): Writer {
  const { name, vars, start, isNamedByVars } = template;
  const named = (by: Record<string, string>): string => (isNamedByVars ? name : `${name} ${variablesDigest(by)}`);
  return { id: named(vars), register: named(registerVariables(template, vars)), site: digestOf(start) };
}

export const KEY_ADVICE =
  'If they are different records, add a field to `key` that tells them apart, such as county: { value: "${county}" }';
