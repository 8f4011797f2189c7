import { inFull, inShort, type FieldSpec } from '../detect/lists/spec.js';
import { isMissingColumn } from '../read/fields.js';
import type { Entry } from './entry.js';

const UNPARSED = /^[^:]+: ".*" is not a (number|date) /s;

function fieldNamed(sections: Entry[][], name: string): Entry | undefined {
  const lists = sections.flat().filter(({ key }) => key === 'results' || key === 'detail');
  const fields = lists.flatMap(({ entries }) => entries?.find(({ key }) => key === 'fields')?.entries ?? []);
  return fields.find(({ key }) => key === name);
}

/** Loosens the field that a flaw is about, and says how. Text always parses, and an optional column may be missing. */
function mendField(sections: Entry[][], flaw: string): string | undefined {
  const [name = '', inner] = flaw.slice(0, flaw.indexOf(': ')).split('.');
  const entry = fieldNamed(sections, name);
  if (!entry) return undefined;
  const outer = inFull(entry.value as FieldSpec);
  const own = inner ? outer.fields?.[inner] : outer;
  if (!own) return undefined;
  const { type, format: _format, ...untyped } = inFull(own);
  const isUnparsed = UNPARSED.test(flaw) && type !== undefined;
  if (!isUnparsed && (!isMissingColumn(flaw) || untyped.optional)) return undefined;
  const loose = inShort(isUnparsed ? untyped : { ...inFull(own), optional: true });
  entry.value = inner ? { ...outer, fields: { ...outer.fields, [inner]: loose } } : loose;
  entry.note = isUnparsed ? `left as text, since not every value is a ${type}` : 'some tables lack this column';
  return `${name}: ${entry.note}`;
}

/** Changes a draft so that these flaws of its trial go away, where a field is their cause. Gives what it changed. */
export function mend(sections: Entry[][], flaws: string[]): string[] {
  return flaws.flatMap((flaw) => mendField(sections, flaw) ?? []);
}

/** Turns `detail` into a comment. False if the draft has none. */
export function dropDetail(sections: Entry[][], reason: string): boolean {
  const detail = sections.flat().find(({ key, off }) => key === 'detail' && !off);
  if (detail) Object.assign(detail, { off: true, note: `not used: ${reason}` });
  return detail !== undefined;
}
