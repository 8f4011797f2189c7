import type { Fields } from '../model/record.js';
import type { Scale, Template } from '../template/template.js';
import { axisOf } from './axis.js';
import { meets } from './scope.js';

/** Each range and date sequence, with the record field that shows its value. */
function windowsOf({ form, results }: Template): [scale: Scale, field: string | undefined][] {
  const echoOf = (control: string): string | undefined =>
    Object.entries(results?.fields ?? {}).find(
      ([, { source }]) => source.kind === 'input' && source.field === control,
    )?.[0];
  const windows: [Scale, string | undefined][] = [];
  for (const split of form?.split ?? []) if (split.kind === 'range') windows.push([split.scale, split.field]);
  for (const { name, domain } of form?.fields ?? []) {
    if (domain.kind === 'sequence' && domain.scale.unit === 'date') windows.push([domain.scale, echoOf(name)]);
  }
  return windows;
}

/**
 * Tells whether a stored record lies within the ranges that a run asks for: false if it has aged out of a moving
 * window, and undefined if the record does not show the date that would tell.
 */
export function inWindow(template: Template, today: string): (fields: Fields) => boolean | undefined {
  const tests = windowsOf(template).map(([scale, field]) => {
    const axis = axisOf(scale, template.timezone, today);
    return (fields: Fields): boolean | undefined => {
      const span = field === undefined ? undefined : axis.locate(fields[field]);
      if (span) return meets(span, { lo: 0, hi: axis.size - 1 });
      return scale.unit === 'date' ? undefined : true;
    };
  });
  return (fields) => {
    const answers = tests.map((test) => test(fields));
    if (answers.includes(false)) return false;
    return answers.includes(undefined) ? undefined : true;
  };
}
