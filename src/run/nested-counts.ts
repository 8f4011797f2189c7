import type { Fields } from '../model/record.js';
import { isBlank } from '../read/fields.js';
import type { Gathered } from '../store/gathered.js';
import { fieldsOf, isWholeText, type Field, type Template } from '../template/template.js';

/** What can be counted only by going through a run's records. */
export interface NestedCounts {
  /** For each field inside a list of objects, by its path such as `docket.paper`: how many objects have a value in it. */
  nested: Map<string, { field: Field; objects: number; filled: number }>;
  /** How many saved files gave no text. Left out if the template reads none. */
  textless: number | undefined;
}

/** For each download among these fields, one field that holds its whole text. */
function textFields(fields: Record<string, Field>): Map<string, string> {
  return new Map(
    Object.entries(fields).flatMap(([name, field]) =>
      field.source.kind === 'textOf' && isWholeText(field) ? [[field.source.field, name]] : [],
    ),
  );
}

/** The paths of the fields that `textFields` chooses, at any depth. */
function textPaths(fields: Record<string, Field> = {}): string[] {
  const inner = Object.entries(fields).flatMap(([name, field]) =>
    textPaths(field.fields).map((path) => `${name}.${path}`),
  );
  return [...textFields(fields).values(), ...inner];
}

/** The records are read only if there is something to count. */
export function countNested(template: Template, gathered: Gathered): NestedCounts {
  const nested: NestedCounts['nested'] = new Map();
  let textless = 0;
  function look(fields: Record<string, Field>, values: Fields, path: string): void {
    for (const [file, text] of textFields(fields))
      textless += [values[file]].flat().filter(Boolean).length - [values[text]].flat().filter(Boolean).length;
    for (const [name, field] of Object.entries(fields)) {
      const value = values[name];
      if (path) {
        const { objects, filled } = nested.get(path + name) ?? { objects: 0, filled: 0 };
        nested.set(path + name, { field, objects: objects + 1, filled: filled + Number(!isBlank(value)) });
      }
      if (field.fields && Array.isArray(value))
        for (const item of value) look(field.fields, item as Fields, `${path}${name}.`);
    }
  }
  const fields = fieldsOf(template);
  const paths = textPaths(fields);
  const isNeeded = paths.length > 0 || Object.values(fields).some((field) => field.fields);
  if (isNeeded) for (const record of gathered.sorted()) look(fields, record, '');
  if (paths.length === 0) return { nested, textless: undefined };
  // A file that could not be read is a gap, and no scan.
  const flaws = gathered.flawed().flatMap(({ record }) => record.flaws ?? []);
  const unread = flaws.filter((flaw) => paths.some((path) => flaw.startsWith(`${path}: `)));
  return { nested, textless: Math.max(0, textless - unread.length) };
}
